package capture

import (
	"cmp"
	"math/bits"
	"slices"

	"github.com/nmsim/nmsim/chip"
	"github.com/nmsim/nmsim/registers"
)

// A chip that differs from a deniable assumption, such as born-degenerated, shows it
// only later, in some answer. So when the capture contradicts the model, its
// history is replayed on a model that does the opposite. If that one agrees with
// all of it, the chip differs from us in that assumption alone.
type history struct {
	start    *chip.Chip // the model as it was before the first outcome
	outcomes outcomes
	decided  registers.Assumptions // the deniable ones that these outcomes rest on
	// closed is set by a contradiction that no model explains. The capture has then failed anyway.
	closed bool
	// undecided counts the outcomes before the first of those.
	undecided int
}

// LongestHistory is how many commands after an assumption decided something a chip may show that it differs.
const LongestHistory = 4 << 20

// With no assumption to try, history is kept only long enough to make the copy of the model cheap.
func shortestHistory(model *chip.Chip) int {
	return max(1<<15, min(4*model.Committed(), LongestHistory))
}

func (h *history) restart(model *chip.Chip) {
	h.start, h.decided, h.undecided = model.Clone(), 0, 0
	h.outcomes.clear()
}

// add takes a command that the model has just run, with the assumptions that decided it.
func (h *history) add(model *chip.Chip, o outcome, assumed registers.Assumptions) {
	if h.closed {
		return
	}
	h.outcomes.add(o)
	h.decided |= assumed & chip.Deniable
	if h.decided == 0 {
		h.undecided++
	}
	if h.outcomes.count-h.undecided >= LongestHistory || h.undecided >= shortestHistory(model) && h.decided == 0 {
		h.restart(model)
	}
}

// explain looks for a model that agrees with all the history, and gives exactly what the
// present one got wrong in the latest outcome. It tries the fewest changes first. It gives
// that model with its last event, or nil.
func (h *history) explain(denied registers.Assumptions, latest outcome, expected *registers.Event) (*chip.Chip, *registers.Event) {
	if h.closed {
		return nil, nil
	}
	candidates, wrong := h.decided|expected.Assumed&chip.Deniable, latest.contradictions(expected)
	var changes []registers.Assumptions
	for subset := candidates; subset != 0; subset = (subset - 1) & candidates {
		changes = append(changes, subset)
	}
	slices.SortFunc(changes, func(a, b registers.Assumptions) int {
		return cmp.Or(bits.OnesCount64(uint64(a))-bits.OnesCount64(uint64(b)), cmp.Compare(a, b))
	})
	for _, changed := range changes {
		if model, last := h.replay(denied^changed, latest); model != nil && latest.differences(last)&wrong == 0 {
			return model, last
		}
	}
	h.closed, h.start, h.outcomes = true, nil, outcomes{}
	return nil, nil
}

func (h *history) replay(denied registers.Assumptions, latest outcome) (model *chip.Chip, last *registers.Event) {
	model = h.start.Clone()
	model.Deny(denied)
	model.MarkAll()
	agrees := func(o outcome) bool {
		if o.Op == registers.Reset {
			model.Reset()
			return true
		}
		last = model.Do(o.Op, o.Address, o.Value)
		return !o.contradicts(last)
	}
	for o := range h.outcomes.all {
		if !agrees(o) {
			return nil, nil
		}
	}
	if !agrees(latest) {
		return nil, nil
	}
	return model, last
}
