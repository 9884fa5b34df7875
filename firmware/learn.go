package firmware

import (
	"errors"
	"fmt"

	"github.com/nmsim/nmsim/registers"
)

// ErrChainFull reports that an example could not be learned, because a full chain neither commits nor shrinks a neuron.
var ErrChainFull = errors.New("the chain is full")

// CounterExample is the category that only shrinks the neurons that fire.
const CounterExample = 0

// Learn teaches a vector as a category, and reports whether a new neuron was committed. On a full
// chain it returns [ErrChainFull], unless the neurons already answer with that category and no other.
func (d *Driver) Learn(vector []byte, category uint16) (committed bool, err error) {
	if err := d.checkVector(vector); err != nil {
		return false, err
	}
	if category > registers.MaxCategory {
		return false, fmt.Errorf("category %d is beyond the last, %d", category, registers.MaxCategory)
	}
	if d.mode == 0 {
		return d.learn(vector, category)
	}
	_ = d.SetKNN(false) // A failed link stays failed, so the last call reports it.
	committed, err = d.learn(vector, category)
	if failed := d.SetKNN(true); failed != nil {
		return false, failed
	}
	return committed, err
}

func (d *Driver) learn(vector []byte, category uint16) (committed bool, err error) {
	before := d.port.Read(registers.NCOUNT)
	if before != registers.Undriven {
		d.sendExample(vector, category)
		return d.port.Read(registers.NCOUNT) != before, d.err()
	}
	// The chain is full, or the count's low 16 bits are all set.
	if ready := d.firstFreeNeuron(); ready != 0 {
		d.sendExample(vector, category)
		return d.firstFreeNeuron() != ready, d.err()
	}
	return false, d.checkKnown(vector, category)
}

func (d *Driver) sendExample(vector []byte, category uint16) {
	registers.Broadcast(d.port, vector)
	d.port.Write(registers.CAT, category)
}

// checkKnown returns ErrChainFull unless the chain already classifies an example correctly.
func (d *Driver) checkKnown(vector []byte, category uint16) error {
	status, best, err := d.BestMatch(vector)
	if err == nil && (status == registers.Uncertain || best.Category != category) {
		return ErrChainFull
	}
	return err
}
