package socket_test

import (
	"bytes"
	"context"
	"io"
	"net"
	"testing"
	"time"

	"github.com/nmsim/nmsim/bus"
	"github.com/nmsim/nmsim/firmware/host/socket"
	"github.com/nmsim/nmsim/firmware/rig"
)

func newLink() *socket.Link {
	r, _ := rig.New(rig.Config{Board: bus.BrainCard})
	return &socket.Link{Rig: r}
}

// serve gives a function that connects to a server of the test's own, on loopback.
func serve(t *testing.T, shared *socket.Link) func() net.Conn {
	listener, err := net.ListenTCP("tcp", &net.TCPAddr{IP: net.IPv4(127, 0, 0, 1)})
	if err != nil {
		t.Fatal(err)
	}
	server := &socket.Server{Open: func() (*socket.Link, func(), error) {
		if shared != nil {
			return shared, func() {}, nil
		}
		return newLink(), func() {}, nil
	}}
	ctx, stop := context.WithCancel(context.Background())
	done := make(chan error)
	go func() { done <- server.Serve(ctx, listener) }()
	t.Cleanup(func() {
		stop()
		if <-done != nil {
			t.Error("the server failed")
		}
	})
	return func() net.Conn {
		conn, err := net.Dial("tcp", listener.Addr().String())
		if err != nil {
			t.Fatal(err)
		}
		_ = conn.SetDeadline(time.Now().Add(time.Minute))
		t.Cleanup(func() { _ = conn.Close() })
		return conn
	}
}

func request(kind byte, body ...byte) []byte {
	return append([]byte{kind, byte(len(body) >> 8), byte(len(body))}, body...)
}

func expect(t *testing.T, conn net.Conn, sent []byte, status byte, want ...byte) {
	t.Helper()
	_, _ = conn.Write(sent)
	got := make([]byte, 3)
	_, err := io.ReadFull(conn, got)
	body := make([]byte, int(got[1])<<8|int(got[2]))
	_, _ = io.ReadFull(conn, body)
	if err != nil || got[0] != status || status != socket.BadRequest && !bytes.Equal(body, want) {
		t.Fatalf("% X gave status %d and % X (%v)", sent, got[0], body, err)
	}
}

var (
	writeMINIF = request(socket.I2CTransfer, 0x4A, 0, 0, 6, 0, 9)
	readMINIF  = request(socket.I2CTransfer, 0x4A, 0, 2, 6)
)

func TestRequests(t *testing.T) {
	conn := serve(t, nil)()
	expect(t, conn, request(socket.Delay, 0, 0, 0, 0, 0, 0, 1, 0), socket.OK, 0, 0, 0, 0, 0, 0, 1, 0)
	expect(t, conn, request(socket.SPIFrame, 1, 1, 0, 0, 7, 0, 0, 1, 0, 0), socket.OK, 0, 0, 0, 0, 0, 0, 0, 0, 0x40, 0)
	expect(t, conn, append(request(socket.SPIPart|socket.NoReply, 1, 1, 0, 0, 6, 0, 0, 1, 0), request(socket.SPIForecast)...), socket.OK, 0, 0, 0, 1, 2)
	expect(t, conn, request(socket.SPIFrame, 0), socket.OK, 2)
	expect(t, conn, writeMINIF, socket.OK)
	expect(t, conn, request('?', 1), socket.BadRequest)
	expect(t, conn, request(socket.I2CSpeed, 0, 0, 0, 0), socket.BadRequest)
	expect(t, conn, request(socket.I2CTransfer, 0x20, 0, 0), socket.NoAcknowledge)
	expect(t, conn, readMINIF, socket.OK, 0, 9)
	expect(t, conn, request(socket.Reset), socket.OK)
	expect(t, conn, readMINIF, socket.OK, 0, 2)
}

func TestEachClientHasAChipAndTheirNumberIsBounded(t *testing.T) {
	connect := serve(t, nil)
	for range socket.MaxConnections {
		connect() // This one sends nothing, and so takes no place.
		conn := connect()
		expect(t, conn, readMINIF, socket.OK, 0, 2)
		expect(t, conn, writeMINIF, socket.OK)
	}
	expect(t, connect(), readMINIF, socket.BadRequest)
}

func TestSharedChipOutlivesItsClientsAndTheirMistakes(t *testing.T) {
	link := newLink()
	link.FramePatience = 50 * time.Millisecond
	connect := serve(t, link)
	first := connect()
	expect(t, first, writeMINIF, socket.OK)
	expect(t, first, request(socket.SPIPart, 1, 0x81), socket.OK, 0, 0)
	_ = first.Close()

	_, _ = connect().Write(writeMINIF[:5])                         // stalls inside a request
	expect(t, connect(), request(socket.SPIPart, 1), socket.OK, 0) // stalls inside a frame
	expect(t, connect(), request(socket.SPIFrame, 1, 1, 0, 0, 6, 0, 0, 1, 0, 0), socket.OK, 0, 0, 0, 0, 0, 0, 0, 0, 0, 9)
}

func FuzzRequests(f *testing.F) {
	f.Add(append(request(socket.SPIPart, 1, 0x81, 0, 0, 1, 0, 0, 1, 0, 5), readMINIF...))
	f.Add(append(request(socket.SPISettings, 0, 0, 0, 1, 3, 8), request(socket.Delay, 255, 255, 255, 255, 255, 255, 255, 255)...))
	f.Fuzz(func(t *testing.T, requests []byte) {
		link := newLink()
		link.Perform(requests)
		if link.Rig.SPI.Selected() || link.Rig.Clock.Elapsed() < 0 {
			t.Fatalf("a frame is left open, or the time is wrong: %v", link.Rig.Clock.Elapsed())
		}
	})
}
