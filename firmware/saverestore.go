package firmware

import (
	"cmp"
	"iter"

	"github.com/nmsim/nmsim/knowledgefile"
	"github.com/nmsim/nmsim/knowledgefile/restore"
	"github.com/nmsim/nmsim/registers"
)

// Save reads the committed neurons, GCR, MINIF and MAXIF. The names, scaling and
// project settings are copied from loaded, which may be nil.
func (d *Driver) Save(loaded *knowledgefile.Knowledge) (*knowledgefile.Knowledge, error) {
	return d.save(loaded, func(k *knowledgefile.Knowledge, count int) error {
		k.Records = make([]registers.Record, 0, count)
		return d.readRecords(count, func(r *registers.Record) bool {
			k.Records = append(k.Records, *r)
			return true
		})
	})
}

// SaveStreamed is [Driver.Save] for a long chain. The knowledge holds no records, but reads them
// from the chain for each use. So the chain's neurons must stay as they are while it is in use.
func (d *Driver) SaveStreamed(loaded *knowledgefile.Knowledge) (*knowledgefile.Knowledge, error) {
	return d.save(loaded, func(k *knowledgefile.Knowledge, count int) error {
		return k.Stream(func(visit func(*registers.Record) bool) error { return d.readRecords(count, visit) })
	})
}

func (d *Driver) save(loaded *knowledgefile.Knowledge, fill func(k *knowledgefile.Knowledge, count int) error) (*knowledgefile.Knowledge, error) {
	count, err := d.Count()
	if err != nil {
		return nil, err
	}
	k := knowledgefile.New()
	if loaded != nil {
		k.Description = loaded.Clone()
	}
	if err := fill(k, count); err != nil {
		return nil, err
	}
	settings, err := d.Settings()
	if err != nil {
		return nil, err
	}
	k.Part, k.GCR, k.MINIF, k.MAXIF = d.part.Name, settings.GCR, settings.MINIF, settings.MAXIF
	return k, nil
}

// readRecords visits that many of the first neurons, for as long as visit returns true.
func (d *Driver) readRecords(count int, visit func(*registers.Record) bool) error {
	var r registers.Record
	d.enterSaveRestore()
	for range count {
		r.NCR = uint8(d.port.Read(registers.NCR))
		d.port.ReadBytes(registers.COMP, r.Memory[:d.part.Length])
		r.AIF = d.port.Read(registers.AIF)
		r.MINIF = d.port.Read(registers.MINIF)
		r.CAT = d.port.Read(registers.CAT)
		if d.err() != nil || !visit(&r) {
			break
		}
	}
	d.normalMode()
	return d.err()
}

// Restore replaces the neurons with k's, and sets GCR, MINIF and MAXIF. If the
// chain is too short for them (a [knowledgefile.CapacityError]), or its neurons
// too small, it changes nothing.
func (d *Driver) Restore(k *knowledgefile.Knowledge) error {
	if err := d.checkFits(k, 0); err != nil {
		return err
	}
	d.chain().Replace(recordsOf(k), k.GCR, k.MINIF, k.MAXIF)
	return cmp.Or(d.err(), k.Err())
}

// Append adds records after the committed neurons, and keeps the settings. It makes the same checks as [Driver.Restore].
func (d *Driver) Append(records []registers.Record) error {
	count, err := d.Count()
	if err != nil {
		return err
	}
	k := &knowledgefile.Knowledge{Records: records}
	if err := d.checkFits(k, count); err != nil {
		return err
	}
	d.chain().Append(recordsOf(k))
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
	return d.checkRoom(committed + k.Len())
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

func recordsOf(k *knowledgefile.Knowledge) iter.Seq[*registers.Record] {
	return func(yield func(*registers.Record) bool) {
		for _, r := range k.All() {
			if !yield(r) {
				return
			}
		}
	}
}
