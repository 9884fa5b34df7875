package report

import (
	"cmp"
	"fmt"
	"strconv"
	"strings"
	"unicode/utf8"

	"github.com/nmsim/nmsim/bus"
	"github.com/nmsim/nmsim/cmd/nmsim/internal/console"
	"github.com/nmsim/nmsim/firmware/checker"
	"github.com/nmsim/nmsim/registers"
	"github.com/nmsim/nmsim/registers/phrase"
)

type plain struct {
	p        *console.Printer
	tracing  bool // the trace has its heading
	failures int
}

const spaces = "                "

func right(line []byte, width int, text string) []byte {
	return append(append(line, spaces[:max(0, width-len(text))]...), text...)
}

func left(line []byte, width int, text string) []byte {
	return append(append(line, text...), spaces[:max(0, width-len(text))]...)
}

// Command and Read lay their lines out by hand, as a run can have millions of them.
func (f *plain) Command(at registers.Place, e *registers.Event) {
	heading, where := "line", strconv.Itoa(at.Line)
	switch {
	case at.Frame > 0:
		heading, where = "frame", strconv.FormatUint(at.Frame, 10)
	case at.Tick > 0:
		heading, where = "tick", strconv.FormatUint(at.Tick-1, 10)
	case at.Line == 0:
		heading, where = "µs", strconv.FormatFloat(float64(at.Time)*1e6, 'f', 3, 64)
	}
	if !f.tracing {
		f.tracing = true
		f.p.Printf("%s\n", f.p.Paint(console.Bold, fmt.Sprintf("%8s      clock  command             value  clocks  ID  UNC", heading)))
	}
	command, lines := e.Op.String(), "   0    0"
	if e.Op != registers.Reset {
		command = string(left(nil, 6, command)) + bus.Name(e.Address, e.Op)
	}
	switch e.Status {
	case registers.Identified:
		lines = "   1    0"
	case registers.Uncertain:
		lines = "   0    1"
	}
	e.Each(func(clock, clocks uint64, value uint16) {
		shown, meaning := "", ""
		if e.Op != registers.Reset {
			shown, meaning = bus.Format(e.Address, value), bus.Decode(e.Op, e.Address, value)
		}
		if e.Facts.Has(registers.Ignored) {
			meaning = "ignored"
		}
		line := right(right(f.p.AvailableBuffer(), 8, where), 11, strconv.FormatUint(clock, 10))
		line = right(left(append(line, "  "...), 16, command), 9, shown)
		f.endLine(append(right(line, 8, strconv.FormatUint(clocks, 10)), lines...), meaning)
	})
}

func (f *plain) Read(at registers.Place, a registers.Address, value uint16) {
	if f.tracing {
		return
	}
	where := console.Safe(at.String())
	line := append(append(f.p.AvailableBuffer(), where...), ':')
	for range len(at.File) + len(":123") - utf8.RuneCountInString(where) {
		line = append(line, ' ')
	}
	line = left(append(line, ' '), 10, bus.Name(a, registers.Read))
	f.endLine(right(append(line, ' '), 6, bus.Format(a, value)), bus.Decode(registers.Read, a, value))
	f.p.ShowNow()
}

func (f *plain) endLine(line []byte, meaning string) {
	if meaning != "" {
		line = append(append(line, "  "...), f.p.Paint(console.Faint, meaning)...)
	}
	_, _ = f.p.Write(append(line, '\n'))
}

// Diagnose prints a message as a compiler does, with the line that it is about.
func Diagnose(p *console.Printer, at registers.Place, style console.Style, kind, message string) {
	if where := at.String(); where != "" {
		p.Printf("%s ", p.Paint(console.Bold, console.Safe(where)+":"))
	}
	p.Printf("%s %s\n", p.Paint(style, kind+":"), console.Safe(message))
	if at.Source != "" {
		p.Printf("%s %s\n", p.Paint(console.Faint, fmt.Sprintf("%6d |", at.Line)), console.Safe(strings.TrimSpace(at.Source)))
	}
}

func (f *plain) Failure(at registers.Place, message string) {
	Diagnose(f.p, at, console.Red, "failed", message)
	// GitHub shows no more than ten annotations of a level from one step.
	f.failures++
	if f.failures <= 10 {
		f.annotate(registers.Finding{Rule: "failed", Level: registers.Error, Message: message, Place: at})
	}
}

func (f *plain) annotate(found registers.Finding) {
	if checker.UnderGitHubActions() {
		f.p.Printf("%s\n", console.Safe(checker.Annotation(found)))
	}
}

var levelStyles = map[registers.Level]console.Style{registers.Note: console.Cyan, registers.Warning: console.Yellow, registers.Error: console.Red}

func (f *plain) Finding(found registers.Finding) {
	Diagnose(f.p, found.Place, levelStyles[found.Level], found.Level.String(),
		fmt.Sprintf("%s [%s, clock %d]", found.Message, found.Rule, found.Clock))
	for _, line := range found.Stack.Lines() {
		f.p.Printf("  %s\n", console.Safe(line))
	}
	f.p.Printf("%s %s\n", f.p.Paint(console.Faint, "  cure |"), checker.Cure(found))
	// A program's finding belongs beside its own output, and there are few.
	_ = f.p.Flush()
}

// Error leaves the message to standard error.
func (f *plain) Error(string, error) { f.tracing = false }

func (f *plain) Summary(s *Summary) {
	f.tracing = false
	if len(s.Registers) > 0 {
		// The program may have left its last line open.
		f.p.Printf("\n")
	}
	if len(s.Registers) > 0 && s.ShowRegisters {
		rows := [][]string{{"register", "", "commands", "clocks"}}
		for _, use := range s.Registers {
			rows = append(rows, []string{use.Register, use.Op, fmt.Sprint(use.Commands), fmt.Sprint(use.Clocks)})
		}
		f.p.Table("ll", rows)
	}
	for _, found := range s.Findings {
		f.annotate(found)
		if found.Count > 1 {
			span := ""
			if first, last := found.Place.String(), found.Last.String(); first != last {
				span = fmt.Sprintf(", from %s to %s", cmp.Or(first, "the start"), last)
			} else if first != "" {
				span = " at " + first
			}
			if found.Subject != "" {
				span += " (" + found.Subject + ")"
			}
			f.p.Printf("%s %s came %d times%s\n", f.p.Paint(levelStyles[found.Level], "repeated:"), found.Rule, found.Count, console.Safe(span))
		}
	}
	for _, remark := range s.Remarks {
		f.p.Printf("%s %s\n", f.p.Paint(console.Cyan, "remark:"), console.Safe(remark))
	}
	if s.Assumed != nil {
		f.p.Printf("%s %s\n", f.p.Paint(console.Cyan, "assumed:"), strings.Join(s.Assumed, ", "))
	}
	verdict := f.p.Paint(console.Green, "ok  ")
	if !s.Passed {
		verdict = f.p.Paint(console.Red, "FAIL")
	}
	f.p.Printf("%s %s: %s\n", verdict, console.Safe(s.File), s.sentence())
	_ = f.p.Flush()
}

func (s *Summary) sentence() string {
	var parts []string
	if s.Status != nil && *s.Status != 0 {
		parts = append(parts, fmt.Sprintf("exit status %d", *s.Status))
	}
	if s.Failures > 0 {
		parts = append(parts, phrase.Plural(s.Failures, "failure"))
	}
	for level := registers.Error; level >= registers.Note; level-- {
		if count := s.count(level); count > 0 {
			parts = append(parts, phrase.Plural(count, level.String()))
		}
	}
	parts = append(parts, phrase.Plural(s.Commands, "command"), phrase.Plural(s.Clocks, "clock"))
	if s.Cycles > 0 {
		parts = append(parts, phrase.Plural(s.Cycles, "cycle"))
	}
	text := fmt.Sprintf("%s, %v on %s at %v", strings.Join(parts, ", "), s.Seconds, s.hardware, s.Frequency)
	if s.Frequency == 0 {
		text = fmt.Sprintf("%s on %s", strings.Join(parts, ", "), s.hardware)
	}
	if s.Faults != "" {
		text += ", with " + s.Faults
	}
	if s.LinkSeconds+s.DelaySeconds > 0 {
		text += fmt.Sprintf("\n     the chip took %v (%.1f%%), and the link %v for %s",
			s.ChipSeconds, 100*s.ChipSeconds/s.Seconds, s.LinkSeconds, phrase.Plural(s.Frames, "frame"))
	}
	if s.DelaySeconds > 0 {
		text += fmt.Sprintf("; delays took %v", s.DelaySeconds)
	}
	var others []string
	for _, other := range s.Others {
		others = append(others, fmt.Sprintf("%s for %s", phrase.Plural(other.Bytes, "byte"), other.Name))
	}
	if others != nil {
		text += "\n     not checked: " + strings.Join(others, ", ")
	}
	return text
}

func (s *Summary) count(level registers.Level) (kinds int) {
	for _, f := range s.Findings {
		if f.Level == level {
			kinds++
		}
	}
	return kinds
}
