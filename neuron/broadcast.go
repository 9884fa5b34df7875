package neuron

import (
	"github.com/nmsim/nmsim/neuron/internal/kernel"
	"github.com/nmsim/nmsim/registers"
)

// A broadcast is what the last complete vector left behind.
type broadcast struct {
	committedAtBroadcast int
	sentUnder            uint8 // GCR
	knn                  bool
	verdict              kernel.Verdict
	status               registers.Status
	search

	pruned  bool   // some distances are only lower bounds
	horizon uint16 // under KNN, only the neurons nearer than this have their keys yet
	reveals int    // how often the horizon has moved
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
	c.phase = quiet
	if c.Pruning() {
		c.reviewPruning()
	}
	afresh := c.buffered == 0
	c.vector[c.index] = last
	c.index++
	c.lastLength = copy(c.lastVector[:], c.vector[:c.index])
	c.sweep(&job{judge: true, knn: knn})
	c.buffered = c.index
	c.SetIndex(0)

	c.committedAtBroadcast, c.sentUnder, c.knn, c.horizon, c.reveals = c.committed, c.gcr, knn, 0, 0
	c.gatherVerdicts()
	switch {
	case !c.verdict.Fired():
		c.status = registers.Unknown
	case (c.verdict.And^c.verdict.Or)&registers.CategoryMask == 0:
		c.status = registers.Identified
	default:
		c.status = registers.Uncertain
	}
	c.phase = standing
	c.restart()
	if afresh {
		c.considerPruning()
	}
}

func (c *Chain) gatherVerdicts() {
	c.verdict = kernel.NoVerdict
	for _, p := range c.pages[:pagesFor(c.committedAtBroadcast)] {
		c.verdict.Merge(&p.verdict)
	}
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
	return c.verdict.Fired() && (c.verdict.And^c.verdict.Or)&registers.Degenerated != 0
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
