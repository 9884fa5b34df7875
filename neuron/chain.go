package neuron

import (
	"slices"

	"github.com/nmsim/nmsim/registers"
)

// A Chain is a row of neurons, numbered from 0.
type Chain struct {
	size, length int
	kernel       Kernel

	pages     []*page // nil for one that is still like blank
	blank     *page
	committed int

	gcr uint8
	// Components buffered..index of vector have not reached the neurons yet.
	vector          vector
	buffered, index int
	lastVector      vector
	lastLength      int
	wraps           int // of the index, since it was last set
	// Of the vector under way: its first index, its components that have reached
	// the neurons, and those of them since index 0.
	start, flushed, summed int
	survey                 survey

	pruning
	phase phase
	broadcast
}

type vector = [registers.MaxLength]byte

// A phase is how much of the last vector's outcome still stands.
type phase uint8

const (
	quiet    phase = iota // nothing
	dropped               // the status, and who fired
	standing              // also the pending answers
)

// NewChain makes size neurons of length bytes each, as after reset.
func NewChain(size, length int, k Kernel) *Chain {
	return &Chain{
		size: size, length: length, kernel: k,
		pages: make([]*page, pagesFor(size)), blank: newBlankPage(),
		gcr: registers.DefaultGCR,
	}
}

// Recycle gives a new chain the first page of one that will not be used again.
// Allocating it would take many times longer than the silicon's reset.
func (c *Chain) Recycle(old *Chain) {
	if p := old.pages[0]; p != nil && p.memory != nil && !p.shared.Load() {
		clear(p.memory[:])
		*p = page{Cells: c.blank.Cells, memory: p.memory}
		c.pages[0] = p
	}
}

// Clone makes an independent copy. Memory is copied a page at a time, as either writes it.
func (c *Chain) Clone() *Chain {
	twin := *c
	twin.blank = c.blank.clone()
	twin.pages = make([]*page, len(c.pages))
	for i, p := range c.pages {
		if p != nil {
			twin.pages[i] = p.clone()
		}
	}
	twin.byDistance.pages = slices.Clone(c.byDistance.pages)
	twin.byWord.pages = slices.Clone(c.byWord.pages)
	twin.answered.pages = slices.Clone(c.answered.pages)
	twin.deferred = slices.Clone(c.deferred)
	return &twin
}

// Size is the number of neurons.
func (c *Chain) Size() int { return c.size }

// Committed counts the neurons before the first of category 0, which is ready to learn.
func (c *Chain) Committed() int { return c.committed }

// Full reports whether no neuron is ready to learn.
func (c *Chain) Full() bool { return c.committed == c.size }

// GCR is the context and norm that components are taken in under.
func (c *Chain) GCR() uint8 { return c.gcr }

// SetGCR changes them from the next component on.
func (c *Chain) SetGCR(gcr uint8) {
	c.flush()
	c.gcr = gcr
}

// Index is that of the next component.
func (c *Chain) Index() int { return c.index }

// UnwrappedIndex is what the index would be, had it not wrapped since it was last set.
func (c *Chain) UnwrappedIndex() int { return c.wraps*c.length + c.index }

// SetIndex moves the index, modulo the neurons' length. A move to 0 abandons the vector under way.
func (c *Chain) SetIndex(index int) {
	c.flush()
	if index >= c.length {
		index %= c.length
	}
	c.buffered, c.index, c.wraps = index, index, 0
	if index == 0 {
		c.flushed, c.summed = 0, 0
	}
}

// SkipComponents advances the index as components would, and stores none.
func (c *Chain) SkipComponents(count int) {
	c.flush()
	c.index += count
	for ; c.index >= c.length; c.index -= c.length {
		c.wraps++
		c.summed = 0
	}
	c.buffered = c.index
}

// Components counts those of the vector that awaits its last one.
func (c *Chain) Components() int { return c.flushed + c.index - c.buffered }

// Summed counts those of them that the distances hold: the ones since index 0.
func (c *Chain) Summed() int { return c.summed + c.index - c.buffered }

// VectorStart is the index at which that vector began, or at which the next will.
func (c *Chain) VectorStart() int {
	if c.flushed > 0 {
		return c.start
	}
	return c.buffered
}

// Forget uncommits every neuron, and zeroes its distance. Memory stays.
func (c *Chain) Forget() {
	c.SetIndex(0)
	c.deferred, c.payoff = c.deferred[:0], payoff{eager: c.eager}
	c.changingAll()
	c.eachPage(func(p *page) {
		clear(p.CAT[:])
		clear(p.Dist[:])
		clear(p.sinceForget[:])
	})
	c.committed, c.gcr, c.phase = 0, registers.DefaultGCR, quiet
}

// changing is called before neuron n's memory or context changes, or before it is uncommitted.
func (c *Chain) changing(n int) {
	if n < c.committed {
		c.settle()
	}
	c.sketched = min(c.sketched, n)
	c.survey.changed(n)
}

func (c *Chain) changingAll() {
	c.stopPruning()
	c.survey.changed(0)
}
