package dynclass

import (
	"errors"
	"fmt"
	"math"
	"slices"

	"github.com/nmsim/nmsim/dynclass/internal/rows"
)

// maxMagnitude bounds values and widths so that |x-c|²/g cannot overflow.
const maxMagnitude = 1e100

// ErrNoPrototypes is returned when there is nothing to classify against.
var ErrNoPrototypes = errors.New("no prototypes")

// A Network holds the prototypes. Equal ones share an RBF node, since a doubled
// node would only push the borders of its basin outwards.
//
// Run, Energy, LogEnergy and Gradient may be called from many goroutines at once;
// Add, Forget, WidthBound and Width change the Network.
type Network struct {
	dim, stride int
	nodeOf      []int32   // by prototype
	nodes       []node    // in order of creation
	centres     []float64 // one row for each node
	all         []int32   // the index of every node: 0, 1, 2...
	byHash      map[uint64][]int32
}

type node struct {
	first     int // the lowest prototype that it stands for
	low, high float64
	// The closest among the nodes before it, which is all that the width bound
	// needs and which adding a node never changes.
	closest  int32
	distance float64
	measured bool
}

// New returns a network with a copy of the prototypes, which count from 0.
func New(prototypes [][]float64) (*Network, error) {
	if len(prototypes) == 0 {
		return nil, ErrNoPrototypes
	}
	m, dim := len(prototypes), len(prototypes[0])
	if dim == 0 {
		return nil, errors.New("prototype 0 has no values")
	}
	n := &Network{dim: dim, stride: rows.Stride(dim), byHash: make(map[uint64][]int32, m)}
	if !slices.ContainsFunc(prototypes, func(p []float64) bool { return len(p) != dim }) {
		n.centres, n.nodes = make([]float64, 0, m*n.stride), make([]node, 0, m)
	}
	for _, p := range prototypes {
		if err := n.Add(p); err != nil {
			return nil, err
		}
	}
	return n, nil
}

// Len is the number of prototypes, duplicates included.
func (n *Network) Len() int { return len(n.nodeOf) }

// Prototype returns a copy of prototype i, or nil if there is none.
func (n *Network) Prototype(i int) []float64 {
	if i < 0 || i >= n.Len() {
		return nil
	}
	return slices.Clone(n.centre(n.nodeOf[i])[:n.dim])
}

// Add memorizes one more prototype, which takes the next index.
func (n *Network) Add(p []float64) error {
	if err := n.check(p); err != nil {
		return fmt.Errorf("prototype %d %w", n.Len(), err)
	}
	hash := hashOf(p)
	for _, k := range n.byHash[hash] {
		if slices.Equal(n.centre(k)[:n.dim], p) {
			n.nodeOf = append(n.nodeOf, k)
			return nil
		}
	}
	k := int32(len(n.nodes))
	n.nodes = append(n.nodes, node{first: n.Len(), low: slices.Min(p), high: slices.Max(p)})
	n.centres = append(append(n.centres, p...), make([]float64, n.stride-n.dim)...)
	n.all, n.nodeOf, n.byHash[hash] = append(n.all, k), append(n.nodeOf, k), append(n.byHash[hash], k)
	return nil
}

// Forget removes prototype i. Those after it move down one index.
func (n *Network) Forget(i int) error {
	if i < 0 || i >= n.Len() {
		return fmt.Errorf("no prototype %d among %d", i, n.Len())
	}
	gone := n.nodeOf[i]
	n.nodeOf = slices.Delete(n.nodeOf, i, i+1)
	if !slices.Contains(n.nodeOf, gone) {
		n.removeNode(gone)
	}
	for p, k := range slices.Backward(n.nodeOf) {
		n.nodes[k].first = p
	}
	return nil
}

func (n *Network) removeNode(gone int32) {
	hash := hashOf(n.centre(gone)[:n.dim])
	n.byHash[hash] = slices.DeleteFunc(n.byHash[hash], func(k int32) bool { return k == gone })
	if len(n.byHash[hash]) == 0 {
		delete(n.byHash, hash)
	}
	at := int(gone)
	n.nodes = slices.Delete(n.nodes, at, at+1)
	n.centres = slices.Delete(n.centres, at*n.stride, (at+1)*n.stride)
	n.all = n.all[:len(n.nodes)]

	renumber := func(k *int32) {
		if *k > gone {
			*k--
		}
	}
	for p := range n.nodeOf {
		renumber(&n.nodeOf[p])
	}
	for _, bucket := range n.byHash {
		for b := range bucket {
			renumber(&bucket[b])
		}
	}
	for k := range n.nodes {
		if n.nodes[k].closest == gone {
			n.nodes[k].measured = false
		}
		renumber(&n.nodes[k].closest)
	}
}

// WidthBound returns g_sup, half the smallest squared distance between two
// different prototypes (Eq. 14). At that width or above, the two share one maximum.
// With fewer than two different prototypes there is no bound, and ok is false.
//
// The first call compares every pair; later ones look only at what has changed.
func (n *Network) WidthBound() (bound float64, ok bool) {
	if len(n.nodes) < 2 {
		return 0, false
	}
	n.measure()
	closest := math.Inf(1)
	for _, node := range n.nodes {
		closest = min(closest, node.distance)
	}
	return closest / 2, true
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

// measure finds the closest earlier node of each node that lacks one. It goes
// through the earlier nodes in tiles that stay in the processor's cache.
func (n *Network) measure() {
	var stale []int32
	for k := range n.nodes {
		if node := &n.nodes[k]; !node.measured {
			node.closest, node.distance, node.measured = -1, math.Inf(1), true
			stale = append(stale, int32(k))
		}
	}
	const tileValues = 3072
	tile := max(tileValues/n.stride, 8)
	dist := make([]float64, min(tile, len(n.nodes)))
	for from := 0; len(stale) > 0; from += tile {
		for len(stale) > 0 && int(stale[0]) <= from {
			stale = stale[1:]
		}
		for _, k := range stale {
			earlier := n.all[from:min(from+tile, int(k))]
			rows.Distances(dist, n.centre(k), n.centres, earlier)
			for e, other := range earlier {
				if node := &n.nodes[k]; dist[e] < node.distance {
					node.closest, node.distance = other, dist[e]
				}
			}
		}
	}
}

func (n *Network) centre(k int32) []float64 { return n.centres[int(k)*n.stride:][:n.stride] }

// padded returns a copy of x as long as a stored row.
func (n *Network) padded(x []float64) []float64 {
	row := make([]float64, n.stride)
	copy(row, x)
	return row
}

// extent returns the smallest and the largest value in x and the prototypes.
func (n *Network) extent(x []float64) (low, high float64) {
	low, high = slices.Min(x), slices.Max(x)
	for k := range n.nodes {
		low, high = min(low, n.nodes[k].low), max(high, n.nodes[k].high)
	}
	return low, high
}

// check validates a vector. Its error is meant to follow the vector's name.
func (n *Network) check(x []float64) error {
	if len(x) != n.dim {
		return fmt.Errorf("has length %d, but the first prototype has length %d", len(x), n.dim)
	}
	for j, v := range x {
		if !(math.Abs(v) <= maxMagnitude) {
			return fmt.Errorf("has %g at index %d: values must be finite and within ±%g", v, j, maxMagnitude)
		}
	}
	return nil
}

func hashOf(p []float64) (hash uint64) {
	for _, v := range p {
		if v == 0 {
			v = 0 // -0 equals 0, and must hash like it
		}
		hash = (hash ^ hash>>29 ^ math.Float64bits(v)) * 0x9E3779B97F4A7C15
	}
	return hash
}
