package socket

import (
	"bufio"
	"context"
	"errors"
	"fmt"
	"net"
	"os"
	"sync"
	"time"
)

// MaxConnections is how many clients a server has at once. It refuses more.
const MaxConnections = 64

// longestQueue is the most connections that Linux lets wait for a listener, by default.
const longestQueue = 4096

// A Server serves a [Link] to each client of a listener. A connection counts as a client from its first
// byte, so a port probe is ignored. The callbacks are called from many goroutines.
type Server struct {
	// Open returns the link for a new client, and a function to call when the client disconnects.
	Open func() (link *Link, closed func(), err error)
	// TurnedAway is called with the reason for each client that is refused. It may be nil.
	TurnedAway func(reason error)
}

// A Listener is a TCP or Unix listener.
type Listener interface {
	net.Listener
	SetDeadline(time.Time) error
}

// Serve runs until ctx ends. It then performs the requests that were already
// sent, and closes the listener and every connection.
func (s *Server) Serve(ctx context.Context, listener Listener) error {
	var clients sync.WaitGroup
	defer clients.Wait()
	defer listener.Close() //nolint:errcheck // Nothing was written to it.
	ctx, cancel := context.WithCancel(ctx)
	defer cancel()

	slots := make(chan struct{}, MaxConnections)
	accept := func() error {
		conn, err := listener.Accept()
		if err == nil {
			clients.Go(func() { s.serveConnection(ctx, newConnection(conn), slots) })
		}
		return err
	}

	context.AfterFunc(ctx, func() { _ = listener.SetDeadline(time.Now()) })
	var err error
	for err == nil {
		err = accept()
	}
	if !errors.Is(err, os.ErrDeadlineExceeded) {
		return err
	}
	// Clients may have come, sent their requests and gone, and still be in the listener's queue.
	for range longestQueue {
		_ = listener.SetDeadline(time.Now().Add(quietTime))
		if accept() != nil {
			break
		}
	}
	return nil
}

func (s *Server) serveConnection(ctx context.Context, c *connection, slots chan struct{}) {
	defer c.close()
	defer context.AfterFunc(ctx, c.stop)()
	in := bufio.NewReaderSize(c, 1<<16)
	if _, err := in.Peek(1); err != nil {
		return
	}
	select {
	case slots <- struct{}{}:
		defer func() { <-slots }()
	default:
		s.turnAway(c, fmt.Errorf("the server has its limit of %d clients", MaxConnections))
		return
	}
	link, closed, err := s.Open()
	if err != nil {
		s.turnAway(c, err)
		return
	}
	link.serve(c, in)
	closed()
}

func (s *Server) turnAway(c *connection, reason error) {
	if s.TurnedAway != nil {
		s.TurnedAway(reason)
	}
	c.reply(BadRequest, []byte(reason.Error()))
}
