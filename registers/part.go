package registers

import (
	"fmt"

	"github.com/nmsim/nmsim/registers/phrase"
)

// Limits that hold for every part.
const (
	MaxLength  = 256       // bytes in the largest neuron
	MaxNeurons = 1<<24 - 1 // identifiers have 24 bits and count from 1
)

// A Part is one model of chip.
type Part struct {
	Name       string
	Neurons    int       // on one chip
	Length     int       // bytes in a neuron
	Clock      Frequency // the fastest for one chip
	ChainClock Frequency // the fastest for several; 0 if the part does not chain
	RegLines   int       // width of the address bus

	I2C          bool  // it has an I2C slave
	MemoryMapped bool  // its registers lie in a processor's memory
	NCRInSROnly  bool  // in normal mode, NCR reads 0xFFFF
	TestcompMode uint8 // the mode in which its manual lists TESTCOMP: ModeSR, or 0 for normal mode
	ResetIsTimed bool  // its manual gives the clocks of a reset
}

// The parts.
var (
	NM500 = Part{Name: "nm500", Neurons: 576, Length: 256, Clock: 35 * MHz, ChainClock: 18 * MHz, RegLines: 4}
	CM1K  = Part{Name: "cm1k", Neurons: 1024, Length: 256, Clock: 27 * MHz, ChainClock: 16 * MHz, RegLines: 5,
		I2C: true, TestcompMode: ModeSR, ResetIsTimed: true}
	Curie = Part{Name: "curie", Neurons: 128, Length: 128, Clock: 32 * MHz, RegLines: 4,
		MemoryMapped: true, NCRInSROnly: true, TestcompMode: ModeSR}
)

// Parts lists every part, the default first.
func Parts() []Part { return []Part{NM500, CM1K, Curie} }

// PartNamed finds a part by name, in any letter case.
func PartNamed(name string) (Part, error) {
	return phrase.Choose("part", name, Parts(), func(p Part) string { return p.Name })
}

// MaxChips is the length of the longest chain of p.
func (p Part) MaxChips() int {
	if p.ChainClock == 0 || p.Neurons == 0 {
		return 1
	}
	return MaxNeurons / p.Neurons
}

// CheckChain returns an error if that many chips cannot be chained.
func (p Part) CheckChain(chips int) error {
	switch {
	case p.Neurons < 1 || p.Length < 1 || p.Length > MaxLength:
		return fmt.Errorf("part %q needs at least one neuron, of 1 to %d bytes", p.Name, MaxLength)
	case chips < 1:
		return fmt.Errorf("a chain needs at least 1 chip, not %d", chips)
	case chips > 1 && p.ChainClock == 0:
		return fmt.Errorf("%s cannot be chained: it has 1 chip, not %d", p.Name, chips)
	case chips > p.MaxChips():
		return fmt.Errorf("%d chips are too many: 24-bit identifiers number %d neurons, which is %d %s chips",
			chips, MaxNeurons, p.MaxChips(), p.Name)
	}
	return nil
}

// MaxClock is the datasheet's fastest clock for a chain of that many chips.
func (p Part) MaxClock(chips int) Frequency {
	if chips > 1 {
		return p.ChainClock
	}
	return p.Clock
}

// Describe names a chain, as in "4 x cm1k".
func (p Part) Describe(chips int) string {
	if chips == 1 {
		return p.Name
	}
	return fmt.Sprintf("%d x %s", chips, p.Name)
}
