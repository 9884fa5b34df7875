package firmware

import (
	"errors"
	"fmt"

	"github.com/nmsim/nmsim/registers"
)

// currentNeuron returns the identifier of the neuron that Save/Restore mode points at, or 0 past
// the end of the chain. There the bus reads all ones, which is not the identifier of any neuron in
// a chain of whole chips.
func (d *Driver) currentNeuron() int {
	id := int(d.port.Read(registers.NID))
	if d.part.MaxChips() > 1 || id == registers.Undriven {
		id |= int(d.port.Read(registers.NCR)>>8) << 16
	}
	if id == registers.MaxNeurons {
		return 0
	}
	return id
}

// firstFreeNeuron returns the identifier of the first free neuron, or 0 if the chain is full.
func (d *Driver) firstFreeNeuron() int {
	d.port.Write(registers.NSR, registers.ModeSR)
	defer d.normalMode()
	return d.currentNeuron()
}

// enterSaveRestore enters Save/Restore mode, and points at the first neuron.
func (d *Driver) enterSaveRestore() {
	d.port.Write(registers.NSR, registers.ModeSR)
	d.port.Write(registers.RESETCHAIN, 0)
}

// Count returns the number of committed neurons. Unlike NCOUNT, it is right for a full or very long chain.
func (d *Driver) Count() (int, error) {
	if ready := d.firstFreeNeuron(); ready != 0 {
		return ready - 1, d.err()
	}
	return d.Size()
}

// Size returns the number of neurons in the chain. The first call walks it, and changes no neuron.
func (d *Driver) Size() (int, error) { return d.sizeUpTo(registers.MaxNeurons) }

// sizeUpTo returns the smaller of the chain's size and enough. It walks no further than that.
func (d *Driver) sizeUpTo(enough int) (int, error) {
	if d.size != 0 {
		return min(d.size, enough), d.err()
	}
	d.enterSaveRestore()
	defer d.normalMode()
	for passed := range enough {
		id := d.currentNeuron()
		switch {
		case d.err() != nil:
			return 0, d.err()
		case id == passed+1:
			d.port.Read(registers.CAT)
		case id != 0:
			return 0, fmt.Errorf("neuron %d gives its identifier as %d; check the link", passed+1, id)
		case passed == 0:
			return 0, errors.New("no neuron answers; check the link")
		default:
			d.size = passed
			return passed, nil
		}
	}
	return enough, d.err()
}
