package knowledgefile

import (
	"bufio"
	"bytes"
	"encoding/binary"
	"encoding/json"
	"errors"
	"fmt"

	"github.com/nmsim/nmsim/registers"
)

// An .nmk is a header, the description as JSON, and the records, each followed
// by its CRC. Every length is in the header, so none is used before it is checked.
const (
	// A transfer in text mode would damage the high bit or the line ends.
	nmkMagic       = "\x89NMK\r\n\x1a\n"
	maxDescription = 64 << 20

	recordFields = 7 // bytes of NCR, AIF, MINIF and CAT
)

type nmkHeader struct {
	Magic       [len(nmkMagic)]byte
	Version     uint16
	Width       uint16 // bytes of memory in each record; the rest is zero
	Neurons     uint32
	Description uint32 // its length in bytes
}

var littleEndian = binary.LittleEndian

func writeNMK(w *bufio.Writer, k *Knowledge, _ options) error {
	description, err := json.Marshal(k.Description)
	if err != nil {
		return err
	}
	if len(description) > maxDescription {
		return errLongDescription
	}
	header := nmkHeader{
		Magic: [len(nmkMagic)]byte([]byte(nmkMagic)), Version: uint16(k.version()),
		Width: uint16(k.census().width), Neurons: uint32(k.Len()), Description: uint32(len(description)),
	}
	block, err := binary.Append(nil, littleEndian, header)
	if err != nil {
		return err
	}
	crc := nmkChecksum()
	w.Write(crc.seal(0, block))
	w.Write(crc.seal(0, description))
	for id, r := range k.All() {
		block = append(block[:0], r.NCR)
		for _, word := range [...]uint16{r.AIF, r.MINIF, r.CAT} {
			block = littleEndian.AppendUint16(block, word)
		}
		block = crc.seal(id, append(block, r.Memory[:header.Width]...))
		w.Write(block)
	}
	return nil
}

var errLongDescription = fmt.Errorf("the names and scaling take more than %d MiB", maxDescription>>20)

func readNMK(s *source, k *Knowledge) error {
	crc := nmkChecksum()
	header, err := readNMKHeader(s, crc)
	if err != nil {
		return err
	}
	if err := readDescription(s, crc, int(header.Description), k); err != nil {
		return err
	}
	block := make([]byte, recordFields+int(header.Width)+crcSize)
	s.reserve(k, int(header.Neurons), len(block))
	var r registers.Record
	for id := 1; id <= int(header.Neurons); id++ {
		if err := s.fill(block, "neuron", id); err != nil {
			return fmt.Errorf("%w of %d", err, header.Neurons)
		}
		if !crc.intact(id, block) {
			return fmt.Errorf("neuron %d is damaged: its CRC does not match", id)
		}
		r.NCR, r.AIF, r.MINIF, r.CAT = block[0], littleEndian.Uint16(block[1:]), littleEndian.Uint16(block[3:]), littleEndian.Uint16(block[5:])
		copy(r.Memory[:header.Width], block[recordFields:])
		if err := s.take(k, &r); err != nil {
			return err
		}
	}
	if !s.ended() {
		return fmt.Errorf("the file goes on after its %d neurons", header.Neurons)
	}
	return nil
}

func readNMKHeader(s *source, crc *checksum) (header nmkHeader, err error) {
	if start, _ := s.Peek(len(nmkMagic)); !bytes.HasPrefix([]byte(nmkMagic), start) {
		if bytes.Contains(start, []byte("NMK")) {
			return header, errors.New("the magic number is damaged, as by a transfer in text mode")
		}
		return header, errors.New("it is not an .nmk file: the magic number is wrong")
	}
	block := make([]byte, binary.Size(header)+crcSize)
	if err := s.fill(block, "its header", 0); err != nil {
		return header, err
	}
	_, err = binary.Decode(block, littleEndian, &header)
	switch unreadable := checkVersion(int(header.Version)); {
	case !crc.intact(0, block):
		err = errors.New("the header is damaged: its CRC does not match")
	case unreadable != nil:
		err = unreadable
	case header.Width > registers.MaxLength:
		err = fmt.Errorf("its neurons have %d bytes, and the largest has %d", header.Width, registers.MaxLength)
	case header.Neurons > registers.MaxNeurons:
		err = errTooMany
	case header.Description > maxDescription:
		err = errLongDescription
	}
	return header, err
}

func readDescription(s *source, crc *checksum, length int, k *Knowledge) error {
	// The block grows as it is read, so that a false length allocates no memory.
	var block []byte
	for left := length + crcSize; left > 0; left -= bufferSize {
		piece := make([]byte, min(left, bufferSize))
		if err := s.fill(piece, "its description", 0); err != nil {
			return err
		}
		block = append(block, piece...)
	}
	if !crc.intact(0, block) {
		return errors.New("the description is damaged: its CRC does not match")
	}
	if err := newStrictDecoder(bytes.NewReader(block[:length])).read("description", &k.Description); err != nil {
		return fmt.Errorf("the description cannot be read: %w", err)
	}
	return nil
}
