package planted

import (
	"encoding/binary"

	"github.com/nmsim/nmsim/bus"
	"github.com/nmsim/nmsim/bus/spi"
	"github.com/nmsim/nmsim/firmware/rig"
	reg "github.com/nmsim/nmsim/registers"
)

// spiLink talks to a NeuroShield's bridge.
type spiLink struct {
	bug
	*rig.Rig
}

func openSPI(r *rig.Rig, b bug) link {
	settings := spi.Settings{Speed: 2 * reg.MHz, Bits: 8}
	if b.has("spi-wrong-mode") {
		settings.Mode = 1
	}
	r.SPI.Apply(settings)
	return spiLink{b, r}
}

func (l spiLink) frame(module byte, a reg.Address, data []byte) []byte {
	length := len(data) / 2
	if l.has("spi-length-in-bytes") {
		length = len(data)
	}
	frame := append([]byte{1, module, 0, 0, byte(a), 0, byte(length >> 8), byte(length)}, data...)
	l.SPI.Select()
	l.SPI.Transfer(frame, frame)
	if !l.has("spi-select-stays-low") {
		l.SPI.Deselect()
	}
	return frame[8:]
}

func (l spiLink) read(a reg.Address) uint16 {
	return binary.BigEndian.Uint16(l.frame(0x01, a, make([]byte, 2)))
}

func (l spiLink) write(a reg.Address, words ...uint16) {
	var data []byte
	for _, w := range words {
		if len(words) > 1 && l.has("spi-burst-of-bytes") {
			data = append(data, byte(w))
		} else {
			data = binary.BigEndian.AppendUint16(data, w)
		}
	}
	l.frame(0x81, a, data)
}

// i2cLink talks to a CM1K. Like most firmware, it carries on after a failed message.
type i2cLink struct {
	bug
	*rig.Rig
	address uint16
}

func openI2C(r *rig.Rig, b bug) link {
	l := i2cLink{b, r, 0x4A}
	if b.has("i2c-shifted-address") {
		l.address <<= 1
	}
	return l
}

func (l i2cLink) read(a reg.Address) uint16 {
	var word [2]byte
	if l.I2C.Exchange(l.address, []byte{byte(a)}, word[:]) != nil {
		return reg.Undriven
	}
	if l.has("i2c-low-byte-first") {
		return binary.LittleEndian.Uint16(word[:])
	}
	return binary.BigEndian.Uint16(word[:])
}

func (l i2cLink) write(a reg.Address, words ...uint16) {
	for _, w := range words {
		message := []byte{byte(a), byte(w >> 8), byte(w)}
		if l.has("i2c-low-byte-first") {
			message = []byte{byte(a), byte(w), byte(w >> 8)}
		}
		if l.has("i2c-one-byte-components") && (a == reg.COMP || a == reg.LCOMP) {
			message = []byte{byte(a), byte(w)}
		}
		_ = l.I2C.Send(l.address, message)
	}
}

// pinsLink bit-bangs the parallel bus, and its clock too.
type pinsLink struct {
	bug
	*rig.Rig
}

func openPins(r *rig.Rig, b bug) link {
	l := pinsLink{b, r}
	for range 8 {
		l.cycle(bus.Resting &^ bus.ResetN)
	}
	l.cycle(bus.Resting)
	if !b.has("pins-no-wait-after-reset") {
		l.awaitReady(bus.Resting)
	}
	return l
}

// cycle changes the lines while the clock is low, and samples them once it has risen.
func (l pinsLink) cycle(lines bus.Pins) bus.Pins {
	l.Pins.Step(lines)
	return l.Pins.Step(lines | bus.CLK)
}

func (l pinsLink) awaitReady(lines bus.Pins) uint16 {
	seen := l.cycle(lines)
	for tries := 0; !seen.High(bus.RDY) && tries < 1000; tries++ {
		seen = l.cycle(lines)
	}
	return seen.Data()
}

func (l pinsLink) read(a reg.Address) uint16 {
	lines := bus.Resting | bus.Pins(a)<<bus.RegShift
	l.cycle(lines | bus.DS)
	if l.has("pins-fixed-read-delay") {
		// Four clocks are enough for every register but DIST and CAT.
		for range 3 {
			l.cycle(lines)
		}
		return l.cycle(lines).Data()
	}
	return l.awaitReady(lines)
}

func (l pinsLink) write(a reg.Address, words ...uint16) {
	for _, w := range words {
		lines := bus.ResetN | bus.Pins(a)<<bus.RegShift | bus.Pins(w)
		l.cycle(lines | bus.DS)
		if !l.has("pins-data-not-released") {
			lines |= bus.DATA
		}
		l.awaitReady(lines)
	}
}
