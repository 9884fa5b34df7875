package parallel

import (
	"github.com/nmsim/nmsim/bus"
	"github.com/nmsim/nmsim/chip"
	"github.com/nmsim/nmsim/registers"
)

// A Decoder follows the handshake from the levels of the lines, and reports the
// host's mistakes. It drives nothing, so the model's own pins and the reader of a
// capture both use it, and judge alike.
type Decoder struct {
	// Report takes the findings. It may be nil.
	Report registers.Reporter
	Phase  Phase
	// Command is the one under way, or the last.
	Command Command
	// Clocks counts the rising edges of this phase: with RDY low, or with G_RESET_ low.
	Clocks uint64

	missingLines bus.Pins
	inUse        bool // a command has been taken
	streaming    bool // a Write COMP is under way, so DS may stay high
	newStrobe    bool // DS has risen since the last rising edge
	pulseIsWhole bool // the fall of G_RESET_ was seen

	// pulled holds the DATA lines that were low at the end of each clock of the command.
	pulled    [LongestCommand + 1]uint16
	anyPulled bool
}

// LongestCommand is the most clocks that a command takes.
const LongestCommand = 19

// A Phase is what the bus is doing.
type Phase uint8

// The phases.
const (
	Idle     Phase = iota
	Busy           // with a command
	InReset        // G_RESET_ is low
	Clearing       // after a reset pulse, until RDY rises
)

// A Command is what the lines say under a strobe.
type Command struct {
	Op      registers.Op
	Address registers.Address
	Value   uint16 // of a write
}

func (c Command) String() string { return c.Op.String() + " " + bus.Name(c.Address, c.Op) }

// Is reports whether the command is that access.
func (c Command) Is(op registers.Op, a registers.Address) bool { return c.Op == op && c.Address == a }

// IsComponent reports whether the command may follow a Write COMP while RDY is still low.
func (c Command) IsComponent() bool {
	return c.Is(registers.Write, registers.COMP) || c.Is(registers.Write, registers.LCOMP)
}

// NewDecoder makes a decoder for an idle bus.
func NewDecoder(part registers.Part) Decoder {
	return Decoder{missingLines: bus.REG &^ ((1<<part.RegLines - 1) << bus.RegShift)}
}

// Decode gives the command that the lines would give under a strobe.
func Decode(lines bus.Pins) Command {
	c := Command{registers.Write, registers.Address(lines.Reg()), lines.Data()}
	if lines.High(bus.RWN) {
		c.Op = registers.Read
	}
	return c
}

// Decode leaves out the REG lines that the part lacks.
func (d *Decoder) Decode(lines bus.Pins) Command { return Decode(lines &^ d.missingLines) }

// Nearly every strobe is one of these two, so they are recognised without decoding.
const (
	writeCOMP  = bus.Pins(registers.COMP) << bus.RegShift
	writeLCOMP = bus.Pins(registers.LCOMP) << bus.RegShift
)

func (d *Decoder) access(lines bus.Pins) bus.Pins {
	return lines & (bus.RWN | bus.REG) &^ d.missingLines
}

// InUse reports whether a command has been taken. Until then, a design may still be starting up.
func (d *Decoder) InUse() bool { return d.inUse }

// Rise takes the lines as a rising edge of G_CLK samples them, and reports
// whether the chip takes a command. The caller then ends any that is under way, and calls Begin.
func (d *Decoder) Rise(lines bus.Pins) (takesCommand bool) {
	if lines&(bus.ResetN|bus.CSN) != bus.ResetN {
		d.halted(lines)
		return false
	}
	d.newStrobe = false
	ready := lines.High(bus.RDY)
	if !ready {
		d.Clocks++
	}
	if !lines.High(bus.DS) {
		if lines.Data() != registers.Undriven && d.Phase == Busy && !ready {
			d.pulled[min(d.Clocks, LongestCommand)] |= ^lines.Data()
			d.anyPulled = true
		}
		return false
	}
	if ready || d.streaming && (d.access(lines) == writeCOMP || d.access(lines) == writeLCOMP) {
		return true
	}
	cause := map[Phase]string{Busy: " for " + d.Command.String(), Clearing: " after a reset"}[d.Phase]
	d.reportStrobe("strobe-while-busy", lines, "while RDY was still low"+cause+", so it was ignored")
	return false
}

// halted takes a rising edge that does not reach the chip's logic.
func (d *Decoder) halted(lines bus.Pins) {
	inReset := !lines.High(bus.ResetN)
	if inReset {
		d.Clocks++
	}
	switch {
	case !lines.High(bus.DS):
	case !inReset:
		d.reportStrobe("strobe-deselected", lines, "while CS_ was high, so the chip did not see it")
	case d.newStrobe && d.inUse:
		d.reportStrobe("strobe-lost", lines, "while G_RESET_ was low, so the chip did not see it")
	}
	d.newStrobe = false
}

func (d *Decoder) reportStrobe(rule string, lines bus.Pins, how string) {
	command := d.Decode(lines)
	d.Report.About(command.String()).Reportf(rule, "DS was high for %v %s", command, how)
}

// Begin starts the command that Rise has announced.
func (d *Decoder) Begin(lines bus.Pins) {
	d.Phase, d.Command, d.Clocks, d.inUse = Busy, d.Decode(lines), 0, true
	d.streaming = d.access(lines) == writeCOMP
}

// StrobeChanged takes the lines from just before DS changed.
func (d *Decoder) StrobeChanged(before bus.Pins) {
	if before.High(bus.DS) && d.newStrobe && (d.inUse || d.Phase != InReset) && !before.High(bus.CSN) {
		d.reportStrobe("strobe-lost", before, "between two rising edges of G_CLK, so the chip did not see it")
	}
	d.newStrobe = !before.High(bus.DS)
}

// BeginReset is for the fall of G_RESET_. A pulse that was not seen from its start cannot be too short.
func (d *Decoder) BeginReset(seenFromStart bool) {
	d.Phase, d.Clocks, d.pulseIsWhole = InReset, 0, seenFromStart
}

// EndReset is for its rise.
func (d *Decoder) EndReset() {
	if d.pulseIsWhole && d.Clocks < chip.ResetPulseClocks {
		d.Report.Reportf("reset-too-short", "G_RESET_ was low for %d of the %d clocks that it needs", d.Clocks, chip.ResetPulseClocks)
	}
	d.Phase, d.Clocks = Clearing, 0
}

// DataWasPulled reports whether any line of DATA was low inside the command under way.
func (d *Decoder) DataWasPulled() bool { return d.anyPulled }

// Data gives DATA at the end of a clock of the command under way, from 1.
func (d *Decoder) Data(clock uint64) uint16 { return ^d.pulled[min(clock, LongestCommand)] }

// End ends a command or the clearing, and reports whether the host drove DATA in it.
// Where the lines carried the chip's share of DATA too, fromChip says which words could be that alone.
func (d *Decoder) End(fromChip func(clock uint64, data uint16) bool) (hostDrove bool) {
	d.Phase, d.streaming = Idle, false
	if !d.anyPulled {
		return false
	}
	for clock := uint64(1); clock <= LongestCommand && !hostDrove; clock++ {
		data := d.Data(clock)
		hostDrove = data != registers.Undriven && (fromChip == nil || !fromChip(clock, data))
		if hostDrove {
			d.Report.About(d.Command.String()).Reportf("data-not-released", "the host still drove DATA in clock %d of %v: it was 0x%04X", clock, d.Command, data)
		}
	}
	clear(d.pulled[:])
	d.anyPulled = false
	return hostDrove
}
