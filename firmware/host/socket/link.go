package socket

import (
	"bufio"
	"encoding/binary"
	"errors"
	"io"
	"sync"
	"time"

	"github.com/nmsim/nmsim/firmware/rig"
	"github.com/nmsim/nmsim/registers"
)

// A Link serves a rig to one or more streams, which take turns.
type Link struct {
	Rig *rig.Rig
	// FramePatience is how long a client of a [Server] may keep chip select low, which blocks the other
	// clients. Zero means no limit, for a link that is not shared.
	FramePatience time.Duration

	// turn is held for a request, and for as long as a stream keeps chip select low.
	turn     sync.Mutex
	lastUser *session
}

// A transport carries a session's bytes. It buffers replies until it runs out of requests to read, so
// that they go out together. A failed write is not an error, since the client's remaining requests must
// still be checked.
type transport interface {
	io.Reader
	reply(status byte, body []byte)
	// setFrame says whether chip select is low, and how long it may stay so.
	setFrame(open bool, patience time.Duration)
}

// serve reads requests through in, which buffers t.
func (l *Link) serve(t transport, in *bufio.Reader) {
	s := &session{Link: l, host: Host{Rig: l.Rig}, transport: t, in: in}
	var err error
	for err == nil {
		err = s.next()
	}
	if !s.holding {
		l.turn.Lock()
	}
	defer l.turn.Unlock()
	s.reportEnd(err)
	l.Rig.SPI.Finish()
}

// A session is one stream's use of a link.
type session struct {
	*Link
	host      Host
	transport transport
	in        *bufio.Reader
	header    [3]byte
	body      []byte
	holding   bool // it has the turn, as it does while chip select is low
}

var errTimeIsUp = errors.New("the simulated time has reached its limit")

func (s *session) next() error {
	if count, err := io.ReadFull(s.in, s.header[:]); count > 0 && err != nil {
		return insideRequest(err)
	} else if err != nil {
		return err
	}
	s.body = append(s.body[:0], make([]byte, binary.BigEndian.Uint16(s.header[1:]))...)
	if _, err := io.ReadFull(s.in, s.body); err != nil {
		return insideRequest(err)
	}

	if !s.holding {
		s.takeTurn()
	}
	if s.Rig.IO.TimeIsUp() { // Another client of a shared link has used the time.
		s.holding = true
		return errTimeIsUp
	}
	status, reply := s.host.Perform(s.header[0]&^NoReply, s.body)
	if s.header[0]&NoReply == 0 {
		s.transport.reply(status, reply)
	}
	if s.Rig.IO.TimeIsUp() {
		s.holding = true
		return errTimeIsUp
	}
	if open := s.Rig.SPI.Selected(); open != s.holding {
		s.holding = open
		s.transport.setFrame(open, s.FramePatience)
	}
	if !s.holding {
		s.turn.Unlock()
	}
	return nil
}

// insideRequest reports a disconnection in the middle of a request as an unexpected EOF.
func insideRequest(err error) error {
	if errors.Is(err, io.EOF) || errors.Is(err, errReset) {
		return io.ErrUnexpectedEOF
	}
	return err
}

// takeTurn also restores the session's settings, which another client of a shared link may have changed.
func (s *session) takeTurn() {
	s.turn.Lock()
	if s.lastUser == s {
		return
	}
	s.lastUser = s
	s.host.restoreSettings()
}

func (s *session) reportEnd(cause error) {
	report := s.Rig.SPI.Report
	switch {
	case errors.Is(cause, io.EOF):
	case errors.Is(cause, errTimeIsUp):
		s.Rig.IO.Stop()
	case errors.Is(cause, io.ErrUnexpectedEOF):
		report.About("unfinished request").Reportf("bad-transfer", "the client left in the middle of a request, which was dropped")
	case errors.Is(cause, errReset), errors.Is(cause, errStillSending):
		report.About(cause.Error()).ReportAs(registers.Warning, "requests-lost", "%v, so its last requests may not have been checked", cause)
	default:
		report.About("dropped").Reportf("requests-lost", "a client was dropped: %v", cause)
	}
}
