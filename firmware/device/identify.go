package device

import (
	"cmp"
	"errors"
	"fmt"

	"github.com/nmsim/nmsim/bus"
	"github.com/nmsim/nmsim/bus/spi"
	"github.com/nmsim/nmsim/firmware/rig"
	"github.com/nmsim/nmsim/registers"
	"github.com/nmsim/nmsim/registers/phrase"
)

// ErrOtherBoard reports a board that works, but is not the one named.
var ErrOtherBoard = errors.New("another board than the one named")

// A survey is what a walk along the chain found.
type survey struct{ size, committed int }

// Committed is the number of neurons that were committed when the board was identified.
func (d *Device) Committed() int { return d.chain.committed }

// Identify checks that the board is the one named, with that many chips of that part; zero values stand
// for the board's own. It also checks the data lines. It changes no neuron and no setting, and only the
// first call that succeeds walks the chain.
func (d *Device) Identify(part registers.Part, chips int) error {
	board := d.Config.Board
	part = cmp.Or(part, board.Part)
	chips = cmp.Or(chips, min(board.Chips, part.MaxChips()))
	if err := part.CheckChain(chips); err != nil {
		return err
	}
	if d.Config.Via == rig.I2C && !part.I2C {
		return fmt.Errorf("%s has no I2C slave, so it cannot be at %s; only cm1k has one", part.Name, d.Config.Path)
	}
	if d.Chips == 0 {
		if err := d.survey(); err != nil {
			return err
		}
	}
	if size := chips * part.Neurons; d.chain.size != size {
		return fmt.Errorf("%s has %w: it has %s%s, and not the %d of %s",
			d.Config.Path, ErrOtherBoard, phrase.Plural(d.chain.size, "neuron"), describeChain(d.chain.size), size, part.Describe(chips))
	}
	if d.Chips == 0 && d.Config.Via == rig.SPI {
		if err := d.checkBridge(); err != nil {
			return err
		}
	}
	d.Part, d.Chips = part, chips
	return nil
}

// describeChain names the chips that have that many neurons.
func describeChain(size int) string {
	for _, part := range registers.Parts() {
		if chips := size / part.Neurons; size%part.Neurons == 0 && part.CheckChain(chips) == nil {
			return " (" + part.Describe(chips) + ")"
		}
	}
	return ""
}

func (d *Device) survey() error {
	port := d.portOn(d.txUnborrowed)
	nsr := port.Read(registers.NSR)
	if err := registers.Err(port); err != nil {
		return fmt.Errorf("no board answers at %w", err)
	}
	// An input with nothing on it reads as all ones or all zeros. Nothing is written to such a link.
	if nsr == registers.Undriven || nsr == 0 && port.Read(registers.GCR)|port.Read(registers.MINIF)|port.Read(registers.MAXIF) == 0 {
		return fmt.Errorf("no board answers at %s: every read gives 0x%04X; check its power, its wires and its chip select", d.Config.Path, nsr)
	}
	d.mu.Lock()
	d.mode, d.modeSaved = uint8(nsr)&registers.ModeKNN, true
	d.mu.Unlock()

	port.Write(registers.NSR, registers.ModeSR)
	port.Write(registers.RESETCHAIN, 0)
	chain, err := walk(port)
	port.Write(registers.NSR, uint16(d.mode))
	if err != nil {
		err = fmt.Errorf("the link to %s is faulty, so its neurons were left alone: %w", d.Config.Path, err)
	}
	d.chain = chain
	return cmp.Or(registers.Err(port), err)
}

// walk reads each neuron's identifier and category. It proves every data line at both levels: each is
// low in identifier 1 or 2, and all are high past the end of the chain.
func walk(port registers.Port) (chain survey, err error) {
	for ; chain.size < registers.MaxNeurons; chain.size++ {
		want := uint16(chain.size + 1)
		id, category := port.Read(registers.NID), port.Read(registers.CAT)
		switch {
		case id != want && category == registers.Undriven, registers.Err(port) != nil:
			return chain, nil
		case id != want:
			return chain, fmt.Errorf("at neuron %d, NID reads 0x%04X and CAT 0x%04X, which is neither that neuron nor the end of the chain; a data line may be stuck",
				chain.size+1, id, category)
		case chain.committed == chain.size && category&registers.CategoryMask != 0:
			chain.committed++
		}
	}
	return chain, errors.New("the chain has no end")
}

// checkBridge tells the two kinds of SPI bridge apart, by where they have their version register.
func (d *Device) checkBridge() error {
	version, other := spi.FPGAVersion, bus.BrainCard
	if d.Config.Board.NoFPGA {
		version, other = registers.POWERSAVE, bus.NeuroShield
	}
	port := d.portOn(d.txUnborrowed)
	if port.Read(version) == registers.Undriven && registers.Err(port) == nil {
		return fmt.Errorf("%s has %w: a %s's version register does not answer, so it may be a %s",
			d.Config.Path, ErrOtherBoard, d.Config.Board.Name, other.Name)
	}
	return registers.Err(port)
}
