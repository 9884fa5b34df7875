package socket

import (
	"errors"
	"io"
	"net"
	"os"
	"sync"
	"syscall"
	"time"
)

const (
	// quietTime is how long a client must send nothing before it is assumed to be waiting for a reply.
	quietTime = 50 * time.Millisecond
	// longestHold bounds the time spent waiting for requests while replies are held back.
	// A client that has sent floodBytes ahead may pause for all of it.
	longestHold = 500 * time.Millisecond
	floodBytes  = 1 << 16
	// writeSlice is how long a full socket may keep the server from reading.
	writeSlice = 10 * time.Millisecond

	// A client that has maxBacklog bytes of replies waiting, and takes none for
	// backlogPatience, gets no more of them.
	maxBacklog      = 32 << 20
	backlogPatience = 5 * time.Second

	// Once the server is stopping, it waits at most drainTime for a client's
	// remaining requests, and reads at most drainBytes: more than sockets buffer.
	drainTime  = time.Second
	drainBytes = 64 << 20
)

var (
	errReset        = errors.New("the client reset the connection, as closing it with replies unread does")
	errStillSending = errors.New("the client was still sending when the server ended")
	errFrameTooLong = errors.New("it kept chip select low for too long, on a shared chip")
)

// A connection is the transport for a server's client, which may never read its replies.
//
// Two things would lose such a client's requests. First, a write that blocks would stop the server from
// reading, so each write has a short deadline. Second, when a TCP client closes with a reply unread, its
// system discards what it has not yet sent. So replies are delayed until the client is quiet, unless it
// has waited for about as many before.
type connection struct {
	conn    net.Conn
	isTCP   bool
	replies []byte // not yet sent

	awaited        int // the most bytes of replies that the client has waited for
	heldFor        time.Duration
	repliesStopped bool
	reset          bool
	inFrame        bool
	frameLimit     time.Time
	writeDeadline  time.Time

	drainedFor   time.Duration
	drainedBytes int

	mu           sync.Mutex // guards what follows
	stopping     bool
	readDeadline time.Time
}

func newConnection(conn net.Conn) *connection {
	_, isTCP := conn.(*net.TCPConn)
	return &connection{conn: conn, isTCP: isTCP}
}

// isReset knows the error by its number on Windows, where syscall.ECONNRESET is not what sockets give.
func isReset(err error) bool {
	const windowsReset = syscall.Errno(10054)
	return errors.Is(err, syscall.ECONNRESET) || errors.Is(err, windowsReset)
}

func (c *connection) setFrame(open bool, patience time.Duration) {
	c.inFrame, c.frameLimit = open, time.Time{}
	if open && patience > 0 {
		c.frameLimit = time.Now().Add(patience)
	}
}

// stop makes Read end once it has given all that the client sent. Any goroutine may call it.
func (c *connection) stop() {
	c.mu.Lock()
	defer c.mu.Unlock()
	c.stopping = true
	_ = c.conn.SetReadDeadline(time.Now())
}

func (c *connection) isStopping() bool {
	c.mu.Lock()
	defer c.mu.Unlock()
	return c.stopping
}

func (c *connection) Read(into []byte) (int, error) {
	if c.repliesStopped {
		c.replies = c.replies[:0]
	}
	for !c.isStopping() {
		count, err := c.sendAndRead(into)
		if !errors.Is(err, os.ErrDeadlineExceeded) {
			return count, err
		}
		if !c.frameLimit.IsZero() && time.Now().After(c.frameLimit) {
			return 0, errFrameTooLong
		}
		c.awaited = max(c.awaited, len(c.replies))
	}
	return c.drain(into)
}

// sendAndRead times out when it is time to deal with the replies again.
func (c *connection) sendAndRead(into []byte) (int, error) {
	if c.isTCP && len(c.replies) > 2*c.awaited {
		return c.holdAndRead(into)
	}
	c.heldFor = 0
	c.send()
	if len(c.replies) > 0 {
		return c.readUntil(time.Now().Add(writeSlice), into, false)
	}
	return c.readUntil(c.frameLimit, into, false)
}

func (c *connection) holdAndRead(into []byte) (int, error) {
	if c.heldFor > longestHold || len(c.replies) > maxBacklog {
		return 0, os.ErrDeadlineExceeded
	}
	pause := quietTime
	if len(c.replies) > floodBytes {
		pause = longestHold
	}
	began := time.Now()
	count, err := c.readUntil(began.Add(pause), into, false)
	c.heldFor += time.Since(began)
	return count, err
}

// send writes as many replies as the client has room for.
func (c *connection) send() {
	if len(c.replies) > maxBacklog {
		c.write(backlogPatience)
	} else if len(c.replies) > 0 {
		c.write(writeSlice)
	}
	if len(c.replies) > maxBacklog {
		c.stopReplying()
	}
}

func (c *connection) write(patience time.Duration) {
	// Setting a deadline costs as much as a round trip, so one that has about that long to run is kept.
	if left := time.Until(c.writeDeadline); left < patience/4 || left > patience {
		c.writeDeadline = time.Now().Add(patience)
		_ = c.conn.SetWriteDeadline(c.writeDeadline)
	}
	count, err := c.conn.Write(c.replies)
	switch {
	case err == nil:
		c.replies = c.replies[:0]
	case errors.Is(err, os.ErrDeadlineExceeded):
		c.replies = c.replies[count:]
	default:
		// A socket reports a reset only once, so the next read will see an ordinary end.
		c.reset = isReset(err)
		c.stopReplying()
	}
}

func (c *connection) stopReplying() {
	c.repliesStopped, c.replies = true, nil
	if halves, ok := c.conn.(interface{ CloseWrite() error }); ok {
		_ = halves.CloseWrite()
	}
}

// readUntil leaves the deadline that stop has set in force, unless it is draining.
func (c *connection) readUntil(deadline time.Time, into []byte, draining bool) (int, error) {
	c.mu.Lock()
	if c.stopping == draining && !deadline.Equal(c.readDeadline) {
		c.readDeadline = deadline
		_ = c.conn.SetReadDeadline(deadline)
	}
	c.mu.Unlock()
	count, err := c.conn.Read(into)
	if isReset(err) || c.reset && errors.Is(err, io.EOF) {
		// A Unix socket has no queue on the sender's side, and so loses nothing.
		if c.isTCP {
			return count, errReset
		}
		return count, io.EOF
	}
	return count, err
}

// drain reads what the client has already sent. Only an open frame gets replies,
// so a client that waits for each of them comes to rest between two frames.
func (c *connection) drain(into []byte) (int, error) {
	if c.drainedFor > drainTime || c.drainedBytes > drainBytes {
		return 0, errStillSending
	}
	if c.inFrame {
		c.send()
	}
	began := time.Now()
	count, err := c.readUntil(began.Add(2*quietTime), into, true)
	c.drainedFor += time.Since(began)
	c.drainedBytes += count
	if errors.Is(err, os.ErrDeadlineExceeded) {
		err = io.EOF
	}
	return count, err
}

// close sends the last replies, for as long as the client takes them.
func (c *connection) close() {
	for !c.repliesStopped && len(c.replies) > 0 {
		before := len(c.replies)
		c.write(drainTime)
		if len(c.replies) == before {
			break
		}
	}
	_ = c.conn.Close()
}

func (c *connection) reply(status byte, body []byte) {
	c.replies = append(append(c.replies, status, byte(len(body)>>8), byte(len(body))), body...)
}
