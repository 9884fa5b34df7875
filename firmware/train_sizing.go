package firmware

import (
	"cmp"
	"errors"
	"fmt"
	"strconv"

	"github.com/nmsim/nmsim/chip"
	"github.com/nmsim/nmsim/knowledgefile"
	"github.com/nmsim/nmsim/registers"
)

// defaultSizingLimit bounds a trial, whose time grows with its examples times its neurons.
const defaultSizingLimit = 1 << 17

// A Sizing finds how long a chain it takes to train on some examples, by trying a simulated one.
type Sizing struct {
	Part      registers.Part
	Knowledge *knowledgefile.Knowledge // the neurons and settings to start from
	GCR       uint8
	MaxPasses int        // as for [Driver.Train]
	Watch     func(Step) // may be nil
	Limit     int        // the most new neurons to try; 0 means 131,072
}

// A Need is how many neurons some examples take.
type Need struct {
	// Neurons is the number that commit. Unless Exact is set, more than that do.
	Neurons int
	Exact   bool
	// Room is the size of a chain that is sure to do. It can exceed an exact
	// count by one, since a full chain shrinks no field.
	Room int
}

func (n Need) String() string {
	switch {
	case !n.Exact:
		return fmt.Sprintf("over %d", n.Neurons)
	case n.Room > n.Neurons:
		return fmt.Sprintf("%d, and one to spare, since a full chain shrinks no field", n.Neurons)
	}
	return strconv.Itoa(n.Neurons)
}

// Measure trains on the examples, and reports what they took.
func (s Sizing) Measure(examples Examples) (Need, error) {
	// An example takes at most one neuron.
	most := len(s.Knowledge.Records) + examples.Len()
	size := min(most+1, len(s.Knowledge.Records)+cmp.Or(s.Limit, defaultSizingLimit), registers.MaxNeurons-1)
	neurons, err := s.try(examples, size)
	if errors.Is(err, ErrChainFull) {
		return Need{Neurons: size - 1, Room: most + 1}, nil
	}
	need := Need{Neurons: neurons, Exact: true, Room: neurons}
	if err == nil && neurons > 0 && neurons%s.Part.Neurons == 0 {
		_, err = s.try(examples, neurons)
	}
	if errors.Is(err, ErrChainFull) {
		need.Room++
		return need, nil
	}
	return need, err
}

// try trains one chip of that many neurons, which learns as a chain of them does.
func (s Sizing) try(examples Examples, size int) (neurons int, err error) {
	// This part numbers its neurons with 24 bits, and holds the vectors of any other.
	part := registers.CM1K
	part.Neurons = size
	c, err := chip.New(part, 1)
	if err != nil {
		return 0, err
	}
	d, err := New(c, part)
	if err != nil {
		return 0, err
	}
	if err := errors.Join(d.Restore(s.Knowledge), d.SetGCR(s.GCR)); err != nil {
		return 0, err
	}
	training, err := d.Train(examples, s.MaxPasses, s.Watch)
	return training.Neurons, err
}
