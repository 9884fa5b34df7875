package neuron

import (
	"github.com/nmsim/nmsim/neuron/internal/kernel"
	"github.com/nmsim/nmsim/registers"
	"github.com/nmsim/nmsim/registers/cores"
)

// span is the buffered components.
func (c *Chain) span() kernel.Span { return spanOf(&c.vector, c.buffered, c.index, c.gcr) }

func spanOf(v *vector, lo, hi int, gcr uint8) kernel.Span {
	return kernel.Span{Vector: v, Lo: lo, Hi: hi, Lsup: gcr&registers.NormLsup != 0, Context: contextOf(gcr)}
}

func contextOf(gcr uint8) kernel.Context {
	if gcr&registers.ContextMask == 0 {
		return kernel.Context{}
	}
	return kernel.Context{Mask: 0xFF, Want: uint16(gcr)}
}

// flush lets the buffered components reach the neurons.
func (c *Chain) flush() {
	if c.buffered < c.index {
		c.sweep(&job{})
		c.start, c.flushed, c.summed = c.VectorStart(), c.Components(), c.Summed()
		c.buffered = c.index
	}
}

// A job is what a sweep does to each page.
type job struct {
	span              kernel.Span
	neurons           int
	judge, knn, prune bool
}

// sweep takes the buffered components into the committed neurons, and into the one that is ready to learn.
func (c *Chain) sweep(j *job) {
	j.span = c.span()
	j.neurons = c.committed
	if j.span.Lo != 0 {
		c.stopPruning() // These distances carry on from the old ones.
	}
	c.replaceDeferred()
	j.prune = j.judge && c.sketcher.serves(&j.span)
	c.pruned = j.prune
	if j.prune {
		c.updateSketches()
		c.query = c.sketcher.query(&c.vector, j.span.Context, j.knn)
		c.deferred = append(c.deferred, deferred{c.vector, c.index, c.committed, c.gcr})
	}
	c.sweepPages(j)
	if !c.Full() {
		c.put(c.committed, j.span.Lo, c.vector[j.span.Lo:j.span.Hi])
	}
}

func (c *Chain) sweepPages(j *job) {
	pages, read := pagesFor(j.neurons), j.span.Hi-j.span.Lo
	if j.prune {
		read = kernel.SketchBytes
	}
	if workers := workersFor(pages, read); workers > 1 {
		shared := *j
		spread(pages, workers, func(i int) { c.sweepPage(i, &shared) })
		return
	}
	// Every other pruned sweep runs backwards, and so starts with the sketches that are still in the cache.
	c.backwards = j.prune && !c.backwards
	for i := range pages {
		if c.backwards {
			i = pages - 1 - i
		}
		c.sweepPage(i, j)
	}
}

func (c *Chain) sweepPage(i int, j *job) {
	p, _ := c.own(i * pageNeurons)
	count := share(i, j.neurons)
	switch {
	case j.prune:
		c.boundPage(p, count, j)
		return
	case p.inRows():
		c.sweepRows(p, count, &j.span)
	default:
		c.kernel.Measure(c.memoryOf(p)[:], p.Dist[:], p.NCR[:], count, &j.span)
	}
	if j.judge {
		c.kernel.Judge(&p.Cells, count, j.span.Context, j.knn, &p.verdict)
		p.hasKeys = true
	}
}

func (c *Chain) sweepRows(p *page, count int, span *kernel.Span) {
	inContext := make([]uint16, 0, pageNeurons)
	for n, ncr := range p.NCR[:count] {
		if span.Context.Has(ncr) {
			inContext = append(inContext, uint16(n))
		}
	}
	c.measureRows(p, inContext, span)
}

func (c *Chain) measureRows(p *page, neurons []uint16, span *kernel.Span) {
	c.kernel.MeasureRows(p.memory, &p.Cells, neurons, span)
	p.work += len(neurons) * rowCost(span.Hi)
}

// ReadLoop only reads the committed neurons' memory, on as many cores as a
// sweep uses. It is the floor under a query that is not pruned, for benchmarks.
func (c *Chain) ReadLoop() {
	pages := pagesFor(c.committed)
	if workers := workersFor(pages, c.length); workers > 1 {
		spread(pages, workers, c.touchPage)
		return
	}
	for i := range pages {
		c.touchPage(i)
	}
}

func (c *Chain) touchPage(i int) {
	p, _ := c.at(i * pageNeurons)
	c.kernel.Touch(c.memoryOf(p), share(i, c.committed))
}

// workersFor gives each core enough to repay the cost of waking it.
func workersFor(pages, components int) int {
	const cellBytes, bytesPerWorker = 32, 4 << 20
	workers := pages * (components + cellBytes) / (bytesPerWorker / pageNeurons)
	if workers < 2 {
		return 1
	}
	return min(workers, cores.Count())
}

// spread visits each page once. A worker takes a few at a time, since one is little work.
func spread(pages, workers int, visit func(int)) {
	const batch = 4
	cores.Each((pages+batch-1)/batch, workers, func(job int) {
		for i := job * batch; i < min((job+1)*batch, pages); i++ {
			visit(i)
		}
	})
}
