package registers

import "fmt"

// A Level is how much a finding matters.
type Level uint8

// The levels, least first.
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

// A Place says where in its input a run stands: a script's line, a link's
// frame, or a capture's time.
type Place struct {
	File   string
	Line   int
	Source string // the start of that line
	Frame  uint64
	Time   Seconds
	Tick   uint64 // in place of Time, in a capture with no time scale; from 1 for the file's #0
}

func (p Place) String() string {
	switch {
	case p.Line > 0:
		return fmt.Sprintf("%s:%d", p.File, p.Line)
	case p.Frame > 0:
		return fmt.Sprintf("frame %d", p.Frame)
	case p.Tick > 0:
		return fmt.Sprintf("%s at #%d", p.File, p.Tick-1)
	case p.Time > 0:
		return fmt.Sprintf("%s at %.3f µs", p.File, p.Time*1e6)
	}
	return p.File
}

// A Finding is a mistake that the chip would have let pass in silence.
type Finding struct {
	Rule    string
	Subject string // tells apart findings of one rule, such as the register that it was broken on
	Level   Level  // from a bus, 0 means the rule's own
	Message string
	Cure    string // if it is not the rule's own
	Place   Place  // of the first time
	Clock   uint64 // of the first time
	Count   uint64 // how many times so far
	Last    Place  // of the latest time

	// Assumed is set, in place of all else, by [Reporter.Assume].
	Assumed Assumptions
}

// A Reporter takes a bus's findings, and supplies their place and clock. A nil one drops them.
type Reporter func(Finding)

// About gives a reporter whose findings have that subject. Findings are repeats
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

// Assume says that assumptions have decided something on a bus. It is no finding, but the report lists them.
func (r Reporter) Assume(those Assumptions) {
	if r != nil {
		r(Finding{Assumed: those})
	}
}

// NothingChecked names the rule that fails a run in which no command reached the chip.
const NothingChecked = "nothing-checked"

// Missed says where some traffic went that did not reach the chip. It is no
// finding by itself, but explains [NothingChecked] if no other traffic does.
func (r Reporter) Missed(format string, args ...any) { r.Reportf(NothingChecked, format, args...) }

// Reportf reports a finding at its rule's own level.
func (r Reporter) Reportf(rule, format string, args ...any) {
	r.ReportAs(0, rule, format, args...)
}

// ReportAs reports a finding at another level than its rule's.
func (r Reporter) ReportAs(level Level, rule, format string, args ...any) {
	if r != nil {
		r(Finding{Rule: rule, Level: level, Message: fmt.Sprintf(format, args...)})
	}
}
