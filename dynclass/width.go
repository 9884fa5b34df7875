package dynclass

import "math"

// A pair is two nodes, and the squared distance between them.
type pair struct {
	earlier, later int32
	distance       float64
}

var noPair = pair{-1, -1, math.Inf(1)}

// improve replaces the pair if node k makes a closer one with an earlier node, and reports whether it did.
func (p *pair) improve(k int32, earlier []int32, dist []float64) (improved bool) {
	for i, other := range earlier {
		if dist[i] < p.distance {
			*p, improved = pair{other, k, dist[i]}, true
		}
	}
	return improved
}

// WidthBound returns g_sup, half the smallest squared distance between two
// different prototypes (Eq. 14). At that width or above, the two share one maximum.
// With fewer than two different prototypes there is no bound, and ok is false.
//
// The first call finds the closest pair, and indexes a large network, which speeds up its runs.
// Later calls look only at what has changed. If nothing has, they only read the network.
func (n *Network) WidthBound() (bound float64, ok bool) {
	if len(n.all) < 2 {
		return 0, false
	}
	n.measure()
	return n.closest.distance / 2, true
}

// Width returns the given fraction of the width bound. Where there is no bound,
// that of two opposite corners of the unit cube stands in.
func (n *Network) Width(fraction float64) float64 {
	bound, ok := n.WidthBound()
	if !ok {
		bound = float64(n.dim) / 2
	}
	return fraction * bound
}

const (
	// indexAbove is the number of nodes from which an index repays its making.
	indexAbove = 2048
	// reindexAfter is the number of new nodes that take as long to compare with all others as a new index takes to make.
	reindexAfter = 256
)

// measure brings the closest pair and the index up to date.
func (n *Network) measure() {
	m := len(n.all)
	switch {
	case m > indexAbove && (m-n.measured > reindexAfter || len(n.unindexed()) > m/8):
		n.index = newIndex(n)
		n.closest, n.measured = n.index.closestPair(n, int32(n.measured), n.closest), m
	case n.measured < m:
		n.compareNewNodes()
		n.measured = m
	}
}

// compareNewNodes goes through the earlier nodes in tiles that stay in the processor's cache.
func (n *Network) compareNewNodes() {
	const tileValues = 3072
	m, tile := len(n.all), max(tileValues/n.stride, 8)
	dist, spare := make([]float64, min(tile, m)), make([]float64, n.stride)
	for from := 0; from < m; from += tile {
		for _, k := range n.all[max(from+1, n.measured):] {
			earlier := n.all[from:min(from+tile, int(k))]
			n.centres.Distances(dist, n.centres.Row(k, spare), earlier)
			n.closest.improve(k, earlier, dist)
		}
	}
}

// unindexed returns the nodes that were added since the index was made, or all if there is none.
func (n *Network) unindexed() []int32 {
	if n.index == nil {
		return n.all
	}
	return n.all[len(n.index.nodes):]
}
