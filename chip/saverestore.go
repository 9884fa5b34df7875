package chip

import "github.com/nmsim/nmsim/registers"

// pastEnd reports, and notes in the event, that no neuron is pointed at.
func (c *Chip) pastEnd(e *registers.Event) bool {
	e.Assumed |= c.restsOn.pointer
	past := c.pointer == c.Size()
	note(e, registers.PastEnd, past)
	return past
}

func (c *Chip) readSR(e *registers.Event) uint16 {
	e.Assumed |= c.restsOn.knowledge
	if e.Address == registers.COMP {
		var component [1]byte
		return c.load(e, component[:]) | uint16(component[0])
	}
	if e.Address == registers.CAT {
		c.setIndex(0)
	}
	if c.pastEnd(e) {
		return registers.Undriven
	}
	n, id := c.pointer, c.pointer+1
	switch e.Address {
	case registers.NCR:
		return uint16(id>>16)<<8 | uint16(c.chain.NCR(n))
	case registers.AIF:
		return c.chain.AIF(n)
	case registers.MINIF:
		return c.chain.MINIF(n)
	case registers.CAT:
		e.Assumed |= when(n > c.chain.Committed(), registers.IdleCAT)
		c.pointer++
		return c.chain.CAT(n)
	case registers.NCOUNT:
		if c.chain.CAT(n) == 0 {
			return uint16(id - 1)
		}
	}
	return uint16(id)
}

func (c *Chip) writeSR(e *registers.Event, value uint16) {
	switch e.Address {
	case registers.COMP:
		c.store(e, []byte{byte(value)})
	case registers.TESTCOMP:
		c.storeInAll(e, []byte{byte(value)})
	case registers.TESTCAT:
		c.setEveryCAT(e, value)
	case registers.RESETCHAIN:
		c.pointer, c.restsOn.pointer = 0, 0
		c.rewindAssuming(registers.ResetchainZeroesIndex)
	case registers.CAT:
		c.setIndex(0)
		c.writePointed(e, value)
	case registers.NCR, registers.AIF, registers.MINIF:
		c.writePointed(e, value)
	}
}

func (c *Chip) setEveryCAT(e *registers.Event, value uint16) {
	c.chain.SetEveryCAT(value & registers.CategoryMask)
	clear(c.lengths[:])
	e.Assumed |= when(value&registers.Degenerated != 0, registers.TestcatDropsFlag)
	c.restsOn.addKnowledge(e.Assumed, 0)
	c.restsOn.pointer |= when(c.pointer != 0, registers.TestcatKeepsPointer)
	if c.denied.Has(registers.TestcatKeepsPointer) {
		c.pointer = 0
	}
}

func (c *Chip) storeInAll(e *registers.Event, components []byte) {
	c.markComponents(e, len(components))
	e.Assumed |= when(c.part.TestcompMode != registers.ModeSR, registers.TestcompInSR)
	if !c.denied.Has(e.Assumed & registers.TestcompInSR) {
		c.chain.StoreInAll(components)
	}
}

func (c *Chip) writePointed(e *registers.Event, value uint16) {
	if c.pastEnd(e) {
		return
	}
	switch e.Address {
	case registers.NCR:
		c.chain.SetNCR(c.pointer, uint8(value))
	case registers.AIF:
		c.chain.SetAIF(c.pointer, value)
	case registers.MINIF:
		c.chain.SetMINIF(c.pointer, value)
	case registers.CAT:
		c.chain.SetCAT(c.pointer, value)
		c.pointer++
		c.count = c.chain.Committed()
	}
}

// markLeftovers marks a command that is about to read that many components of the pointed neuron.
func (c *Chip) markLeftovers(e *registers.Event, count int) {
	e.Assumed |= c.restsOn.knowledge
	for lo := e.Index; count > 0; lo, count = 0, count-(c.part.Length-lo) {
		read := c.chain.Leftovers(c.pointer, lo, min(lo+count, c.part.Length))
		e.Assumed |= when(read.Unwritten, registers.ResetClearsMemory)
		note(e, registers.StaleByte, read.Stale)
	}
}

// load reads components, and gives the high byte that the bus carried with them.
func (c *Chip) load(e *registers.Event, into []byte) (highByte uint16) {
	c.markComponents(e, len(into))
	if !c.pastEnd(e) {
		if c.marksAll {
			c.markLeftovers(e, len(into))
		}
		c.chain.Load(c.pointer, into)
		return 0
	}
	for i := range into {
		into[i] = 0xFF
	}
	c.chain.SkipComponents(len(into))
	return 0xFF00
}

func (c *Chip) store(e *registers.Event, components []byte) {
	c.markComponents(e, len(components))
	c.restsOn.addKnowledge(e.Assumed&registers.IndexWraps, 0)
	if c.pastEnd(e) {
		c.chain.SkipComponents(len(components))
	} else {
		c.chain.Store(c.pointer, components)
	}
}
