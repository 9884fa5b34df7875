package checker

import "github.com/nmsim/nmsim/registers"

// This file finds loops over the neurons that do not move the pointer on by one for each record.

// repeatedField finds a record that begins again with no CAT to end the one before.
func (c *Checker) repeatedField(e *registers.Event) {
	r := &c.walk.current
	switch {
	case e.Address == registers.COMP:
		r.beforeComponents = r.accessed(e.Op) &^ (1 << registers.COMP)
	case r.read&r.written != 0:
		// A self-test writes and reads back one neuron as often as it likes.
	case r.beforeComponents.has(e.Address) && r.accessed(e.Op).has(e.Address) && !e.Facts.Has(registers.PastEnd):
		c.trip(kind{rule: "pointer-astray", subject: "no CAT"}, "%v came again for neuron %d, with no CAT between to move the pointer on", accessOf(e), e.Pointer+1)
	}
}

// skippedRecord finds a save in which each record is followed by a second Read CAT.
func (c *Checker) skippedRecord(e *registers.Event) {
	w := &c.walk
	if e.Op != registers.Read || w.current.read.has(registers.COMP) != (w.ended%2 == 0) {
		w.isRegular = true
	}
	if w.ended == 3 && !w.isRegular && e.Committed > 2 {
		c.trip(kind{rule: "pointer-astray", subject: "two CATs"}, "CAT was read twice for each record, so every second neuron was skipped")
	}
}

// overwrittenRecord finds a restore that goes back to the first neuron for each record.
func (c *Checker) overwrittenRecord() {
	w := &c.walk
	c.restoredOnlyFirst = c.restoredOnlyFirst && w.first.read|w.current.read == 0
	if !w.fromStart || w.restored != 1 || w.ended != 1 {
		return
	}
	if c.restoredOnlyFirst {
		c.tripAt(w.first.began, kind{rule: "pointer-astray", subject: "RESETCHAIN"}, "a RESETCHAIN came before this record too, so it replaced the one before it in neuron 1")
	}
	c.restoredOnlyFirst = true
}

// rereadRecord finds a save that goes back to the first neuron for each record.
func (c *Checker) rereadRecord() {
	w := &c.walk
	if !w.fromStart || w.wrote || w.ended != 1 || !w.first.read.has(registers.COMP) || w.current.read != 0 {
		c.firstRereads = 0
		return
	}
	c.firstRereads++
	if c.firstRereads > 1 && c.firstRereads == w.committed {
		c.tripAt(w.first.began, kind{rule: "pointer-astray", subject: "RESETCHAIN in a save"},
			"a RESETCHAIN came before each of %d records, so neuron 1 was read every time", w.committed)
	}
}
