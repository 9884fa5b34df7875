package neuron

import (
	"slices"

	"github.com/nmsim/nmsim/neuron/internal/kernel"
	"github.com/nmsim/nmsim/registers"
)

// A deferred vector was pruned, so the neurons in its context still owe their
// distances to it. A neuron keeps its distance while other contexts are in use,
// so there can be one for each context. No two cover the same neuron. Usually the
// next vector in that context replaces it, and those distances are never needed.
type deferred struct {
	vector          vector
	length, neurons int
	gcr             uint8
}

func (d *deferred) span() kernel.Span { return spanOf(&d.vector, 0, d.length, d.gcr) }

func (d *deferred) covers(n int, ncr uint8) bool {
	return n < d.neurons && registers.InContext(ncr, d.gcr)
}

// replaceDeferred is called before the distances in the present context start afresh.
func (c *Chain) replaceDeferred() {
	for i := len(c.deferred) - 1; i >= 0; i-- {
		switch d := &c.deferred[i]; {
		case registers.InContext(d.gcr, c.gcr):
		case registers.InContext(c.gcr, d.gcr):
			c.sweepPages(&job{span: d.span(), neurons: d.neurons})
		default:
			continue
		}
		c.deferred = slices.Delete(c.deferred, i, i+1)
	}
}

// settle measures all that is deferred, which leaves the chain as if nothing had been pruned.
func (c *Chain) settle() {
	for i := range c.deferred {
		d := &c.deferred[i]
		isStanding := c.pruned && c.phase == standing && d.gcr == c.sentUnder
		c.sweepPages(&job{span: d.span(), neurons: d.neurons, judge: isStanding, knn: c.knn})
		if isStanding {
			c.gatherVerdicts()
			c.byDistance.filled = false
		}
	}
	c.deferred, c.pruned = c.deferred[:0], false
}
