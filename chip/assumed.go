package chip

import "github.com/nmsim/nmsim/registers"

// Deniable are the assumptions that change the neurons, the index or the pointer
// in one definite way, so that a chip can do the opposite.
const Deniable = registers.DegenerateAtMINIF | registers.AIFFloor | registers.OwnCategoryLimitsAIF | registers.BornDegenerated |
	registers.TestcompInNormal | registers.TestcompInSR | registers.TestcatKeepsPointer |
	registers.ResetchainZeroesIndex | registers.NSRZeroesIndex

// Deny makes the chip do the opposite of those [Deniable] assumptions from now on,
// and follow all others. It models silicon that differs from us where no source says.
func (c *Chip) Deny(those registers.Assumptions) { c.denied = those & Deniable }

// Denied gives the assumptions that the chip does not follow.
func (c *Chip) Denied() registers.Assumptions { return c.denied }

// restsOn holds the assumptions that each part of the state rests on. A command
// that uses that part is marked with them.
type restsOn struct {
	knowledge registers.Assumptions // until a FORGET
	firing    registers.Assumptions // the distances of the last vector, and which neurons fired
	answers   registers.Assumptions // what is still pending, and in which order
	status    registers.Assumptions
	index     registers.Assumptions
	pointer   registers.Assumptions
	// context is the only one whose neurons rest on knowledge, or 0 if any may.
	context uint8
}

// addKnowledge records that what a context has learned rests on assumptions. Context 0 stands for all.
func (r *restsOn) addKnowledge(a registers.Assumptions, context uint8) {
	switch {
	case a == 0:
	case r.knowledge == 0:
		r.context = context
	case r.context != context:
		r.context = 0
	}
	r.knowledge |= a
}

// knowledgeOf returns the assumptions behind the neurons that answer in a context.
func (r *restsOn) knowledgeOf(context uint8) registers.Assumptions {
	return when(r.context == 0 || context == 0 || context == r.context, r.knowledge)
}

// when gives an assumption if it decides something, and otherwise none.
func when(decides bool, a registers.Assumptions) registers.Assumptions {
	if decides {
		return a
	}
	return 0
}

// rewindAssuming zeroes the index, as a command is assumed to.
func (c *Chip) rewindAssuming(a registers.Assumptions) {
	if c.chain.Index() != 0 {
		c.restsOn.index |= a
	}
	if c.denied.Has(a) {
		c.chain.SetIndex(c.chain.Index())
	} else {
		c.chain.SetIndex(0)
	}
}

// setIndex moves the index, as a command is documented to.
func (c *Chip) setIndex(index int) {
	c.restsOn.index = 0
	c.chain.SetIndex(index)
}

// silenceAssuming notes that a command is about to clear the status and drop the broadcast, as it is assumed to.
func (c *Chip) silenceAssuming(a registers.Assumptions) {
	if c.Status() != registers.Unknown || c.statusRestsOn() != 0 {
		c.restsOn.status, c.restsOn.answers = a, a
	}
}

// statusRestsOn gives the assumptions behind ID and UNC. Inside a vector there are none, since a component clears both.
func (c *Chip) statusRestsOn() registers.Assumptions {
	return when(c.chain.Components() == 0, c.restsOn.status)
}

// markAnswer marks a read of DIST, CAT or NID.
func (c *Chip) markAnswer(e *registers.Event) {
	if e.Components > 0 {
		e.Assumed |= registers.CompDropsAnswers
	} else {
		e.Assumed |= c.restsOn.answers
	}
}

// markComponents marks a command that is about to use that many bytes of memory from the index on.
func (c *Chip) markComponents(e *registers.Event, count int) {
	e.Assumed |= c.restsOn.index
	if before := c.chain.UnwrappedIndex(); before+count > c.part.Length {
		e.Assumed |= registers.IndexWraps
		note(e, registers.Overran, before <= c.part.Length)
	}
}
