package knowledgefile

import (
	"bufio"
	"bytes"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"slices"

	"github.com/nmsim/nmsim/registers"
)

const (
	bufferSize = 1 << 16
	erased     = 0xFF // a byte of flash memory that was never written
)

// A source is a file being read.
type source struct {
	*bufio.Reader
	*sink
	size int64 // 0 if unknown
}

func newSource(r io.Reader, size int64, into *sink) *source {
	return &source{bufio.NewReaderSize(r, bufferSize), into, size}
}

// sizeOf returns 0 if the size is unknown.
func sizeOf(r io.Reader) int64 {
	switch sized := r.(type) {
	case interface{ Len() int }:
		return int64(sized.Len())
	case fs.File:
		if info, err := sized.Stat(); err == nil {
			return info.Size()
		}
	}
	return 0
}

// reserve allocates all the records at once, but only if the file is long enough to hold them.
// So a long file is not copied as it grows, and a false count allocates nothing.
func (s *source) reserve(k *Knowledge, count, recordSize int) {
	if count <= registers.MaxNeurons && int64(count)*int64(recordSize) <= s.size {
		k.Records = slices.Grow(k.Records, min(count, s.room))
	}
}

// fill reads len(into) bytes. If the file ends first, the error names what was being read.
func (s *source) fill(into []byte, what string, number int) error {
	_, err := io.ReadFull(s, into)
	switch {
	case !errors.Is(err, io.EOF) && !errors.Is(err, io.ErrUnexpectedEOF):
		return err
	case number > 0:
		return fmt.Errorf("the file is cut off in %s %d", what, number)
	}
	return fmt.Errorf("the file is cut off in %s", what)
}

// ended reports whether the whole file has been read. Any other error is left for the next read.
func (s *source) ended() bool {
	_, err := s.Peek(1)
	return errors.Is(err, io.EOF)
}

// onlyPaddingLeft reports whether less than a slot is left, and all of that is erased.
// A file in flash memory fills whole erase blocks, which need not hold whole slots.
func (s *source) onlyPaddingLeft(slotSize int) bool {
	rest, err := s.Peek(slotSize)
	return errors.Is(err, io.EOF) && bytes.Count(rest, []byte{erased}) == len(rest)
}

// slots reads fixed-size records to the end of the file. decode reports whether
// a slot is in use; unused ones may only follow the others. It returns the number of slots.
func (s *source) slots(k *Knowledge, size int, decode func([]byte, *registers.Record) (bool, error)) (int, error) {
	slot, count := make([]byte, size), 0
	var r registers.Record
	for !s.onlyPaddingLeft(size) {
		count++
		if count > registers.MaxNeurons {
			return 0, errTooMany
		}
		if err := s.fill(slot, "neuron", count); err != nil {
			return 0, err
		}
		switch used, err := decode(slot, &r); {
		case err != nil:
			return 0, fmt.Errorf("neuron %d is damaged: %w", count, err)
		case used && s.neurons < count-1:
			return 0, fmt.Errorf("neuron %d is unused but neuron %d is not, and a chain has no gaps", s.neurons+1, count)
		case used:
			if err := s.take(k, &r); err != nil {
				return 0, err
			}
		}
	}
	return count, nil
}

// inUse reports whether a slot holds a neuron. It does not if it was never committed, is erased
// flash memory, or was read from beyond the end of the chain.
func inUse(ncr uint16, r *registers.Record) bool {
	return r.Category() != 0 && ncr&r.AIF&r.MINIF&r.CAT != registers.Undriven
}

// doubtIfUnterminated adds a doubt if no unused slot ends the file. In a format with no count,
// that is the only sign that the file is complete.
func (s *source) doubtIfUnterminated(k *Knowledge, slots int, reason string) {
	if slots == s.neurons {
		k.Doubts = append(k.Doubts, fmt.Sprintf("%s, so a file that was cut off between two looks whole; this one holds %d", reason, slots))
	}
}
