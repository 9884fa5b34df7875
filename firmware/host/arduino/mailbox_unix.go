//go:build unix

package arduino

import (
	"errors"
	"time"

	"github.com/nmsim/nmsim/firmware/host/socket"
	"github.com/nmsim/nmsim/firmware/host/turns"
)

// shared is the memory that nmsim and the sketch both map. core/host.h has the same layout.
// All that follows the padding belongs to the side whose turn it is.
type shared struct {
	turns.State
	// spins is how many nanoseconds a side watches turn before it blocks.
	spins uint32
	// breaks asks the sketch to stop in the debugger.
	breaks uint32
	_      [27]uint32 // keeps a side that spins off the cache lines that the other writes

	// The sketch may advance its own copy of the time up to the horizon without asking.
	now, nextChange, horizon uint64
	// expectsMore is set while --for, the stimulus or typed input keeps the run going.
	over, expectsMore           uint32
	forecastBytes, forecastMISO uint32
	requestsSize, repliesSize   uint32
	// These have the framing of package socket.
	requests [1 << 18]byte
	replies  [1 << 17]byte
}

// A mailbox carries requests and replies.
type mailbox struct {
	*turns.Link
	*shared

	credit, restsLeft int
}

// Spinning only wastes time while the other side has no processor. So each turn that outlasts
// a spin costs credit, and with none left both sides block for a while before they try again.
const (
	spinTime    = 50 * time.Microsecond
	missCost    = 8
	firstCredit = 2 * missCost
	mostCredit  = 16 * missCost
	restTurns   = 500
)

func newMailbox(directory string) (*mailbox, error) {
	link, memory, err := turns.New[shared](directory)
	return &mailbox{Link: link, shared: memory, credit: firstCredit}, err
}

// await waits for nmsim's turn, and reports false if the sketch has ended instead.
func (m *mailbox) await() bool {
	switch {
	case m.restsLeft > 0:
		m.restsLeft--
	case m.Spin(spinTime):
		m.credit = min(m.credit+1, mostCredit)
	default:
		m.credit -= missCost
	}
	if m.credit < 0 {
		m.credit, m.restsLeft = firstCredit, restTurns
	}
	return m.Sleep()
}

// handBack gives the sketch its turn.
func (m *mailbox) handBack() {
	m.spins = 0
	if m.restsLeft == 0 {
		m.spins = uint32(spinTime)
	}
	m.HandBack()
}

var errOverwritten = errors.New("the sketch overwrote its link to the board; look for a write through a bad pointer or index")

// serve performs the requests that are waiting.
func (m *mailbox) serve(perform func(kind byte, body []byte) (status byte, reply []byte)) error {
	const headerSize = 3
	if int(m.requestsSize) > len(m.requests) || int(m.repliesSize) > len(m.replies) {
		return errOverwritten
	}
	replies := m.replies[:m.repliesSize]
	for rest := m.requests[:m.requestsSize]; len(rest) > 0; {
		if len(rest) < headerSize {
			return errOverwritten
		}
		kind, end := rest[0], headerSize+int(rest[1])<<8+int(rest[2])
		if end > len(rest) {
			return errOverwritten
		}
		status, reply := perform(kind&^socket.NoReply, rest[headerSize:end:end])
		if kind&socket.NoReply == 0 {
			replies = append(append(replies, status, byte(len(reply)>>8), byte(len(reply))), reply...)
		}
		rest = rest[end:]
	}
	m.requestsSize, m.repliesSize = 0, uint32(len(replies))
	return nil
}
