package avr

import (
	"bufio"
	"bytes"
	"encoding/binary"
	"encoding/hex"
	"errors"
	"fmt"

	"github.com/nmsim/nmsim/knowledgefile/textfile"
)

// The types of Intel HEX records.
const (
	dataRecord = iota
	endRecord
	segmentRecord
	startSegmentRecord
	linearRecord
	startLinearRecord
)

var errNoImage = errors.New("it is neither an ELF file nor Intel HEX, so it is no AVR image")

type hexReader struct {
	image        *Image
	base         int64
	begun, ended bool
	stored       map[int64]byte
}

func (m *Image) readHex(file []byte) error {
	r := &hexReader{image: m, stored: map[int64]byte{}}
	lines := bufio.NewScanner(textfile.NewReader(bytes.NewReader(file)))
	lines.Split(textfile.ScanLines)
	for number := 1; lines.Scan(); number++ {
		// DOS ends a text file with Ctrl-Z.
		line := bytes.Trim(lines.Bytes(), " \t\r\n\x1A")
		if len(line) == 0 {
			continue
		}
		r.begun = r.begun || line[0] == ':'
		if !r.begun {
			return errNoImage
		}
		if err := r.take(line); err != nil {
			return fmt.Errorf("line %d: %w", number, err)
		}
	}
	switch {
	case !r.begun:
		return errNoImage
	case lines.Err() != nil:
		return errors.New("it has a line that is too long for Intel HEX")
	case !r.ended:
		return errors.New("it is cut short: Intel HEX ends with the record :00000001FF")
	}
	return nil
}

func (r *hexReader) take(line []byte) error {
	const framing = 5 // the length, the address, the type and the checksum
	record, err := hex.DecodeString(string(line[1:]))
	var sum byte
	for _, b := range record {
		sum += b
	}
	switch {
	case line[0] != ':' || err != nil:
		return errors.New("a record is a colon and pairs of hexadecimal digits")
	case len(record) < framing || len(record) != framing+int(record[0]):
		return errors.New("the record does not have the length that it announces")
	case sum != 0:
		return errors.New("the checksum is wrong, so the file is damaged")
	case r.ended:
		return errors.New("there are records after the one that ends the file")
	}
	kind, data := record[3], record[4:len(record)-1]
	switch {
	case kind == dataRecord:
		return r.store(r.base+int64(binary.BigEndian.Uint16(record[1:])), data)
	case kind == endRecord:
		r.ended = true
	case kind == segmentRecord && len(data) == 2:
		r.base = int64(binary.BigEndian.Uint16(data)) << 4
	case kind == linearRecord && len(data) == 2:
		r.base = int64(binary.BigEndian.Uint16(data)) << 16
	case kind != startSegmentRecord && kind != startLinearRecord:
		return fmt.Errorf("Intel HEX has no record of type %d with %d bytes", kind, len(data)) //nolint:staticcheck // It is a name.
	}
	return nil
}

func (r *hexReader) store(address int64, data []byte) error {
	for i, b := range data {
		at := address + int64(i)
		if earlier, known := r.stored[at]; known && earlier != b {
			return fmt.Errorf("an earlier record has another byte for the address 0x%X", at)
		}
		r.stored[at] = b
	}
	return r.image.store(address, data)
}
