package checker

import (
	"fmt"
	"maps"
	"slices"

	"github.com/nmsim/nmsim/bus"
	"github.com/nmsim/nmsim/registers"
)

// A ledger holds the findings of a run, or of one test in it.
type ledger struct {
	allowed  map[string]bool
	seen     map[kind]int // indexes into findings
	findings []registers.Finding
}

// Findings of one kind are repeats of each other.
type kind struct {
	rule    string
	level   registers.Level
	subject string
	access  access
}

func kindOf(f registers.Finding) kind { return kind{rule: f.Rule, level: f.Level, subject: f.Subject} }

// A moment is where and when a command came.
type moment struct {
	place  registers.Place
	clock  uint64
	access access
	trace  registers.Trace
}

// now has no stack.
func (c *Checker) now() moment {
	at := moment{clock: c.clock, access: c.access}
	if c.Place != nil {
		at.place = c.Place()
	}
	return at
}

// suspect keeps the present moment, for a mistake that only a later command can show.
func (c *Checker) suspect(why registers.Suspicion) moment {
	at := c.now()
	if c.Capture != nil {
		at.trace = c.Capture(why)
	}
	return at
}

// A held finding has not been counted yet.
type held struct {
	kind
	registers.Finding
	at moment
}

func (c *Checker) trip(k kind, format string, args ...any) {
	c.release(c.hold(k, registers.Certain, func() string { return fmt.Sprintf(format, args...) }))
}

// tripEach is trip for a mistake that each command of a burst makes.
func (c *Checker) tripEach(e *registers.Event, k kind, format string, args ...any) {
	if h := c.hold(k, registers.Certain, func() string { return fmt.Sprintf(format, args...) }); h != nil {
		h.Count = uint64(e.Commands())
		c.release(h)
	}
}

// tripAt is trip for a mistake that an earlier command made.
func (c *Checker) tripAt(at moment, k kind, format string, args ...any) {
	c.release(c.holdAt(at, k, func() string { return fmt.Sprintf(format, args...) }))
}

func (c *Checker) isAllowed(k kind) bool { return c.allowed[k.rule] || c.allowed[All] }

// hold makes a finding, here and now, without counting it. Only the first of a kind pays for a stack.
func (c *Checker) hold(k kind, why registers.Suspicion, message func() string) *held {
	if _, repeat := c.seen[k]; repeat || c.isAllowed(k) {
		return c.holdAt(c.now(), k, message)
	}
	h := c.holdAt(c.suspect(why), k, message)
	if why != registers.Certain && c.OnSuspicion != nil {
		c.OnSuspicion(h.Finding)
	}
	return h
}

// holdAt returns nil if the rule is allowed. Only the first of a kind pays for a message.
func (c *Checker) holdAt(at moment, k kind, message func() string) *held {
	if c.isAllowed(k) {
		return nil
	}
	h := &held{k, registers.Finding{Rule: k.rule, Place: at.place, Last: at.place, Clock: at.clock, Count: 1}, at}
	if _, repeat := c.seen[k]; !repeat {
		h.Message, h.Level, h.Subject = message(), k.level, k.subject
		if k.access != (access{}) {
			h.Subject = k.access.String()
		}
		if h.Level == 0 {
			rule, _ := RuleNamed(k.rule)
			h.Level = rule.Level
		}
	}
	return h
}

func (h *held) traceStack() {
	if h.at.trace == nil || h.Stack != nil {
		return
	}
	h.Stack = new(registers.Stack)
	if access := h.at.access; access.op != 0 {
		h.Stack.Register = bus.Name(access.address, access.op)
	}
	h.at.trace(h.Stack)
}

func (c *Checker) release(h *held) {
	if h == nil {
		return
	}
	if i, repeat := c.seen[h.kind]; repeat {
		c.findings[i].Count += h.Count
		// A capture may tell of an earlier repeat only at its end.
		if h.Last.Time >= c.findings[i].Last.Time {
			c.findings[i].Last = h.Last
		}
		return
	}
	h.traceStack()
	c.seen[h.kind] = len(c.findings)
	c.findings = append(c.findings, h.Finding)
	if c.OnFinding != nil {
		c.OnFinding(h.Finding)
	}
}

// BeginTest starts a test, which has findings and allowed rules of its own until [Checker.EndTest].
// A test may send the chip nothing, so nothing-checked is left to the run.
func (c *Checker) BeginTest() {
	c.Settle()
	c.outsideTest = new(c.ledger)
	c.ledger = ledger{allowed: maps.Clone(c.allowed), seen: map[kind]int{}}
	c.allowed[registers.NothingChecked] = true
}

// EndTest adds the test's findings to the run's, except those that are excused. It returns those that are new to the run.
func (c *Checker) EndTest(isExcused func(registers.Finding) bool) []registers.Finding {
	c.Settle()
	test := c.ledger
	c.ledger, c.outsideTest = *c.outsideTest, nil
	earlier := len(c.findings)
	for _, k := range slices.SortedFunc(maps.Keys(test.seen), func(a, b kind) int { return test.seen[a] - test.seen[b] }) {
		if f := test.findings[test.seen[k]]; !isExcused(f) {
			c.release(&held{kind: k, Finding: f})
		}
	}
	return c.findings[earlier:]
}
