package capture

import (
	"github.com/nmsim/nmsim/bus/parallel"
	"github.com/nmsim/nmsim/registers"
)

// endData judges what DATA carried inside a command, and ends the command.
func (c *Check) endData(seen *outcome, agreesWithModel bool) {
	d, e := &c.decoder, c.command.expected
	if !d.DataWasPulled() && !e.Facts.Has(registers.Searched) {
		d.End(nil)
		return
	}
	result := parallel.Result(e).Data()
	var otherSearch, got, want uint64
	for clock := d.Clocks - 1; e.Facts.Has(registers.Searched) && d.Clocks == e.Clocks && clock > 0; clock-- {
		if progress := parallel.Progress(result, true, d.Clocks-clock+1); d.Data(clock) != progress {
			otherSearch, got, want = clock, uint64(d.Data(clock)), uint64(progress)
		}
	}
	hostDrove := c.endCommand(seen.lines.Data(), !agreesWithModel)
	if !hostDrove && otherSearch > 0 && (e.Op == registers.Write && e.Assumed == 0 || e.Op == registers.Read && seen.lines.Data() == result) && c.track.lost == notLost {
		c.unpromised(registers.SearchOnData, "%v: DATA was 0x%04X in clock %d, expected 0x%04X", d.Command, got, otherSearch, want)
	}
}

// endCommand ends one, and reports whether a word on DATA could not be the chip's alone. A capture
// shows only the wired bus, and no source says when the chip's result appears there. So
// the host is blamed for a line that was low though the result has it high, and for any
// word but the result in the first of several clocks, when the chip is still decoding.
func (c *Check) endCommand(final uint16, inDoubt bool) (hostDrove bool) {
	e := c.command.expected
	expected := parallel.Result(e).Data()
	switch {
	case e.Is(registers.Write, registers.LCOMP) && e.Status != registers.Unknown:
		expected = e.FiredAND & registers.CategoryMask
		if e.Status == registers.Uncertain {
			final = expected
		}
	case e.Op == registers.Write:
		final = expected
	}
	resultIsKnown := c.track.lost == notLost && !c.track.late && !inDoubt && (e.Assumed&^registers.TimingAssumptions == 0 || e.Op == registers.Read)
	lasted, kept := c.decoder.Clocks, c.command.kept
	return c.decoder.End(func(clock uint64, data uint16) bool {
		switch {
		case data == final, data == expected, e.Op == registers.Read && data == kept:
			return true
		case clock == 1 && (lasted > 1 || e.Op == registers.Write):
			return false
		}
		return !resultIsKnown || final&expected&^data == 0
	})
}
