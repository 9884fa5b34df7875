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
	// OnSuspicion is told of a new mistake that the right next command would excuse. It may be nil.
	OnSuspicion func(registers.Finding)
	// Capture gives findings their call stacks. It may be nil.
	Capture registers.Capture

	part    registers.Part
	clock   uint64
	access  access // of the command that is being checked
	assumed registers.Assumptions

	ledger
	outsideTest *ledger // the run's, while a test has its own

	paused   bool
	commands uint64   // the driver's that were checked; a burst counts as one
	marked   bool     // by MarkChecked
	missed   []string // where other traffic went

	// Two mistakes are none if the right command follows.
	heldCategory, heldContext *held
	// settlesFirst is set if the next command is not the firmware's, and so cannot be the right one.
	settlesFirst bool

	protocol
	interrupted *interruption
}

// New makes a checker for a chip that is out of reset.
func New(part registers.Part) *Checker {
	return &Checker{part: part, ledger: ledger{allowed: map[string]bool{}, seen: map[kind]int{}}}
}

// Allowable lists what [Checker.Allow] takes.
func Allowable() []string { return append(RuleNames(), All) }

// AllowableNamed finds one of those, in any letter case.
func AllowableNamed(name string) (string, error) {
	return phrase.Choose("rule", name, Allowable(), strings.Clone)
}

// Allow silences rules from now on, or with [All] every rule.
func (c *Checker) Allow(names ...string) error {
	for _, name := range names {
		name, err := AllowableNamed(name)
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

// Describe puts all of a finding on one line, and its stack on those that follow.
func Describe(f registers.Finding) string {
	return strings.Join(append([]string{headline(f)}, f.Stack.Lines()...), "\n  ")
}

func headline(f registers.Finding) string {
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
		c.trip(kindOf(f), "%s", f.Message)
	case len(c.missed) < mostMissed && !slices.Contains(c.missed, f.Message):
		c.missed = append(c.missed, f.Message)
	}
}

// ReportLater returns a reporter for a bus that cannot yet tell whether its present transfer is a mistake.
// The findings that it takes are placed at that transfer.
func (c *Checker) ReportLater() registers.Reporter {
	at := c.suspect(registers.OfTransfer)
	return func(f registers.Finding) { c.tripAt(at, kindOf(f), "%s", f.Message) }
}

// Pause leaves the commands unchecked until Resume: they are not the driver's, or cannot be followed.
func (c *Checker) Pause() {
	c.Settle()
	c.paused = true
}

// Resume goes on checking, and forgets what came before the pause. The chip must be in normal mode, between vectors.
func (c *Checker) Resume() { c.paused, c.protocol = false, protocol{} }

// MarkChecked records that the run has checked something, though no command may have reached the chip.
func (c *Checker) MarkChecked() { c.marked = true }

// Prepare runs commands that are checked, but are not the firmware's, so that a run with no others has checked nothing.
func (c *Checker) Prepare(send func()) {
	commands := c.commands
	c.settlesFirst = true
	send()
	c.commands, c.settlesFirst = commands, false
	registers.Reporter(c.Report).Missed("a test's own script statements do not count")
}

// Checked reports whether the run has checked anything.
func (c *Checker) Checked() bool { return c.commands > 0 || c.marked }

// Finish settles what awaited a further command, and reports a run that checked
// nothing. It is for the end of a script or a capture.
func (c *Checker) Finish() {
	c.Settle()
	if !c.paused {
		c.endWalk()
		c.endStatus()
	}
	nothing := kind{rule: registers.NothingChecked}
	if _, told := c.seen[nothing]; !c.Checked() && !told {
		c.tripAt(c.now(), nothing, "%s", strings.Join(append([]string{"no command reached the chip"}, c.missed...), "; "))
	}
}

// FinishProgram is Finish for a program, which leaves the chip to the next one.
func (c *Checker) FinishProgram() {
	if !c.paused {
		c.endInterruption()
		c.endState("the program ended")
	}
	c.Finish()
}

// Suspected lists the new mistakes that the right next command would excuse.
func (c *Checker) Suspected() (findings []registers.Finding) {
	for _, h := range []*held{c.heldCategory, c.heldContext} {
		if h != nil && h.Message != "" {
			h.traceStack()
			findings = append(findings, h.Finding)
		}
	}
	return findings
}

// Settle reports the mistakes that only the right next command would have excused.
func (c *Checker) Settle() {
	c.release(c.heldCategory)
	c.release(c.heldContext)
	c.heldCategory, c.heldContext = nil, nil
}
