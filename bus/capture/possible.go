package capture

import (
	"math"

	"github.com/nmsim/nmsim/registers"
)

// taught holds the categories that any neuron can have, whatever is assumed.
type taught [registers.CategoryMask + 1]bool

func (c *Check) noteLoadedCategories() {
	for id := 1; id <= c.Model.Committed(); id++ {
		n, _ := c.Model.Neuron(id)
		c.taught[n.Category()] = true
	}
}

func (c *Check) noteCategory(e *registers.Event) {
	if e.Is(registers.Write, registers.CAT) || e.Is(registers.Write, registers.TESTCAT) {
		c.taught[e.Value&registers.CategoryMask] = true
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
		return value == 0 || c.taught[value&registers.CategoryMask]
	case registers.NID, registers.NCOUNT:
		return int(value) <= c.Model.Size()
	case registers.DIST:
		const addsUp = registers.DistanceCarriesOver | registers.IndexWraps | registers.DistanceWraps | registers.CompDropsAnswers
		return e.Assumed.Has(addsUp) || int(value) <= math.MaxUint8*len(c.Model.LastVector())
	}
	return true
}
