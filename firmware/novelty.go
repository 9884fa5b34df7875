package firmware

import (
	"errors"
	"fmt"
	"math"
	"math/bits"
	"slices"

	"github.com/nmsim/nmsim/knowledgefile"
	"github.com/nmsim/nmsim/knowledgefile/dataset"
	"github.com/nmsim/nmsim/registers"
	"github.com/nmsim/nmsim/registers/phrase"
)

const (
	// trialFraction of the examples are left untaught in a trial, to see how far they lie from the neurons.
	trialFraction = 0.25
	// knownShare of those must be known. Asking for all would let one glitch widen every field.
	knownShare = 0.99
	// fieldMargin widens the field that is only just enough.
	fieldMargin = 1.1
	// minNormal is the fewest examples from which MAXIF is chosen.
	minNormal = 8
)

// A Novelty is the task of learning what is normal, so that anything else is unknown.
type Novelty struct {
	Knowledge *knowledgefile.Knowledge // the neurons and MINIF to start from
	Normal    *dataset.Set             // examples of one category
	Neurons   int                      // the most that the chain may hold, with the knowledge's own
	Seed      uint64                   // as for [dataset.Set.Split]
	Progress  func(share float64)      // may be nil
}

// ChooseFields returns the [Lesson].Spacing and the MAXIF with which to teach the examples.
//
// Many neurons with small fields follow what is normal more closely than a few with large ones, so
// the spacing is the least at which the examples fit the chain, or half of MAXIF if that is more.
// MAXIF is a tenth more than the distance within which 99% of untaught examples have a neuron.
// Every example has had a say in both, so a false-alarm rate must be measured on others.
func (n Novelty) ChooseFields() (spacing, maxif uint16, err error) {
	if n.Neurons <= n.Knowledge.Len() {
		return 0, 0, fmt.Errorf("%w: %s may be used, and the knowledge already has %d", ErrChainFull, phrase.Plural(n.Neurons, "neuron"), n.Knowledge.Len())
	}
	taught, untaught, err := n.Normal.Divide(trialFraction, n.Seed)
	if err != nil || n.Normal.Len() < minNormal {
		return 0, 0, fmt.Errorf("it leaves %s to teach, too few to choose MAXIF from; give more, or set MAXIF", phrase.Plural(n.Normal.Len(), n.Normal.Noun()))
	}
	spacing, err = n.leastSpacing()
	if err != nil {
		return 0, 0, err
	}
	maxif, err = n.fieldFor(taught, untaught, spacing)
	if err != nil || maxif/2 <= spacing {
		return spacing, maxif, err
	}
	// A wider spacing nearly always takes fewer neurons, but the order of the examples can make it take more.
	if _, err := n.teach(n.Normal, maxif/2, n.Neurons); errors.Is(err, ErrChainFull) {
		return spacing, maxif, nil
	}
	spacing = maxif / 2
	maxif, err = n.fieldFor(taught, untaught, spacing)
	return spacing, maxif, err
}

// leastSpacing bisects. No distance reaches the upper end, so there one neuron is enough.
func (n Novelty) leastSpacing() (uint16, error) {
	low := n.Knowledge.MINIF
	high := max(low, uint16(math.MaxUint8*n.Normal.Context.Length+1))
	for trial, trials := 0, bits.Len16(high-low)+1; low < high; trial++ {
		if n.Progress != nil {
			n.Progress(float64(trial) / float64(trials))
		}
		middle := low + (high-low)/2
		switch _, err := n.teach(n.Normal, middle, n.Neurons); {
		case errors.Is(err, ErrChainFull):
			low = middle + 1
		case err != nil:
			return 0, err
		default:
			high = middle
		}
	}
	return high, nil
}

// teach makes one pass, since neurons of one category never shrink each other.
func (n Novelty) teach(examples *dataset.Set, spacing uint16, neurons int) (*Driver, error) {
	k := *n.Knowledge
	k.MAXIF = spacing
	d, _, err := Lesson{Knowledge: &k, Examples: examples, MaxPasses: 1}.try(neurons)
	return d, err
}

// fieldFor teaches some examples, and returns the field that the others need. It is at least the
// spacing, so that every example that is taught stays known.
func (n Novelty) fieldFor(taught, untaught *dataset.Set, spacing uint16) (uint16, error) {
	d, err := n.teach(taught, spacing, min(n.Knowledge.Len()+taught.Len()+1, registers.MaxNeurons-1))
	if err != nil {
		return 0, err
	}
	distances := make([]uint16, untaught.Len())
	_, err = d.Classify(untaught, ClassifyOptions{KNN: true, Watch: func(v *Verdict) { distances[v.Row] = v.Best().Distance }})
	slices.Sort(distances)
	reach := distances[int(math.Ceil(knownShare*float64(len(distances))))-1]
	// A neuron fires only below its field, not at it.
	return max(spacing, uint16(min(math.MaxUint16, fieldMargin*float64(reach)+1))), err
}
