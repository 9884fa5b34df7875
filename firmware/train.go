package firmware

import (
	"fmt"

	"github.com/nmsim/nmsim/registers"
)

// Examples are vectors with their categories, in the order in which they are taught.
type Examples interface {
	Len() int
	// At returns an example, from 0. The vector need only last until the next call.
	At(i int) (vector []byte, category uint16)
}

// A Step is one example, just taught.
type Step struct {
	Pass      int // from 1
	Example   int // from 0
	Category  uint16
	Committed bool // a new neuron took it
}

// Training is the result of teaching a set of examples.
type Training struct {
	Neurons int // committed in the whole chain
	Passes  int
	Stable  bool // the last pass changed no neuron
}

// Train teaches the examples in order, and repeats that until a pass changes no neuron. If
// maxPasses is above 0, it stops after that many. Training always ends, because fields only shrink
// and an example that a neuron holds stays known. watch, unless nil, is called after each example.
func (d *Driver) Train(examples Examples, maxPasses int, watch func(Step)) (Training, error) {
	var t Training
	settings, err := d.Settings()
	if err != nil {
		return t, err
	}
	if settings.MINIF < 1 || settings.MINIF > settings.MAXIF {
		// A field of 0 does not hold even its own vector, which would be learned again in every pass.
		return t, fmt.Errorf("training needs a MINIF from 1 to MAXIF, which is %d, not %d", settings.MAXIF, settings.MINIF)
	}
	state, err := d.fingerprint()
	for err == nil && !t.Stable && (maxPasses <= 0 || t.Passes < maxPasses) {
		t.Passes++
		if err := d.pass(examples, t.Passes, watch); err != nil {
			return t, err
		}
		before := state
		state, err = d.fingerprint()
		t.Neurons, t.Stable = state.neurons, state == before
	}
	return t, err
}

func (d *Driver) pass(examples Examples, pass int, watch func(Step)) error {
	for i := range examples.Len() {
		vector, category := examples.At(i)
		committed, err := d.Learn(vector, category)
		if err != nil {
			return fmt.Errorf("example %d of pass %d: %w", i+1, pass, err)
		}
		if watch != nil {
			watch(Step{pass, i, category, committed})
		}
	}
	return nil
}

// A fingerprint changes whenever learning changes a neuron. No register reports that a field has
// shrunk, but a field never grows and a degenerated flag is never cleared, so sums show every change.
type fingerprint struct {
	neurons, degenerated int
	fields               uint64 // the sum of the AIFs
}

func (d *Driver) fingerprint() (c fingerprint, err error) {
	c.neurons, err = d.Count()
	if err != nil {
		return c, err
	}
	d.enterSaveRestore()
	for range c.neurons {
		c.fields += uint64(d.port.Read(registers.AIF))
		if d.port.Read(registers.CAT)&registers.Degenerated != 0 {
			c.degenerated++
		}
	}
	d.normalMode()
	return c, d.err()
}

// Memorize stores every example in a neuron of its own, for KNN, under the
// chain's settings and with MAXIF as its field. If they do not fit (a
// [knowledgefile.CapacityError]), or one cannot be stored, it changes nothing.
func (d *Driver) Memorize(examples Examples, watch func(Step)) (Training, error) {
	for i := range examples.Len() {
		vector, category := examples.At(i)
		if err := d.checkVector(vector); err != nil {
			return Training{}, fmt.Errorf("example %d: %w", i+1, err)
		}
		if category == CounterExample || category > registers.MaxCategory {
			return Training{}, fmt.Errorf("example %d: a neuron's category is from 1 to %d, not %d", i+1, registers.MaxCategory, category)
		}
	}
	count, err := d.Count()
	if err != nil {
		return Training{}, err
	}
	if err := d.checkRoom(count + examples.Len()); err != nil {
		return Training{}, err
	}
	settings, err := d.Settings()
	if err != nil {
		return Training{}, err
	}
	d.chain().Append(func(yield func(*registers.Record) bool) {
		r := &registers.Record{NCR: settings.GCR, AIF: settings.MAXIF, MINIF: settings.MINIF}
		for i := range examples.Len() {
			vector, category := examples.At(i)
			clear(r.Memory[copy(r.Memory[:], vector):])
			r.CAT = category
			if !yield(r) {
				return
			}
			if watch != nil {
				watch(Step{1, i, category, true})
			}
		}
	})
	return Training{Neurons: count + examples.Len(), Passes: 1, Stable: true}, d.err()
}
