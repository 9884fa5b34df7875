// Package checker names a driver's mistakes. The chip answers a mistake with a
// plausible wrong value; the checker watches its events from outside, and
// changes no result. docs/checker.md lists the rules.
package checker

import (
	"fmt"

	"github.com/nmsim/nmsim/registers"
)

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

	// Two mistakes are none if the right command follows.
	heldCategory, heldContext *held

	protocol
}

// Findings of one kind are repeats of each other.
type kind struct {
	rule    string
	level   registers.Level
	subject string
	op      registers.Op
	address registers.Address
}

type held struct {
	kind
	registers.Finding
}

// New makes a checker for a chip that is out of reset.
func New(part registers.Part) *Checker {
	return &Checker{part: part, allowed: map[string]bool{}, seen: map[kind]int{}}
}

// Allow silences a rule from now on.
func (c *Checker) Allow(name string) error {
	rule, err := RuleNamed(name)
	if err == nil {
		c.allowed[rule.Name] = true
	}
	return err
}

// Findings lists each kind of finding so far, in order, with its count.
func (c *Checker) Findings() []registers.Finding { return c.findings }

// Failed reports whether any of the findings is an error or a warning.
func Failed(findings []registers.Finding) bool {
	for _, f := range findings {
		if f.Level >= registers.Warning {
			return true
		}
	}
	return false
}

// Cure says what to do about a finding.
func Cure(f registers.Finding) string {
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
	if f.Rule == registers.NothingChecked {
		return
	}
	c.release(c.hold(kind{rule: f.Rule, level: f.Level, subject: f.Subject}, func() string { return f.Message }))
}

// Finish settles what awaited a further command. It is for the end of a script or a capture.
func (c *Checker) Finish() {
	c.release(c.heldCategory)
	c.release(c.heldContext)
	c.heldCategory, c.heldContext = nil, nil
}

// FinishProgram is Finish for a program, which leaves the chip to the next one.
func (c *Checker) FinishProgram() {
	c.Finish()
	if c.mode&registers.ModeSR != 0 {
		c.trip(kind{rule: "left-in-sr-mode"}, "the program ended with the chip in Save/Restore mode")
	}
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

// hold makes a finding, here and now, without counting it. Only the first of a kind pays for a message.
func (c *Checker) hold(k kind, message func() string) *held {
	if c.allowed[k.rule] {
		return nil
	}
	h := &held{k, registers.Finding{Rule: k.rule, Clock: c.clock, Count: 1}}
	if c.Place != nil {
		h.Place = c.Place()
	}
	if _, repeat := c.seen[k]; !repeat {
		h.Message, h.Last = message(), h.Place
		if h.Level = k.level; h.Level == 0 {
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
