package neuron

import (
	"github.com/nmsim/nmsim/neuron/internal/kernel"
	"github.com/nmsim/nmsim/registers"
)

// A pruned broadcast leaves in each neuron's distance a lower bound, which it
// takes from the sketches. It measures a neuron only when that bound cannot
// decide what is asked: under RBF whether the neuron fires, and otherwise whether
// it is the nearest. Under KNN all fire, and get their keys nearest first, as the
// search asks for them.

// pruning is the state that outlasts a broadcast.
type pruning struct {
	sketcher  *sketcher    // nil while pruning is off
	sketched  int          // how many of the first neurons have sketches that are up to date
	query     kernel.Query // the last vector's sketch
	backwards bool         // the direction of the last sweep
	deferred  []deferred
	payoff
}

// This many calls of reveal cost about as much as measuring every neuron, so the next one does that.
const mostReveals = 64

// boundPage is the sweep of a pruned broadcast.
func (c *Chain) boundPage(p *page, count int, j *job) {
	if p.hasKeys {
		clear(p.Key[:])
		p.hasKeys = false
	}
	var picked kernel.Set
	c.kernel.Bound(p.sketches, &p.Cells, count, &c.query, &picked, &p.verdict)
	if !p.verdict.InContext {
		return
	}
	p.work += count * boundCost
	if j.knn {
		return
	}
	mayFire := picked.List(new(kernel.List))
	c.refine(p, mayFire, &j.span)
	for _, n := range mayFire {
		if p.Dist[n] < p.AIF[n] {
			p.fire(n)
		}
	}
}

func (p *page) fire(n uint16) {
	p.verdict.Fire(&p.Cells, int(n))
	p.hasKeys = true
}

// refine replaces some bounds with distances, and gives the least of those.
func (c *Chain) refine(p *page, neurons []uint16, span *kernel.Span) uint16 {
	c.measureRows(p, neurons, span)
	least := uint16(registers.Undriven)
	for _, n := range neurons {
		least = min(least, p.Dist[n])
	}
	p.verdict.Nearest = min(p.verdict.Nearest, least)
	return least
}

// pick lists the neurons of page i from the horizon up to a distance, and leaves the page's Nearest beyond it.
func (c *Chain) pick(i int, upTo uint16, buffer *kernel.List) []uint16 {
	p, mesh := c.pages[i], kernel.Mesh{Context: contextOf(c.sentUnder), Least: c.horizon, Most: upTo}
	var picked kernel.Set
	p.verdict.Nearest = c.kernel.Sieve(&p.Cells, share(i, c.committedAtBroadcast), &mesh, &picked)
	return picked.List(buffer)
}

// nearest gives the least distance in context from the horizon on, or Undriven.
// Afterwards no neuron's bound is that low, unless it is the neuron's distance.
func (c *Chain) nearest() uint16 {
	if !c.pruned {
		return c.verdict.Nearest
	}
	pages, likeliest := c.pages[:pagesFor(c.committedAtBroadcast)], 0
	for i, p := range pages {
		if p.verdict.Nearest < pages[likeliest].verdict.Nearest {
			likeliest = i
		}
	}
	least := pages[likeliest].verdict.Nearest
	if least == registers.Undriven {
		return least
	}
	var buffer kernel.List
	span := spanOf(&c.lastVector, 0, c.lastLength, c.sentUnder)
	best := c.refine(pages[likeliest], c.pick(likeliest, least, &buffer), &span)
	for i, p := range pages {
		if p.verdict.Nearest <= best {
			best = min(best, c.refine(p, c.pick(i, best, &buffer), &span))
		}
	}
	return best
}

// lacksKeys reports whether some neurons that fired may have no key yet.
func (c *Chain) lacksKeys() bool { return c.pruned && c.knn }

// reveal gives their keys to the nearest neurons that lack them, or to all.
func (c *Chain) reveal() {
	c.reveals++
	distance := c.nearest()
	if distance == registers.Undriven || c.reveals > mostReveals {
		c.settle()
		return
	}
	var buffer kernel.List
	for i, p := range c.pages[:pagesFor(c.committedAtBroadcast)] {
		if p.verdict.Nearest == distance {
			for _, n := range c.pick(i, distance, &buffer) {
				p.fire(n)
			}
		}
	}
	c.horizon, c.byDistance.filled = distance+1, false
}
