package waveform

import (
	"bufio"
	"cmp"
	"fmt"
	"io"
	"math"
	"time"

	"github.com/nmsim/nmsim/bus"
	"github.com/nmsim/nmsim/bus/capture"
	"github.com/nmsim/nmsim/bus/vcd"
	"github.com/nmsim/nmsim/firmware/rig"
	"github.com/nmsim/nmsim/registers"
)

// A SerialProbe draws the wires of SPI and I2C from the transfers that the board reports. Times are in nanoseconds.
//
// Each transfer ends at the simulated time at which it was reported. The simulated clock gives chip
// select no time of its own, so frames that follow each other at once are drawn a little later than that.
type SerialProbe struct {
	rig       *rig.Rig
	signals   []bus.Signal
	isProgram bool
	from, to  uint64

	lines  bus.Pins
	time   uint64 // of the last change, which has not been written yet
	free   uint64 // the earliest time for the next transfer
	period float64
	spi    spiWires
	i2c    i2cWires

	writer  *vcd.Writer
	values  []uint32
	diagram *serialDiagram
}

// Times in nanoseconds.
const (
	leadIn, resetPulse = 1000, 1000
	// shortestPeriod leaves a tick for each eighth of a bit.
	shortestPeriod = 8
)

// AttachSerial puts a probe on the link of a rig's interface. For a program, which may use any, it probes all that the board has.
func AttachSerial(r *rig.Rig, o Options, isProgram bool) *SerialProbe {
	hertz := r.Chip.Frequency()
	p := &SerialProbe{
		rig: r, isProgram: isProgram, from: hertz.Convert(o.From, registers.GHz), to: cmp.Or(hertz.Convert(o.To, registers.GHz), math.MaxUint64),
		lines: bus.SerialIdle, free: leadIn, period: leadIn,
	}
	p.spi.SerialProbe, p.i2c.SerialProbe = p, p
	shown := bus.SPILines | bus.SerialIdle
	switch {
	case isProgram:
	case r.Config.Via == rig.I2C:
		shown = bus.I2CLines | bus.ResetN
	case r.Config.Board.NoFPGA:
		shown = bus.SPILines | bus.ResetN
	default:
		shown = bus.SPILines
	}
	for _, s := range bus.SerialSignals() {
		if shown.High(s.Lines) {
			p.signals = append(p.signals, s)
		}
	}
	r.SPI.Probe, r.I2C.Probe = &p.spi, p.i2c.draw
	r.Chip.Observe(p.observe)
	return p
}

// WriteVCD starts to write the wires as a VCD. They are single bits already.
func (p *SerialProbe) WriteVCD(w *bufio.Writer, _ bool) {
	wires := make([]vcd.Wire, len(p.signals))
	for i, s := range p.signals {
		wires[i] = vcd.Wire{Name: s.Name, Width: 1}
	}
	version := capture.SerialVersion(p.rig.Config.Part, p.rig.Config.Chips, p.rig.Config.Board, p.isProgram)
	p.writer, p.values = vcd.NewWriter(w, version, "neuromem", "1ns", wires, false), make([]uint32, len(wires))
}

// Diagram starts to collect the wires for a timing diagram, and returns the function that draws it.
func (p *SerialProbe) Diagram() func(io.Writer) error {
	p.diagram = &serialDiagram{probe: p}
	return p.diagram.writeSVG
}

// HasTraffic reports whether any wire has moved.
func (p *SerialProbe) HasTraffic() bool { return p.time > 0 }

// Finish closes the waveform. It returns an error if the run ended before Options.From.
func (p *SerialProbe) Finish() error {
	// A host that has stopped for good is followed by a pause, which tells it from a waveform that is cut off.
	const pause = 20
	p.i2c.stop()
	p.spi.finish()
	end := p.after(p.free, pause)
	if p.rig.IO.Stopped() {
		end = p.free + 1
	} else {
		end = max(end, p.now())
	}
	if end <= p.from {
		return fmt.Errorf("the window begins at %v, but the run ends at %v", time.Duration(p.from), time.Duration(end))
	}
	p.set(end, 0, false)
	if end < p.to {
		p.write(end)
	}
	return nil
}

func (p *SerialProbe) now() uint64 { return uint64(p.rig.Clock.Elapsed()) }

// after returns the time that is some periods of the link's clock after another.
func (p *SerialProbe) after(time uint64, periods float64) uint64 {
	return time + uint64(periods*p.period+0.5)
}

func (p *SerialProbe) setSpeed(speed registers.Frequency) {
	p.period = max(shortestPeriod, float64(registers.GHz)/float64(speed))
}

// startOf returns the time at which some bits began, if they have just ended.
func (p *SerialProbe) startOf(bits int) uint64 {
	now := p.now()
	return max(p.free, now-min(now, p.after(0, float64(bits))))
}

// set changes lines at a time, which must not be before that of the last change.
func (p *SerialProbe) set(time uint64, lines bus.Pins, high bool) {
	changed := p.lines.With(lines, high)
	if changed == p.lines && lines != 0 {
		return
	}
	if time > p.time {
		if time > p.from && p.time < p.to {
			p.write(max(p.time, p.from))
		}
		if time >= p.to && p.time < p.to {
			p.write(p.to)
		}
		p.time = time
	}
	p.diagram.change(time, changed)
	p.lines = changed
}

func (p *SerialProbe) write(time uint64) {
	if p.writer == nil {
		return
	}
	for i, s := range p.signals {
		p.values[i] = level(p.lines.High(s.Lines))
	}
	p.writer.Sample(time, p.values)
}

// observe draws a reset that does not come over the link.
func (p *SerialProbe) observe(e *registers.Event) {
	byFPGA := p.rig.SPI.Selected() && !p.rig.Config.Board.NoFPGA
	if e.Op != registers.Reset || byFPGA {
		p.diagram.note(e)
		return
	}
	p.i2c.stop()
	start := max(p.free, p.now())
	p.diagram.beginStrip(start)
	p.diagram.note(e)
	p.set(start, bus.ResetN, false)
	p.set(start+resetPulse, bus.ResetN, true)
	p.diagram.label()
	p.free = start + 2*resetPulse
}
