package checker

import (
	"fmt"
	"slices"
	"strings"

	"github.com/nmsim/nmsim/registers"
)

// An Outcome is all that bears on whether a script, a capture or a program passed.
type Outcome struct {
	Findings []registers.Finding
	// Failure is the first expectation, value or latency that was wrong, if any was.
	Failure string
	// Status is a program's own exit status.
	Status int
	// Strict makes warnings fail too.
	Strict bool
}

// Verdict decides whether the run passed, and if it did not, gives the cause.
func (o Outcome) Verdict() (passed bool, cause string) {
	var causes []string
	if o.Status != 0 {
		causes = append(causes, fmt.Sprintf("the program ended with exit status %d", o.Status))
	}
	if o.Failure != "" {
		causes = append(causes, o.Failure)
	}
	for _, level := range []registers.Level{registers.Error, registers.Warning} {
		first := slices.IndexFunc(o.Findings, func(f registers.Finding) bool { return f.Level == level })
		if first >= 0 && (level == registers.Error || o.Strict) {
			causes = append(causes, headline(o.Findings[first]))
			break
		}
	}
	return causes == nil, strings.Join(causes, "; ")
}

// Failed reports whether any of the findings fails a strict run: an error or a warning.
func Failed(findings []registers.Finding) bool {
	passed, _ := Outcome{Findings: findings, Strict: true}.Verdict()
	return !passed
}
