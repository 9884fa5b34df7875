package checker

import (
	"fmt"

	"github.com/nmsim/nmsim/bus"
	"github.com/nmsim/nmsim/chip/coprocessor/dyn"
	"github.com/nmsim/nmsim/registers"
)

// protocol is what the rules remember. A reset clears it.
type protocol struct {
	inSR       bool     // the driver has yet to leave Save/Restore mode
	midVector  bool     // components await their LCOMP
	startIndex int      // of that vector
	sentUnder  settings // of the last vector
	statusRead *moment  // inside a vector that has not ended
	// These are the first component of the vector, and the Write NSR that chose Save/Restore mode.
	vectorBegan, enteredSR moment
	// changedAt holds the writes that have changed a setting since the last vector.
	changedAt map[registers.Address]moment
	answers   answers
	walk      walk
	// firstRereads counts the walks in a row that read neuron 1 alone, since the mode last changed.
	firstRereads int
	// loneLCOMPs counts the vectors of one component in a row, with no other command between them.
	loneLCOMPs int
	// lastLearned is the category of the last Write CAT, or 0.
	lastLearned uint16
	forgetting
	// firstFields are the MINIF and MAXIF under which each NCR's first neuron was learned.
	firstFields map[uint8]fields
	// awaitsPoll is set from a DYN.START until a read of DYN.STATUS shows that the run has ended.
	awaitsPoll bool
	dynStarted bool
	// dynRead holds the registers of the co-processor's answer that were read since the last DYN.START,
	// and dynStale those of them that were read before the last vector.
	dynRead, dynStale fieldSet
}

// Observe checks one event. It is a [registers.Observer].
func (c *Checker) Observe(e *registers.Event) {
	if c.paused {
		return
	}
	c.assumed |= e.Assumed
	if e.Op == registers.Reset {
		c.Settle()
		c.clock, c.protocol = e.Clock, protocol{}
		return
	}
	c.commands++
	c.clock, c.access = e.Clock, accessOf(e)
	if e.Address.Module() == registers.ModuleChip {
		c.check(e)
	} else {
		c.coprocessor(e)
	}
	c.access = access{}
}

func (c *Checker) check(e *registers.Event) {
	if c.settlesFirst {
		c.settlesFirst = false
		c.Settle()
	}
	if c.heldCategory != nil || c.heldContext != nil {
		c.settleBy(e)
	}
	if e.Address != registers.LCOMP {
		c.loneLCOMPs = 0
	}
	switch {
	case e.Facts.Has(registers.Ignored):
		c.wrongMode(e)
	case e.Address == registers.NSR:
		c.modeRegister(e)
	case e.Is(registers.Write, registers.INDEXCOMP):
		c.midVector = c.midVector && int(e.Value)%c.part.Length != 0
	case e.Is(registers.Write, registers.TESTCOMP):
		c.clear(e)
		c.unpromised(e.Assumed&(registers.TestcompInNormal|registers.TestcompInSR),
			"Write TESTCOMP in %s is not in the %s's manual", modeName(e.Mode), c.part.Name)
	case e.Mode&registers.ModeSR != 0:
		c.saveRestore(e)
	case e.Op == registers.Write:
		c.write(e)
	default:
		c.read(e)
	}
}

// settleBy decides the held findings, if e does.
func (c *Checker) settleBy(e *registers.Event) {
	if e.Is(registers.Write, registers.CAT) && e.Mode&registers.ModeSR == 0 {
		c.heldCategory, c.heldContext = nil, nil
		return
	}
	c.release(c.heldCategory)
	c.heldCategory = nil
	if e.Op == registers.Write && (e.Address == registers.COMP || e.Address == registers.LCOMP || e.Address == registers.FORGET) {
		c.Settle()
	}
}

// about tells apart findings of one rule on different registers.
func about(rule string, e *registers.Event) kind { return kind{rule: rule, access: accessOf(e)} }

// access names a command as the manuals do: "Write CAT".
type access struct {
	op      registers.Op
	address registers.Address
}

func accessOf(e *registers.Event) access { return access{e.Op, e.Address} }

func (a access) String() string {
	if a.op == registers.Read {
		return "Read " + bus.Name(a.address, a.op)
	}
	return "Write " + bus.Name(a.address, a.op)
}

func modeName(mode uint8) string {
	if mode&registers.ModeSR != 0 {
		return "Save/Restore mode"
	}
	return "normal mode"
}

// unpromised notes that the driver leans on an assumption that it could do without. With none it does nothing.
func (c *Checker) unpromised(a registers.Assumptions, format string, args ...any) {
	if a != 0 {
		c.trip(kind{rule: "unpromised", subject: a.String()}, "%s (assumption %v)", fmt.Sprintf(format, args...), a)
	}
}

func (c *Checker) wrongMode(e *registers.Event) {
	outcome, reason, cure := "was lost", "the chip has no such access in either mode", ""
	if e.Op == registers.Read {
		outcome = "gave 0xFFFF"
	}
	switch {
	case e.Facts.Has(registers.NotModelled):
		reason = "it belongs to the cm1k's recognition stage, which the real chip has and nmsim does not model"
		cure = "Nothing that uses registers 0x10-0x1F can be checked here: send vectors through COMP and LCOMP."
	case registers.Listed(e.Op, e.Address, e.Mode^registers.ModeSR):
		reason = "the chip has no such access in " + modeName(e.Mode)
	}
	if h := c.hold(about("wrong-mode", e), registers.Certain, func() string { return fmt.Sprintf("%v %s: %s", accessOf(e), outcome, reason) }); h != nil {
		h.Cure = cure
		c.release(h)
	}
}

func (c *Checker) modeRegister(e *registers.Event) {
	if e.Op == registers.Read {
		c.unpromised(e.Assumed&registers.NSRReadableInSR, "Read NSR in Save/Restore mode is in no manual")
		c.readStatus(e)
		return
	}
	if swapped := e.Value >> 8; e.Value&0xFF == 0 && swapped != 0 && swapped&^0x3C == 0 {
		c.trip(kind{rule: "bytes-swapped"}, "Write NSR 0x%04X is 0x%02X with its two bytes swapped, so the chip took 0", e.Value, swapped)
	} else if e.Value&^0x3C != 0 {
		c.trip(about("reserved-bits", e), "Write NSR 0x%02X sets bits outside 0x3C, which are dropped", e.Value)
	}
	c.settingMidVector(e)
	c.noteChange(e)
	mode := uint8(e.Value)
	c.inSR, c.midVector = mode&registers.ModeSR != 0, false
	if mode&^e.Mode&registers.ModeSR != 0 {
		c.enteredSR = c.suspect(registers.OfMode)
	}
	if (mode^e.Mode)&registers.ModeSR != 0 {
		c.endWalk()
		c.answers, c.firstRereads = answers{droppedByMode: e.Committed > 0}, 0
	}
}

func (c *Checker) settingMidVector(e *registers.Event) {
	if e.Components > 0 {
		c.trip(about("settings-mid-vector", e), "%v %s came inside a vector, at index %d",
			accessOf(e), bus.Format(e.Address, e.Value), e.Index)
	}
}

func (c *Checker) highByte(e *registers.Event) {
	switch {
	case e.Op != registers.Write || e.Value <= 0xFF:
	// A component of 256 is more likely one that was scaled too far.
	case e.Value&0xFF == 0 && (e.Value > 0x100 || e.Address == registers.GCR || e.Address == registers.NCR):
		c.trip(about("bytes-swapped", e), "%v 0x%04X is %d with its two bytes swapped, so the chip took 0", accessOf(e), e.Value, e.Value>>8)
	case e.Address != registers.NCR: // A saved NCR has part of the neuron's identifier there.
		c.trip(about("reserved-bits", e), "%v 0x%04X has a high byte, which is dropped: the chip took %d", accessOf(e), e.Value, e.Value&0xFF)
	}
}

func (c *Checker) lastCategory(e *registers.Event) {
	if e.Op == registers.Write && e.Value&registers.CategoryMask == registers.CategoryMask {
		c.trip(about("reserved-bits", e), "category 0x7FFF reads as 0xFFFF, like no answer, once its neuron degenerates")
	}
}

// components checks those of a vector, or of a neuron in SR mode.
func (c *Checker) components(e *registers.Event, whose string) {
	c.highByte(e)
	if e.Components == 0 {
		c.startIndex = e.Index
	}
	if !e.Facts.Has(registers.Overran) {
		return
	}
	start := ""
	if c.startIndex != 0 && e.Mode&registers.ModeSR == 0 {
		start = fmt.Sprintf(" began at index %d, and", c.startIndex)
	}
	c.trip(kind{rule: "vector-too-long", subject: whose}, "%s%s ran past the %d components that a neuron holds: the index wrapped", whose, start, c.part.Length)
}

func (c *Checker) coprocessor(e *registers.Event) {
	if r := bus.Find(e.Address, e.Op); r == nil || !r.Allows(e.Op, e.Mode) {
		c.wrongMode(e)
		return
	}
	switch e.Address {
	case dyn.START:
		c.awaitsPoll, c.dynStarted, c.dynRead, c.dynStale = true, true, 0, 0
	case dyn.STATUS:
		c.awaitsPoll = c.awaitsPoll && e.Facts.Has(registers.Busy)
	case dyn.CAT, dyn.NID, dyn.NIDHI, dyn.OUT:
		k := about("dyn-not-polled", e)
		switch {
		case e.Facts.Has(registers.Busy):
			k.level = registers.Error
			c.trip(k, "%v came while the co-processor was busy, and gave no answer", accessOf(e))
		case c.awaitsPoll:
			c.trip(k, "%v came before DYN.STATUS had shown the run as done; it worked only because enough time had passed", accessOf(e))
		case !c.dynStarted && c.sentUnder != settings{}:
			k.subject = "never started"
			c.trip(k, "%v gave no answer: no DYN.START followed the vector", accessOf(e))
		case c.dynStale.has(registers.Address(e.Address.Offset())):
			k.subject = "no DYN.START"
			c.trip(k, "%v gave the last run's answer again: no DYN.START followed the new vector", accessOf(e))
		}
		c.dynRead |= 1 << e.Address.Offset()
	}
}
