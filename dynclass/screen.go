package dynclass

import (
	"math"
	"slices"

	"github.com/nmsim/nmsim/dynclass/internal/rows"
)

// A screen proves most nodes irrelevant without reading their centres.
//
// It is set at a point p, where node a is the top one. Any x is c_a + α(p - c_a) + e,
// with e small while the state heads for c_a. For a node at squared distance D from
// c_a, whose gap behind a was G at p, the gap at x is at least αG + (1-α)D - 2|e|√D.
//
// It lists the nodes whose G or D is small, and bounds all the others at once.
type screen struct {
	anchor, start []float64 // c_a and p
	length        float64   // from one to the other, squared
	slack         float64   // for rounding

	listed               []screenedNode
	leastGap, leastApart float64 // of the nodes that are not listed
	margin               float64 // that of the next listing

	passed []int32
	wasted int // candidates since it was set that turned out not to matter
}

type screenedNode struct {
	node                  int32
	gap, apart, rootApart float64
}

// marginGrowth is a screen's first margin in reaches, and the factor by which one that was too narrow grows.
const marginGrowth = 4

// anchorAt sets the screen at x, where l has just evaluated the nodes in found.
func (s *screen) anchorAt(l *rbfLayer, x []float64, found *vicinity) {
	around := l.around(s.margin)
	s.anchor, s.start, s.slack, s.wasted = l.centre(l.top), append(s.start[:0], x...), 4*l.rounding(l.nearest), 0
	s.length, s.leastGap, s.leastApart = rows.Distance(x, s.anchor), found.limit-l.nearest, around.limit

	nodes, toStart, toAnchor := found.nodes, found.dist, around.dist
	if !slices.Equal(nodes, around.nodes) {
		nodes = slices.Concat(nodes, around.nodes)
		slices.Sort(nodes)
		nodes = slices.Compact(nodes)
		toStart, toAnchor = l.distances(nil, x, nodes), l.distances(nil, s.anchor, nodes)
	}
	s.listed, s.passed = slices.Grow(s.listed[:0], len(nodes)), slices.Grow(s.passed[:0], len(nodes))
	for i, k := range nodes {
		s.listed = append(s.listed, screenedNode{k, toStart[i] - l.nearest, toAnchor[i], math.Sqrt(toAnchor[i])})
	}
}

// candidates returns every node that may matter at x, the anchor always among them.
// It returns nil if the screen has to be set anew.
func (s *screen) candidates(l *rbfLayer, x []float64) []int32 {
	// Wasted candidates may cost as much as a new screen would.
	if s.anchor == nil || s.wasted >= 2*len(l.all) {
		return nil
	}
	// α and e follow from the sides of the triangle, by the law of cosines.
	toAnchor, toStart := rows.Distance(x, s.anchor), rows.Distance(x, s.start)
	var along float64
	dot := (toAnchor + s.length - toStart) / 2
	if s.length > 0 {
		along = dot / s.length
	}
	twiceAside := func(along float64) float64 {
		doubt := 1e-15 * float64(len(x)+8) * (1 + math.Abs(along)) * (toAnchor + s.length + toStart + math.Abs(along)*s.length)
		return 2*math.Sqrt(max(toAnchor-along*(2*dot-along*s.length), 0)+doubt) + 1e-12*l.magnitude
	}
	limit := l.reach + s.slack + 4*l.rounding(toAnchor)
	if len(s.listed) < len(l.all) {
		along := min(max(along, 0), 1) // A bound on G is of use only where α is not negative.
		if !(s.leastUnlistedGap(along, twiceAside(along)) > 2*limit) {
			s.margin *= marginGrowth
			return nil
		}
	}
	aside, passed := twiceAside(along), s.passed[:0]
	for _, n := range s.listed {
		if n.apart == 0 || !(along*n.gap+(1-along)*n.apart-aside*n.rootApart >= limit) {
			passed = append(passed, n.node)
		}
	}
	return passed
}

// leastUnlistedGap minimizes the bound, which is a parabola in √D. It is not a number if there is no least.
func (s *screen) leastUnlistedGap(along, twiceAside float64) float64 {
	root := max(twiceAside/2/(1-along), math.Sqrt(s.leastApart))
	return along*s.leastGap + root*((1-along)*root-twiceAside)
}
