// Package waveform turns a run on the pins, SPI or I2C into a VCD, or a timing diagram.
package waveform

import (
	"bufio"
	"fmt"
	"math"
	"math/bits"

	"github.com/nmsim/nmsim/bus"
	"github.com/nmsim/nmsim/bus/capture"
	"github.com/nmsim/nmsim/bus/vcd"
	"github.com/nmsim/nmsim/firmware/rig"
	"github.com/nmsim/nmsim/registers"
)

// Limits on what is shown.
const (
	MaxNeurons = 1024
	// A longer chain shows only the DCI of its first chip and the DCO of its last.
	maxChips = 64
)

// Options choose what a probe shows.
type Options struct {
	Neurons  []int  // identifiers
	From, To uint64 // in cycles; a To of 0 is the end
}

// A Probe samples the pins, and more, at each edge of the clock.
type Probe struct {
	rig      *rig.Rig
	options  Options
	signals  []bus.Signal
	wires    []vcd.Wire
	values   []uint32
	chips    int // that have wires of their own
	sinks    []func(edge uint64, lines bus.Pins, values []uint32)
	sampled  bool
	last     bus.Pins
	nextEdge uint64
}

// Attach puts a probe on a rig whose interface is the pins.
func Attach(r *rig.Rig, o Options) (*Probe, error) {
	p := &Probe{rig: r, options: o, signals: bus.Signals(r.Chip.Part().RegLines)}
	add := func(width int, name string, args ...any) {
		p.wires = append(p.wires, vcd.Wire{Name: fmt.Sprintf(name, args...), Width: width})
	}
	for _, s := range p.signals {
		add(bits.OnesCount32(uint32(s.Lines)), "%s", s.Name)
	}
	add(1, "DYN_BUSY")
	if chips := r.Chip.Chips(); chips > 1 && chips <= maxChips {
		p.chips = chips
	}
	for chip := 1; chip <= p.chips; chip++ {
		add(1, "chip%d_DCI", chip)
		add(1, "chip%d_DCO", chip)
	}
	for _, id := range o.Neurons {
		if id < 1 || id > r.Chip.Size() {
			return nil, fmt.Errorf("neuron %d is outside the chain, which has neurons 1 to %d", id, r.Chip.Size())
		}
		add(2, "neuron%d_state", id)
		add(16, "neuron%d_dist", id)
		add(1, "neuron%d_ID_", id)
		add(1, "neuron%d_UNC_", id)
	}
	if o.To == 0 {
		p.options.To = math.MaxUint64
	}
	p.values = make([]uint32, len(p.wires))
	p.lookAtNeurons()
	r.Master.Probe = p.sample
	return p, nil
}

// WriteVCD starts to write the samples as a VCD. With splitBits it counts in nanoseconds, because sigrok
// makes a sample of every tick.
func (p *Probe) WriteVCD(w *bufio.Writer, splitBits bool) {
	timescale, ticks := "1ps", 1000*registers.GHz
	if splitBits && p.rig.Chip.Frequency() <= 100*registers.MHz {
		timescale, ticks = "1ns", registers.GHz
	}
	version := capture.Version(p.rig.Chip.Part(), p.rig.Chip.Chips())
	writer, edges := vcd.NewWriter(w, version, "neuromem", timescale, p.wires, splitBits), 2*p.rig.Chip.Frequency()
	p.sinks = append(p.sinks, func(edge uint64, _ bus.Pins, values []uint32) { writer.Sample(edges.Convert(edge, ticks), values) })
}

// Finish closes the last cycle. It returns an error if the run ended before Options.From.
func (p *Probe) Finish() error {
	if !p.sampled && p.options.From > 0 {
		return fmt.Errorf("the window begins at cycle %d, but the run has only %d", p.options.From, p.rig.Pins.Cycles())
	}
	if !p.sampled {
		p.last = p.rig.Pins.Step(bus.Resting)
	}
	p.emit(p.nextEdge, p.last&^bus.CLK)
	return nil
}

func (p *Probe) sample(edge uint64, lines bus.Pins) {
	if edge/2 >= p.options.To {
		return
	}
	// The core computes a command as it begins; a neuron shows the result when the chip's lines do.
	if len(p.options.Neurons) > 0 && edge%2 == 0 && p.rig.Pins.ClocksLeft() == 1 || !lines.High(bus.ResetN) {
		p.lookAtNeurons()
	}
	if edge/2 >= p.options.From {
		p.sampled, p.last, p.nextEdge = true, lines, edge+1
		p.emit(edge, lines)
	}
}

func (p *Probe) emit(edge uint64, lines bus.Pins) {
	for i, s := range p.signals {
		p.values[i] = uint32(lines&s.Lines) >> bits.TrailingZeros32(uint32(s.Lines))
	}
	more := p.values[len(p.signals):]
	until := p.rig.Coprocessor.BusyUntil()
	more[0] = level(until != 0 && p.rig.Clock.Now() < until)
	for chip := range p.chips {
		more[1+2*chip], more[2+2*chip] = level(p.rig.Pins.DCO(chip)), level(p.rig.Pins.DCO(chip+1))
	}
	for _, sink := range p.sinks {
		sink(edge, lines, p.values)
	}
}

func (p *Probe) lookAtNeurons() {
	values := p.values[len(p.signals)+1+2*p.chips:]
	for i, id := range p.options.Neurons {
		n, _ := p.rig.Chip.Neuron(id)
		copy(values[4*i:], []uint32{uint32(n.State), uint32(n.Distance), level(!n.ID), level(!n.UNC)})
	}
}

func level(high bool) uint32 {
	if high {
		return 1
	}
	return 0
}
