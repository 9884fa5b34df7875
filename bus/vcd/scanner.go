package vcd

import (
	"bytes"
	"errors"
	"fmt"
	"io"
	"slices"
)

// MaxWord is the limit on one word of a file, in bytes.
const MaxWord = 1 << 20

// A scanner splits a stream at white space. bufio.Scanner, which makes a call for each word, would halve the speed.
type scanner struct {
	source   io.Reader
	buffer   []byte
	at       int
	lines    int  // lines that have left the buffer
	ended    bool // the source has no more
	unclosed bool // no white space followed the last word
	err      error
}

// word returns the next word, which is valid until the one after. It is empty at the end.
func (s *scanner) word() []byte {
	for {
		buffer, from := s.buffer, s.at
		for from < len(buffer) && buffer[from] <= ' ' {
			from++
		}
		to := from + wordLength(buffer[from:])
		if to < len(buffer) || s.ended {
			s.at = to
			s.unclosed = s.unclosed || to == len(buffer) && to > from
			return buffer[from:to]
		}
		s.refill(from)
	}
}

func (s *scanner) refill(keep int) {
	const readSize = 1 << 16
	s.lines += bytes.Count(s.buffer[:keep], []byte("\n"))
	s.buffer, s.at = append(s.buffer[:0], s.buffer[keep:]...), 0
	if len(s.buffer) > MaxWord {
		s.stop(fmt.Errorf("a word is longer than the limit of %d bytes; is this a VCD?", MaxWord))
		return
	}
	kept := len(s.buffer)
	s.buffer = slices.Grow(s.buffer, readSize)[:kept+readSize]
	n, err := io.ReadFull(s.source, s.buffer[kept:])
	s.buffer, s.ended = s.buffer[:kept+n], err != nil
	if err != nil && !errors.Is(err, io.EOF) && !errors.Is(err, io.ErrUnexpectedEOF) {
		s.stop(err)
	} else if bytes.IndexByte(s.buffer[kept:], 0) >= 0 {
		s.stop(errors.New("this is a binary file, not a VCD; convert FST with fst2vcd"))
	}
}

func (s *scanner) stop(err error) { s.buffer, s.at, s.ended, s.err = nil, 0, true, err }

// fail returns the error at the present line, unless reading failed first.
func (s *scanner) fail(format string, args ...any) error {
	if s.err == nil {
		s.err = fmt.Errorf("line %d: %s", 1+s.lines+bytes.Count(s.buffer[:s.at], []byte("\n")), fmt.Sprintf(format, args...))
	}
	return s.err
}

// section returns the first words up to $end.
func (s *scanner) section(keyword string) ([]string, error) {
	const mostKept = 32
	var words []string
	for {
		switch word := s.word(); {
		case len(word) == 0:
			return nil, s.fail("the file is cut off inside %s", keyword)
		case string(word) == "$end":
			return words, nil
		case len(words) < mostKept:
			words = append(words, string(word))
		}
	}
}

func quote(word []byte) string { return fmt.Sprintf("%q", word[:min(len(word), 30)]) }
