// Package capture checks a recording of the parallel bus, SPI or I2C, from a testbench
// or a logic analyser: it decodes the commands, replays them on the model, and reports
// each wrong value, wrong latency and broken rule of the bus. Every stretch of a
// capture is either judged or reported as one that could not be.
package capture

import (
	"fmt"
	"math"
	"strings"

	"github.com/nmsim/nmsim/bus"
	"github.com/nmsim/nmsim/bus/capture/samples"
	"github.com/nmsim/nmsim/bus/parallel"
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
	// Board is that of a serial capture. By default it is the one that [Board] gives.
	Board bus.Board
	// Coprocessor, if set, takes the SPI frames for its module.
	Coprocessor Coprocessor
	// UnknownState says that the chip was already in use, so that no result is judged before a reset or a FORGET.
	UnknownState bool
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
	// OnOther, if set, is told of the traffic of other devices on a serial bus.
	OnOther func(device string, bytes int)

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
	// replyLine names the line that carries a read's value.
	replyLine string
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

	// IsSerial is set for SPI and I2C, and only they have the fields below. Their Frequency is the model's.
	IsSerial    bool
	Frames      uint64 // SPI frames and I2C messages to the chip
	LinkSeconds registers.Seconds
	// Replies counts the words that were read, and Compared those that agreed with the model or failed.
	Replies, Compared uint64
	// ClearedInTime reports whether a reset or a FORGET came before any wrong result.
	ClearedInTime bool
	// FoundByScan reports whether the chip answered a scan of the I2C bus.
	FoundByScan bool
	// EndsProgram reports whether the capture is known to hold a program's run up to its end.
	EndsProgram bool
}

// A state is the lines at one time. Those in unknown read as at rest.
type state struct {
	time           uint64
	lines, unknown bus.Pins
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

// Run checks the rest of a capture, on whichever bus its signals or the mappings name.
func (c *Check) Run(source samples.Source) (Result, error) {
	if err := c.run(source); err != nil {
		return Result{}, fmt.Errorf("%s: %w", c.File, err)
	}
	c.result.Remarks = append(c.result.Remarks, c.wiring.remarks...)
	return c.result, nil
}

func (c *Check) run(source samples.Source) (err error) {
	h := source.Declared()
	splitPaths(h)
	run := c.runParallel
	if isSerial(h, c.Map) {
		run = c.runSerial
		c.wiring, err = wireSerial(source, c.Map)
	} else {
		c.wiring, err = wire(source, c.Model.Part(), c.Map, c.TickPerClock)
	}
	if err != nil {
		return err
	}
	c.tick, c.result.Signals = h.Tick, c.wiring.described
	if h.Origin != 0 {
		c.remark("times count from the first sample, which is %v before the analyser's 0", -h.Origin)
	}
	c.Model.MarkAll()
	c.noteLoadedCategories()
	c.history.restart(c.Model)
	if c.UnknownState {
		c.loseTrack(freshChip)
	}
	return run(source)
}

func (c *Check) runParallel(source samples.Source) error {
	c.TickPerClock, c.replyLine = !c.wiring.present.High(bus.CLK), "DATA"
	switch {
	case c.TickPerClock:
		c.tick = 0
		c.remark("there is no G_CLK, so each tick was taken as one clock; setup, hold and the clock's speed were not judged")
	case c.tick == 0:
		c.remark("there is no $timescale, so setup, hold and the clock's speed were not judged")
	default:
		c.edges = newEdges(c, source.Declared())
	}
	c.decoder = parallel.NewDecoder(c.Model.Part())
	c.decoder.Report = c.Report
	return c.follow(source)
}

func (c *Check) follow(reader samples.Source) error {
	var before state
	first, watching := true, false
	for sample, more := reader.Next(); more; sample, more = reader.Next() {
		now, off := c.wiring.levels(sample), reader.Off()
		if watching && c.TickPerClock {
			c.repeatEdges(before, now.time)
		}
		c.at = now.time
		switch {
		case off && (watching || first):
			c.leave(state{}, "dumping stops")
			c.noteGap()
		case off:
		case watching:
			c.step(before, now)
		default:
			// A simulation starts at 0, and shows all of its first reset pulse. An analyser may not.
			c.join(now, first && now.time == 0 && !reader.Declared().Sampled && !c.TickPerClock)
		}
		if first {
			c.began = now.time
		}
		before, first, watching = now, false, !off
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
	switch {
	case c.UnknownState && c.track.lost == freshChip && !c.track.hadGap:
		c.Report.ReportAs(registers.Error, "capture-cut", "no result was judged, since the chip's state was unknown and no reset or FORGET came")
	case c.UnknownState && !c.result.BeganWithReset:
		c.Report.About("start").Reportf("capture-cut", "results were not judged before the first reset or FORGET, since the chip's state was unknown")
	}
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
