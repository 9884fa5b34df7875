package spi

import (
	"github.com/nmsim/nmsim/bus"
	"github.com/nmsim/nmsim/registers"
)

// HeaderBytes is the length of a frame's header.
const HeaderBytes = headerBytes

const (
	headerBytes = 8
	writeFlag   = 0x80
)

// A header opens a frame. The package's comment gives its layout.
type header [headerBytes]byte

// AppendHeader appends the header of a frame that announces that many words.
func AppendHeader(frame []byte, op registers.Op, a registers.Address, words int) []byte {
	module := byte(a.Module()) &^ writeFlag
	if op == registers.Write {
		module |= writeFlag
	}
	return append(frame, 1, module, 0, 0, a.Offset(), byte(words>>16), byte(words>>8), byte(words))
}

func (h *header) module() registers.Module { return registers.Module(h[1] &^ writeFlag) }
func (h *header) register() int            { return h.field(2) }
func (h *header) words() int               { return h.field(5) }
func (h *header) isWrite() bool            { return h[1]&writeFlag != 0 }

func (h *header) carriesComponents() bool {
	return h.module() == registers.ModuleChip && h.register() == int(registers.COMP)
}

// isFollowedByHeader reports whether the bytes past the announced length look like a header. It rules out
// components, since the makers' drivers announce too few of those.
func (h *header) isFollowedByHeader(excess []byte) bool {
	return BeginsFrame(excess) && (!h.carriesComponents() || excess[0]|excess[2]|excess[4]|excess[6] != 0)
}

func (h *header) field(at int) int { return int(h[at])<<16 | int(h[at+1])<<8 | int(h[at+2]) }

// BeginsFrame reports whether bytes start with a plausible header for the chip, the co-processor or the FPGA. It
// distinguishes such frames from the traffic of other devices on the bus. A write that begins as the makers' drivers
// begin theirs may announce no words, since the bridge performs those that follow.
func BeginsFrame(bytes []byte) bool {
	if len(bytes) < headerBytes {
		return false
	}
	h := header(bytes)
	hasWords := h.words() > 0 || h[0] == 1 && h.isWrite()
	return (bus.IsModule(h.module()) || h.module() == registers.ModuleFPGA) && h[0] <= 1 && h.register() < 0x20 && hasWords && h.words() <= 0xFFFF
}

// Access gives what a frame does. The frame must have a whole header.
func Access(frame []byte) (registers.Op, registers.Address) {
	h, op := header(frame), registers.Read
	if h.isWrite() {
		op = registers.Write
	}
	return op, registers.At(h.module(), uint8(h.register()))
}
