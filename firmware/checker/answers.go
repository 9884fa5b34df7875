package checker

import (
	"fmt"
	"strings"

	"github.com/nmsim/nmsim/bus"
	"github.com/nmsim/nmsim/registers"
)

// answers follows the reading of the last vector's answers.
type answers struct {
	noneInContext bool // the vector met committed neurons, but none in its context
	isFresh       bool // none has been read
	tookCATFirst  bool // the only read was a CAT that gave an answer
	droppedByMode bool // the chip has been in Save/Restore mode since the last vector
	awaitsCAT     bool // an answer is waiting that no Read CAT has taken
}

// read checks a read in normal mode.
func (c *Checker) read(e *registers.Event) {
	switch e.Address {
	case registers.DIST, registers.CAT:
		c.readAnswer(e)
	case registers.NID:
		c.readIdentifier(e)
	case registers.NCOUNT:
		if e.Facts.Has(registers.ChainFull) {
			c.trip(kind{rule: "full-count"}, "Read NCOUNT gave 0xFFFF: the chain is full, and that is not a count")
		}
	case registers.GCR, registers.MINIF, registers.MAXIF:
		c.readSetting(e)
	}
}

func (c *Checker) readAnswer(e *registers.Event) {
	c.useAnswer(e)
	before, answered := c.answers, e.Value != registers.Undriven
	c.answers = answers{awaitsCAT: e.Address == registers.DIST && answered, tookCATFirst: before.isFresh && e.Address == registers.CAT && answered}
	switch {
	case e.Components > 0:
		c.trip(about("answer-without-vector", e), "%v came inside a vector, at index %d: no neuron fires before Write LCOMP", accessOf(e), e.Index)
	case e.Assumed.Has(registers.CatDropsAnswers):
		k := about("answer-without-vector", e)
		k.level = registers.Warning
		c.trip(k, "%v came after a Write CAT, with no vector since, and gave no answer (assumption %v)", accessOf(e), registers.CatDropsAnswers)
	case before.droppedByMode && !answered:
		c.trip(kind{rule: "answer-without-vector", level: registers.Warning, subject: "after Save/Restore mode"},
			"%v came with no vector since Save/Restore mode, and gave no answer", accessOf(e))
	case before.tookCATFirst && e.Address == registers.DIST && e.Status == registers.Identified:
		c.trip(kind{rule: "cat-before-dist", level: registers.Warning, subject: "Read DIST"},
			"Read DIST came after the answer's Read CAT, and gave %s, which is not that answer's distance", bus.Format(e.Address, e.Value))
	case e.Facts.Has(registers.MixedPending):
		c.heldCategory = c.hold(kind{rule: "cat-before-dist"}, registers.OfAnswer, func() string { return lowestNotNearest(e) })
	case e.Facts.Has(registers.SkippedSelection):
		c.trip(kind{rule: "answer-skipped"}, "a second Read DIST dropped the answer before it, whose category was never read")
	}
	if e.Address == registers.CAT && e.Value != registers.Undriven && e.Value&registers.Degenerated != 0 {
		c.trip(kind{rule: "degenerated-answer"}, "Read CAT gave 0x%04X: category %d, with the degenerated flag", e.Value, e.Value&registers.CategoryMask)
	}
}

// readStatus checks a Read NSR in normal mode.
func (c *Checker) readStatus(e *registers.Event) {
	if e.Components > 0 && c.statusRead == nil {
		c.statusRead = new(c.suspect(registers.OfAnswer))
	}
	if c.answers.noneInContext {
		c.holdEmptyContext(e)
	}
}

// useAnswer checks that the first answer to a vector is the one that the driver thinks it is.
func (c *Checker) useAnswer(e *registers.Event) {
	if c.answers.noneInContext {
		c.holdEmptyContext(e)
	}
	now, then := settingsOf(e), c.sentUnder
	if c.answers.isFresh && (now.gcr != then.gcr || now.knn != then.knn) {
		changed := registers.GCR
		if now.gcr == then.gcr {
			changed = registers.NSR
		}
		c.tripAt(c.changeOf(changed), kind{rule: "settings-mid-vector", level: registers.Warning, subject: "answer"},
			"GCR or the KNN bit changed after the vector, so %v answers under the old setting", accessOf(e))
	}
}

func (c *Checker) holdEmptyContext(e *registers.Event) {
	c.answers.noneInContext = false
	c.heldContext = c.hold(kind{rule: "empty-context"}, registers.OfAnswer, func() string { return c.emptyContext(e) })
}

// endStatus reports a status that was read inside a vector which then never ended.
func (c *Checker) endStatus() {
	if c.statusRead != nil {
		c.tripAt(*c.statusRead, kind{rule: "answer-without-vector", level: registers.Warning, subject: "Read NSR"},
			"Read NSR came inside a vector that never got its Write LCOMP, so no neuron had fired")
	}
	c.statusRead = nil
}

func (c *Checker) readIdentifier(e *registers.Event) {
	switch {
	case c.answers.awaitsCAT:
		c.trip(kind{rule: "nid-before-cat"}, "Read NID came before the answer's Read CAT, and gave %d, which is not that neuron's identifier", e.Value)
	case e.Facts.Has(registers.SharedNID):
		c.trip(kind{rule: "shared-nid"}, "Read NID gave %d, the AND of the identifiers of several neurons that answered as one", e.Value)
	}
}

func (c *Checker) emptyContext(e *registers.Event) string {
	var inUse []string
	for _, ncr := range e.Contexts() {
		inUse = append(inUse, fmt.Sprintf("%d (%s)", ncr, registers.DescribeContext(ncr)))
	}
	return fmt.Sprintf("%v had no neuron to ask: the vector was sent under GCR %d (%s), and the neurons have NCR %s",
		accessOf(e), c.sentUnder.gcr, registers.DescribeContext(c.sentUnder.gcr), strings.Join(inUse, ", "))
}

func lowestNotNearest(e *registers.Event) string {
	given, nearest := e.Value&registers.CategoryMask, e.Nearest&registers.CategoryMask
	luck := ""
	if given == nearest {
		luck = ", but only by luck"
	}
	return fmt.Sprintf("Read CAT without a Read DIST gave category %d, the lowest that fired; the nearest is %d%s", given, nearest, luck)
}
