package chip

import "github.com/nmsim/nmsim/registers"

// MarkAll has each event carry even the facts and assumptions that take a search to find.
func (c *Chip) MarkAll() { c.marksAll = true }

// Observe has o told of every command from now on. It implies MarkAll.
func (c *Chip) Observe(o registers.Observer) {
	c.MarkAll()
	c.observers = append(c.observers, o)
	c.event.Contexts = func() []uint8 { return c.chain.Contexts() }
	c.event.LearnedLength = c.LearnedLength
}

// Read reads a register. One that cannot be read in this mode gives 0xFFFF.
func (c *Chip) Read(a registers.Address) uint16 { return c.Do(registers.Read, a, 0).Value }

// Write writes a register. One that cannot be written in this mode is left alone.
func (c *Chip) Write(a registers.Address, value uint16) {
	if a == registers.COMP && c.observers == nil && c.mode&registers.ModeSR == 0 && len(c.queued) == 0 {
		// Nearly every command is this one, and with no observer it needs no event.
		c.clock++
		c.commands++
		c.chain.Feed(byte(value))
		return
	}
	c.Do(registers.Write, a, value)
}

// Queue is Write COMP for a caller that gets components one at a time, as the pins do. A
// run of them takes effect as one burst, which is twice as fast, before anything can see the chip.
func (c *Chip) Queue(component byte) {
	if len(c.queued) == registers.MaxLength {
		c.drain()
	}
	c.queued = append(c.queued, component)
}

// Room counts the components that fit before one overruns the neurons' length.
func (c *Chip) Room() int {
	c.drain()
	return max(0, c.part.Length-c.chain.UnwrappedIndex())
}

func (c *Chip) drain() {
	if queued := c.queued; len(queued) > 0 {
		c.queued = queued[:0]
		c.WriteBytes(registers.COMP, queued)
	}
}

// Do is Read or Write, and gives the whole event, which is valid until the next command.
func (c *Chip) Do(op registers.Op, a registers.Address, value uint16) *registers.Event {
	e := c.begin(op, a)
	sr := c.mode&registers.ModeSR != 0
	switch {
	case op != registers.Read && op != registers.Write, !registers.Listed(op, a, c.mode):
		e.Facts |= registers.Ignored
		note(e, registers.NotModelled, a > registers.NCOUNT && a < 1<<c.part.RegLines)
		if op == registers.Read {
			value = registers.Undriven
		}
	case a == registers.NSR && op == registers.Read:
		value = uint16(c.mode) | uint16(c.Status())
		e.Assumed |= c.statusRestsOn() | when(sr, registers.NSRReadableInSR)
	case a == registers.NSR:
		c.setMode(uint8(value))
	case a == registers.INDEXCOMP && op == registers.Write:
		c.setIndex(int(value))
	case sr && op == registers.Read:
		value = c.readSR(e)
	case sr:
		c.writeSR(e, value)
	case op == registers.Read:
		value = c.readNormal(e)
	default:
		c.writeNormal(e, value)
	}
	c.finish(value, 1)
	return e
}

// Broadcast sends a whole vector in one call, and gives the status.
func (c *Chip) Broadcast(vector []byte) registers.Status {
	registers.Broadcast(c, vector)
	return c.Status()
}

// WriteBytes writes each value to one register. A run of components is one event.
func (c *Chip) WriteBytes(a registers.Address, values []byte) {
	sr := c.mode&registers.ModeSR != 0
	switch {
	case len(values) == 0:
	case len(values) == 1 && a == registers.COMP && !sr:
		c.markComponents(c.begin(registers.Write, a), 1)
		c.chain.Feed(values[0])
		c.finish(uint16(values[0]), 1)
	case a == registers.COMP && !sr:
		c.markComponents(c.begin(registers.Write, a), len(values))
		c.chain.FeedAll(values)
		c.finishBurst(0, values)
	case a == registers.COMP:
		c.store(c.begin(registers.Write, a), values)
		c.finishBurst(0, values)
	case a == registers.TESTCOMP && sr:
		c.storeInAll(c.begin(registers.Write, a), values)
		c.finishBurst(0, values)
	default:
		registers.WriteEach(c, a, values)
	}
}

// ReadBytes reads one register repeatedly, and keeps the low bytes. A run of components is one event.
func (c *Chip) ReadBytes(a registers.Address, into []byte) {
	if a != registers.COMP || c.mode&registers.ModeSR == 0 || len(into) == 0 {
		registers.ReadEach(c, a, into)
		return
	}
	c.finishBurst(c.load(c.begin(registers.Read, a), into), into)
}

// External counts an access to a module beside the neurons as a command of one
// clock, and shows it to the observers.
func (c *Chip) External(op registers.Op, a registers.Address, value uint16, facts registers.Facts) {
	c.begin(op, a).Facts = facts
	c.finish(value, 1)
}

func (c *Chip) setMode(nsr uint8) {
	c.rewindAssuming(registers.NSRZeroesIndex)
	if nsr&^c.mode&registers.ModeSR != 0 {
		c.silenceAssuming(registers.SRClearsStatus)
		c.chain.Silence()
		c.pointer, c.restsOn.pointer = c.chain.Committed(), 0
	}
	c.mode = nsr & (registers.ModeSR | registers.ModeKNN)
}

func (c *Chip) begin(op registers.Op, a registers.Address) *registers.Event {
	c.drain()
	e := &c.event
	e.Op, e.Address, e.Facts, e.Assumed, e.Bus = op, a, 0, 0, registers.Undriven
	e.Clock, e.Clocks = c.clock, decodeClocks
	e.Mode, e.Index, e.Components, e.Pointer = c.mode, c.chain.Index(), c.chain.Components(), c.pointer
	return e
}

func (c *Chip) finishBurst(highByte uint16, values []byte) {
	c.event.Burst = values
	c.event.Clocks *= uint64(len(values))
	c.finish(highByte|uint16(values[len(values)-1]), len(values))
	c.event.Burst = nil
}

func (c *Chip) finish(value uint16, commands int) {
	e := &c.event
	c.clock += e.Clocks
	c.commands += uint64(commands)
	e.Value, e.Status = value, c.chain.Status()
	e.GCR, e.MINIF, e.MAXIF = c.chain.GCR(), c.minif, c.maxif
	e.Committed, e.StatusAssumed = c.chain.Committed(), c.statusRestsOn()
	for _, observe := range c.observers {
		observe(e)
	}
}
