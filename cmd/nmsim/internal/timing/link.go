package timing

import (
	"cmp"

	"github.com/nmsim/nmsim/firmware"
	"github.com/nmsim/nmsim/firmware/rig"
	"github.com/nmsim/nmsim/registers"
)

// A LinkCost is one call of the reference driver through a board's link, at the chip's slowest.
type LinkCost struct {
	Operation   string            `json:"operation"`
	Frames      uint64            `json:"frames"`
	Clocks      uint64            `json:"clocks"`
	LinkSeconds registers.Seconds `json:"link_seconds"`
	ChipSeconds registers.Seconds `json:"chip_seconds"`
	Seconds     registers.Seconds `json:"seconds"`
	PerSecond   float64           `json:"per_second"`
}

// A LinkBudget is what recognising and learning a vector take on a board.
type LinkBudget struct {
	// Config has its defaults filled in.
	Config rig.Config
	Length int
	Costs  []LinkCost
	// Findings name any clock that is beyond its limit.
	Findings []registers.Finding
}

// BudgetOnLink runs the reference driver on a rig, and times it. A length of 0 stands for a neuron's.
func BudgetOnLink(config rig.Config, length, k int) (*LinkBudget, error) {
	r, err := rig.New(config)
	if err != nil {
		return nil, err
	}
	part := r.Config.Part
	length = cmp.Or(length, part.Length)
	if err := checkBudget(part, r.Config.Chips, length, k); err != nil {
		return nil, err
	}
	r.Config.Frequency = r.Chip.Frequency()
	budget := &LinkBudget{Config: r.Config, Length: length}

	// Two or more categories fire, so that each Read CAT is a search.
	keepOnly(r, max(2, k))
	driver, err := firmware.New(r.Port, part)
	if err != nil {
		return nil, err
	}
	measure := func(operation string, call func() error) {
		if err == nil {
			var cost LinkCost
			cost, err = timeCall(r, operation, call)
			budget.Costs = append(budget.Costs, cost)
		}
	}
	vector := make([]byte, length)
	measure(status, func() error { _, err := driver.Broadcast(vector); return err })
	measure(Recognition(1), func() error { _, _, err := driver.BestMatch(vector); return err })
	if k > 1 {
		measure(Recognition(k), func() error { _, _, err := driver.TopK(vector, k, nil); return err })
	}
	keepOnly(r, 1) // K may have filled the chain.
	measure(learn, func() error { _, err := driver.Learn(vector, 2); return err })
	budget.Findings = r.Checker.Findings()
	return budget, err
}

// keepOnly gives the rig that many neurons, bypassing the link and the checker.
func keepOnly(r *rig.Rig, neurons int) {
	r.Checker.Pause()
	r.Chip.Write(registers.FORGET, 0)
	commitNeurons(r.Chip, neurons)
	r.Checker.Resume()
}

func timeCall(r *rig.Rig, operation string, call func() error) (LinkCost, error) {
	frames, clocks, link := r.Frames(), r.Chip.Clock(), r.Clock.LinkTime()
	err := call()
	cost := LinkCost{
		Operation: operation, Frames: r.Frames() - frames, Clocks: r.Chip.Clock() - clocks,
		LinkSeconds: registers.Seconds((r.Clock.LinkTime() - link).Seconds()),
	}
	cost.ChipSeconds = r.Chip.Frequency().Seconds(cost.Clocks)
	cost.Seconds = cost.LinkSeconds + cost.ChipSeconds
	cost.PerSecond = 1 / float64(cost.Seconds)
	return cost, err
}
