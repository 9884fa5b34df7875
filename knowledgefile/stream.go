package knowledgefile

import (
	"bytes"
	"errors"
	"fmt"
	"hash/crc32"
	"io"
	"iter"
	"os"
	"path/filepath"

	"github.com/nmsim/nmsim/registers"
)

// A stream stands in for the Records of a long knowledge. It reads the neurons anew for each use.
type stream struct {
	read   func(visit func(*registers.Record) bool) error
	census *census
	err    error
}

// Len returns the number of neurons.
func (k *Knowledge) Len() int {
	if k.stream != nil {
		return k.stream.census.neurons
	}
	return len(k.Records)
}

// All visits the neurons, each with its identifier, which counts from 1. If k is streamed, a
// record lasts only until the next, and the visit may end early with an error in [Knowledge.Err].
func (k *Knowledge) All() iter.Seq2[int, *registers.Record] {
	return func(yield func(int, *registers.Record) bool) {
		if k.stream == nil {
			for i := range k.Records {
				if !yield(i+1, &k.Records[i]) {
					return
				}
			}
		} else if k.stream.err == nil {
			id := 0
			k.stream.err = k.stream.read(func(r *registers.Record) bool {
				id++
				return yield(id, r)
			})
		}
	}
}

// Err reports that a streamed knowledge could not be read again, so that what was made of its neurons is not to be trusted.
func (k *Knowledge) Err() error {
	if k.stream == nil {
		return nil
	}
	return k.stream.err
}

// Stream gives k the neurons of read, in place of Records. It calls read at once, and again for each use.
// read must visit the same records each time, and stop without an error if visit returns false.
// A streamed knowledge is for one goroutine at a time.
func (k *Knowledge) Stream(read func(visit func(*registers.Record) bool) error) error {
	k.Records, k.stream = nil, &stream{read: read, census: new(census)}
	for _, r := range k.All() {
		k.stream.census.add(r)
	}
	return k.Err()
}

// MostHeld is the number of neurons up to which [Open] holds them in Records, where each takes 264 bytes.
const MostHeld = 1 << 17

// Open is [Load] for a caller that reaches the neurons only through methods. It checks the whole file as Load
// does. But if a file in a binary format has over [MostHeld] neurons, they stay there, and the knowledge is streamed.
func Open(path string) (*Knowledge, error) {
	format, err := FormatOf(path)
	info, statErr := os.Stat(path)
	absolute, absErr := filepath.Abs(path)
	if errors.Join(err, statErr, absErr) != nil || !info.Mode().IsRegular() || !format.streams {
		return Load(path)
	}
	first := sink{room: MostHeld}
	k, sum, err := format.readFile(path, &first)
	if err != nil {
		return nil, withPath(path, err)
	}
	if first.neurons > MostHeld {
		k.Records, k.stream = nil, &stream{census: &first.census, read: func(visit func(*registers.Record) bool) error {
			_, sumAgain, err := format.readFile(absolute, &sink{visit: visit})
			switch {
			case errors.Is(err, errStopped):
				return nil
			case err != nil:
				return fmt.Errorf("%s has changed since it was opened: %w", path, err)
			case sumAgain != sum:
				return fmt.Errorf("%s has changed since it was opened", path)
			}
			return nil
		}}
	}
	if err := k.Validate(); err != nil {
		return nil, withPath(path, err)
	}
	return k, nil
}

// readFile also returns a checksum of the file, which tells whether two readings were of the same bytes.
func (f Format) readFile(path string, into *sink) (*Knowledge, uint32, error) {
	file, err := os.Open(path)
	if err != nil {
		return nil, 0, err
	}
	defer file.Close() //nolint:errcheck // It was only read.
	sum := crc32.NewIEEE()
	k, err := f.decode(newSource(io.TeeReader(file, sum), sizeOf(file), into))
	return k, sum.Sum32(), err
}

// A sink takes the neurons of a file as they are read.
type sink struct {
	census
	room  int                          // for that many of the first in Records
	visit func(*registers.Record) bool // may be nil
}

var errStopped = errors.New("no more neurons are wanted")

func (s *sink) take(k *Knowledge, r *registers.Record) error {
	s.add(r)
	if s.neurons <= s.room {
		k.Records = append(k.Records, *r)
	}
	if s.visit != nil && !s.visit(r) {
		return errStopped
	}
	return nil
}

// A census holds what the checks need to know of the neurons, so that a stream is not read for each.
type census struct {
	neurons       int
	firstNCR      uint8
	uncategorized int // the identifier of the first neuron of category 0, or 0
	width         int // the most bytes of memory that a neuron uses
	byNCR         [256]struct{ neurons, width int }
}

// blank is never written.
var blank registers.Record

func (c *census) add(r *registers.Record) {
	c.neurons++
	if c.neurons == 1 {
		c.firstNCR = r.NCR
	}
	if r.Category() == 0 && c.uncategorized == 0 {
		c.uncategorized = c.neurons
	}
	context := &c.byNCR[r.NCR]
	context.neurons++
	if !bytes.Equal(r.Memory[context.width:], blank.Memory[context.width:]) {
		context.width = len(Used(r))
		c.width = max(c.width, context.width)
	}
}

func (k *Knowledge) census() (c census) {
	if k.stream != nil {
		return *k.stream.census
	}
	for i := range k.Records {
		c.add(&k.Records[i])
	}
	return c
}
