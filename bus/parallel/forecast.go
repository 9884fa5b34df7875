package parallel

import (
	"github.com/nmsim/nmsim/bus"
	"github.com/nmsim/nmsim/chip"
	"github.com/nmsim/nmsim/registers"
)

// A Forecast tabulates [Chip.Outputs] for the steps whose outputs are already decided: those of an idle bus, of a
// command under way, and of Write COMP. A caller for whom [Chip.Step] is costly, such as C code, can answer from
// the table, and give the chip those steps later. The table is made by stepping a spare chip, so it has no rules of its own.
type Forecast struct {
	rows  []Row
	found map[situation]uint16
	spare *Chip
}

// A Row is one state of the pins.
type Row struct {
	// Outputs are the chip's, once they are ORed with the overlay that [Forecast.Locate] gave.
	Outputs bus.Pins
	// Next is the row that follows a step, or 0 if only the chip can tell. Its index is the step's
	// levels of G_CLK, G_RESET_, CS_ and DS from bit 0 up, plus 16 if they match [Chip.ComponentLines].
	Next [2 * componentColumn]uint16
}

const componentColumn = 16

// A situation is all that the coming outputs depend on, but for the overlay.
type situation struct {
	clock, out, result   bus.Pins
	busy                 uint16
	searching, streaming bool
}

// NewForecast makes a forecast that fills the given rows as they are needed, and never changes one that it has filled.
func NewForecast(rows []Row) *Forecast {
	core, _ := chip.New(registers.NM500, 1) // One chip is a valid chain.
	return &Forecast{rows: rows[:1:len(rows)], found: map[situation]uint16{}, spare: New(core)}
}

// ComponentLines gives the lines that make a strobe a Write COMP of one byte, and their levels.
func (c *Chip) ComponentLines() (lines, levels bus.Pins) {
	return c.Decoder.access(^bus.Pins(0)) | bus.DATA&^0xFF, writeCOMP
}

// Locate returns the row of a chip's present state, or 0 if it has none. The overlay holds DCO and the last answer,
// which are kept out of the table so that it stays small. Both are valid until the chip's core gets a command in another way.
func (f *Forecast) Locate(c *Chip) (row uint16, overlay bus.Pins) {
	if !c.in.High(bus.ResetN) || c.busy > LongestCommand || c.out.High(bus.DCO) != c.full() {
		return 0, 0
	}
	s := c.situation()
	switch {
	case c.busy == 0:
		overlay = s.out & (bus.DATA | bus.DCO)
		s.out &^= overlay
	case s.out.Data() == registers.Undriven:
		overlay = s.result&bus.DATA | s.out&bus.DCO
		s.out, s.result = s.out&^bus.DCO, s.result&^bus.DATA
	default:
		return 0, 0
	}
	return f.rowOf(s), overlay
}

func (c *Chip) situation() situation {
	if c.busy == 0 {
		return situation{clock: c.in & bus.CLK, out: c.out}
	}
	return situation{c.in & bus.CLK, c.out, c.result, uint16(c.busy), c.searching, c.Decoder.streaming}
}

func (f *Forecast) rowOf(s situation) uint16 {
	row, known := f.found[s]
	if known || len(f.rows) == cap(f.rows) {
		return row
	}
	row = uint16(len(f.rows))
	f.found[s], f.rows = row, append(f.rows, Row{Outputs: s.out})
	for column := range len(Row{}.Next) {
		if next, decided := f.try(s, column); decided {
			f.rows[row].Next[column] = f.rowOf(next)
		}
	}
	return row
}

// try takes one step on the spare chip.
func (f *Forecast) try(s situation, column int) (next situation, decided bool) {
	// Write LCOMP stands for every other command, since the chip takes it whenever it takes any.
	in := bus.Pins(column%componentColumn)*bus.CLK | writeLCOMP
	if column >= componentColumn {
		in ^= writeLCOMP ^ writeCOMP
	}
	if !in.High(bus.ResetN) {
		return s, false
	}
	c := f.spare
	c.in, c.out, c.result, c.busy = bus.Resting|s.clock, s.out, s.result, uint64(s.busy)
	c.searching, c.Decoder.streaming = s.searching, s.streaming
	commands := c.Core.Commands()
	c.Step(in)
	return c.situation(), column >= componentColumn || c.Core.Commands() == commands
}
