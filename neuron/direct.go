package neuron

import "github.com/nmsim/nmsim/registers"

// This file reaches into neurons directly, as Save/Restore mode does. Unless it
// says otherwise, a method needs no component buffered and no broadcast standing.

// NCR gives neuron n's context and norm.
func (c *Chain) NCR(n int) uint8 { p, i := c.at(n); return uint8(p.NCR[i]) }

// AIF gives neuron n's influence field.
func (c *Chain) AIF(n int) uint16 { p, i := c.at(n); return p.AIF[i] }

// MINIF gives neuron n's own smallest field.
func (c *Chain) MINIF(n int) uint16 { p, i := c.at(n); return p.MINIF[i] }

// CAT gives neuron n's CAT word.
func (c *Chain) CAT(n int) uint16 { p, i := c.at(n); return p.CAT[i] }

// SetNCR sets neuron n's context and norm.
func (c *Chain) SetNCR(n int, ncr uint8) {
	c.changing(n)
	p, i := c.own(n)
	p.NCR[i] = uint16(ncr)
}

// SetAIF sets neuron n's influence field.
func (c *Chain) SetAIF(n int, aif uint16) { p, i := c.own(n); p.AIF[i] = aif }

// SetMINIF sets neuron n's own smallest field.
func (c *Chain) SetMINIF(n int, minif uint16) { p, i := c.own(n); p.MINIF[i] = minif }

// SetCAT sets neuron n's CAT word, which may open or close a gap in the chain.
func (c *Chain) SetCAT(n int, word uint16) {
	p, i := c.own(n)
	if word&registers.CategoryMask == 0 {
		c.changing(n)
		p.CAT[i], c.committed = 0, min(c.committed, n)
		return
	}
	p.CAT[i] = word
	for !c.Full() && c.CAT(c.committed) != 0 {
		c.committed++
	}
}

// SetEveryCAT gives all neurons one category.
func (c *Chain) SetEveryCAT(category uint16) {
	c.changingAll()
	c.eachPage(func(p *page) {
		for n := range p.CAT {
			p.CAT[n] = category
		}
	})
	c.committed = 0
	if category != 0 {
		c.committed = c.size
	}
}

// Load reads neuron n's memory from the index on, and advances the index.
func (c *Chain) Load(n int, into []byte) {
	p, i := c.at(n)
	c.advance(into, func(lo int, run []byte) { c.get(p, i, lo, run) })
}

// Store writes neuron n's memory from the index on, and advances the index.
func (c *Chain) Store(n int, components []byte) {
	c.advance(components, func(lo int, run []byte) { c.put(n, lo, run) })
}

// StoreInAll is Store for every neuron.
func (c *Chain) StoreInAll(components []byte) {
	c.changingAll()
	c.ownMemory(c.blank)
	c.advance(components, func(lo int, run []byte) {
		c.eachPage(func(p *page) {
			for n := range min(pageNeurons, c.size) {
				p.note(n, lo, len(run))
				if p.memory != nil {
					scatter(c.ownMemory(p)[:], n, lo, run)
				}
			}
		})
	})
}

// StoreInCommitted writes one byte at the index in every committed neuron. The
// index stays, and it may be used at any time.
func (c *Chain) StoreInCommitted(component byte) {
	c.flush()
	for n := range c.committed {
		c.put(n, c.index, []byte{component})
	}
}

// advance moves the index over components, in runs that stop where it wraps.
func (c *Chain) advance(components []byte, visit func(lo int, run []byte)) {
	for len(components) > 0 {
		run := components[:min(len(components), c.length-c.index)]
		visit(c.index, run)
		c.SkipComponents(len(run))
		components = components[len(run):]
	}
}
