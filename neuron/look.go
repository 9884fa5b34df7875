package neuron

import (
	"github.com/nmsim/nmsim/neuron/internal/kernel"
	"github.com/nmsim/nmsim/registers"
)

// Look gives neuron n as it stands, and changes nothing.
func (c *Chain) Look(n int) registers.Neuron {
	p, i := c.at(n)
	look := registers.Neuron{Distance: p.Dist[i]}
	look.NCR, look.AIF, look.MINIF, look.CAT = uint8(p.NCR[i]), p.AIF[i], p.MINIF[i], p.CAT[i]
	c.get(p, i, 0, look.Memory[:c.length])
	switch {
	case n == c.committed:
		look.State = registers.ReadyToLearn
		copy(look.Memory[c.buffered:], c.vector[c.buffered:c.index])
	case n < c.committed:
		look.State = registers.Committed
		c.catchUp(n, &look)
	}
	if c.phase != quiet && n < c.committedAtBroadcast && (p.Key[i] != 0 || c.knn && registers.InContext(look.NCR, c.sentUnder)) {
		look.Fires = true
		look.ID = c.status == registers.Identified
		look.UNC = look.Category() != c.verdict.And&registers.CategoryMask
	}
	return look
}

// catchUp takes into a look at neuron n the components that are deferred or buffered.
func (c *Chain) catchUp(n int, look *registers.Neuron) {
	for i := range c.deferred {
		if d := &c.deferred[i]; d.covers(n, look.NCR) {
			c.measureAlone(look, d.span())
		}
	}
	if c.buffered < c.index {
		c.measureAlone(look, c.span())
	}
}

// measureAlone puts the neuron in a group of its own, so that a look costs the same on any chain.
func (c *Chain) measureAlone(look *registers.Neuron, span kernel.Span) {
	var group [kernel.GroupBytes]byte
	scatter(group[:], 0, 0, look.Memory[:])
	dist, ncr := [kernel.GroupNeurons]uint16{look.Distance}, [kernel.GroupNeurons]uint16{uint16(look.NCR)}
	c.kernel.Measure(group[:], dist[:], ncr[:], 1, &span)
	look.Distance = dist[0]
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
