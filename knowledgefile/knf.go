package knowledgefile

import (
	"bufio"
	"errors"
	"fmt"
	"math"

	"github.com/nmsim/nmsim/registers"
)

const (
	knfMagic       = 0x1704 // a version: the makers' loaders take any from here up
	knfHeaderWords = 4
	knfFields      = 4 // words of a record beside its memory
	// A driver that saves a full chip writes what NCOUNT gave it.
	knfFullCount = registers.Undriven
)

// words is the makers' encoding: little-endian ints of the host. Its value is the size of an int in bytes.
type words int

func (size words) at(data []byte, i int) uint32 {
	if size == 2 {
		return uint32(littleEndian.Uint16(data[2*i:]))
	}
	return littleEndian.Uint32(data[4*i:])
}

func (size words) append(data []byte, value uint32) []byte {
	if size == 2 {
		return littleEndian.AppendUint16(data, uint16(value))
	}
	return littleEndian.AppendUint32(data, value)
}

func (size words) recordSize(length int) int { return (length + knfFields) * int(size) }

func (size words) decode(slot []byte, r *registers.Record) (used bool, err error) {
	length := len(slot)/int(size) - knfFields
	var fields [knfFields]uint16
	for i, place := range [...]int{0, length + 1, length + 2, length + 3} {
		word := size.at(slot, place)
		// A host that holds registers in a signed short extends the sign.
		fields[i] = uint16(word)
		if word > math.MaxUint16 && int32(word) != int32(int16(word)) {
			return false, fmt.Errorf("%#x is no register's value", word)
		}
	}
	// NCR's high byte is part of the neuron's identifier.
	r.NCR, r.AIF, r.MINIF, r.CAT = uint8(fields[0]), fields[1], fields[2], fields[3]
	if !inUse(fields[0], r) {
		return false, nil
	}
	for i := range length {
		word := size.at(slot, 1+i)
		if word > math.MaxUint8 {
			return false, fmt.Errorf("component %d is %d, which is no byte", i+1, word)
		}
		r.Memory[i] = byte(word)
	}
	return true, nil
}

// writeRecords writes whole 256-byte neurons, because the makers' loaders misread any other size.
func (size words) writeRecords(w *bufio.Writer, k *Knowledge) {
	var slot []byte
	for _, r := range k.All() {
		slot = size.append(slot[:0], uint32(r.NCR))
		for _, component := range &r.Memory {
			slot = size.append(slot, uint32(component))
		}
		for _, word := range [...]uint16{r.AIF, r.MINIF, r.CAT} {
			slot = size.append(slot, uint32(word))
		}
		w.Write(slot)
	}
}

func readKNF(s *source, k *Knowledge) error {
	// The second pair of bytes is the neuron size, or the high half of a 4-byte magic number.
	size := words(2)
	if start, _ := s.Peek(4); len(start) == 4 && size.at(start, 1) == 0 {
		size = 4
	}
	header := make([]byte, knfHeaderWords*size)
	if err := s.fill(header, "its header", 0); err != nil {
		return err
	}
	magic, length, count := size.at(header, 0), size.at(header, 1), size.at(header, 2)
	if magic < knfMagic || length < 1 || length > registers.MaxLength {
		return fmt.Errorf("it is not a .knf file: one starts with %#x and a neuron size up to %d, not %#x and %d",
			knfMagic, registers.MaxLength, magic, length)
	}
	k.WordSize = int(size)
	recordSize := size.recordSize(int(length))
	s.reserve(k, int(count), recordSize)
	slots, err := s.slots(k, recordSize, size.decode)
	full := count == knfFullCount || count == math.MaxUint32
	switch {
	case err != nil:
		return err
	case full && s.neurons == 0:
		return errors.New("its header says that the chip was full, but the driver saved no neuron")
	case int(count) == s.neurons:
	case full:
		s.doubtIfUnterminated(k, slots, "the .knf of a full chip does not count its neurons")
	default:
		return fmt.Errorf("its header counts %d neurons, but it holds %d", count, s.neurons)
	}
	return nil
}

func checkKNF(k *Knowledge, o options) error {
	if o.wordSize == 2 && k.Len() > math.MaxUint16 {
		return fmt.Errorf("2-byte words cannot count %d neurons; use a word size of 4", k.Len())
	}
	return nil
}

func writeKNF(w *bufio.Writer, k *Knowledge, o options) error {
	size := words(o.wordSize)
	for _, word := range [knfHeaderWords]uint32{knfMagic, registers.MaxLength, uint32(k.Len()), 0} {
		w.Write(size.append(nil, word))
	}
	size.writeRecords(w, k)
	return nil
}
