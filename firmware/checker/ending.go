package checker

// An interruption is a job of the driver's that a power cut broke off.
type interruption struct {
	protocol
	commands uint64 // the checker's count then
}

const powerCut = "the power was cycled"

// Load runs the commands that replace the neurons, which are not the driver's. They hide the state
// that the driver has left, so that is judged first.
func (c *Checker) Load(load func()) {
	c.replaceState(func() { c.endWork("a knowledge was loaded") }, load)
}

// PowerCycle is [Checker.Load] for a power cycle. One that comes inside a vector, a save or a restore
// tests recovery, and is no mistake of the driver's, provided that the driver then goes on.
func (c *Checker) PowerCycle(cycle func()) {
	c.replaceState(func() {
		if c.midVector || c.walk.mayGoOn() {
			c.endInterruption()
			c.interrupted = &interruption{c.protocol, c.commands}
		} else {
			c.endWork(powerCut)
		}
	}, cycle)
}

func (c *Checker) replaceState(judge, replace func()) {
	wasPaused := c.paused
	c.Pause()
	if !wasPaused {
		judge()
	}
	replace()
	c.paused, c.protocol = wasPaused, protocol{}
}

// mayGoOn reports whether a restore has begun, whose length only the driver knows, or a save has neurons left to read.
func (w *walk) mayGoOn() bool { return w.wrote || w.pointer < w.committed }

// endInterruption judges an interrupted job as the driver's last, if no command followed it.
func (c *Checker) endInterruption() {
	if cut := c.interrupted; cut != nil && cut.commands == c.commands {
		present := c.protocol
		c.protocol = cut.protocol
		c.endWork(powerCut)
		c.protocol = present
	}
	c.interrupted = nil
}

// endWork judges all that the driver has left undone. The event says why it can no longer finish.
func (c *Checker) endWork(event string) {
	c.endWalk()
	c.endStatus()
	c.endState(event)
}

// IsMidway reports whether the driver is in Save/Restore mode, or inside a vector.
func (c *Checker) IsMidway() bool { return c.inSR || c.midVector }

// endState reports a chip that is unfit for its next user, once.
func (c *Checker) endState(event string) {
	if c.inSR {
		c.tripAt(c.enteredSR, kind{rule: "left-in-sr-mode"}, "%s with the chip in Save/Restore mode", event)
	}
	if c.midVector {
		c.tripAt(c.vectorBegan, kind{rule: "left-mid-vector"}, "%s inside a vector: its last component never went to LCOMP", event)
	}
	c.inSR, c.midVector = false, false
}
