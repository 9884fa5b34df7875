package rig

import (
	"errors"

	"github.com/nmsim/nmsim/registers"
)

func (r *Rig) applyLinkFaults() {
	faults := &r.Config.Faults
	*r.modules = *r.modules.With(registers.ModuleChip, faults.wrap(r.Chip))
	r.SPI.Absent, r.I2C.Absent = faults.NoBoard, faults.NoBoard
}

// PowerCycle gives the rig a fresh chip with those faults. The board, the time and the findings stay.
// The checker first judges the state that the driver has left.
func (r *Rig) PowerCycle(faults Faults) error {
	chips, err := faults.workingChips(r.Config.Chips)
	if err != nil {
		return err
	}
	if r.recorder != nil && chips != r.Chip.Chips() {
		return errors.New("a chain cannot change its length while it is recorded, since the script would not replay")
	}
	r.Config.Faults, r.Config.Knowledge = faults, nil
	r.applyLinkFaults()
	// The cut explains half a frame, but not a select that stayed low after a whole one.
	if r.SPI.FrameIsComplete() {
		r.SPI.Finish()
	}
	r.SPI.Abandon()
	r.Checker.PowerCycle(func() { r.Chip.PowerCycle(chips, func() { faults.powerOn(r.Chip) }) })
	return nil
}

// AddFault breaks the hardware from now on, with one of [FaultForms]. The seed chooses what the text leaves
// out. broken-chain and junk-memory are there from power-on, so they also empty the chip.
func (r *Rig) AddFault(text string, seed uint64) error {
	faults := r.Config.Faults
	faults.Seed = seed
	if err := faults.Add(text); err != nil {
		return err
	}
	if old := r.Config.Faults; faults.BrokenAfter != old.BrokenAfter || faults.JunkMemory != old.JunkMemory {
		return r.PowerCycle(faults)
	}
	r.Config.Faults = faults
	r.applyLinkFaults()
	return nil
}
