package checker

import (
	"github.com/nmsim/nmsim/bus"
	"github.com/nmsim/nmsim/registers"
)

// fields are the limits of a new neuron's AIF.
type fields struct{ minif, maxif uint16 }

// settings are what must stay the same from a vector to its Write CAT.
type settings struct {
	gcr, knn uint8
	fields
}

func settingsOf(e *registers.Event) settings {
	return settings{e.GCR, e.Mode & registers.ModeKNN, fields{e.MINIF, e.MAXIF}}
}

// Assume tells the checker of the fields under which some neurons were learned before it began to watch.
func (c *Checker) Assume(ncr uint8, minif, maxif uint16) {
	if c.firstFields == nil {
		c.firstFields = map[uint8]fields{}
	}
	c.firstFields[ncr] = fields{minif, maxif}
}

// write checks a write in normal mode.
func (c *Checker) write(e *registers.Event) {
	switch e.Address {
	case registers.COMP:
		c.components(e, "the vector")
		if !c.midVector {
			c.vectorBegan = c.suspect(registers.OfVector)
		}
		c.midVector = true
		c.answers = answers{}
	case registers.LCOMP:
		c.components(e, "the vector")
		c.endVector(e)
	case registers.CAT:
		c.learn(e)
	case registers.GCR:
		c.highByte(e)
		c.settingMidVector(e)
		fallthrough
	case registers.MINIF, registers.MAXIF:
		c.noteChange(e)
		c.writeSetting(e)
	case registers.FORGET:
		c.forget()
	}
}

// noteChange is for a write of a setting, which is a mistake if the last vector is then learned or answered.
func (c *Checker) noteChange(e *registers.Event) {
	switch {
	case c.sentUnder == settings{}:
	case c.changedAt == nil:
		c.changedAt = map[registers.Address]moment{e.Address: c.suspect(registers.OfSetting)}
	default:
		c.changedAt[e.Address] = c.suspect(registers.OfSetting)
	}
}

// changeOf returns the command that changed a setting since the last vector: a write of it, or else a FORGET.
func (c *Checker) changeOf(setting registers.Address) moment {
	if at, written := c.changedAt[setting]; written {
		return at
	}
	return c.forgotAt
}

func (c *Checker) endVector(e *registers.Event) {
	length := e.Index + 1
	c.unpromised(e.Assumed&registers.DistanceCarriesOver, "the vector did not start at index 0, so its distances add to those of the one before")
	ncr, learned := otherLength(e, length)
	switch {
	case e.Assumed.Has(registers.IndexWraps):
		// The length is wrong in a way that is already reported.
	case learned != 0:
		c.trip(kind{rule: "length-mismatch"}, "the vector has length %d, but context %d was learned with length %d", length, ncr&registers.ContextMask, learned)
	case e.Facts.Has(registers.StaleByte):
		c.trip(about("stale-byte", e), "the vector has length %d, and was compared with bytes that a neuron has kept from before the FORGET", length)
	case c.restored[e.GCR] != 0 && c.restored[e.GCR] != length && e.Components == e.Index:
		c.trip(kind{rule: "length-mismatch"}, "the vector has length %d, but context %d was restored with length %d", length, e.GCR&registers.ContextMask, c.restored[e.GCR])
	}
	c.statusRead, c.dynStale = nil, c.dynRead
	clear(c.changedAt)
	c.countLoneLCOMPs(e)
	if r := c.withoutAIF; r != nil && e.Mode&registers.ModeKNN == 0 {
		c.tripAt(r.began, kind{rule: "record-without-aif"}, "a record was restored with no AIF, so in RBF mode its neuron fires within whatever field it had before")
		c.withoutAIF = nil
	}
	c.endClear()
	c.useSettings()
	c.midVector, c.sentUnder = false, settingsOf(e)
	c.answers = answers{isFresh: true, noneInContext: e.Facts.Has(registers.NoneInContext), awaitsCAT: e.Status != registers.Unknown}
}

// countLoneLCOMPs finds a driver that sends every component to LCOMP.
func (c *Checker) countLoneLCOMPs(e *registers.Event) {
	const suspicious = 3
	if e.Index == 0 {
		c.loneLCOMPs += e.Commands()
	}
	if c.loneLCOMPs >= suspicious {
		c.trip(kind{rule: "lcomp-repeated"}, "%d components in a row went to LCOMP, so each was a whole vector, and only the last counts", suspicious)
	}
}

// otherLength finds neurons in context that learned another length. It gives 0 for none.
func otherLength(e *registers.Event, length int) (ncr uint8, learned int) {
	first, last := int(e.GCR), int(e.GCR)
	if e.GCR&registers.ContextMask == 0 {
		first, last = 0, 0xFF
	}
	for ncr := first; ncr <= last; ncr++ {
		if learned := e.LearnedLength(uint8(ncr)); learned != 0 && learned != length {
			return uint8(ncr), learned
		}
	}
	return 0, 0
}

func (c *Checker) learn(e *registers.Event) {
	category, now := e.Value&registers.CategoryMask, settingsOf(e)
	if now.knn != 0 {
		c.trip(kind{rule: "learn-in-knn"}, "Write CAT %d with the KNN bit set: every neuron fired, so each category gets only one", category)
	}
	if e.Facts.Has(registers.NoVector) {
		c.trip(kind{rule: "learn-without-vector"}, "Write CAT %d has no complete vector before it, so it learns whatever the ready neuron held", category)
	} else if now != c.sentUnder {
		c.changedSinceVector(now)
	}
	if e.Facts.Has(registers.LostToFullChain) {
		why := ""
		if c.byTestcat {
			why = ", since no FORGET followed the TESTCAT"
		}
		c.trip(kind{rule: "chain-full"}, "an example of category %d was lost: every neuron is committed%s", category, why)
	}
	if e.MINIF > e.MAXIF {
		c.trip(kind{rule: "minif-above-maxif"}, "Write CAT with MINIF %d above MAXIF %d", e.MINIF, e.MAXIF)
	}
	if category == 0 && !e.Facts.Has(registers.Shrank) {
		c.trip(kind{rule: "category-zero"}, "Write CAT 0 shrank no neuron and committed none")
	}
	// Intel's library for the Curie copies bit 15 from a Read CAT on purpose, and real chips learn as if it were clear.
	if e.Value&registers.Degenerated != 0 && !c.part.MemoryMapped {
		c.trip(kind{rule: "category-bit-15"}, "Write CAT 0x%04X has bit 15 set, which is dropped: it learns category %d", e.Value, category)
	}
	if c.lastLearned == 0x100 && e.Value == 0x200 {
		c.trip(kind{rule: "bytes-swapped", level: registers.Warning, subject: "categories"}, "categories 256 and then 512 were learned, which are 1 and 2 with their bytes swapped")
	}
	c.lastLearned = e.Value
	c.lastCategory(e)
	c.missSetting(registers.MINIF, c.restored != nil)
	c.missSetting(registers.MAXIF, c.restored != nil)
	c.followFields(e)
	c.answers, c.midVector = answers{}, false
}

func (c *Checker) changedSinceVector(now settings) {
	then := c.sentUnder
	for _, s := range []struct {
		address  registers.Address
		from, to uint16
	}{
		{registers.GCR, uint16(then.gcr), uint16(now.gcr)}, {registers.NSR, uint16(then.knn), uint16(now.knn)},
		{registers.MINIF, then.minif, now.minif}, {registers.MAXIF, then.maxif, now.maxif},
	} {
		if s.from != s.to {
			c.tripAt(c.changeOf(s.address), kind{rule: "settings-mid-vector", access: access{registers.Write, s.address}},
				"%s changed from %d to %d between the vector and its Write CAT", bus.Name(s.address, registers.Write), s.from, s.to)
		}
	}
}

func (c *Checker) followFields(e *registers.Event) {
	first, known := c.firstFields[e.GCR]
	switch {
	case known && first != fields{e.MINIF, e.MAXIF}:
		c.trip(kind{rule: "settings-changed"}, "learning in context %d began under MINIF %d and MAXIF %d, and goes on under %d and %d",
			e.GCR&registers.ContextMask, first.minif, first.maxif, e.MINIF, e.MAXIF)
	case !known && e.Facts.Has(registers.Learned):
		c.Assume(e.GCR, e.MINIF, e.MAXIF)
	}
}
