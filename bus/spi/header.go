package spi

import (
	"github.com/nmsim/nmsim/bus"
	"github.com/nmsim/nmsim/registers"
)

const (
	headerBytes = 8
	writeFlag   = 0x80
)

// A header opens a frame. The package's comment gives its layout.
type header [headerBytes]byte

func (h *header) module() registers.Module { return registers.Module(h[1] &^ writeFlag) }
func (h *header) register() int            { return h.field(2) }
func (h *header) words() int               { return h.field(5) }

func (h *header) field(at int) int { return int(h[at])<<16 | int(h[at+1])<<8 | int(h[at+2]) }

// BeginsFrame reports whether bytes start with a plausible header for the chip, the co-processor or the FPGA. It
// distinguishes such frames from the traffic of other devices on the bus.
func BeginsFrame(bytes []byte) bool {
	if len(bytes) < headerBytes {
		return false
	}
	h := header(bytes)
	return (bus.IsModule(h.module()) || h.module() == registers.ModuleFPGA) && h[0] <= 1 && h.register() < 0x20 && h.words() > 0 && h.words() <= 0xFFFF
}
