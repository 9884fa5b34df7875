// Package parallel is the chip at its pins, edge by edge, and a bus master that drives them.
//
// With edge 0 the rising edge that samples DS, and n the command's clocks:
//
//	-0.5   the host drives DS, RW_, REG and a write's DATA; the chip frees DATA
//	 0     RDY falls
//	+0.5   the host drops DS and frees DATA
//	 n-0.5 DATA, ID_ and UNC_ take their final values
//	 n     RDY rises
//
// The pins animate what package chip computed. They do not compute it again.
package parallel

import (
	"github.com/nmsim/nmsim/bus"
	"github.com/nmsim/nmsim/chip"
	"github.com/nmsim/nmsim/registers"
)

// A Chip is a chip, or a chain of them, seen from its pins.
type Chip struct {
	Core *chip.Chip
	// Decoder follows the handshake, and reports the host's mistakes.
	Decoder Decoder

	in, out bus.Pins
	cycles  uint64

	busy      uint64   // rising edges until RDY rises
	result    bus.Pins // DATA, ID_ and UNC_ as the command leaves them
	searching bool
	committed int // as DCO shows it
}

const statusLines = bus.IDN | bus.UNCN

// New puts pins on a chip.
func New(core *chip.Chip) *Chip {
	c := &Chip{
		Core: core, Decoder: NewDecoder(core.Part()), in: bus.Resting,
		result: bus.DATA | Lines(core.Status()),
	}
	c.out = bus.DCI | c.result
	c.ready()
	return c
}

// Lines gives the levels of ID_ and UNC_ under a status.
func Lines(s registers.Status) bus.Pins {
	return statusLines.With(bus.IDN, s != registers.Identified).With(bus.UNCN, s != registers.Uncertain)
}

// Cycles counts the rising edges of G_CLK.
func (c *Chip) Cycles() uint64 { return c.cycles }

// ClocksLeft counts the rising edges until RDY rises.
func (c *Chip) ClocksLeft() uint64 { return c.busy }

// DCO is the daisy-chain output of a chip, from 1, which is the next one's DCI.
func (c *Chip) DCO(chip int) bool { return c.committed >= chip*c.Core.Part().Neurons }

// Step takes the levels that the host drives, with ones on DATA where it does
// not, and gives those of every line. Call it whenever one changes.
func (c *Chip) Step(in bus.Pins) bus.Pins {
	changed := in ^ c.in
	c.in = in
	if changed.High(bus.DS | bus.ResetN) {
		c.unclocked(changed)
	}
	switch {
	case changed&in&bus.CLK != 0:
		c.rise(in)
	case changed.High(bus.CLK) && c.busy > 0 && running(in):
		c.fall()
	}
	if in&(bus.DS|bus.CSN) == bus.DS && c.busy == 0 {
		// The last answer would corrupt the word that the host is about to write.
		c.out |= bus.DATA
	}
	return in&bus.HostLines | c.out&(in|^bus.DATA)
}

// Outputs gives the chip's own lines, with DATA as it alone drives it, for a
// simulator that resolves the open-collector bus itself.
func (c *Chip) Outputs() bus.Pins { return c.out }

// running reports whether G_CLK reaches the chip's logic.
func running(lines bus.Pins) bool { return lines&(bus.ResetN|bus.CSN) == bus.ResetN }

func (c *Chip) rise(in bus.Pins) {
	c.cycles++
	d := &c.Decoder
	// The decoder is shown the host's share of DATA alone, so it sees every line that the host pulls.
	if !d.Rise(in&^bus.RDY | c.out&bus.RDY) {
		if c.busy > 0 && running(in) {
			c.busy--
			if c.busy == 0 {
				c.ready()
			}
		}
		return
	}
	d.Begin(in)
	c.out &^= bus.RDY
	if !d.streaming || in.Data() > 0xFF {
		c.begin(d.Command)
		return
	}
	c.Core.Queue(byte(in))
	c.busy, c.result, c.searching = 1, bus.DATA|statusLines, false
}

func (c *Chip) begin(command Command) {
	e := c.Core.Do(command.Op, command.Address, command.Value)
	c.busy, c.result, c.searching = e.Clocks, Result(e), e.Facts.Has(registers.Searched)
	if e.Facts.Has(registers.Learned) {
		c.out &^= bus.UNCN
	}
}

// Result gives DATA, ID_ and UNC_ as a command leaves them.
func Result(e *registers.Event) bus.Pins {
	if e.Op == registers.Read {
		return bus.Pins(e.Value) | Lines(e.Status)
	}
	return bus.Pins(e.Bus) | Lines(e.Status)
}

// Progress gives DATA in the second half of a clock, for a command that leaves a
// result there and has that many clocks to go, this one included. A search shows
// the bits that are settled, with ones below them.
func Progress(result uint16, searching bool, clocksLeft uint64) uint16 {
	if clocksLeft > chip.SearchClocks || clocksLeft > 1 && !searching {
		return registers.Undriven
	}
	return result | (1<<(clocksLeft-1) - 1)
}

// fall comes in the middle of each of a command's clocks.
func (c *Chip) fall() {
	c.out = c.out&^bus.DATA | bus.Pins(Progress(c.result.Data(), c.searching, c.busy))
	// No search changes the status, and a Write CAT that commits holds UNC_ until RDY rises.
	if c.busy == 1 && !c.searching {
		c.out = c.out&^statusLines | c.result&statusLines
	}
}

func (c *Chip) ready() {
	c.Decoder.End(nil)
	c.committed = c.Core.Committed()
	c.out = (c.out&^statusLines | c.result&statusLines | bus.RDY).With(bus.DCO, c.full())
}

func (c *Chip) full() bool { return c.Core.Committed() == c.Core.Size() }

// unclocked takes a change of a line that does not wait for G_CLK.
func (c *Chip) unclocked(changed bus.Pins) {
	if changed.High(bus.DS) {
		c.Decoder.StrobeChanged(c.in ^ changed)
	}
	if changed.High(bus.ResetN) {
		c.resetChanged()
	}
}

func (c *Chip) resetChanged() {
	if c.in.High(bus.ResetN) {
		c.Decoder.EndReset()
		return
	}
	c.Decoder.End(nil)
	c.Decoder.BeginReset(true)
	c.Core.Reset()
	c.busy, c.searching, c.committed = chip.ResetClearClocks, false, 0
	c.result = bus.DATA | statusLines
	c.out = bus.DCI | c.result
}

// Finish is for the end of a run. It reports a command that the end cuts short.
func (c *Chip) Finish() {
	c.Core.Idle(0) // lets queued components take effect
	if d := c.Decoder; d.Phase == Busy {
		d.Report.About("the run ends").Reportf("capture-cut", "the run ends inside %v, before RDY rose", d.Command)
		d.End(nil)
	}
}
