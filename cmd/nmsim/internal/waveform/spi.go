package waveform

import (
	"math/bits"

	"github.com/nmsim/nmsim/bus"
	"github.com/nmsim/nmsim/bus/spi"
)

// spiWires is a [spi.Probe]. A select's fall is drawn with the bytes after it, since SCK must first go to their mode's idle level.
type spiWires struct {
	*SerialProbe
	falling bus.Pins // the selects whose fall has not been drawn yet
	fellAt  uint64
	// isLeftLow is set if the last host ended inside a frame.
	isLeftLow bool
}

func (w *spiWires) Select(low bool) {
	if low && w.isLeftLow {
		// The next host has the bus.
		w.isLeftLow = false
		w.move(bus.CS, false)
	}
	if !w.isLeftLow {
		w.move(bus.CS, low)
	}
}

func (w *spiWires) SelectOther(low bool) { w.move(bus.OtherCS, low) }

func (w *spiWires) LeftSelected() { w.isLeftLow = true }

func (w *spiWires) move(line bus.Pins, low bool) {
	isLow := !w.lines.High(line) || w.falling.High(line)
	switch {
	case low == isLow:
	case low && line == bus.CS:
		w.falling, w.fellAt = w.falling|line, w.now()
	case low:
		w.falling |= line
	default:
		w.i2c.stop()
		w.drawFalls(max(w.free, w.fellAt))
		rise := max(w.after(w.free, 0.5), w.now())
		w.set(rise, line, true)
		w.free = w.after(rise, 1)
	}
}

func (w *spiWires) drawFalls(time uint64) {
	if w.falling != 0 {
		w.diagram.beginStrip(time)
		w.set(time, w.falling, false)
		w.falling, w.free = 0, time
	}
}

func (w *spiWires) finish() { w.drawFalls(max(w.free, w.fellAt)) }

func (w *spiWires) Transfer(settings spi.Settings, mosi, miso []byte) {
	w.i2c.stop()
	w.setSpeed(settings.Speed)
	idlesHigh := settings.Mode&spi.IdleHigh != 0
	if w.lines.High(bus.SCK) != idlesHigh {
		w.set(w.after(w.free, 0.5), bus.SCK, idlesHigh)
		w.free = w.after(w.free, 1)
	}
	start := w.startOf(8 * len(mosi))
	if w.falling.High(bus.CS) {
		w.drawFalls(min(start, max(w.free, w.fellAt)))
	}
	w.drawFalls(start)

	// Data follows the edge that shifts it by an eighth of a bit.
	const delay = 0.125
	for i, out := range mosi {
		in, first := miso[i], float64(8*i)
		w.diagram.beginByte(w.after(start, first))
		if settings.Mode&spi.LSBFirst != 0 {
			out, in = bits.Reverse8(out), bits.Reverse8(in)
		}
		for bit := first; bit < first+8; bit, out, in = bit+1, out<<1, in<<1 {
			shift := bit + delay
			if settings.Mode&spi.SecondEdge != 0 {
				w.set(w.after(start, bit+0.5), bus.SCK, !idlesHigh)
				shift += 0.5
			}
			w.set(w.after(start, shift), bus.MOSI, out >= 0x80)
			w.set(w.after(start, shift), bus.MISO, in >= 0x80)
			w.set(w.after(start, bit+0.5), bus.SCK, !idlesHigh)
			w.set(w.after(start, bit+1), bus.SCK, idlesHigh)
		}
		w.diagram.endByte(bus.MOSI, mosi[i])
		w.diagram.endByte(bus.MISO, miso[i])
	}
	w.diagram.label()
	w.free = w.after(start, float64(8*len(mosi)))
}
