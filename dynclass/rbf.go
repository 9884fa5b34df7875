package dynclass

import (
	"math"
	"slices"

	"gonum.org/v1/gonum/floats"

	"github.com/nmsim/nmsim/dynclass/internal/rows"
)

// An rbfLayer evaluates the RBF nodes along one run. It leaves out nodes so far
// below the most active one that together they weigh less than 1e-8.
type rbfLayer struct {
	centres   *rows.Table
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

	probe      *probe  // nil without an index
	unindexed  []int32 // the nodes that the probe does not find
	leastApart float64 // no two nodes are closer, squared
	screen     *screen // nil if the layer is small enough to evaluate in full

	found, aroundTop vicinity
	aroundNode       int32
	dist             []float64 // scratch
}

// A vicinity holds the nodes within a squared distance of a point, in rising order, with their distances.
type vicinity struct {
	nodes []int32
	dist  []float64
	limit float64
}

// screenAbove is the number of stored values from which screening pays.
const screenAbove = 4096

// newRBFLayer returns a layer with the network's centres, or with flawed ones if those are not nil.
func newRBFLayer(n *Network, flawed *rows.Table, width, magnitude float64) *rbfLayer {
	m := len(n.all)
	l := &rbfLayer{
		centres: n.centres, all: n.all, width: width,
		reach:     width * (18.4 + math.Log(float64(m))),
		magnitude: magnitude * math.Sqrt(float64(n.dim)),
		unindexed: n.all, aroundNode: -1,
	}
	if flawed != nil {
		l.centres = flawed
	} else if n.measured == m {
		l.leastApart = n.closest.distance
	}
	if flawed == nil && n.index != nil {
		l.probe, l.unindexed = &probe{index: n.index, centres: n.centres}, n.unindexed()
	}
	if m*n.stride > screenAbove && m > 8 {
		l.screen = &screen{margin: marginGrowth * l.reach}
	}
	return l
}

func (l *rbfLayer) centre(k int32) []float64 { return l.centres.Row(k, nil) }

// distances returns the squared distances from x to some nodes. It reuses the memory of an earlier result, which may be nil.
func (l *rbfLayer) distances(reuse, x []float64, nodes []int32) []float64 {
	dist := slices.Grow(reuse[:0], len(nodes))[:len(nodes)]
	l.centres.Distances(dist, x, nodes)
	return dist
}

// gather finds the nodes whose squared distance from x exceeds the least by no more than a margin.
func (l *rbfLayer) gather(v *vicinity, x []float64, margin float64) {
	// A margin that grows with the distance takes in few more nodes, and covers ties and the path's bends.
	limit := func(nearest float64) float64 { return nearest + max(margin, nearest/64, 2*l.rounding(nearest)) }
	v.nodes = v.nodes[:0]
	if l.probe != nil {
		v.nodes = l.probe.near(v.nodes, x, limit)
		slices.Sort(v.nodes)
	}
	v.nodes = append(v.nodes, l.unindexed...)
	v.dist = l.distances(v.dist, x, v.nodes)
	v.limit = limit(floats.Min(v.dist))
	count := 0
	for i, d := range v.dist {
		if d <= v.limit {
			v.nodes[count], v.dist[count] = v.nodes[i], d
			count++
		}
	}
	v.nodes, v.dist = v.nodes[:count], v.dist[:count]
}

// excite evaluates the layer at x.
func (l *rbfLayer) excite(x []float64) {
	candidates := l.all
	if l.screen != nil {
		candidates = l.screen.candidates(l, x)
	}
	if candidates == nil {
		l.gather(&l.found, x, l.screen.margin)
		l.weigh(l.found.nodes, l.found.dist)
		l.screen.anchorAt(l, x, &l.found)
		return
	}
	l.dist = l.distances(l.dist, x, candidates)
	l.weigh(candidates, l.dist)
	if l.screen != nil {
		l.screen.wasted += len(candidates) - len(l.active)
	}
}

// weigh finds the top node and the outputs, given the distances of every node that may matter.
func (l *rbfLayer) weigh(candidates []int32, dist []float64) {
	nearest := dist[0]
	for _, d := range dist {
		if d < nearest {
			nearest = d
		}
	}

	// Nodes that only rounding tells apart count as equal. Otherwise that rounding,
	// amplified, would choose the winner of a start on a boundary.
	rounding, reach, slope := l.rounding(nearest), l.reach, -1/l.width
	if cap(l.active) < len(dist) {
		room := min(2*len(dist), len(l.all))
		l.active, l.outputs = make([]int32, room), make([]float64, rows.Stride(room))
	}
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
}

// rounding bounds the error in a computed squared distance d.
func (l *rbfLayer) rounding(d float64) float64 { return 1e-13 * (d + l.magnitude*math.Sqrt(d)) }

// logEnergy is ln E at the last point.
func (l *rbfLayer) logEnergy() float64 { return math.Log(l.sum) - l.nearest/l.width }

// around returns the vicinity of the top node, to at least that squared distance.
func (l *rbfLayer) around(distance float64) *vicinity {
	v := &l.aroundTop
	switch {
	case l.aroundNode == l.top && distance <= v.limit:
	case distance < l.leastApart:
		*v = vicinity{append(v.nodes[:0], l.top), append(v.dist[:0], 0), math.Nextafter(l.leastApart, 0)}
	default:
		l.gather(v, l.centre(l.top), distance)
	}
	l.aroundNode = l.top
	return v
}

// crowded reports whether another node lies closer to the top one than a squared distance.
func (l *rbfLayer) crowded(distance float64) bool {
	v := l.around(distance)
	for i, k := range v.nodes {
		if v.dist[i] < distance && k != l.top {
			return true
		}
	}
	return false
}

// alone reports whether only the top node matters from the last point all the way
// to its centre. Gaps change linearly along that line, so its two ends decide.
func (l *rbfLayer) alone() bool { return len(l.active) == 1 && !l.crowded(l.reach) }
