// Package fit computes, off the chip, the best neurons that it can find for a chain of a given size.
//
// The chip's own learning stores examples as they come. Here a neuron's memory is free to be any
// vector: k-medians places prototypes in each category, generalised learning vector quantisation
// moves them so that the nearest one answers correctly, and the influence fields are chosen last.
// The result depends on the examples, the options and the seed, and not on the number of cores.
package fit

import (
	"cmp"
	"errors"
	"fmt"
	"math/rand/v2"
	"slices"

	"github.com/nmsim/nmsim/firmware"
	"github.com/nmsim/nmsim/knowledgefile"
	"github.com/nmsim/nmsim/knowledgefile/dataset"
	"github.com/nmsim/nmsim/registers"
)

// Options steer [Knowledge]. The zero value fits one chip.
type Options struct {
	// Neurons is the most neurons that the result may have, with those that the knowledge already has.
	// By default it is the size of the shortest chain that holds the knowledge. Fewer are used if they do better.
	Neurons int
	// GCR is the context and norm to fit; by default those of a [dataset.Set], or else the knowledge's.
	GCR uint8
	// Seed seeds the random choices.
	Seed uint64
	// Progress, if set, is called on the caller's goroutine as the work advances. total stays the same,
	// and the last call has done equal to it.
	Progress func(done, total int)
}

// ErrNoExamples reports that there is nothing for a neuron to hold.
var ErrNoExamples = errors.New("there is no neuron to fit, because no example has a category other than 0")

// Knowledge returns a copy of k with neurons added that are fitted to the examples, ready for
// [firmware.Driver.Restore]. Their fields lie from k.MINIF to k.MAXIF. Examples of category 0 are
// counter-examples, which the fields exclude.
//
// The context must have no neurons yet. Each category needs at least one neuron; if whole chips
// have too few, the error wraps a [knowledgefile.CapacityError].
func Knowledge(k *knowledgefile.Knowledge, examples firmware.Examples, o Options) (*knowledgefile.Knowledge, error) {
	if set, ok := examples.(*dataset.Set); ok {
		o.GCR = cmp.Or(o.GCR, set.Context.NCR)
	}
	part, chips := k.Chain()
	o.GCR, o.Neurons = cmp.Or(o.GCR, k.GCRFor(0)), cmp.Or(o.Neurons, chips*part.Neurons)
	switch {
	case o.GCR&registers.ContextMask == 0:
		return nil, errors.New("the context to fit must be from 1 to 127")
	case slices.Contains(k.NCRs(), o.GCR):
		return nil, fmt.Errorf("%s already has neurons, and a fit needs all their examples; fit all the rows afresh, or choose another context", registers.DescribeContext(o.GCR))
	case k.MINIF < 1 || k.MINIF > k.MAXIF:
		return nil, fmt.Errorf("a fit needs a MINIF from 1 to MAXIF, which is %d, not %d", k.MAXIF, k.MINIF)
	}
	all, err := collect(examples, o.GCR&registers.NormLsup != 0)
	if err != nil {
		return nil, err
	}
	room, categories := o.Neurons-k.Len(), all.categories()
	switch {
	case categories == 0:
		return nil, ErrNoExamples
	case room < categories && o.Neurons%part.Neurons == 0:
		return nil, fmt.Errorf("each of the %d categories needs a neuron, and %w", categories,
			&knowledgefile.CapacityError{Part: part, Size: o.Neurons, Needed: k.Len() + categories})
	case room < categories:
		return nil, fmt.Errorf("each of the %d categories needs a neuron, and there is room for only %d", categories, max(0, room))
	}
	m := &meter{report: o.Progress}
	prototypes := bestPrototypes(all, room, o.Seed, m)
	fitted := &knowledgefile.Knowledge{Description: k.Clone()}
	for _, r := range k.All() {
		fitted.Records = append(fitted.Records, *r)
	}
	for _, r := range withFields(all, prototypes, k.MINIF, k.MAXIF, m) {
		r.NCR = o.GCR
		fitted.Records = append(fitted.Records, r)
	}
	if k.Len() == 0 {
		fitted.GCR = o.GCR
	}
	m.finish()
	return fitted, k.Err()
}

func newRandom(seed uint64, stream int) *rand.Rand {
	return rand.New(rand.NewPCG(seed, uint64(stream)))
}
