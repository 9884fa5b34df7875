package rig

import (
	"github.com/nmsim/nmsim/firmware"
	"github.com/nmsim/nmsim/knowledgefile"
)

// prepare applies the power-on faults and the initial knowledge, which count as no clocks.
func (r *Rig) prepare() error {
	defer r.Chip.ZeroCounts()
	r.Config.Faults.powerOn(r.Chip)
	if r.Config.Knowledge == nil {
		return nil
	}
	return r.Load(r.Config.Knowledge)
}

// Load replaces the neurons, using the reference driver. Its commands take clocks, but the checker skips them,
// after it has judged the state that they replace.
func (r *Rig) Load(k *knowledgefile.Knowledge) error {
	if err := k.CheckChain(r.Chip.Part(), r.Chip.Chips()); err != nil {
		return err
	}
	var err error
	r.Checker.Load(func() {
		var driver *firmware.Driver
		driver, err = firmware.New(r.Chip, r.Chip.Part())
		if err == nil {
			err = driver.Restore(k)
		}
	})
	if err != nil {
		return err
	}
	// Only the description is kept, so that the records can be garbage collected.
	r.Config.Knowledge = &knowledgefile.Knowledge{Description: k.Description}
	for _, context := range k.Contexts {
		r.Chip.SetLearnedLength(context.NCR, context.Length)
		r.Checker.Assume(context.NCR, k.MINIF, k.MAXIF)
	}
	return nil
}

// Knowledge reads the neurons out of a copy of the chip, so it disturbs nothing.
// The names and scaling are those that were loaded.
func (r *Rig) Knowledge() (*knowledgefile.Knowledge, error) { return r.save((*firmware.Driver).Save) }

// StreamedKnowledge is [Rig.Knowledge] without Records: it reads the copy for each use. The
// copy shares the chip's memory, so saving a long chain this way takes little more.
func (r *Rig) StreamedKnowledge() (*knowledgefile.Knowledge, error) {
	return r.save((*firmware.Driver).SaveStreamed)
}

func (r *Rig) save(read func(*firmware.Driver, *knowledgefile.Knowledge) (*knowledgefile.Knowledge, error)) (*knowledgefile.Knowledge, error) {
	driver, err := firmware.New(r.Chip.Clone(), r.Chip.Part())
	if err != nil {
		return nil, err
	}
	k, err := read(driver, r.Config.Knowledge)
	if err != nil {
		return nil, err
	}
	for _, ncr := range k.NCRs() {
		if length := r.Chip.LearnedLength(ncr); length != 0 && k.Context(ncr) == nil {
			k.Contexts = append(k.Contexts, knowledgefile.Context{NCR: ncr, Length: length})
		}
	}
	return k, nil
}
