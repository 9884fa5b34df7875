package capture

import (
	"math"

	"github.com/nmsim/nmsim/registers"
)

// taught bounds what the chip can hold, whatever is assumed.
type taught struct {
	categories  [registers.CategoryMask + 1]bool
	mostNeurons int
}

func (c *Check) noteLoadedCategories() {
	for id := 1; id <= c.Model.Committed(); id++ {
		n, _ := c.Model.Neuron(id)
		c.taught.categories[n.Category()] = true
	}
	c.taught.mostNeurons = c.Model.Committed()
}

func (c *Check) noteCategory(e *registers.Event) {
	if e.Is(registers.Write, registers.CAT) || e.Is(registers.Write, registers.TESTCAT) {
		c.taught.categories[e.Value&registers.CategoryMask] = true
		c.taught.mostNeurons++
	}
	// In Save/Restore mode one command can commit many neurons.
	if e.Mode&registers.ModeSR != 0 && e.Op == registers.Write && (e.Address == registers.CAT || e.Address == registers.TESTCAT) {
		c.taught.mostNeurons = c.Model.Size()
	}
}

// isPossible reports whether a chip could give a value for a read, under any assumptions.
func (c *Check) isPossible(e *registers.Event, value uint16) bool {
	if value == registers.Undriven {
		return true
	}
	switch e.Address {
	case registers.COMP:
		return value <= math.MaxUint8
	case registers.CAT:
		return value == 0 || c.taught.categories[value&registers.CategoryMask]
	case registers.NID, registers.NCOUNT:
		return int(value) <= c.Model.Size() && (int(value) <= c.taught.mostNeurons || e.Mode&registers.ModeSR != 0)
	case registers.NSR:
		return value&statusBits != statusBits
	case registers.DIST:
		const addsUp = registers.DistanceCarriesOver | registers.IndexWraps | registers.DistanceWraps | registers.CompDropsAnswers
		return e.Assumed.Has(addsUp) || int(value) <= math.MaxUint8*len(c.Model.LastVector())
	}
	return true
}
