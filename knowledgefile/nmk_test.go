package knowledgefile_test

import (
	"encoding/binary"
	"fmt"
	"math/rand/v2"
	"slices"
	"testing"

	"github.com/sigurn/crc16"
)

const (
	nmkHeaderSize    = 20
	sampleRecordSize = 7 + 3 + 2
)

func TestEveryFlippedBitIsRefused(t *testing.T) {
	file := encode(t, ".nmk", sample())
	firstRecord := len(file) - 3*sampleRecordSize
	for bit := range 8 * len(file) {
		damaged := slices.Clone(file)
		damaged[bit/8] ^= 1 << (bit % 8)
		_, err := decode(t, ".nmk", damaged)
		if err == nil {
			t.Fatalf("a flip of bit %d passed", bit)
		}
		if bit/8 >= firstRecord {
			wantError(t, err, fmt.Sprintf("neuron %d is damaged", (bit/8-firstRecord)/sampleRecordSize+1))
		}
	}
}

func TestRecordsOfEveryWidthHaveTheStandardCRC(t *testing.T) {
	rng, table := rand.NewChaCha8([32]byte{}), crc16.MakeTable(crc16.CRC16_CCITT_FALSE)
	for width := 1; width <= 256; width++ {
		k, memory := sample(), make([]byte, width)
		_, _ = rng.Read(memory)
		memory[width-1] |= 1
		k.Records = append(k.Records[:0], record(1, 9, 1, memory...))
		file := encode(t, ".nmk", k)
		end := len(file) - 2
		want := crc16.Checksum(slices.Concat([]byte{1, 0, 0, 0}, file[end-7-width:end]), table)
		if got := binary.LittleEndian.Uint16(file[end:]); got != want {
			t.Fatalf("width %d: the CRC is %#x, want %#x", width, got, want)
		}
	}
}

func TestEveryTruncationIsRefused(t *testing.T) {
	file := encode(t, ".nmk", sample())
	for length := 1; length < len(file); length++ {
		_, err := decode(t, ".nmk", file[:length])
		wantError(t, err, "cut off")
	}
	_, err := decode(t, ".nmk", nil)
	wantError(t, err, "empty")
	_, err = decode(t, ".nmk", append(file, 0))
	wantError(t, err, "goes on after its 3 neurons")
}

func TestRecordsCannotChangePlaces(t *testing.T) {
	file := encode(t, ".nmk", sample())
	second, third := len(file)-2*sampleRecordSize, len(file)-sampleRecordSize
	_, err := decode(t, ".nmk", slices.Concat(file[:second], file[third:], file[second:third]))
	wantError(t, err, "neuron 2 is damaged")
}

func TestAnNMKHeaderThatLiesCostsNoMemory(t *testing.T) {
	for _, c := range []struct {
		offset int
		value  uint32
		want   string
	}{
		{8, 3, "version 3"},
		{8, 257<<16 | 1, "257 bytes"},
		{12, 1<<24 - 1, "cut off in neuron 4 of 16777215"},
		{12, 1 << 31, "the longest chain"},
		{16, 60 << 20, "cut off in its description"},
		{16, 1 << 31, "more than 64 MiB"},
	} {
		file := encode(t, ".nmk", sample())
		binary.LittleEndian.PutUint32(file[c.offset:], c.value)
		crc := crc16.Checksum(slices.Concat(make([]byte, 4), file[:nmkHeaderSize]), crc16.MakeTable(crc16.CRC16_CCITT_FALSE))
		binary.LittleEndian.PutUint16(file[nmkHeaderSize:], crc)
		cost := allocated(func() {
			_, err := decode(t, ".nmk", file)
			wantError(t, err, c.want)
		})
		if cost > 1<<20 {
			t.Errorf("%s: allocated %d bytes", c.want, cost)
		}
	}
}
