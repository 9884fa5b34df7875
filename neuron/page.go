package neuron

import (
	"slices"
	"sync/atomic"

	"github.com/nmsim/nmsim/neuron/internal/kernel"
	"github.com/nmsim/nmsim/registers"
)

const pageNeurons = kernel.PageNeurons

type page struct {
	kernel.Cells
	extents
	memory *kernel.Memory // nil while it is the blank page's
	// A page that is pruned has sketches, and its memory lies in rows.
	sketches *kernel.Sketches
	verdict  kernel.Verdict
	hasKeys  bool // false only if every key is 0
	work     int  // spent on pruning since the last review
	// shared is set once a clone reads the same memory and sketches, which each must then copy
	// before it writes. It is atomic so that one chain can be cloned from many goroutines.
	shared atomic.Bool
}

// zeroMemory is never written.
var zeroMemory kernel.Memory

func newBlankPage() *page {
	p := new(page)
	for n := range pageNeurons {
		p.NCR[n], p.AIF[n], p.MINIF[n] = registers.DefaultGCR, registers.DefaultMAXIF, registers.DefaultMINIF
	}
	return p
}

func (p *page) clone() *page {
	twin := &page{Cells: p.Cells, extents: p.extents, memory: p.memory, sketches: p.sketches, verdict: p.verdict, hasKeys: p.hasKeys}
	p.shared.Store(true)
	twin.shared.Store(true)
	return twin
}

func pagesFor(neurons int) int { return (neurons + pageNeurons - 1) / pageNeurons }

// share is how many of the chain's first neurons lie on page i.
func share(i, neurons int) int { return min(pageNeurons, neurons-i*pageNeurons) }

// at gives neuron n's page, to read, and its place there.
func (c *Chain) at(n int) (*page, int) {
	if p := c.pages[n/pageNeurons]; p != nil {
		return p, n % pageNeurons
	}
	return c.blank, n % pageNeurons
}

// own gives neuron n's page, to change, and its place there.
func (c *Chain) own(n int) (*page, int) {
	slot := &c.pages[n/pageNeurons]
	if *slot == nil {
		*slot = &page{Cells: c.blank.Cells, extents: c.blank.extents}
	}
	return *slot, n % pageNeurons
}

func (c *Chain) memoryOf(p *page) *kernel.Memory {
	switch {
	case p.memory != nil:
		return p.memory
	case c.blank.memory != nil:
		return c.blank.memory
	}
	return &zeroMemory
}

func (c *Chain) ownMemory(p *page) *kernel.Memory {
	if p.memory == nil || p.shared.Load() {
		p.memory = new(*c.memoryOf(p))
		if p.inRows() {
			p.sketches = new(*p.sketches)
		}
		p.shared.Store(false)
	}
	return p.memory
}

// put writes components into neuron n's memory from lo on.
func (c *Chain) put(n, lo int, components []byte) {
	c.changing(n)
	p, i := c.own(n)
	if memory := c.ownMemory(p); p.inRows() {
		copy(memory[i*kernel.NeuronBytes+lo:], components)
	} else {
		scatter(memory[:], i, lo, components)
	}
	p.note(i, lo, len(components))
}

// get reads the memory of a page's neuron i from lo on.
func (c *Chain) get(p *page, i, lo int, into []byte) {
	if p.inRows() {
		copy(into, p.memory[i*kernel.NeuronBytes+lo:])
	} else {
		gather(c.memoryOf(p)[:], i, lo, into)
	}
}

func (p *page) inRows() bool { return p.sketches != nil }

// arrange lays a page's memory out in rows, with room for sketches, or interleaves it again.
func (c *Chain) arrange(p *page, inRows bool) {
	if inRows == p.inRows() {
		return
	}
	for group := range slices.Chunk(c.ownMemory(p)[:], kernel.GroupBytes) {
		old := [kernel.GroupBytes]byte(group)
		for n := range kernel.GroupNeurons {
			if lo, hi := n*kernel.NeuronBytes, (n+1)*kernel.NeuronBytes; inRows {
				gather(old[:], n, 0, group[lo:hi])
			} else {
				scatter(group, n, 0, old[lo:hi])
			}
		}
	}
	p.sketches = nil
	if inRows {
		p.sketches = new(kernel.Sketches)
	}
}

// eachPage visits every page that exists, the blank one included.
func (c *Chain) eachPage(visit func(*page)) {
	for _, p := range c.pages {
		if p != nil {
			visit(p)
		}
	}
	visit(c.blank)
}

// scatter stores components from lo on in neuron n of interleaved memory.
func scatter(memory []byte, n, lo int, components []byte) {
	for ; len(components) > 0 && lo%kernel.ChunkBytes != 0; lo, components = lo+1, components[1:] {
		memory[kernel.Offset(n, lo)] = components[0]
	}
	at := kernel.Offset(n, lo)
	for ; len(components) >= kernel.ChunkBytes; at, components = at+kernel.RowBytes, components[kernel.ChunkBytes:] {
		*(*[kernel.ChunkBytes]byte)(memory[at:]) = [kernel.ChunkBytes]byte(components)
	}
	for i, b := range components {
		memory[at+i] = b
	}
}

// gather is the reverse of scatter.
func gather(memory []byte, n, lo int, into []byte) {
	for ; len(into) > 0 && lo%kernel.ChunkBytes != 0; lo, into = lo+1, into[1:] {
		into[0] = memory[kernel.Offset(n, lo)]
	}
	at := kernel.Offset(n, lo)
	for ; len(into) >= kernel.ChunkBytes; at, into = at+kernel.RowBytes, into[kernel.ChunkBytes:] {
		*(*[kernel.ChunkBytes]byte)(into) = [kernel.ChunkBytes]byte(memory[at:])
	}
	for i := range into {
		into[i] = memory[at+i]
	}
}
