package socket

import (
	"bufio"
	"bytes"
	"io"
	"time"
)

// Perform serves requests with no connection, and drops the replies.
func (l *Link) Perform(requests []byte) {
	t := deaf{bytes.NewReader(requests)}
	l.serve(t, bufio.NewReader(t))
}

type deaf struct{ io.Reader }

func (deaf) reply(byte, []byte)           {}
func (deaf) setFrame(bool, time.Duration) {}
