package checker

import (
	"github.com/nmsim/nmsim/bus"
	"github.com/nmsim/nmsim/registers"
)

// forgetting follows what a FORGET takes with it, and what it leaves.
type forgetting struct {
	gcr, minif, maxif setting
	forgotAt          moment // the last FORGET
	// restored holds the NCRs of the records written since the last FORGET, each with
	// the length of its records: 0 if they fill their neurons, or differ.
	restored map[uint8]int
	// restoredOnlyFirst is set after a walk that wrote neuron 1 alone, until the neurons are used.
	restoredOnlyFirst bool
	// cleared is set by TESTCOMP, and lasts until a FORGET that follows other use of the memory.
	cleared, usedSinceCleared bool
	// clearedUpTo counts the indexes from 0 that a run of TESTCOMP has reached, until the run is judged.
	clearedUpTo int
	clearBegan  moment
	// byTestcat is set while the neurons are committed only because TESTCAT gave them a category.
	byTestcat bool
	// withoutAIF is the first record that was restored whole but for its AIF.
	withoutAIF *record
}

// A setting is one of the registers that FORGET puts back to its default.
type setting struct {
	value   uint16
	changed bool // the driver wrote another value than the default
	used    bool // since then, the driver read it back or sent a vector
	dropped bool // by a FORGET, and the driver has not looked at it since
}

func (f *forgetting) settingAt(a registers.Address) (s *setting, afterForget uint16) {
	switch a {
	case registers.GCR:
		return &f.gcr, registers.DefaultGCR
	case registers.MINIF:
		return &f.minif, registers.DefaultMINIF
	}
	return &f.maxif, registers.DefaultMAXIF
}

func (f *forgetting) writeSetting(e *registers.Event) {
	s, afterForget := f.settingAt(e.Address)
	*s = setting{value: e.Value, changed: e.Value != afterForget}
}

func (f *forgetting) readSetting(e *registers.Event) {
	s, _ := f.settingAt(e.Address)
	if s.dropped {
		*s = setting{}
	}
	s.used = true
}

// clear takes a Write TESTCOMP.
func (c *Checker) clear(e *registers.Event) {
	c.cleared, c.usedSinceCleared = true, false
	if e.Index == 0 {
		c.clearBegan = c.suspect(registers.OfRecord)
	}
	if e.Index == c.clearedUpTo {
		c.clearedUpTo += e.Commands()
	}
}

// endClear judges a run of TESTCOMP, once the driver has gone on to something else.
func (c *Checker) endClear() {
	if c.clearedUpTo == c.part.Length-1 {
		c.tripAt(c.clearBegan, kind{rule: "stale-byte", level: registers.Note, subject: "TESTCOMP"}, "TESTCOMP cleared %d of a neuron's %d bytes, and left the last", c.clearedUpTo, c.part.Length)
	}
	c.clearedUpTo = 0
}

func (c *Checker) forget() {
	c.endClear()
	c.endStatus()
	c.forgotAt = c.suspect(registers.OfMode)
	c.byTestcat, c.withoutAIF, c.restoredOnlyFirst = false, nil, false
	for _, s := range []*setting{&c.gcr, &c.minif, &c.maxif} {
		s.dropped = s.changed
	}
	c.cleared, c.usedSinceCleared = c.cleared && !c.usedSinceCleared, false
	c.restored, c.firstFields, c.answers, c.midVector = nil, nil, answers{}, false
}

// useSettings is for a vector, which depends on GCR at once and on the fields if it is learned.
func (c *Checker) useSettings() {
	if c.gcr.dropped {
		gcr := uint8(c.gcr.value)
		_, isRestored := c.restored[gcr]
		c.missSetting(registers.GCR, isRestored || c.restored != nil && gcr&registers.ContextMask == 0)
	}
	for _, s := range []*setting{&c.gcr, &c.minif, &c.maxif} {
		s.used = s.used || !s.dropped
	}
	c.usedSinceCleared, c.restoredOnlyFirst = true, false
}

// missSetting reports a command that depends on a setting which FORGET dropped.
// A driver that had used it, and then starts afresh, means to have the default.
func (c *Checker) missSetting(a registers.Address, restored bool) {
	s, afterForget := c.settingAt(a)
	if !s.dropped {
		return
	}
	k, name := kind{rule: "setting-lost", access: access{registers.Write, a}}, bus.Name(a, registers.Write)
	switch {
	case restored:
		c.tripAt(c.forgotAt, k, "FORGET put %s back from %d to %d, and the restore did not write it again", name, s.value, afterForget)
	case !s.used:
		c.tripAt(c.forgotAt, k, "%s was set to %d, but a FORGET put it back to %d before any vector", name, s.value, afterForget)
	}
	*s = setting{}
}

// staleByteRead reports a byte in a save that is left from before the FORGET. Saving
// the whole of a neuron that learned a short vector is normal, unless the driver meant to clear it.
func (c *Checker) staleByteRead(e *registers.Event) {
	k, reason := kind{rule: "stale-byte", access: accessOf(e)}, "which the driver's TESTCOMP did not reach"
	if !c.cleared {
		k.level, reason = registers.Note, "beyond what the neuron has learned since"
	}
	c.trip(k, "Read COMP of neuron %d gave a byte left from before the FORGET, %s", e.Pointer+1, reason)
}
