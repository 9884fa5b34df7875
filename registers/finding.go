package registers

import (
	"fmt"
	"strconv"
)

// A Level is the severity of a finding.
type Level uint8

// The levels, from least to most severe.
const (
	Note Level = iota + 1
	Warning
	Error
)

func (l Level) String() string {
	switch l {
	case Note:
		return "note"
	case Warning:
		return "warning"
	}
	return "error"
}

// A Place is a position in a run's input: a script's line, a link's frame, or a capture's time.
type Place struct {
	File   string
	Line   int
	Source string // the start of that line
	Frame  uint64
	Time   Seconds
	Tick   uint64 // replaces Time in a capture with no time scale; 1 is the file's #0
}

func (p Place) String() string {
	switch {
	case p.Line > 0:
		return p.File + ":" + strconv.Itoa(p.Line)
	case p.Frame > 0:
		return fmt.Sprintf("frame %d", p.Frame)
	case p.Tick > 0:
		return fmt.Sprintf("%s at #%d", p.File, p.Tick-1)
	case p.Time > 0:
		return fmt.Sprintf("%s at %.3f µs", p.File, p.Time*1e6)
	}
	return p.File
}

// A Finding is a host's mistake, which a real chip would not report.
type Finding struct {
	Rule    string
	Subject string // separates findings of one rule, for example by register
	Level   Level  // in a report from a bus, 0 means the rule's default
	Message string
	Cure    string // replaces the rule's default, if set
	Place   Place  // of the first occurrence
	Clock   uint64 // of the first occurrence
	Count   uint64 // how many times so far
	Last    Place  // of the latest occurrence
	Stack   *Stack // of the first occurrence; nil if the input is no program

	// Assumed is set by [Reporter.Assume], which leaves the other fields empty.
	Assumed Assumptions
}

// A Reporter receives a bus's findings, and fills in their place and clock. A nil Reporter drops them.
type Reporter func(Finding)

// About returns a reporter whose findings have that subject. Findings are repeats
// of each other only if their rule, level and subject are the same.
func (r Reporter) About(subject string) Reporter {
	if r == nil {
		return nil
	}
	return func(f Finding) {
		f.Subject = subject
		r(f)
	}
}

// Assume records that a result on a bus depended on those assumptions. The report lists them, but not as a finding.
func (r Reporter) Assume(those Assumptions) {
	if r != nil {
		r(Finding{Assumed: those})
	}
}

// NothingChecked names the rule that fails a run in which no command reached the chip.
const NothingChecked = "nothing-checked"

// Missed describes traffic that did not reach the chip. It is not a finding, but it explains
// [NothingChecked] if no other traffic reaches the chip either.
func (r Reporter) Missed(format string, args ...any) { r.Reportf(NothingChecked, format, args...) }

// Reportf reports a finding at its rule's default level.
func (r Reporter) Reportf(rule, format string, args ...any) {
	r.ReportAs(0, rule, format, args...)
}

// ReportAs reports a finding at the given level.
func (r Reporter) ReportAs(level Level, rule, format string, args ...any) {
	if r != nil {
		r(Finding{Rule: rule, Level: level, Message: fmt.Sprintf(format, args...)})
	}
}
