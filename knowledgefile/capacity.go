package knowledgefile

import (
	"fmt"

	"github.com/nmsim/nmsim/registers"
)

// Chain returns the part that learned k, or else the default part, and the number of chips that k needs.
func (k *Knowledge) Chain() (part registers.Part, chips int) {
	part, err := registers.PartNamed(k.Part)
	if err != nil {
		part = registers.Parts()[0]
	}
	return part, k.Chips(part)
}

// Chips returns the length of the shortest chain of a part that holds k. If none does, it returns the longest possible.
func (k *Knowledge) Chips(part registers.Part) int {
	return min(part.MaxChips(), max(1, chipsFor(k.Len(), part)))
}

func chipsFor(neurons int, part registers.Part) int {
	return (neurons + part.Neurons - 1) / part.Neurons
}

// CheckLength returns an error if k's vectors are too long for a part's neurons.
func (k *Knowledge) CheckLength(part registers.Part) error {
	for _, c := range k.Contexts {
		if c.Length > part.Length {
			return fmt.Errorf("the vectors of %s have %d components, and a %s neuron holds %d",
				registers.DescribeContext(c.NCR), c.Length, part.Name, part.Length)
		}
	}
	if k.census().width <= part.Length {
		return nil
	}
	for id, r := range k.All() {
		if used := len(Used(r)); used > part.Length {
			return fmt.Errorf("neuron %d has data up to byte %d, and a %s neuron holds %d", id, used, part.Name, part.Length)
		}
	}
	return k.Err()
}

// CheckChain returns an error if k does not fit a chain of that many chips.
func (k *Knowledge) CheckChain(part registers.Part, chips int) error {
	if size := chips * part.Neurons; k.Len() > size {
		return &CapacityError{Part: part, Size: size, Needed: k.Len()}
	}
	return k.CheckLength(part)
}

// A CapacityError reports more neurons than a chain holds.
type CapacityError struct {
	Part         registers.Part
	Size, Needed int // in neurons
}

// Chips is the length of the shortest chain that would do, or 0 if the part makes none so long.
func (e *CapacityError) Chips() int {
	if chips := chipsFor(e.Needed, e.Part); chips <= e.Part.MaxChips() {
		return chips
	}
	return 0
}

// Advice says, for the user, how many chips are needed.
func (e *CapacityError) Advice() string {
	switch {
	case e.Chips() > 0:
		return fmt.Sprintf("%d %s chips would do", e.Chips(), e.Part.Name)
	case e.Part.MaxChips() == 1:
		return e.Part.Name + " cannot be chained, so it takes another part"
	}
	return "no chain is that long"
}

func (e *CapacityError) Error() string {
	return fmt.Sprintf("%d neurons do not fit a chain of %d: %s", e.Needed, e.Size, e.Advice())
}
