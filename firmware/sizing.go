package firmware

import (
	"cmp"
	"errors"
	"fmt"
	"strconv"

	"github.com/nmsim/nmsim/registers"
)

// defaultSizingLimit bounds a trial, whose time grows with its examples times its neurons.
const defaultSizingLimit = 1 << 17

// A Need is the number of neurons that a lesson needs.
type Need struct {
	// Neurons is the number that commit. If Exact is false, it is only a lower bound.
	Neurons int
	Exact   bool
	// Room is the size of a chain that is sure to be enough. It can exceed an exact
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

// Size finds how many neurons the lesson needs, by teaching it to a long simulated chain.
func (l Lesson) Size(part registers.Part) (Need, error) {
	// An example takes at most one neuron.
	most := l.Knowledge.Len() + l.Examples.Len()
	if l.StoreAll {
		return Need{Neurons: most, Exact: true, Room: most}, nil
	}
	size := min(most+1, l.Knowledge.Len()+cmp.Or(l.SizingLimit, defaultSizingLimit), registers.MaxNeurons-1)
	_, neurons, err := l.try(size)
	if errors.Is(err, ErrChainFull) {
		return Need{Neurons: size - 1, Room: most + 1}, nil
	}
	need := Need{Neurons: neurons, Exact: true, Room: neurons}
	if err == nil && neurons > 0 && neurons%part.Neurons == 0 {
		// These neurons fill their chips exactly, so check that the lesson also works with none to spare.
		_, _, err = l.try(neurons)
	}
	if errors.Is(err, ErrChainFull) {
		need.Room++
		return need, nil
	}
	return need, err
}

// try teaches the lesson to one chip of that many neurons, which learns just as a chain does.
func (l Lesson) try(size int) (d *Driver, neurons int, err error) {
	// The CM1K numbers its neurons with 24 bits, and holds the vectors of any other part.
	part := registers.CM1K
	part.Neurons = size
	d, err = Simulate(l.Knowledge, part, 1)
	if err != nil {
		return nil, 0, err
	}
	training, err := d.trainOn(l)
	return d, training.Neurons, err
}
