package firmware

import (
	"errors"
	"fmt"
	"math"
	"math/bits"

	"github.com/nmsim/nmsim/knowledgefile"
	"github.com/nmsim/nmsim/knowledgefile/dataset"
	"github.com/nmsim/nmsim/registers"
	"github.com/nmsim/nmsim/registers/phrase"
)

const (
	// trialFraction of the examples judge each MAXIF that is tried, and the rest are taught.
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

// A FieldChoice is the MAXIF with which to teach normal examples.
type FieldChoice struct {
	MAXIF uint16
	// Crowded is set if it was the number of neurons that ruled out a smaller one.
	Crowded bool
}

// ChooseMAXIF finds, by bisection, the smallest MAXIF with which three quarters of the examples
// make 99% of the others known, and adds a tenth. It then widens that until all of them fit the chain.
// The examples have all had a say, so a false-alarm rate must be measured on others.
func (n Novelty) ChooseMAXIF() (choice FieldChoice, err error) {
	if n.Neurons <= len(n.Knowledge.Records) {
		return choice, fmt.Errorf("%w: it has %s, and none is free", ErrChainFull, phrase.Plural(n.Neurons, "neuron"))
	}
	taught, judges, err := n.Normal.Split(trialFraction, n.Seed)
	if err != nil || n.Normal.Len() < minNormal {
		return choice, fmt.Errorf("%s to teach are too few to choose MAXIF from; give more, or set MAXIF", phrase.Plural(n.Normal.Len(), n.Normal.Noun()))
	}
	// No distance reaches the widest field, so there one neuron knows everything.
	widest := math.MaxUint8*n.Normal.Context.Length + 1
	if n.Normal.Context.NCR&registers.NormLsup != 0 {
		widest = math.MaxUint8 + 1
	}
	low, high := int(n.Knowledge.MINIF), max(widest, int(n.Knowledge.MINIF))
	for trial, trials := 0, bits.Len(uint(high-low))+1; low < high; trial++ {
		if n.Progress != nil {
			n.Progress(float64(trial) / float64(trials))
		}
		middle := (low + high) / 2
		enough, err := n.knows(taught, judges, middle)
		switch full := errors.Is(err, ErrChainFull); {
		case err != nil && !full:
			return choice, err
		case enough:
			high = middle
		default:
			low, choice.Crowded = middle+1, full
		}
	}
	for {
		high = min(int(math.Ceil(fieldMargin*float64(high))), max(high, widest))
		choice.MAXIF = uint16(high)
		if _, err := n.teach(n.Normal, high); !errors.Is(err, ErrChainFull) || high >= widest {
			return choice, err
		}
		choice.Crowded = true
	}
}

// teach makes one pass, since neurons of one category never shrink each other.
func (n Novelty) teach(examples *dataset.Set, maxif int) (*Driver, error) {
	k := *n.Knowledge
	k.MAXIF = uint16(maxif)
	d, _, err := Lesson{Knowledge: &k, Examples: examples, MaxPasses: 1}.try(n.Neurons)
	return d, err
}

// knows reports whether teaching some examples with that MAXIF makes enough of the others known.
func (n Novelty) knows(taught, others *dataset.Set, maxif int) (bool, error) {
	d, err := n.teach(taught, maxif)
	if err != nil {
		return false, err
	}
	known := 0
	for i := range others.Len() {
		status, _, err := d.BestMatch(others.Vector(i))
		if err != nil {
			return false, err
		}
		countIf(&known, status != registers.Unknown)
	}
	return float64(known) >= knownShare*float64(others.Len()), nil
}
