// Package capture checks a recording of the parallel bus, from a testbench or a
// logic analyser: it decodes the commands, replays them on the model, and
// reports each wrong value, wrong latency and broken pin rule. Every stretch of
// a capture is either judged or reported as one that could not be.
package capture

import (
	"fmt"
	"math"
	"strings"

	"github.com/nmsim/nmsim/bus"
	"github.com/nmsim/nmsim/bus/parallel"
	"github.com/nmsim/nmsim/bus/vcd"
	"github.com/nmsim/nmsim/chip"
	"github.com/nmsim/nmsim/registers"
	"github.com/nmsim/nmsim/registers/phrase"
)

// A Check replays one capture. Set its fields, and call Run.
type Check struct {
	File  string
	Model *chip.Chip
	// Clock, if set, is given the capture's time at each command, and at its end.
	Clock *bus.Clock
	// Map names signals that are not found by their own names; see [ParseMapping].
	Map []Mapping
	// TickPerClock says that the capture has no G_CLK, and a sample for each of its rising edges.
	TickPerClock bool
	// Report takes the broken pin rules, the stretches that were not judged, and differences from assumptions.
	Report registers.Reporter
	// OnFailure is told of each wrong value or latency.
	OnFailure func(message string)
	// OnCommand, if set, is told of each command and reset as the capture shows it.
	OnCommand func(op registers.Op, a registers.Address, value uint16)
	// OnTrack, if set, is told when the model loses track of the chip's state, and when it has it again.
	OnTrack func(known bool)

	wiring  wiring
	tick    registers.Seconds // 0 if times mean nothing
	began   uint64            // the first time in the file
	at      uint64            // the time that Place gives
	edges   edges
	decoder parallel.Decoder
	handshake
	command command
	history history
	track   track
	taught  taught
	result  Result
}

// A Result sums a capture up.
type Result struct {
	Commands, Cycles uint64
	Frequency        registers.Frequency // of G_CLK, on average; 0 if the capture has no times
	// WrongResults counts the commands whose value, status or latency failed.
	WrongResults uint64
	// LostTrack reports whether, after a gap, the model may not hold what the chip does.
	LostTrack bool
	// BeganWithReset reports whether a reset came before the first command.
	BeganWithReset bool
	// Signals says which of the file's signals stood for each line.
	Signals []string
	// Remarks say what could not be judged.
	Remarks []string
}

// A state is the lines at one time. Those in unknown read as at rest.
type state struct {
	time           uint64
	lines, unknown bus.Pins
}

// Version is what a VCD of ours has for its $version, so that it names its hardware.
func Version(part registers.Part, chips int) string {
	return fmt.Sprintf("nmsim %s %d", part.Name, chips)
}

// Hardware gives what a VCD of ours names, and zeros for any other.
func Hardware(h *vcd.Header) (part registers.Part, chips int) {
	var name string
	if _, err := fmt.Sscanf(h.Version, "nmsim %s %d", &name, &chips); err != nil {
		return part, 0
	}
	part, err := registers.PartNamed(name)
	if err != nil {
		return part, 0
	}
	return part, chips
}

// Place is the time that a finding or a failure is about.
func (c *Check) Place() registers.Place { return c.placeOf(c.at) }

func (c *Check) placeOf(time uint64) registers.Place {
	if c.tick == 0 {
		return registers.Place{File: c.File, Tick: time + 1}
	}
	// A time of exactly 0 would be no place at all.
	return registers.Place{File: c.File, Time: max(registers.Seconds(time)*c.tick, math.SmallestNonzeroFloat32)}
}

// moment names a time, without the file.
func (c *Check) moment(time uint64) string {
	return strings.TrimPrefix(c.placeOf(time).String(), c.File+" at ")
}

// Run checks the rest of a VCD.
func (c *Check) Run(reader *vcd.Reader) (Result, error) {
	var err error
	c.wiring, err = wire(reader, c.Model.Part(), c.Map, c.TickPerClock)
	if err == nil {
		c.start(reader)
		err = c.follow(reader)
	}
	if err != nil {
		return Result{}, fmt.Errorf("%s: %w", c.File, err)
	}
	return c.result, nil
}

func (c *Check) start(reader *vcd.Reader) {
	c.tick, c.TickPerClock = reader.Tick, !c.wiring.present.High(bus.CLK)
	switch {
	case c.TickPerClock:
		c.tick = 0
		c.remark("there is no G_CLK, so each tick was taken as one clock; setup, hold and the clock's speed were not judged")
	case c.tick == 0:
		c.remark("there is no $timescale, so setup, hold and the clock's speed were not judged")
	default:
		c.edges = newEdges(c, &reader.Header)
	}
	c.result.Signals = c.wiring.described
	c.decoder = parallel.NewDecoder(c.Model.Part())
	c.decoder.Report = c.Report
	c.Model.MarkAll()
	c.noteLoadedCategories()
	c.history.restart(c.Model)
}

func (c *Check) follow(reader *vcd.Reader) error {
	var before state
	first, watching := true, false
	for sample, more := reader.Next(); more; sample, more = reader.Next() {
		now := c.wiring.levels(sample)
		if watching && c.TickPerClock {
			c.repeatEdges(before, now.time)
		}
		c.at = now.time
		switch {
		case reader.Off() && (watching || first):
			c.beginGap()
		case reader.Off():
		case watching:
			c.step(before, now)
		default:
			// A simulation starts at 0, and shows all of its first reset pulse. An analyser may not.
			c.join(now, first && now.time == 0 && reader.SamplePeriod == 0 && !c.TickPerClock)
		}
		if first {
			c.began = now.time
		}
		before, first, watching = now, false, !reader.Off()
	}
	if reader.Err() != nil {
		return reader.Err()
	}
	if watching && c.TickPerClock {
		c.repeatEdges(before, before.time+1)
	}
	if c.decoder.Phase == parallel.Busy && reader.Unclosed() {
		return fmt.Errorf("the file is cut off in the middle of a line, inside %v", c.decoder.Command)
	}
	c.finish(before, watching, reader.Unclosed())
	c.setClock(before.time)
	return nil
}

func (c *Check) finish(last state, watching, unclosed bool) {
	if watching {
		c.leave(last, "the capture ends")
	}
	c.endTrack(last.time)
	if unclosed {
		c.remark("the file's last line has no ending, so it may be cut off")
	}
	if c.result.Commands == 0 {
		c.Report.Missed("in %s of G_CLK, DS was never high with RDY high, CS_ low and G_RESET_ high (signals: %s)",
			phrase.Plural(c.result.Cycles, "rising edge"), c.wiring.summary())
	}
	c.result.Remarks = append(c.result.Remarks, c.wiring.remarks...)
	if c.tick > 0 {
		c.result.Frequency = c.edges.frequency()
		c.edges.finish()
	}
}

func (c *Check) setClock(time uint64) {
	if c.Clock != nil {
		c.Clock.Set(registers.Seconds(time-c.began) * c.tick)
	}
}

func (c *Check) remark(format string, args ...any) {
	c.result.Remarks = append(c.result.Remarks, fmt.Sprintf(format, args...))
}

func (c *Check) fail(format string, args ...any) { c.OnFailure(fmt.Sprintf(format, args...)) }

// unpromised notes that the capture's chip differs from the model where the model only assumes.
func (c *Check) unpromised(a registers.Assumptions, format string, args ...any) {
	c.Report.About(a.String()).Reportf("unpromised", "%s (assumption %v)", fmt.Sprintf(format, args...), a)
}

func (c *Check) tell(op registers.Op, a registers.Address, value uint16) {
	if c.OnCommand != nil {
		c.OnCommand(op, a, value)
	}
}
