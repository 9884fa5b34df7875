package avr

import (
	"bufio"
	"bytes"
	"context"
	"errors"
	"io"
	"os"
	"time"

	"golang.org/x/term"
)

// A keyboard reads standard input a line at a time, and only when it is asked to.
type keyboard struct {
	reader     *bufio.Reader
	stop       <-chan struct{}
	reading    chan typedLine // nil unless a read is under way
	isTerminal bool
	ended      bool
	again      []byte // a line to give before the next
}

type typedLine struct {
	text []byte
	last bool
}

func newKeyboard(ctx context.Context, r io.Reader) *keyboard {
	file, isFile := r.(*os.File)
	return &keyboard{reader: bufio.NewReader(r), stop: ctx.Done(), isTerminal: isFile && term.IsTerminal(int(file.Fd()))}
}

func (k *keyboard) isEmpty() bool { return k.ended && k.again == nil }

// line returns the next line, or nothing if it has not come by the deadline, which may be nil.
func (k *keyboard) line(deadline <-chan time.Time) []byte {
	if text := k.again; text != nil || k.ended {
		k.again = nil
		return text
	}
	if k.reading == nil {
		k.reading = make(chan typedLine, 1)
		go func(done chan<- typedLine) {
			text, err := k.reader.ReadSlice('\n')
			done <- typedLine{bytes.Clone(text), err != nil && !errors.Is(err, bufio.ErrBufferFull)}
		}(k.reading)
	}
	select {
	case typed := <-k.reading:
		k.reading, k.ended = nil, typed.last
		return typed.text
	case <-deadline:
	case <-k.stop:
	}
	return nil
}
