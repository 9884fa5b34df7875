package socket_test

import (
	"bytes"
	"context"
	"io"
	"net"
	"path/filepath"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/nmsim/nmsim/firmware/host/socket"
	"github.com/nmsim/nmsim/firmware/rig"
)

var (
	spiRead  = request(socket.SPIFrame, 1, 1, 0, 0, 6, 0, 0, 1, 0, 0)
	spiReply = []byte{0, 0, 0, 0, 0, 0, 0, 0, 0, 2}
)

// A sharedServer listens at once, and serves one link from start until stop.
type sharedServer struct {
	*testing.T
	link     *socket.Link
	listener socket.Listener
	gone     chan struct{} // gets a value as each client leaves
	stop     func()
}

func listen(t *testing.T, network string) *sharedServer {
	address := "127.0.0.1:0"
	if network == "unix" {
		address = filepath.Join(t.TempDir(), "s")
	}
	listener, err := net.Listen(network, address)
	if err != nil {
		t.Fatal(err)
	}
	return &sharedServer{T: t, link: newLink(), listener: listener.(socket.Listener), gone: make(chan struct{}, socket.MaxConnections)}
}

func (s *sharedServer) start() *sharedServer {
	server := &socket.Server{Open: func() (*socket.Link, func(), error) { return s.link, func() { s.gone <- struct{}{} }, nil }}
	ctx, cancel := context.WithCancel(context.Background())
	done := make(chan error)
	go func() { done <- server.Serve(ctx, s.listener) }()
	s.stop = func() {
		cancel()
		if err := <-done; err != nil {
			s.Error(err)
		}
	}
	return s
}

func (s *sharedServer) send(requests []byte) net.Conn {
	conn, err := net.Dial(s.listener.Addr().Network(), s.listener.Addr().String())
	if err == nil {
		s.Cleanup(func() { _ = conn.Close() })
		_ = conn.SetDeadline(time.Now().Add(time.Minute))
		_, err = conn.Write(requests)
	}
	if err != nil {
		s.Fatal(err)
	}
	return conn
}

// stopAndFindings gives each finding as its level and rule.
func (s *sharedServer) stopAndFindings() string {
	s.stop()
	var found []string
	for _, f := range s.link.Rig.Checker.Findings() {
		found = append(found, f.Level.String()+" "+f.Rule)
	}
	return strings.Join(found, ",")
}

func (s *sharedServer) stopAndExpect(commands uint64, findings string) {
	s.Helper()
	if got := s.stopAndFindings(); got != findings || s.link.Rig.Chip.Commands() != commands {
		s.Errorf("%d commands and %q, want %d and %q", s.link.Rig.Chip.Commands(), got, commands, findings)
	}
}

func TestAllThatWasSentIsChecked(t *testing.T) {
	const frames = 100000
	flood := append(bytes.Repeat(spiRead, frames), request(socket.SPIFrame, 1, 1, 0)...)
	for _, network := range []string{"tcp", "unix"} {
		t.Run(network+" closes", func(t *testing.T) {
			s := listen(t, network).start()
			_ = s.send(flood).Close()
			<-s.gone
			s.stopAndExpect(frames, "error spi-cut")
		})
		t.Run(network+" stopped", func(t *testing.T) {
			s := listen(t, network).start()
			s.send(flood)
			s.stopAndExpect(frames, "error spi-cut")
		})
		t.Run(network+" queued", func(t *testing.T) {
			s := listen(t, network)
			for range 20 {
				_ = s.send(spiRead).Close()
			}
			_ = s.listener.SetDeadline(time.Now()) // This is how the server learns that it is to stop.
			s.start()
			for range 20 {
				select {
				case <-s.gone:
				case <-time.After(time.Minute):
					t.Fatal("a client in the queue was not served")
				}
			}
			s.stopAndExpect(20, "")
		})
		t.Run(network+" reads late", func(t *testing.T) {
			s := listen(t, network).start()
			conn := s.send(flood)
			_ = conn.(interface{ CloseWrite() error }).CloseWrite()
			if replies, err := io.ReadAll(conn); err != nil || len(replies) != len(flood) {
				t.Errorf("%d bytes of replies, and %v", len(replies), err)
			}
			s.stopAndExpect(frames, "error spi-cut")
		})
	}
}

func TestResetConnectionIsReported(t *testing.T) {
	s := listen(t, "tcp").start()
	conn := s.send(nil)
	expect(t, conn, spiRead, socket.OK, spiReply...)
	_ = conn.(*net.TCPConn).SetLinger(0)
	_ = conn.Close()
	<-s.gone
	s.stopAndExpect(1, "warning requests-lost")
}

func TestClientThatNeverPausesCannotKeepTheServer(t *testing.T) {
	s := listen(t, "unix")
	conn := s.start().send(nil)
	expect(t, conn, spiRead, socket.OK, spiReply...)
	go func() {
		filler := request(socket.I2CTransfer|socket.NoReply, make([]byte, 60000)...) // for address 0, where nothing is
		for err := error(nil); err == nil; {
			_, err = conn.Write(filler)
		}
	}()
	s.stopAndExpect(1, "warning requests-lost")
}

func TestFrameLeftOpenIsReported(t *testing.T) {
	open := slices.Concat([]byte{socket.SPIPart}, spiRead[1:])
	s := listen(t, "unix").start()
	_ = s.send(open).Close()
	s.stopAndExpect(1, "warning spi-left-selected")

	s = listen(t, "unix")
	s.link.FramePatience = time.Millisecond
	s.start().send(open)
	<-s.gone
	s.stopAndExpect(1, "error requests-lost,warning spi-left-selected")
}

func TestEachClientOfASharedChipKeepsItsSettings(t *testing.T) {
	s := listen(t, "unix").start()
	wrong, right := s.send(nil), s.send(nil)
	expect(t, wrong, request(socket.SPISettings, 0, 0, 0, 0, 3, 8), socket.OK)
	expect(t, wrong, request(socket.I2CSpeed, 1, 0, 0, 0), socket.OK)
	expect(t, right, request(socket.SPISettings, 0, 0, 0, 0, 0x40, 8), socket.OK)
	expect(t, right, request(socket.I2CSpeed, 0, 1, 0, 0), socket.OK)
	expect(t, right, spiRead, socket.OK, spiReply...)
	expect(t, wrong, spiRead, socket.OK, spiReply...)
	expect(t, wrong, readMINIF, socket.OK, 0, 2)
	s.stopAndExpect(3, "error spi-mode,warning link-too-fast")
}

func TestClientThatSetNothingHasTheDefaultSettings(t *testing.T) {
	s := listen(t, "unix").start()
	first := s.send(nil)
	expect(t, first, request(socket.SPISettings, 1, 0, 0, 0, 3, 8), socket.OK)
	expect(t, first, request(socket.I2CSpeed, 1, 0, 0, 0), socket.OK)
	second := s.send(nil)
	expect(t, second, spiRead, socket.OK, spiReply...)
	expect(t, second, readMINIF, socket.OK, 0, 2)
	s.stopAndExpect(2, "")
}

func TestTimeLimitEndsAClientWithNoFinding(t *testing.T) {
	s := listen(t, "unix")
	s.link.Rig, _ = rig.New(rig.Config{Limit: 0x100000})
	conn := s.start().send(nil)
	expect(t, conn, spiRead, socket.OK, spiReply...)
	expect(t, conn, request(socket.SPIPart, 1, 1, 0), socket.OK, 0, 0, 0)
	expect(t, conn, request(socket.Delay, 0, 0, 0, 1, 0, 0, 0, 0), socket.OK, 0, 0, 0, 0, 0, 0x10, 0, 0)
	<-s.gone
	s.send(spiRead)
	<-s.gone
	s.stopAndExpect(1, "")
}
