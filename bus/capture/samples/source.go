// Package samples reads the files that testbenches and logic analysers save, as one kind of stream: a VCD,
// a sigrok session, or the CSV of Saleae Logic or sigrok. Any of them may be gzipped.
package samples

import (
	"bufio"
	"bytes"
	"errors"
	"fmt"
	"io"

	"github.com/nmsim/nmsim/bus/vcd"
	"github.com/nmsim/nmsim/knowledgefile/textfile"
)

// A Source follows chosen signals through a capture. [vcd.Reader] is one, and describes the methods.
type Source interface {
	Declared() *vcd.Header
	Bind(v *vcd.Variable, shift int, mask uint32)
	Next() (vcd.Sample, bool)
	Err() error
	Off() bool
	Unclosed() bool
}

// A File is an open capture. Close does not close the reader that it came from.
type File struct {
	Source
	spool *spool
}

// Close removes the temporary copy of a session that came through a pipe.
func (f *File) Close() error {
	if f.spool == nil {
		return nil
	}
	return f.spool.remove()
}

const bufferSize = 1 << 16

// Open tells a capture's format from its first bytes, and reads its header.
func Open(r io.Reader) (*File, error) {
	stream, wasGzipped, err := textfile.Gunzip(r)
	if err != nil {
		return nil, err
	}
	if wasGzipped {
		r = nil // The file itself is of no use to the reader of a session.
	}
	switch {
	case beginsWith(stream, "PK\x03\x04"):
		return openSession(r, stream)
	case beginsWith(stream, "<SALEAE>"):
		return nil, errors.New("this is Saleae's binary export; export the raw data as CSV")
	}
	text := bufio.NewReaderSize(textfile.NewReader(stream), bufferSize)
	var source Source
	start, err := text.Peek(bufferSize)
	switch {
	case err != nil && !errors.Is(err, io.EOF):
	case isTable(start):
		source, err = newTable(text)
	default:
		source, err = vcd.NewReader(text)
	}
	if err != nil {
		return nil, err
	}
	return &File{Source: source}, nil
}

func beginsWith(stream *bufio.Reader, magic string) bool {
	start, _ := stream.Peek(len(magic)) // The next read repeats any error.
	return string(start) == magic
}

// isTable leaves whatever is not clearly a CSV to the VCD reader, which names what it finds.
func isTable(start []byte) bool {
	if bytes.HasPrefix(start, []byte("META ")) {
		_, start, _ = bytes.Cut(start, []byte("\n"))
	}
	start = bytes.TrimSpace(start)
	return bytes.ContainsAny(start, separators) && start[0] != '$' && bytes.IndexByte(start, 0) < 0
}

// channels is what the analysers' formats share: single wires, each numbered by its place in a sample.
type channels struct {
	vcd.Header
	numbers map[string]int // by a variable's code
	bound   []binding
	err     error
}

type binding struct {
	channel int
	lines   uint32
}

func (c *channels) declare(name string, number int) {
	if c.numbers == nil {
		c.numbers = map[string]int{}
	}
	code := fmt.Sprint(number)
	c.numbers[code] = number
	c.Variables = append(c.Variables, vcd.NewVariable("", name, code, 1))
}

func (c *channels) Bind(v *vcd.Variable, shift int, mask uint32) {
	c.bound = append(c.bound, binding{c.numbers[v.Code], 1 << shift & mask})
}

func (c *channels) Err() error { return c.err }

// Unclosed is never true, since these formats show for certain where they are cut off, and that is an error.
func (c *channels) Unclosed() bool { return false }

// spread moves each bound channel's bit of a word to its lines.
func (c *channels) spread(word uint64) (high uint32) {
	for _, b := range c.bound {
		high |= b.lines & -uint32(word>>b.channel&1)
	}
	return high
}
