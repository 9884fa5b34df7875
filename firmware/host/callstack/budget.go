package callstack

import (
	"time"

	"github.com/nmsim/nmsim/registers"
)

// Lines says which call stacks a run records.
type Lines uint8

// The choices.
const (
	// Auto records every stack that is certain to be needed, and the others while that costs little.
	Auto Lines = iota
	All
	Off
)

// Choices lists them, the default first.
func Choices() []Lines { return []Lines{Auto, All, Off} }

func (l Lines) String() string { return [...]string{"auto", "all", "off"}[l] }

// A Budget limits the time spent on stacks that may never be needed. Each suspicion has its own
// share, so that the common ones do not crowd out the rare.
type Budget struct {
	Lines Lines

	began  time.Time
	shares [registers.Suspicions]struct {
		captures int
		spent    time.Duration
		refusals int // that are to come without a look at the clock
	}
}

const (
	freeCaptures = 32
	// A suspicion may take this fraction of a run. A driver seldom keeps more than three busy.
	shareOfRun = 50
	// In a Go test, reading the clock takes a tenth as long as a short vector.
	refusalsPerLook = 7
)

// Allows reports whether to capture a stack now. If it does, call [Budget.Spend].
func (b *Budget) Allows(why registers.Suspicion) bool {
	if b.began.IsZero() {
		b.began = time.Now()
	}
	share := &b.shares[why]
	switch {
	case why == registers.Certain, b.Lines == All, share.captures < freeCaptures:
		return true
	case share.refusals > 0:
		share.refusals--
	case share.spent < time.Since(b.began)/shareOfRun:
		return true
	default:
		share.refusals = refusalsPerLook
	}
	return false
}

// Spend counts a capture that has just ended.
func (b *Budget) Spend(why registers.Suspicion, began time.Time) {
	b.shares[why].captures++
	b.shares[why].spent += time.Since(began)
}

// Missing returns the trace of a stack that could not be captured.
func Missing(hint string) registers.Trace { return func(into *registers.Stack) { into.Hint = hint } }
