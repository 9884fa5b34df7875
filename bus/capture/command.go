package capture

import (
	"fmt"

	"github.com/nmsim/nmsim/bus"
	"github.com/nmsim/nmsim/bus/parallel"
	"github.com/nmsim/nmsim/chip"
	"github.com/nmsim/nmsim/registers"
	"github.com/nmsim/nmsim/registers/phrase"
)

// A command is the one that the capture's chip took last, with what the model made of it.
type command struct {
	began    uint64
	cycle    uint64           // in which it began
	expected *registers.Event // valid until the model's next command
	// kept is what the command before it left on DATA.
	kept uint16
	// What was seen inside it.
	unknownData, uncReleased bool

	// ID_ and UNC_ as the model has them between commands, and those that are known to differ.
	statusKnown        bool
	status, wrongLines bus.Pins
	statusAssumed      registers.Assumptions
}

func (c *Check) begin(s state) {
	d := &c.decoder
	d.Begin(s.lines)
	needed := bus.RWN | bus.REG
	if d.Command.Op == registers.Write {
		needed |= bus.DATA
	}
	if s.unknown.High(needed) {
		c.fail("DS was high while %s held x or z", c.wiring.nameOf(s.unknown&needed))
	}
	if c.clearingLeft > 0 && c.Model.Part().ResetIsTimed {
		c.Report.About("after a reset").Reportf("strobe-while-busy", "DS was high for %v only %s after a reset pulse; the chip needs %d",
			d.Command, phrase.Plural(chip.ResetClearClocks-c.clearingLeft, "clock"), chip.ResetClearClocks)
	}
	if c.result.Commands == 0 && !c.result.BeganWithReset && s.lines&statusLines != statusLines {
		c.track.late = true
	}
	if c.track.lost != notLost || c.track.late {
		c.seekTrack(d.Command)
	}
	cmd := &c.command
	cmd.began, cmd.unknownData, cmd.uncReleased, c.clearingLeft = c.at, false, false, 0
	cmd.cycle = c.result.Cycles
	c.setClock(c.at)
	cmd.expected = c.Model.Do(d.Command.Op, d.Command.Address, d.Command.Value)
	c.noteCategory(cmd.expected)
	c.result.Commands++
}

// watchLines takes a rising edge between commands, or inside one.
func (c *Check) watchLines(s state) {
	d, cmd := &c.decoder, &c.command
	if d.Phase == parallel.Busy {
		cmd.unknownData = cmd.unknownData || s.unknown.High(bus.DATA)
		cmd.uncReleased = cmd.uncReleased || s.lines.High(bus.UNCN)
	}
	// Only a write changes the status.
	steady := d.Phase == parallel.Idle || d.Phase == parallel.Busy && d.Command.Op == registers.Read
	wrong := (s.lines ^ cmd.status) & statusLines & c.wiring.present &^ s.unknown
	if !steady || wrong == cmd.wrongLines || !cmd.statusKnown || c.track.lost != notLost {
		return
	}
	for _, line := range [...]bus.Pins{bus.IDN, bus.UNCN} {
		if (wrong &^ cmd.wrongLines).High(line) {
			c.differs(cmd.statusAssumed, "%s went %s, though no write had changed the status", c.wiring.nameOf(line), level(s.lines, line))
		}
	}
	cmd.wrongLines = wrong
}

// abandonCommand ends one whose RDY never rose.
func (c *Check) abandonCommand() {
	d, e, now := &c.decoder, c.command.expected, c.at
	c.at = c.command.began
	if d.Clocks > e.Clocks && (c.track.lost == notLost || d.Clocks > parallel.LongestCommand) {
		seen := outcome{Command: d.Command, clocks: uint16(min(d.Clocks, parallel.LongestCommand+1))}
		c.differs(seen.excuseLatency(e), "%v: RDY was still low after %d clocks, expected %d", d.Command, d.Clocks, e.Clocks)
	}
	c.endCommand(parallel.Result(e).Data(), e.Assumed&^registers.TimingAssumptions != 0)
	c.history.add(c.Model, outcome{Command: d.Command}, e.Assumed)
	c.at = now
	c.tell(e.Op, e.Address, e.Value)
}

// complete compares a command's end with the model's.
func (c *Check) complete(before, now state) {
	d, cmd, time := &c.decoder, &c.command, c.at
	c.at = cmd.began
	if now.lines.High(bus.DS) && now.lines.Data() != parallel.Result(cmd.expected).Data() {
		// The next strobe came at once, and has freed DATA.
		now.lines, now.unknown = now.lines&^bus.DATA|before.lines&bus.DATA, now.unknown&^bus.DATA|before.unknown&bus.DATA
	}
	seen := outcome{Command: d.Command, clocks: uint16(min(d.Clocks, 0xFFFF)), lines: now.lines, judged: c.wiring.judged}
	if cmd.unknownData || d.Command.Op == registers.Read && now.unknown.High(bus.DATA) {
		c.fail("%v: DATA held x", d.Command)
		seen.judged &^= data
	}
	if c.track.late {
		c.excuseLateStart(&seen)
	}
	differ := seen.differences(cmd.expected)
	if differ != 0 || cmd.wrongLines != 0 {
		seen.impossible = differ&data != 0 && seen.Op == registers.Read && !c.isPossible(cmd.expected, seen.lines.Data())
		c.judge(&seen, differ)
	}
	e := cmd.expected
	c.endData(&seen, differ&(data|latency) == 0 && c.result.WrongResults == 0)
	if e.Facts.Has(registers.Learned) && cmd.uncReleased && seen.judged&uncertain != 0 && differ == 0 && c.track.lost == notLost {
		c.unpromised(registers.UNCLowUntilRDY, "%v: UNC_ was not low throughout, though a neuron committed", d.Command)
	}
	c.history.add(c.Model, seen, e.Assumed)
	cmd.statusKnown, cmd.status, cmd.statusAssumed, cmd.kept = !c.track.late, parallel.Lines(e.Status), e.StatusAssumed, seen.lines.Data()
	if e.Op == registers.Read {
		c.tell(e.Op, e.Address, seen.lines.Data())
	} else {
		c.tell(e.Op, e.Address, e.Value)
	}
	c.at = time
}

// judge reports the aspects in which an outcome differs from the model's.
func (c *Check) judge(seen *outcome, differ aspects) {
	cmd := &c.command
	if c.track.lost != notLost {
		seen.judged = 0
		c.track.unjudged += uint64(min(differ, 1))
		if seen.clocks < 1 || seen.clocks > parallel.LongestCommand {
			c.fail("%s", c.describe(seen, latency))
		}
		return
	}
	if seen.contradicts(cmd.expected) {
		c.followAnotherModel(seen, differ)
		differ = seen.differences(cmd.expected)
	}
	if seen.contradicts(cmd.expected) {
		c.result.WrongResults++
	}
	// A wrong ID_ or UNC_ is reported as it goes wrong, not at each command while it stays so.
	stillWrong := cmd.wrongLines
	if seen.Is(registers.Write, registers.LCOMP) {
		stillWrong = 0
	}
	cmd.wrongLines = 0
	for ; differ != 0; differ &= differ - 1 {
		aspect := differ & -differ
		excuse := seen.excuse(cmd.expected, aspect)
		if excuse == 0 && cmd.statusAssumed != 0 || !stillWrong.High(aspectLines[aspect]) {
			c.differs(excuse, "%s", c.describe(seen, aspect))
		}
		cmd.wrongLines |= aspectLines[aspect]
	}
}

// followAnotherModel goes on with one that denies an assumption, if that explains a contradiction.
func (c *Check) followAnotherModel(seen *outcome, differ aspects) {
	denied := c.Model.Denied()
	model, last := c.history.explain(denied, *seen, c.command.expected)
	if model == nil {
		return
	}
	for _, a := range (model.Denied() ^ denied).List() {
		follows := "does the opposite"
		if denied.Has(a.Is) {
			follows = "agrees after all"
		}
		c.unpromised(a.Is, "%s; the capture fits a chip that %s, and the model now follows it", c.describe(seen, differ&-differ), follows)
	}
	c.Model.Become(model)
	c.command.expected = last
}

func (c *Check) describe(seen *outcome, aspect aspects) string {
	e, line := c.command.expected, aspectLines[aspect]
	want := parallel.Result(e)
	switch {
	case aspect == latency:
		return fmt.Sprintf("%v: RDY was low for %s, expected %d", seen.Command, phrase.Plural(c.decoder.Clocks, "clock"), e.Clocks)
	case aspect != data:
		return fmt.Sprintf("%v: %s ended %s, expected %s", seen.Command, c.wiring.nameOf(line), level(seen.lines, line), level(want, line))
	case seen.Op == registers.Read:
		return c.describeRead(e.Address, seen.lines.Data(), e.Value)
	}
	return fmt.Sprintf("%v: DATA ended as %s, expected the category, %d", seen.Command, bus.Format(registers.CAT, seen.lines.Data()), want.Data())
}

func (c *Check) describeRead(a registers.Address, got, want uint16) string {
	return fmt.Sprintf("read %s: %s gave %s, expected %s", bus.Name(a, registers.Read), c.replyLine, bus.Format(a, got), bus.Format(a, want))
}

func level(p, line bus.Pins) string {
	if p.High(line) {
		return "high"
	}
	return "low"
}

// differs reports a difference as a failure, or as a note if it rests on assumptions.
func (c *Check) differs(excuse registers.Assumptions, format string, args ...any) {
	if excuse != 0 {
		c.unpromised(excuse, format, args...)
	} else {
		c.fail(format, args...)
	}
}
