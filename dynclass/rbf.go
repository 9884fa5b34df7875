package dynclass

import (
	"math"

	"gonum.org/v1/gonum/floats"

	"github.com/nmsim/nmsim/dynclass/internal/rows"
)

// An rbfLayer evaluates the RBF nodes along one run. It leaves out nodes so far
// below the most active one that together they weigh less than 1e-8.
type rbfLayer struct {
	centres   []float64
	stride    int
	all       []int32
	width     float64
	reach     float64 // how much farther than the top node, squared, a node may be and matter
	magnitude float64 // of a typical point, for judging rounding errors

	// What the last call of excite found.
	top     int32
	nearest float64   // squared distance to the top node
	tied    bool      // another node is as near, to within rounding
	active  []int32   // the nodes that matter
	outputs []float64 // their r_i, divided by the top node's
	sum     float64   // of outputs

	dist    []float64 // scratch
	spacing spacing
	screen  *screen // nil if the layer is small enough to evaluate in full
}

// A spacing holds the squared distances from one node to all.
type spacing struct {
	from    int32
	to      []float64
	closest float64 // among the others
}

// screenAbove is the number of stored values from which screening pays.
const screenAbove = 4096

func newRBFLayer(n *Network, centres []float64, width, magnitude float64) *rbfLayer {
	m := len(n.all)
	l := &rbfLayer{
		centres: centres, stride: n.stride, all: n.all, width: width,
		reach:     width * (18.4 + math.Log(float64(m))),
		magnitude: magnitude * math.Sqrt(float64(n.dim)),
		active:    make([]int32, m), outputs: make([]float64, rows.Stride(m)), dist: make([]float64, m),
		spacing: spacing{from: -1, to: make([]float64, m)},
	}
	if len(centres) > screenAbove && m > 8 {
		l.screen = newScreen(m, n.stride)
	}
	return l
}

func (l *rbfLayer) centre(k int32) []float64 { return l.centres[int(k)*l.stride:][:l.stride] }

// excite evaluates the layer at x.
func (l *rbfLayer) excite(x []float64) {
	candidates, screened := l.all, l.screen != nil && l.screen.worthKeeping()
	if screened {
		candidates = l.screen.candidates(l, x)
	}
	dist := l.dist[:len(candidates)]
	rows.Distances(dist, x, l.centres, candidates)
	nearest := dist[0]
	for _, d := range dist {
		if d < nearest {
			nearest = d
		}
	}

	// Nodes that only rounding tells apart count as equal. Otherwise that rounding,
	// amplified, would choose the winner of a start on a boundary.
	rounding, reach, slope := l.rounding(nearest), l.reach, -1/l.width
	active, outputs := l.active[:len(dist)], l.outputs[:len(dist)]
	count, tops := 0, 0
	for i, d := range dist {
		gap := d - nearest
		if gap <= rounding {
			gap, tops = 0, tops+1
			if tops == 1 {
				l.top = candidates[i]
			}
		}
		active[count], outputs[count] = candidates[i], gap*slope
		if gap < reach {
			count++
		}
	}
	l.nearest, l.tied, l.active, l.outputs = nearest, tops > 1, active[:count], outputs[:count]
	rows.Exp(l.outputs)
	l.sum = floats.Sum(l.outputs)

	if screened {
		l.screen.wasted += len(candidates) - count
	} else if l.screen != nil {
		l.screen.anchorAt(l, x)
	}
}

// rounding bounds the error in a computed squared distance d.
func (l *rbfLayer) rounding(d float64) float64 { return 1e-13 * (d + l.magnitude*math.Sqrt(d)) }

// logEnergy is ln E at the last point.
func (l *rbfLayer) logEnergy() float64 { return math.Log(l.sum) - l.nearest/l.width }

// around returns the spacing of the top node.
func (l *rbfLayer) around() *spacing {
	s := &l.spacing
	if s.from != l.top {
		s.from, s.closest = l.top, math.Inf(1)
		rows.Distances(s.to, l.centre(l.top), l.centres, l.all)
		for k, d := range s.to {
			if d < s.closest && int32(k) != l.top {
				s.closest = d
			}
		}
	}
	return s
}

// alone reports whether only the top node matters from the last point all the way
// to its centre. Gaps change linearly along that line, so its two ends decide.
func (l *rbfLayer) alone() bool { return len(l.active) == 1 && l.around().closest >= l.reach }

// A screen proves most nodes irrelevant without reading their centres.
//
// It is set at a point p, where node a is the top one. Any x is c_a + α(p - c_a) + e,
// with e small while the state heads for c_a. For a node at squared distance D from
// c_a, whose gap behind a was G at p, the gap at x is at least αG + (1-α)D - 2|e|√D.
type screen struct {
	anchor  []float64 // c_a
	heading []float64 // p - c_a
	length  float64   // of heading, squared
	slack   float64   // for rounding
	nodes   []screenedNode
	passed  []int32
	wasted  int // candidates since it was set that turned out not to matter
}

type screenedNode struct{ gap, apart, rootApart float64 }

func newScreen(m, stride int) *screen {
	return &screen{heading: make([]float64, stride), nodes: make([]screenedNode, m), passed: make([]int32, m)}
}

// worthKeeping reports whether the wasted candidates have cost less than a new screen would.
func (s *screen) worthKeeping() bool { return s.anchor != nil && s.wasted < 2*len(s.nodes) }

// anchorAt sets the screen at x, where l has just evaluated every node.
func (s *screen) anchorAt(l *rbfLayer, x []float64) {
	s.anchor, s.length, s.slack, s.wasted = l.centre(l.top), l.nearest, 4*l.rounding(l.nearest), 0
	for j, c := range s.anchor {
		s.heading[j] = x[j] - c
	}
	for k, apart := range l.around().to {
		s.nodes[k] = screenedNode{gap: l.dist[k] - l.nearest, apart: apart, rootApart: math.Sqrt(apart)}
	}
}

// candidates returns every node that may matter at x, the anchor always among them.
func (s *screen) candidates(l *rbfLayer, x []float64) []int32 {
	var along, aside float64
	if s.length > 0 {
		for j, c := range s.anchor {
			along += (x[j] - c) * s.heading[j]
		}
		along /= s.length
	}
	for j, c := range s.anchor {
		e := x[j] - c - along*s.heading[j]
		aside += e * e
	}
	aside = 2*math.Sqrt(aside) + 1e-12*l.magnitude
	limit, passed := l.reach+s.slack, s.passed[:0]
	for k, node := range s.nodes {
		if node.apart == 0 || along*node.gap+(1-along)*node.apart-aside*node.rootApart < limit {
			passed = append(passed, int32(k))
		}
	}
	return passed
}
