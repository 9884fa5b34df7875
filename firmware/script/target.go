package script

import (
	"cmp"
	"errors"
	"fmt"
	"io"

	"github.com/nmsim/nmsim/registers"
)

// A Target is what a script runs on. Only Port is required, so it may be a real board. An expectation
// that needs a missing Timeline or Inspector is counted as unchecked.
type Target struct {
	Port registers.Port
	// Timeline counts clocks. Without one, idle does nothing, reset is an error, and a poll counts each read as one clock.
	Timeline  registers.Timeline
	Inspector registers.Inspector
	// Part and Chips describe the chain; by default, one NM500.
	Part  registers.Part
	Chips int
	// Mark, if set, holds the stopwatch's start, which then lasts from one script to the next.
	Mark *uint64
	// Checker takes the script's allow statements. Without one they do nothing.
	Checker Checker
	// Difference, if set, is called after each statement that sends commands. Unless it returns nothing,
	// the statement fails with that message, whatever it expected.
	Difference func() string
}

// A Checker is what a script needs of the protocol checker.
type Checker interface {
	Allow(rules ...string) error
	// MarkChecked is called for each expect statement, which checks something though it sends no command.
	MarkChecked()
}

// A Result is the outcome of a script.
type Result struct {
	// Failures are the expectations that did not hold.
	Failures []*Error
	// Reads are the values of the reads that expected none.
	Reads []uint16
	// Unchecked counts the expectations that the target cannot check, such as clocks on a real board.
	Unchecked uint64
}

// Err joins the failures. It is nil if there were none.
func (r Result) Err() error {
	var errs []error
	for _, failure := range r.Failures {
		errs = append(errs, failure)
	}
	return errors.Join(errs...)
}

// Run runs a whole script on a target; name is used in messages. It returns an error for a mistake in
// the text or a failed link. Use a [Runner] to let the script choose the chip.
func Run(target Target, name string, text io.Reader) (result Result, err error) {
	r := &Runner{File: name}
	r.Open = func(part registers.Part, chips int) (Target, error) {
		if target.Part.Name == "" {
			target.Part, target.Chips = part, chips
		}
		if has := target.Part.Describe(cmp.Or(target.Chips, 1)); part.Name != "" && part.Describe(chips) != has {
			return target, fmt.Errorf("the script is for %s, and this is %s", part.Describe(chips), has)
		}
		return target, nil
	}
	r.OnFailure = func(message string) {
		result.Failures = append(result.Failures, &Error{r.Place(), errors.New(message)})
	}
	r.OnRead = func(_ registers.Address, value uint16) { result.Reads = append(result.Reads, value) }
	err = r.Run(text)
	result.Unchecked = r.Unchecked()
	return result, err
}
