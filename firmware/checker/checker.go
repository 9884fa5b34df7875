// Package checker names a driver's mistakes, and gives the verdict on a run. The
// chip answers a mistake with a plausible wrong value; the checker watches its
// events from outside, and changes no result. docs/checker.md lists the rules.
package checker

import (
	"fmt"
	"slices"
	"strings"

	"github.com/nmsim/nmsim/registers"
	"github.com/nmsim/nmsim/registers/phrase"
)

// All stands for every rule, where rules are allowed.
const All = "all"

// A Checker follows one chip. Give its Observe to the chip, and its Report to the buses.
type Checker struct {
	// Place says where the input stands. It may be nil.
	Place func() registers.Place
	// OnFinding is told of each finding the first time only. It may be nil.
	OnFinding func(registers.Finding)

	part     registers.Part
	clock    uint64
	allowed  map[string]bool
	seen     map[kind]int // indexes into findings
	findings []registers.Finding
	assumed  registers.Assumptions

	paused  bool
	checked bool     // something has reached the chip
	missed  []string // where other traffic went

	// Two mistakes are none if the right command follows.
	heldCategory, heldContext *held

	protocol
}

// Findings of one kind are repeats of each other.
type kind struct {
	rule    string
	level   registers.Level
	subject string
	access  access
}

type held struct {
	kind
	registers.Finding
}

// New makes a checker for a chip that is out of reset.
func New(part registers.Part) *Checker {
	return &Checker{part: part, allowed: map[string]bool{}, seen: map[kind]int{}}
}

// Allowable lists what [Checker.Allow] takes.
func Allowable() []string { return append(RuleNames(), All) }

// Allow silences rules from now on, or with [All] every rule.
func (c *Checker) Allow(names ...string) error {
	for _, name := range names {
		name, err := phrase.Choose("rule", name, Allowable(), strings.Clone)
		if err != nil {
			return err
		}
		c.allowed[name] = true
	}
	return nil
}

// Findings lists each kind of finding so far, in order, with its count.
func (c *Checker) Findings() []registers.Finding { return c.findings }

// Assumed gives the assumptions that have decided a command so far.
func (c *Checker) Assumed() registers.Assumptions { return c.assumed }

// Cure says what to do about a finding.
func Cure(f registers.Finding) string {
	if f.Cure != "" {
		return f.Cure
	}
	rule, _ := RuleNamed(f.Rule)
	return rule.Cure
}

// Describe puts all of a finding on one line.
func Describe(f registers.Finding) string {
	text := fmt.Sprintf("%v: %s [%s, clock %d, count %d]. %s", f.Level, f.Message, f.Rule, f.Clock, f.Count, Cure(f))
	if where := f.Place.String(); where != "" {
		return where + ": " + text
	}
	return text
}

// Report takes a finding from a bus.
func (c *Checker) Report(f registers.Finding) {
	const mostMissed = 4
	switch {
	case f.Assumed != 0:
		c.assumed |= f.Assumed
	case f.Rule != registers.NothingChecked:
		c.release(c.hold(kind{rule: f.Rule, level: f.Level, subject: f.Subject}, func() string { return f.Message }))
	case len(c.missed) < mostMissed && !slices.Contains(c.missed, f.Message):
		c.missed = append(c.missed, f.Message)
	}
}

// Pause leaves the commands unchecked until Resume: they are not the driver's, or cannot be followed.
func (c *Checker) Pause() {
	c.settleAll()
	c.paused = true
}

// Resume goes on checking, and forgets what came before the pause. The chip must be in normal mode, between vectors.
func (c *Checker) Resume() { c.paused, c.protocol = false, protocol{} }

// MarkChecked records that the run has checked something, though no command may have reached the chip.
func (c *Checker) MarkChecked() { c.checked = true }

// Checked reports whether the run has checked anything.
func (c *Checker) Checked() bool { return c.checked }

// Finish settles what awaited a further command, and reports a run that checked
// nothing. It is for the end of a script or a capture.
func (c *Checker) Finish() {
	c.settleAll()
	if !c.paused {
		c.endWalk()
		c.endStatus()
	}
	nothing := kind{rule: registers.NothingChecked}
	if _, told := c.seen[nothing]; !c.checked && !told {
		c.trip(nothing, "%s", strings.Join(append([]string{"no command reached the chip"}, c.missed...), "; "))
	}
}

// FinishProgram is Finish for a program, which leaves the chip to the next one.
func (c *Checker) FinishProgram() {
	if !c.paused {
		c.endProgram()
	}
	c.Finish()
}

func (c *Checker) settleAll() {
	c.release(c.heldCategory)
	c.release(c.heldContext)
	c.heldCategory, c.heldContext = nil, nil
}

func (c *Checker) trip(k kind, format string, args ...any) {
	c.release(c.hold(k, func() string { return fmt.Sprintf(format, args...) }))
}

// tripEach is trip for a mistake that each command of a burst makes.
func (c *Checker) tripEach(e *registers.Event, k kind, format string, args ...any) {
	if h := c.hold(k, func() string { return fmt.Sprintf(format, args...) }); h != nil {
		h.Count = uint64(e.Commands())
		c.release(h)
	}
}

// A moment is where and when a command came, kept for a mistake that only shows later.
type moment struct {
	place registers.Place
	clock uint64
}

func (c *Checker) now() moment {
	if c.Place == nil {
		return moment{clock: c.clock}
	}
	return moment{c.Place(), c.clock}
}

// tripAt is trip for a mistake that an earlier command made.
func (c *Checker) tripAt(at moment, k kind, format string, args ...any) {
	if h := c.hold(k, func() string { return fmt.Sprintf(format, args...) }); h != nil {
		h.Place, h.Last, h.Clock = at.place, at.place, at.clock
		c.release(h)
	}
}

// hold makes a finding, here and now, without counting it. Only the first of a kind pays for a message.
func (c *Checker) hold(k kind, message func() string) *held {
	if c.allowed[k.rule] || c.allowed[All] {
		return nil
	}
	at := c.now()
	h := &held{k, registers.Finding{Rule: k.rule, Place: at.place, Clock: at.clock, Count: 1}}
	if _, repeat := c.seen[k]; !repeat {
		h.Message, h.Last, h.Level, h.Subject = message(), h.Place, k.level, k.subject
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

func (c *Checker) release(h *held) {
	if h == nil {
		return
	}
	if i, repeat := c.seen[h.kind]; repeat {
		c.findings[i].Count += h.Count
		c.findings[i].Last = h.Place
		return
	}
	c.seen[h.kind] = len(c.findings)
	c.findings = append(c.findings, h.Finding)
	if c.OnFinding != nil {
		c.OnFinding(h.Finding)
	}
}
