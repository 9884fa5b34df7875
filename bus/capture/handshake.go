package capture

import (
	"github.com/nmsim/nmsim/bus"
	"github.com/nmsim/nmsim/bus/parallel"
	"github.com/nmsim/nmsim/chip"
	"github.com/nmsim/nmsim/registers"
	"github.com/nmsim/nmsim/registers/phrase"
)

// handshake is what the check remembers of the chip's side of the handshake. The decoder judges the host's.
type handshake struct {
	// synced is set once RDY has been high, so that the capture is not inside a command that began before it.
	synced bool
	// clearingLeft counts down the clocks that the chip needs after a reset pulse, whatever RDY shows.
	clearingLeft int
	// Each of these is reported once for as long as it lasts.
	strayBusy    bool
	unknownLines bus.Pins
}

// controlLines must have a level at all times, once the bus is in use.
const controlLines = bus.CLK | bus.ResetN | bus.CSN | bus.DS | bus.RDY | statusLines

// join takes the first levels of the capture, or the first after a gap.
func (c *Check) join(now state, seenFromStart bool) {
	c.endGap()
	c.handshake = handshake{}
	c.edges.hasRisen = false
	c.track.late = !seenFromStart || c.Model.Committed() > 0
	if !now.lines.High(bus.ResetN) {
		c.beginReset(now, seenFromStart)
	}
}

// leave takes the last levels of the capture, or the last before a gap.
func (c *Check) leave(last state, how string) {
	d := &c.decoder
	switch {
	case d.Phase == parallel.Busy && d.Clocks <= c.command.expected.Clocks && c.isStalled():
		c.fail("%v, which began at %s, never ended: the chip's clock was stopped, by CS_ or at G_CLK", d.Command, c.moment(c.command.began))
	case d.Phase == parallel.Busy && d.Clocks <= c.command.expected.Clocks:
		c.Report.About(how).Reportf("capture-cut", "%s inside %v, whose result was not checked", how, d.Command)
	case d.Phase == parallel.Idle && last.lines&(bus.DS|bus.CSN) == bus.DS:
		c.Report.About(how).Reportf("capture-cut", "%s with DS high for %v, which was not checked", how, d.Decode(last.lines))
	case d.Phase == parallel.InReset && d.InUse():
		level := registers.Note
		if c.isStalled() {
			level = registers.Warning
		}
		c.Report.About(how).ReportAs(level, "capture-cut", "%s with G_RESET_ low, as it has been since %s", how, c.moment(c.command.began))
	}
	c.abandon()
}

// isStalled reports whether the capture has gone on far longer than a command or a reset pulse takes.
func (c *Check) isStalled() bool {
	const clocks = 1000
	return c.result.Cycles-c.command.cycle > clocks || c.edges.periods > 0 && (c.at-c.command.began)/clocks > c.edges.span/c.edges.periods
}

// abandon ends a command, or the clearing after a reset, whose RDY never rose.
func (c *Check) abandon() {
	d := &c.decoder
	switch {
	case d.Phase == parallel.Busy:
		c.abandonCommand()
	case d.Phase == parallel.Clearing && d.Clocks > chip.ResetClearClocks:
		c.fail("RDY never rose after the reset pulse that ended at %s: it was still low after %d clocks, expected %d",
			c.moment(c.command.began), d.Clocks, chip.ResetClearClocks)
	}
	d.End(nil)
}

// step takes one time's changes. A clock edge samples the lines from before it.
func (c *Check) step(before, now state) {
	changed := before.lines ^ now.lines
	rising := changed&now.lines&^before.unknown&bus.CLK != 0
	if c.tick > 0 {
		c.edges.step(before, now, rising)
	}
	if rising {
		c.rise(before)
	}
	if changed.High(bus.DS) {
		c.decoder.StrobeChanged(before.lines)
	}
	switch {
	case !changed.High(bus.ResetN):
	case !now.lines.High(bus.ResetN):
		c.beginReset(now, true)
	default:
		c.decoder.EndReset()
		c.command.began, c.clearingLeft = now.time, chip.ResetClearClocks
	}
	if changed&now.lines&bus.RDY != 0 {
		c.watchReady(before)
		c.ready(before, now)
	}
	if now.unknown != 0 || c.unknownLines != 0 {
		c.watchUnknown(now)
	}
}

// repeatEdges gives a capture without G_CLK a rising edge at each tick up to a time.
func (c *Check) repeatEdges(s state, until uint64) {
	// Lines that stand still for longer than a reset or a vector takes can show nothing new.
	const mostJudged = 1024
	ticks := until - s.time
	for tick := range min(ticks, mostJudged) {
		c.at = s.time + tick
		c.rise(s)
	}
	c.result.Cycles += ticks - min(ticks, mostJudged)
}

func (c *Check) beginReset(now state, seenFromStart bool) {
	c.abandon()
	c.resetModel()
	c.decoder.BeginReset(seenFromStart)
	c.command, c.synced = command{began: now.time, cycle: c.result.Cycles, statusKnown: true, status: statusLines}, true
}

// ready ends what was under way, as RDY rises or is found high.
func (c *Check) ready(before, now state) {
	switch d := &c.decoder; d.Phase {
	case parallel.Busy:
		c.complete(before, now)
	case parallel.Clearing:
		assumed := registers.ResetLength
		if d.Clocks == 0 || c.Model.Part().ResetIsTimed {
			assumed = registers.RDYLowInReset
		}
		if d.Clocks != chip.ResetClearClocks {
			c.unpromised(assumed, "RDY stayed low for %s after the reset pulse, expected %d", phrase.Plural(d.Clocks, "clock"), chip.ResetClearClocks)
		}
		d.End(nil)
	}
}

func (c *Check) rise(s state) {
	c.result.Cycles++
	d, running := &c.decoder, s.lines&(bus.ResetN|bus.CSN) == bus.ResetN
	if running && s.lines.High(bus.RDY) {
		c.synced = true
		c.ready(s, s)
	}
	if running && !c.synced && s.lines.High(bus.DS) && d.Decode(s.lines).IsComponent() {
		c.beginInsideVector()
		return
	}
	takesCommand := d.Rise(s.lines)
	if !running {
		return
	}
	c.watchReady(s)
	if takesCommand && d.Phase == parallel.Busy {
		c.complete(s, s)
	}
	c.watchLines(s)
	if takesCommand {
		c.begin(s)
	}
	c.clearingLeft = max(0, c.clearingLeft-1)
	if s.unknown != 0 {
		c.watchUnknown(s)
	}
}

// watchReady finds RDY low with no cause.
func (c *Check) watchReady(s state) {
	d, hasReset := &c.decoder, c.wiring.present.High(bus.ResetN)
	strayBusy := d.Phase == parallel.Idle && (s.lines|s.unknown)&(bus.RDY|bus.CSN) == 0 && c.synced && c.clearingLeft == 0 && (hasReset || d.InUse())
	switch {
	case !strayBusy || c.strayBusy:
	case hasReset:
		c.fail("RDY was low with no command under way")
	default:
		c.fail("RDY was low with no command under way; if that is a reset, name G_RESET_ with --map")
	}
	c.strayBusy = strayBusy
}

// watchUnknown finds x or z on a control line. A chip that is not selected may let go of its own.
func (c *Check) watchUnknown(s state) {
	unknown := s.unknown & controlLines
	if s.lines.High(bus.CSN) || !s.lines.High(bus.ResetN) {
		unknown &= bus.HostLines
	}
	if !c.decoder.InUse() {
		return
	}
	if fresh := unknown &^ c.unknownLines; fresh != 0 {
		c.fail("%s held x or z while the bus was in use", c.wiring.nameOf(fresh))
	}
	c.unknownLines = unknown
}
