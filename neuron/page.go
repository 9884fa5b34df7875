package neuron

import (
	"sync/atomic"

	"github.com/nmsim/nmsim/neuron/internal/kernel"
	"github.com/nmsim/nmsim/registers"
)

const pageNeurons = kernel.PageNeurons

type page struct {
	kernel.Cells
	extents
	memory  *kernel.Memory // nil while it is the blank page's
	verdict kernel.Verdict
	// shared is set once a clone reads the same memory, which each must then copy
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
	twin := &page{Cells: p.Cells, extents: p.extents, memory: p.memory, verdict: p.verdict}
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
		p.shared.Store(false)
	}
	return p.memory
}

// put writes components into neuron n's memory from lo on.
func (c *Chain) put(n, lo int, components []byte) {
	p, i := c.own(n)
	scatter(c.ownMemory(p), i, lo, components)
	p.note(i, lo, len(components))
	c.survey.changed(n)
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

// scatter stores components from lo on in a page's neuron n.
func scatter(memory *kernel.Memory, n, lo int, components []byte) {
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
func gather(memory *kernel.Memory, n, lo int, into []byte) {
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
