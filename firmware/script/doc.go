// Package script reads and runs register scripts (.nms), a line at a time, in
// memory that does not grow with the script. docs/scripts.md is the language's
// reference.
package script

import (
	"errors"
	"fmt"

	"github.com/nmsim/nmsim/registers"
)

// Limits on a script.
const (
	MaxLine    = 1 << 20   // bytes
	MaxNesting = 64        // repeats inside one another
	MaxCount   = 1<<32 - 1 // of a repeat, or of clocks
)

// An Error is a problem at one place in a script.
type Error struct {
	Place registers.Place
	Err   error
}

func (e *Error) Error() string { return fmt.Sprintf("%v: %v", e.Place, e.Err) }

// Unwrap returns the cause.
func (e *Error) Unwrap() error { return e.Err }

// withPlace adds a place to an error, unless it is nil or has one.
func withPlace(err error, place registers.Place) error {
	if _, placed := errors.AsType[*Error](err); placed || err == nil {
		return err
	}
	return &Error{place, err}
}
