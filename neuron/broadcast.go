package neuron

import (
	"runtime"
	"sync"
	"sync/atomic"

	"github.com/nmsim/nmsim/neuron/internal/kernel"
	"github.com/nmsim/nmsim/registers"
)

// A broadcast is what the last complete vector left behind.
type broadcast struct {
	committedAtBroadcast int
	sentUnder            uint8 // GCR
	verdict              kernel.Verdict
	status               registers.Status
	search
}

// Feed takes one component of a vector, and clears the status.
func (c *Chain) Feed(component byte) {
	c.phase = quiet
	c.vector[uint8(c.index)] = component
	c.index++
	if c.index == c.length {
		c.SkipComponents(0)
	}
}

// FeedAll is Feed for each of the components.
func (c *Chain) FeedAll(components []byte) {
	for len(components) > 0 {
		c.phase = quiet
		taken := copy(c.vector[c.index:c.length], components)
		components = components[taken:]
		c.index += taken
		if c.index == c.length {
			c.SkipComponents(0)
		}
	}
}

// Fire takes a vector's last component, and lets the neurons in context fire:
// those that it falls inside, or all of them under knn.
func (c *Chain) Fire(last byte, knn bool) {
	c.vector[c.index] = last
	c.index++
	c.lastLength = copy(c.lastVector[:], c.vector[:c.index])
	c.sweep(job{span: c.span(), judge: true, knn: knn})
	c.buffered = c.index
	c.SetIndex(0)

	c.committedAtBroadcast, c.sentUnder, c.verdict = c.committed, c.gcr, kernel.NoVerdict
	for _, p := range c.pages[:pagesFor(c.committedAtBroadcast)] {
		c.verdict.Merge(&p.verdict)
	}
	switch {
	case c.verdict.Least == 0:
		c.status = registers.Unknown
	case (c.verdict.And^c.verdict.Or)&registers.CategoryMask == 0:
		c.status = registers.Identified
	default:
		c.status = registers.Uncertain
	}
	c.phase = standing
	c.restart()
}

// Silence clears the status and drops the broadcast.
func (c *Chain) Silence() { c.phase = quiet }

// Status is the wired OR of the neurons' ID and UNC lines.
func (c *Chain) Status() registers.Status {
	if c.phase == quiet {
		return registers.Unknown
	}
	return c.status
}

// Agreed is the category that the firing neurons share, while the status is Identified.
func (c *Chain) Agreed() uint16 { return c.verdict.And & registers.CategoryMask }

// FiredAND is the AND of the CAT words of the neurons that last fired; all ones if none did.
func (c *Chain) FiredAND() uint16 { return c.verdict.And }

// FlagsDiffer reports whether some of those neurons are degenerated and some are not.
func (c *Chain) FlagsDiffer() bool {
	return c.verdict.Least != 0 && (c.verdict.And^c.verdict.Or)&registers.Degenerated != 0
}

// Standing reports whether the last vector can still be asked about, and learned.
func (c *Chain) Standing() bool { return c.phase == standing }

// NoneInContext reports whether the standing broadcast met committed neurons, but none in its context.
func (c *Chain) NoneInContext() bool {
	return c.phase == standing && c.committedAtBroadcast > 0 && !c.verdict.InContext
}

// LastVector is the last complete vector, up to its last component. One that
// was skipped holds what was last sent at that index.
func (c *Chain) LastVector() []byte { return c.lastVector[:c.lastLength] }

func (c *Chain) span() kernel.Span {
	s := kernel.Span{Vector: &c.vector, Lo: c.buffered, Hi: c.index, Lsup: c.gcr&registers.NormLsup != 0}
	if c.gcr&registers.ContextMask != 0 {
		s.Context = kernel.Context{Mask: 0xFF, Want: uint16(c.gcr)}
	}
	return s
}

// flush lets the buffered components reach the neurons.
func (c *Chain) flush() {
	if c.buffered < c.index {
		c.sweep(job{span: c.span()})
		c.start, c.flushed, c.summed = c.VectorStart(), c.Components(), c.Summed()
		c.buffered = c.index
	}
}

// A job is what a sweep does to each page.
type job struct {
	span       kernel.Span
	judge, knn bool
}

func (c *Chain) sweep(j job) {
	pages := pagesFor(c.committed)
	if workers := workersFor(pages, j.span.Hi-j.span.Lo); workers > 1 {
		shared := j
		spread(pages, workers, func(i int) { c.sweepPage(i, &shared) })
	} else {
		for i := range pages {
			c.sweepPage(i, &j)
		}
	}
	if !c.Full() {
		c.put(c.committed, j.span.Lo, c.vector[j.span.Lo:j.span.Hi])
	}
}

func (c *Chain) sweepPage(i int, j *job) {
	p, _ := c.own(i * pageNeurons)
	count := share(i, c.committed)
	c.kernel.Measure(c.memoryOf(p)[:], p.Dist[:], p.NCR[:], count, &j.span)
	if j.judge {
		c.kernel.Judge(&p.Cells, count, j.span.Context, j.knn, &p.verdict)
	}
}

// ReadLoop only reads the committed neurons' memory, on as many cores as a
// query uses. It is the floor that benchmarks hold a query against.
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
	return min(workers, runtime.GOMAXPROCS(0))
}

// spread visits each page once. Workers take batches as they come free, so that
// one that starts late delays no other.
func spread(pages, workers int, visit func(int)) {
	const batch = 4
	var taken atomic.Int64
	work := func() {
		for {
			end := int(taken.Add(batch))
			if end-batch >= pages {
				return
			}
			for i := end - batch; i < min(end, pages); i++ {
				visit(i)
			}
		}
	}
	var others sync.WaitGroup
	for range workers - 1 {
		others.Go(work)
	}
	work()
	others.Wait()
}
