package firmware

import (
	"iter"

	"github.com/nmsim/nmsim/knowledgefile"
	"github.com/nmsim/nmsim/knowledgefile/restore"
	"github.com/nmsim/nmsim/registers"
)

// Save reads the committed neurons, GCR, MINIF and MAXIF. The names, scaling and
// project settings are copied from loaded, which may be nil.
func (d *Driver) Save(loaded *knowledgefile.Knowledge) (*knowledgefile.Knowledge, error) {
	count, err := d.Count()
	if err != nil {
		return nil, err
	}
	k := knowledgefile.New()
	if loaded != nil {
		k.Description = loaded.Clone()
	}
	k.Records = make([]registers.Record, count)
	d.enterSaveRestore()
	for i := 0; i < count && d.err() == nil; i++ {
		r := &k.Records[i]
		r.NCR = uint8(d.port.Read(registers.NCR))
		d.port.ReadBytes(registers.COMP, r.Memory[:d.part.Length])
		r.AIF = d.port.Read(registers.AIF)
		r.MINIF = d.port.Read(registers.MINIF)
		r.CAT = d.port.Read(registers.CAT)
	}
	d.normalMode()
	settings, err := d.Settings()
	if err != nil {
		return nil, err
	}
	k.Part, k.GCR, k.MINIF, k.MAXIF = d.part.Name, settings.GCR, settings.MINIF, settings.MAXIF
	return k, nil
}

// Restore replaces the neurons with k's, and sets GCR, MINIF and MAXIF. If the
// chain is too short for them (a [knowledgefile.CapacityError]), or its neurons
// too small, it changes nothing.
func (d *Driver) Restore(k *knowledgefile.Knowledge) error {
	if err := d.checkFits(k, 0); err != nil {
		return err
	}
	d.chain().Replace(each(k.Records), k.GCR, k.MINIF, k.MAXIF)
	return d.err()
}

// Append adds records after the committed neurons, and keeps the settings. It makes the same checks as [Driver.Restore].
func (d *Driver) Append(records []registers.Record) error {
	count, err := d.Count()
	if err != nil {
		return err
	}
	if err := d.checkFits(&knowledgefile.Knowledge{Records: records}, count); err != nil {
		return err
	}
	d.chain().Append(each(records))
	return d.err()
}

// checkFits checks that k is valid, and that it fits after that many committed neurons.
func (d *Driver) checkFits(k *knowledgefile.Knowledge, committed int) error {
	if err := k.Validate(); err != nil {
		return err
	}
	if err := k.CheckLength(d.part); err != nil {
		return err
	}
	return d.checkRoom(committed + len(k.Records))
}

func (d *Driver) checkRoom(needed int) error {
	size, err := d.sizeUpTo(needed)
	if err == nil && size < needed {
		return &knowledgefile.CapacityError{Part: d.part, Size: size, Needed: needed}
	}
	return err
}

func (d *Driver) chain() restore.Chain {
	return restore.Chain{Port: d.port, Part: d.part, Mode: d.mode}
}

// each visits records without copying them.
func each(records []registers.Record) iter.Seq[*registers.Record] {
	return func(yield func(*registers.Record) bool) {
		for i := range records {
			if !yield(&records[i]) {
				return
			}
		}
	}
}
