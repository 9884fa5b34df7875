package neuron

import (
	"slices"

	"github.com/nmsim/nmsim/neuron/internal/kernel"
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
	vector          [registers.MaxLength]byte
	buffered, index int
	lastVector      [registers.MaxLength]byte
	lastLength      int
	wraps           int // of the index, since it was last set
	// Of the vector under way: its first index, its components that have reached
	// the neurons, and those of them since index 0.
	start, flushed, summed int
	survey                 survey

	phase phase
	broadcast
}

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
	c.eachPage(func(p *page) {
		clear(p.CAT[:])
		clear(p.Dist[:])
		clear(p.sinceForget[:])
	})
	c.survey.changed(0)
	c.committed, c.gcr, c.phase = 0, registers.DefaultGCR, quiet
}

// Look gives neuron n as it stands, and changes nothing.
func (c *Chain) Look(n int) registers.Neuron {
	p, i := c.at(n)
	look := registers.Neuron{Distance: p.Dist[i]}
	look.NCR, look.AIF, look.MINIF, look.CAT = uint8(p.NCR[i]), p.AIF[i], p.MINIF[i], p.CAT[i]
	gather(c.memoryOf(p), i, 0, look.Memory[:c.length])
	switch {
	case n == c.committed:
		look.State = registers.ReadyToLearn
		copy(look.Memory[c.buffered:], c.vector[c.buffered:c.index])
	case n < c.committed:
		look.State = registers.Committed
		look.Distance = c.distanceOnceFlushed(p, i)
	}
	if c.phase != quiet && n < c.committedAtBroadcast && p.Key[i] != 0 {
		look.Fires = true
		look.ID = c.status == registers.Identified
		look.UNC = look.Category() != c.verdict.And&registers.CategoryMask
	}
	return look
}

// distanceOnceFlushed measures a copy of one group, so that a look costs the same on any chain.
func (c *Chain) distanceOnceFlushed(p *page, i int) uint16 {
	first := i &^ (kernel.GroupNeurons - 1)
	dist := [kernel.GroupNeurons]uint16(p.Dist[first:])
	if c.buffered < c.index {
		c.kernel.Measure(c.memoryOf(p)[kernel.Offset(first, 0):], dist[:], p.NCR[first:], i-first+1, new(c.span()))
	}
	return dist[i-first]
}

// Contexts lists the NCRs of the committed neurons, in rising order.
func (c *Chain) Contexts() []uint8 {
	var used [256]bool
	for n := range c.committed {
		p, i := c.at(n)
		used[p.NCR[i]] = true
	}
	var contexts []uint8
	for ncr, isUsed := range used {
		if isUsed {
			contexts = append(contexts, uint8(ncr))
		}
	}
	return contexts
}
