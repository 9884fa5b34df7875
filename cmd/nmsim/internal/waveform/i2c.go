package waveform

import (
	"github.com/nmsim/nmsim/bus"
	"github.com/nmsim/nmsim/bus/i2c"
)

// i2cWires draws messages. The end of one is drawn only when it is known what follows.
type i2cWires struct {
	*SerialProbe
	isOpen bool
	// owesAcknowledge is set after a byte that was read, which the host acknowledges only if it wants another.
	owesAcknowledge bool
}

func (w *i2cWires) draw(m i2c.Message) {
	if m.Joint != i2c.SameMessage || !w.isOpen {
		isRepeated := m.Joint == i2c.RepeatedStart && w.isOpen
		w.end(isRepeated)
		w.setSpeed(m.Speed)
		w.free = w.startOf(i2c.FramingBits + i2c.BitsPerByte*(1+len(m.Data)))
		if !isRepeated {
			w.diagram.beginStrip(w.free)
		}
		w.set(w.after(w.free, 0.5), bus.SDA, false)
		w.set(w.after(w.free, 1), bus.SCL, false)
		w.free, w.isOpen = w.after(w.free, 1), true
		w.byte(byte(m.Address<<1) | byte(level(m.IsRead)))
		w.bit(!m.Acknowledged)
	}
	for _, value := range m.Data {
		if w.owesAcknowledge {
			w.bit(false)
		}
		w.byte(value)
		w.owesAcknowledge = m.IsRead
		if !m.IsRead {
			w.bit(false)
		}
	}
	w.diagram.label()
}

func (w *i2cWires) byte(value byte) {
	w.diagram.beginByte(w.free)
	for mask := byte(0x80); mask != 0; mask >>= 1 {
		w.bit(value&mask != 0)
	}
	w.diagram.endByte(bus.SDA, value)
}

func (w *i2cWires) bit(high bool) {
	w.raiseClock(high)
	w.set(w.free, bus.SCL, false)
}

// raiseClock draws a bit up to its end, and leaves SCL high.
func (w *i2cWires) raiseClock(sda bool) {
	w.set(w.after(w.free, 0.25), bus.SDA, sda)
	w.set(w.after(w.free, 0.5), bus.SCL, true)
	w.free = w.after(w.free, 1)
}

func (w *i2cWires) stop() { w.end(false) }

// end leaves both lines high: by a stop, or without one for a repeated start.
func (w *i2cWires) end(repeats bool) {
	if !w.isOpen {
		return
	}
	if w.owesAcknowledge {
		w.bit(true)
	}
	w.raiseClock(repeats)
	w.set(w.free, bus.SDA, true)
	w.isOpen, w.owesAcknowledge = false, false
}
