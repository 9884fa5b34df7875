package neuron

import (
	"slices"

	"github.com/nmsim/nmsim/registers"
)

// Leftovers says whether some bytes of memory hold what nobody put there for the present knowledge.
type Leftovers struct {
	Unwritten bool // a byte was never written since the reset
	Stale     bool // a byte is not 0, and was last written before a Forget
}

// extents records, for each neuron of a page, how many of its first bytes have been written.
type extents struct {
	sinceReset, sinceForget [pageNeurons]uint16
}

// note records a write. Bytes that a write skips count as unwritten, but not as stale.
func (e *extents) note(n, lo, count int) {
	end := uint16(lo + count)
	if lo <= int(e.sinceReset[n]) {
		e.sinceReset[n] = max(e.sinceReset[n], end)
	}
	e.sinceForget[n] = max(e.sinceForget[n], end)
}

// Leftovers looks at the bytes of neuron n from lo up to hi.
func (c *Chain) Leftovers(n, lo, hi int) Leftovers {
	p, i := c.at(n)
	return Leftovers{Unwritten: hi > int(p.sinceReset[i]), Stale: c.firstStale(n, lo, hi) < hi}
}

// firstStale gives the index of neuron n's first stale byte from lo on, or hi if there is none before it.
func (c *Chain) firstStale(n, lo, hi int) int {
	p, i := c.at(n)
	lo = max(lo, int(p.sinceForget[i]))
	if lo >= hi {
		return hi
	}
	var memory vector
	c.get(p, i, lo, memory[lo:hi])
	if at := slices.IndexFunc(memory[lo:hi], func(b byte) bool { return b != 0 }); at >= 0 {
		return lo + at
	}
	return hi
}

// A survey sums up the leftovers of the first committed neurons, so that a vector need not look at each.
type survey struct {
	neurons int
	byNCR   [256]tails
	all     tails
}

// tails are the lengths from the first leftover of each kind to the end of a neuron.
type tails struct{ unwritten, stale uint16 }

func (t *tails) include(other tails) {
	t.unwritten, t.stale = max(t.unwritten, other.unwritten), max(t.stale, other.stale)
}

// changed discards the survey if it covers neuron n.
func (s *survey) changed(n int) {
	if n < s.neurons {
		*s = survey{}
	}
}

// LeftoversMet looks at the bytes that the last vector was compared with.
func (c *Chain) LeftoversMet() Leftovers {
	s := &c.survey
	for ; s.neurons < c.committed; s.neurons++ {
		p, i := c.at(s.neurons)
		t := tails{uint16(c.length) - p.sinceReset[i], uint16(c.length - c.firstStale(s.neurons, 0, c.length))}
		s.byNCR[p.NCR[i]].include(t)
		s.all.include(t)
	}
	met, unreached := s.byNCR[c.gcr], uint16(c.length-c.lastLength)
	if c.gcr&registers.ContextMask == 0 {
		met = s.all
	}
	return Leftovers{Unwritten: met.unwritten > unreached, Stale: met.stale > unreached}
}
