package chip

import (
	"math"

	"github.com/nmsim/nmsim/registers"
)

func (c *Chip) writeNormal(e *registers.Event, value uint16) {
	switch e.Address {
	case registers.COMP:
		c.markComponents(e, 1)
		c.chain.Feed(byte(value))
	case registers.LCOMP:
		c.fire(e, byte(value))
	case registers.CAT:
		c.learn(e, value&registers.CategoryMask)
	case registers.MINIF:
		c.minif = value
	case registers.MAXIF:
		c.maxif = value
	case registers.GCR:
		c.chain.SetGCR(uint8(value))
	case registers.TESTCOMP:
		e.Assumed |= c.restsOn.index | when(c.part.TestcompMode != 0, registers.TestcompInNormal)
		if !c.denied.Has(e.Assumed & registers.TestcompInNormal) {
			c.chain.StoreInCommitted(byte(value))
		}
	case registers.FORGET:
		c.forget()
	}
}

func (c *Chip) forget() {
	c.silenceAssuming(registers.ForgetClearsStatus)
	c.restsOn = restsOn{answers: c.restsOn.answers & registers.ForgetClearsStatus, status: c.restsOn.status & registers.ForgetClearsStatus}
	c.chain.Forget()
	c.minif, c.maxif, c.count = registers.DefaultMINIF, registers.DefaultMAXIF, 0
	clear(c.lengths[:])
}

func (c *Chip) readNormal(e *registers.Event) uint16 {
	switch e.Address {
	case registers.DIST:
		return c.readDistance(e)
	case registers.CAT:
		return c.readCategory(e)
	case registers.NID:
		e.Assumed |= c.restsOn.knowledge // Any context's neurons may have taken the places before it.
		c.markAnswer(e)
		and, neurons := c.chain.Identifier()
		note(e, registers.SharedNID, neurons > 1)
		return uint16(and)
	case registers.MINIF:
		return c.minif
	case registers.MAXIF:
		return c.maxif
	case registers.GCR:
		return uint16(c.chain.GCR())
	case registers.NCOUNT:
		e.Assumed |= c.restsOn.knowledge
		if !c.chain.Full() {
			return uint16(c.count)
		}
		e.Facts |= registers.ChainFull
	case registers.NCR:
		if c.part.NCRInSROnly {
			break
		}
		if !c.chain.Full() {
			return uint16((c.chain.Committed() + 1) >> 16)
		}
		e.Assumed |= registers.FullChainNCR
	}
	return registers.Undriven
}

func (c *Chip) fire(e *registers.Event, last byte) {
	c.markComponents(e, 1)
	carriesOver, summed := c.chain.VectorStart() != 0, c.chain.Summed()+1
	c.chain.Fire(last, c.mode&registers.ModeKNN != 0)
	c.sentUnder = c.settings()
	if c.chain.Committed() > 0 {
		e.Clocks += fireClocks + compareClocks
	}
	if c.Status() == registers.Identified {
		e.Bus = c.chain.Agreed()
	}
	e.FiredAND = c.chain.FiredAND()
	note(e, registers.NoneInContext, c.chain.NoneInContext())

	mayWrap := summed*math.MaxUint8 > math.MaxUint16 && c.chain.GCR()&registers.NormLsup == 0
	firing := c.restsOn.knowledgeOf(c.chain.GCR()&registers.ContextMask) | e.Assumed&registers.IndexWraps |
		when(carriesOver, registers.DistanceCarriesOver) | when(mayWrap, registers.DistanceWraps)
	if c.marksAll {
		met := c.chain.LeftoversMet()
		firing |= when(met.Unwritten, registers.ResetClearsMemory)
		note(e, registers.StaleByte, met.Stale)
	}
	status := firing | when(c.Status() == registers.Identified && c.chain.FlagsDiffer(), registers.FlagIgnoredInStatus)
	c.restsOn = restsOn{knowledge: c.restsOn.knowledge, context: c.restsOn.context, firing: firing, answers: firing, status: status}
	e.Assumed |= status | when(c.Status() == registers.Unknown, registers.LcompLatency)
}

func (c *Chip) readDistance(e *registers.Event) uint16 {
	selection := c.chain.Select()
	c.restsOn.answers |= when(selection.SkippedTie, registers.SkippedTies)
	c.markAnswer(e)
	e.Assumed |= when(selection.Distance == registers.Undriven, registers.EmptyDistLatency)
	e.Clocks += enlistClocks
	search(e, selection.Distance)
	note(e, registers.SkippedSelection, selection.Skipped)
	return selection.Distance
}

func (c *Chip) readCategory(e *registers.Event) uint16 {
	if c.marksAll {
		var mixed bool
		e.Nearest, mixed = c.chain.Mixed()
		note(e, registers.MixedPending, mixed)
		c.restsOn.answers |= when(c.chain.FlagDecidesAnswer(), registers.FlagOrdersAnswers)
	}
	c.markAnswer(e)
	selected := c.chain.Selected()
	word := c.chain.Answer()
	c.restsOn.answers |= when(!selected && word != registers.Undriven, registers.CatRetiresWithoutDist)
	e.Clocks += enlistClocks + compareClocks
	if c.Status() != registers.Identified || c.mode&registers.ModeKNN != 0 {
		search(e, word)
	}
	return word
}

func (c *Chip) learn(e *registers.Event, category uint16) {
	hasVector := c.chain.Standing()
	unsure := c.restsOn.firing | when(c.sentUnder != c.settings(), registers.SettingsAtCat)
	if !hasVector {
		unsure = registers.LearnsWhatItHolds
	}
	lesson := c.chain.Learn(category, c.minif, c.maxif, c.denied)
	e.Assumed |= unsure | lesson.Assumed | c.restsOn.status&registers.FlagIgnoredInStatus
	// A vector that was sent under other settings may have fired the neurons of another context.
	context := c.chain.GCR() & registers.ContextMask
	if unsure.Has(registers.SettingsAtCat) {
		context = 0
	}
	c.restsOn.addKnowledge(unsure, context)
	c.restsOn.answers, c.restsOn.status = registers.CatDropsAnswers, registers.CatKeepsStatus
	if !lesson.Known {
		// The search finds the distance that becomes the new neuron's AIF.
		e.Clocks += compareClocks + enlistClocks
		search(e, lesson.Nearest)
	}
	if lesson.Committed {
		c.count = c.chain.Committed()
		if length := &c.lengths[c.chain.GCR()]; *length == 0 && hasVector {
			*length = uint16(len(c.chain.LastVector()))
		}
	}
	note(e, registers.NoVector, !hasVector)
	note(e, registers.Learned, lesson.Committed)
	note(e, registers.Shrank, lesson.Shrank)
	note(e, registers.LostToFullChain, lesson.Lost)
}

// settings are the registers that a new neuron takes.
type settings struct {
	gcr          uint8
	minif, maxif uint16
}

func (c *Chip) settings() settings { return settings{c.chain.GCR(), c.minif, c.maxif} }

func note(e *registers.Event, fact registers.Facts, holds bool) {
	if holds {
		e.Facts |= fact
	}
}
