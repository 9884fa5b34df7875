package neuron

import (
	"github.com/nmsim/nmsim/neuron/internal/kernel"
	"github.com/nmsim/nmsim/registers"
)

// Pruning pays on long chains of vectors that have structure, and costs time on
// others. A chain starts without it. Now and then it tries it on a sample, and once
// pruning is on, it keeps an account of what that saves. All of this counts work, not
// time, so a run is repeatable. No result depends on it.

// Costs are for one neuron. Their unit is the time that a plain sweep takes for a byte.
const (
	sketchCost = 16_000 // to make its sketch
	boundCost  = 52     // to compare that with a vector's
)

func sweepCost(length int) int { return length + 32 }    // to measure it with its group
func rowCost(length int) int   { return 3*length + 200 } // to measure it alone

const (
	fewestPruned = 2 * pageNeurons
	sampleSize   = registers.MaxLength // A component's values in the sample are measured as one vector.

	// A trial waits until plain sweeps have cost as much as sketching would, and many times more than the trial.
	trialSweeps, trialNeurons = 64, 2 << 20
	mostDoublings             = 6
	// Pruning stops when it has fallen behind by the work of this many sweeps.
	creditSweeps = 32
	// The bundles are chosen again when the chain has grown by this factor.
	regrowth = 4
)

type payoff struct {
	swept     int // neurons, since the last trial
	doublings int // of the wait for the next
	credit    int // the work that pruning has saved, up to a limit
	eager     bool
}

// PruneEagerly starts pruning whenever it is off, even if it cannot pay. It is for tests.
func (c *Chain) PruneEagerly() { c.eager = true }

// Pruning reports whether the chain has found that it pays.
func (c *Chain) Pruning() bool { return c.sketcher != nil }

// considerPruning follows a broadcast whose distances started afresh.
func (c *Chain) considerPruning() {
	switch {
	case c.pruned && c.committed >= regrowth*c.sketcher.neurons:
		c.tryPruning(true)
	case c.Pruning():
	case c.eager:
		c.tryPruning(true)
	case c.committed >= fewestPruned && pays(c.lastLength, 0):
		c.swept += c.committed
		if c.swept >= max(trialSweeps*c.committed, trialNeurons)<<c.doublings {
			c.swept, c.doublings = 0, min(c.doublings+1, mostDoublings)
			c.tryPruning(false)
		}
	}
}

// pays reports whether pruning would save a quarter, with that many of a sample left to measure.
func pays(length, survivors int) bool {
	return sampleSize*boundCost+survivors*rowCost(length) < sampleSize*sweepCost(length)*3/4
}

// tryPruning starts pruning for vectors like the last, if a sample shows that it pays or regardless of that.
func (c *Chain) tryPruning(regardless bool) {
	sample, cells := c.sample()
	if sample == nil {
		return
	}
	s := newSketcher(sample, c.lastLength, c.sentUnder&registers.NormLsup != 0)
	if !regardless && !pays(c.lastLength, c.survivors(s, sample, cells)) {
		return
	}
	s.neurons = c.committed
	c.sketcher, c.sketched = s, 0
	c.updateSketches()
	c.eachPage(func(p *page) { p.work = 0 })
	c.credit = c.fullCredit()
}

// sample gives the memories of evenly spread neurons in the last vector's context, or nil. Its
// AIFs are the distances below which those neurons matter.
func (c *Chain) sample() ([]vector, *kernel.Cells) {
	var inContext []int32
	for i, p := range c.pages[:pagesFor(c.committed)] {
		if p.memory == nil {
			return nil, nil // TESTCAT committed these. They take no memory, and must not begin to.
		}
		for n := range share(i, c.committed) {
			if registers.InContext(uint8(p.NCR[n]), c.sentUnder) {
				inContext = append(inContext, int32(i*pageNeurons+n))
			}
		}
	}
	if inContext == nil {
		return nil, nil
	}
	sample, cells := make([]vector, sampleSize), new(kernel.Cells)
	for k := range sample {
		p, i := c.at(int(inContext[int64(k)*int64(len(inContext))/sampleSize]))
		c.get(p, i, 0, sample[k][:])
		cells.AIF[k] = p.AIF[i]
		if c.knn {
			cells.AIF[k] = c.verdict.Nearest + 1
		}
	}
	return sample, cells
}

// survivors counts the neurons of a sample that the last vector would have had to measure.
func (c *Chain) survivors(s *sketcher, sample []vector, cells *kernel.Cells) int {
	sketches := new(kernel.Sketches)
	for n := range sample {
		sketches.Store(n, new(s.sketch(&sample[n])))
	}
	var picked kernel.Set
	c.kernel.Bound(sketches, cells, len(sample), new(s.query(&c.lastVector, kernel.Context{}, false)), &picked, new(kernel.Verdict))
	return len(picked.List(new(kernel.List)))
}

func (c *Chain) fullCredit() int { return creditSweeps * c.committed * sweepCost(c.lastLength) }

// reviewPruning holds the work since the last broadcast began against a plain sweep's.
func (c *Chain) reviewPruning() {
	for i, p := range c.pages[:pagesFor(c.committedAtBroadcast)] {
		if p.sketches != nil && p.verdict.InContext {
			c.credit += share(i, c.committedAtBroadcast) * sweepCost(c.lastLength)
		}
		c.credit, p.work = c.credit-p.work, 0
	}
	c.credit = min(c.credit, c.fullCredit())
	if c.credit < 0 {
		c.stopPruning()
	}
}

func (c *Chain) stopPruning() {
	if c.Pruning() {
		c.settle()
		c.sketcher = nil
		c.eachPage(func(p *page) { c.arrange(p, false) })
	}
}
