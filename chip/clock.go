package chip

import "github.com/nmsim/nmsim/registers"

// A command's latency is the sum of its steps. The datasheet's own table is in
// package timing, which checks these sums against it.
const (
	decodeClocks = 1 // the neurons take the command off the bus
	// SearchClocks is the length of a search, which settles one bit of DATA a clock.
	SearchClocks  = 16
	enlistClocks  = 1 // the neurons that take part put their values on the bus
	compareClocks = 1 // each compares a category with the one on the bus
	fireClocks    = 1 // each compares its distance with its AIF
)

// The two phases of a reset.
const (
	ResetPulseClocks = 5   // with G_RESET_ low
	ResetClearClocks = 255 // inside the chip, afterwards
)

// Idling stops here, which leaves more room than commands can ever use up.
const clockLimit = 1 << 63

// Clock counts the clocks so far: those for which RDY was low, and idle ones.
func (c *Chip) Clock() uint64 {
	c.drain()
	return c.clock
}

// Commands counts the reads and writes so far.
func (c *Chip) Commands() uint64 {
	c.drain()
	return c.commands
}

// Idle lets clocks pass.
func (c *Chip) Idle(clocks uint64) {
	c.drain()
	c.clock += min(clocks, clockLimit-min(c.clock, clockLimit))
}

// ZeroCounts restarts the counts of clocks and commands, so that setting a chip up is left out of them.
func (c *Chip) ZeroCounts() { c.clock, c.commands = 0, 0 }

// PowerCycle switches the chip off and on, with that many chips in its chain, and calls prepare.
// Neither counts as clocks or commands.
func (c *Chip) PowerCycle(chips int, prepare func()) {
	clock, commands := c.Clock(), c.Commands()
	c.chips = chips
	c.Reset()
	prepare()
	c.drain()
	c.clock, c.commands = clock, commands
}

// Reset pulses G_RESET_, and waits until the chip is ready.
func (c *Chip) Reset() {
	e := c.begin(registers.Reset, 0)
	e.Clocks = ResetPulseClocks + ResetClearClocks
	e.Assumed = when(!c.part.ResetIsTimed, registers.ResetLength)
	old := c.chain
	c.state = c.afterReset()
	c.chain.Recycle(old)
	c.finish(0, 0)
	if c.OnReset != nil {
		c.OnReset()
	}
}

// search counts the steps in which the neurons settle on a value.
func search(e *registers.Event, settled uint16) {
	e.Clocks += SearchClocks
	e.Facts |= registers.Searched
	e.Bus = settled
}
