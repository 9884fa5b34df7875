package fit

import (
	"math"
	"math/rand/v2"
	"slices"
)

// These were chosen by validation within the training rows of the data sets in docs/fitting.md.
const (
	placedShare = 0.75 // of the neurons are placed by k-medians, and the rest where mistakes remain
	firstRate   = 0.35 // falls to 0 over the passes
	windowShare = 0.5  // of the mean margin: examples within about this of a border move it
	lastWindow  = 0.3  // of that window remains in the last pass, to set the borders precisely
	rateCut     = 0.7  // applied to the rate after a pass that made things much worse
	maxBatch    = 256  // examples matched at once, before any of them moves a prototype
)

// fractionBits is the precision of a prototype between steps, which are mostly smaller than one component.
const fractionBits = 12

// A trainer moves a network's prototypes by generalised learning vector quantisation (Sato and
// Yamada, 1995). Distances are always those of the rounded prototypes, as the chip will hold them.
type trainer struct {
	*network
	exact [][]int32 // the prototypes, with fractionBits more
}

// passes returns the number of passes to train that many neurons. Few examples for each need more
// of them, if that is cheap, and very many examples need fewer.
func (s samples) passes(neurons int) int {
	const least, usual, most, enoughSteps, stepsPerNeuron, cheap = 6, 20, 200, 2e6, 200, 1e11
	rows := float64(len(s.points))
	needed := max(least, min(usual, enoughSteps/rows))
	return int(max(needed, min(most, stepsPerNeuron*float64(neurons)/rows, cheap/s.passCost(neurons))))
}

// stepCost is the work of learning one example. Moving two prototypes costs as much as matching many.
func (s samples) stepCost(neurons int) float64 {
	const movingInMatches = 300
	return s.cost(neurons + movingInMatches)
}

func (s samples) trainingCost(neurons int) float64 {
	return float64(s.passes(neurons)) * float64(len(s.points)) * s.stepCost(neurons)
}

// train returns up to that many prototypes, and at least one for each category.
func train(s samples, neurons int, random *rand.Rand, progress *meter) []point {
	if all := distinct(s.positives()); len(all) <= neurons {
		progress.add(s.trainingCost(neurons))
		return all
	}
	if sameCategory(s.points[0], s.points[len(s.points)-1]) {
		return s.place(s.points, neurons, random) // One category has no border to move.
	}
	t := &trainer{network: &network{samples: s}}
	t.adopt(s.place(s.positives(), int(float64(neurons)*placedShare), random))
	room := neurons - len(t.prototypes)
	// Counter-examples get prototypes too, which push the others away and never become neurons.
	t.adopt(s.place(s.counterExamples(), neurons/2, random))

	order := slices.Clone(s.points)
	matches := t.matchAll(order)
	passes, batch := s.passes(neurons), max(1, min(maxBatch, len(order)/32))
	rate, fewestWrong := firstRate, len(order)
	for pass := range passes {
		window, wrong := windowOf(matches), countWrong(matches)
		fewestWrong = min(fewestWrong, wrong)
		if wrong > fewestWrong*5/4+10 {
			rate *= rateCut
		}
		if roundsLeft := passes/2 - pass + 1; pass > 0 && roundsLeft > 0 && room > 0 {
			extra := hardest(order, matches, (room+roundsLeft-1)/roundsLeft, window/2)
			room -= len(extra)
			t.adopt(extra)
		}
		random.Shuffle(len(order), func(i, j int) { order[i], order[j] = order[j], order[i] })
		for from := 0; from < len(order); from += batch {
			to := min(from+batch, len(order))
			left := 1 - (float64(pass)+float64(from)/float64(len(order)))/float64(passes)
			t.matchInto(matches[from:to], order[from:to])
			for i := from; i < to; i++ {
				t.learn(order[i], matches[i], rate*left, window*(lastWindow+left))
			}
			progress.add(float64(to-from) * s.stepCost(neurons))
		}
	}
	prototypes := slices.DeleteFunc(t.prototypes, isCounterExample)
	slices.SortFunc(prototypes, byCategory)
	return distinct(prototypes)
}

func (t *trainer) adopt(prototypes []point) {
	t.add(prototypes)
	for _, p := range prototypes {
		exact := make([]int32, t.length)
		for c, component := range p.vector {
			exact[c] = int32(component) << fractionBits
		}
		t.exact = append(t.exact, exact)
	}
}

// windowOf follows the margins, because they shrink as vectors get longer.
func windowOf(matches []match) float64 {
	const narrowest = 1e-3
	var sum float64
	for _, m := range matches {
		sum += math.Abs(m.margin())
	}
	return max(narrowest, windowShare*sum/float64(len(matches)))
}

// hardest returns up to count examples to become prototypes: wrong ones first, and then those with a
// thin margin. It takes one from each border between two prototypes.
func hardest(examples []point, matches []match, count int, thin float64) (chosen []point) {
	taken := map[[2]int32]bool{}
	for _, margin := range []float64{0, thin} {
		for i, m := range matches {
			border := [2]int32{m.own, m.rival}
			if len(chosen) < count && m.margin() <= margin && m.ownDistance > 0 && !isCounterExample(examples[i]) && !taken[border] {
				taken[border] = true
				chosen = append(chosen, examples[i])
			}
		}
	}
	return chosen
}

// learn pulls an example's own prototype towards it and pushes the rival away, the more so the
// nearer the example lies to their border. Far on the wrong side it is taken for noise.
func (t *trainer) learn(example point, m match, rate, window float64) {
	const negligible = 0.02
	margin := m.margin()
	z := margin / window
	bell := 1 / (1 + float64(z*z)) // The conversion forbids a fused multiply-add, which only some processors have.
	weight := bell * bell
	if weight < negligible {
		return
	}
	// Under L1 every component counts alike, so none moves by more than the mean gap.
	// Under Lsup only the widest gaps count, so the narrow ones stay.
	reach := (int32(m.ownDistance) + int32(m.rivalDistance)) << (fractionBits - 1)
	var ownSlack, rivalSlack int32
	if t.lsup {
		ownSlack, rivalSlack = int32(m.ownDistance)<<(fractionBits-1), int32(m.rivalDistance)<<(fractionBits-1)
	} else {
		reach /= int32(t.length)
	}
	t.move(m.own, example.vector, rate*weight*(1+margin), ownSlack, reach)
	t.move(m.rival, example.vector, -rate*weight*(1-margin), rivalSlack, reach)
}

// move shifts each component by a share of its gap to the target, less slack and at most reach.
func (t *trainer) move(prototype int32, target []byte, share float64, slack, reach int32) {
	const shareBits, one = 16, 1 << fractionBits
	factor := int64(share * (1 << shareBits))
	exact, rounded := t.exact[prototype][:len(target)], t.prototypes[prototype].vector[:len(target)]
	for c, component := range target {
		gap := int32(component)<<fractionBits - exact[c]
		gap -= min(slack, max(-slack, gap))
		gap = min(reach, max(-reach, gap))
		step := int32((int64(gap)*factor + 1<<(shareBits-1)) >> shareBits)
		exact[c] = min(math.MaxUint8*one, max(0, exact[c]+step))
		rounded[c] = byte((exact[c] + one/2) >> fractionBits)
	}
	t.memory.Store(int(prototype), rounded)
}
