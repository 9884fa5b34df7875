package dynclass

import (
	"errors"
	"fmt"
	"math"
	"math/bits"
	"slices"
	"sync"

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
	nodeOf      []int32     // by prototype
	firstOf     []int       // by node, in order of creation: the lowest prototype that it stands for
	centres     *rows.Table // one row for each node
	all         []int32     // the index of every node: 0, 1, 2...
	byHash      map[uint64][]int32
	low, high   float64 // of all values

	measured int    // the number of nodes, from the first, that closest covers
	closest  pair   // among those
	index    *index // of the first nodes; nil until a large network is measured

	blocks sync.Pool // of the integrator's vectors
}

// AppendLevels maps bytes into the unit cube, as 255ths. A large network keeps such prototypes in a byte a value.
func AppendLevels(x []float64, bytes []byte) []float64 { return rows.AppendLevels(x, bytes) }

// New returns a network with a copy of the prototypes, which count from 0.
func New(prototypes [][]float64) (*Network, error) {
	if len(prototypes) == 0 {
		return nil, ErrNoPrototypes
	}
	m, dim := len(prototypes), len(prototypes[0])
	if dim == 0 {
		return nil, errors.New("prototype 0 has no values")
	}
	n := &Network{dim: dim, stride: rows.Stride(dim), byHash: make(map[uint64][]int32, m), closest: noPair}
	n.centres = rows.NewTable(n.stride, nil)
	n.findExtent()
	if !slices.ContainsFunc(prototypes, func(p []float64) bool { return len(p) != dim }) {
		n.Grow(m)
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

// First returns the lowest prototype that equals prototype i, which must exist.
func (n *Network) First(i int) int { return n.firstOf[n.nodeOf[i]] }

// Grow makes room for that many more prototypes, so that adding them copies no others.
func (n *Network) Grow(more int) {
	if len(n.all)+more > indexAbove {
		n.centres.Compact()
	}
	n.centres.Grow(more)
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
	k := int32(len(n.all))
	n.firstOf = append(n.firstOf, n.Len())
	n.low, n.high = n.extent(p)
	n.centres.Append(p)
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
		n.firstOf[k] = p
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
	n.firstOf = slices.Delete(n.firstOf, at, at+1)
	n.centres.Delete(gone)
	n.all = n.all[:len(n.firstOf)]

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
	switch {
	case gone == n.closest.earlier, gone == n.closest.later:
		n.measured, n.closest = 0, noPair
	case at < n.measured:
		n.measured--
	}
	renumber(&n.closest.earlier)
	renumber(&n.closest.later)
	n.index = nil
	n.findExtent()
}

func (n *Network) findExtent() {
	n.low, n.high = math.Inf(1), math.Inf(-1)
	spare := make([]float64, n.stride)
	for _, k := range n.all {
		n.low, n.high = n.extent(n.centres.Row(k, spare)[:n.dim])
	}
}

func (n *Network) centre(k int32) []float64 { return n.centres.Row(k, nil) }

// padded returns a copy of x as long as a stored row.
func (n *Network) padded(x []float64) []float64 {
	row := make([]float64, n.stride)
	copy(row, x)
	return row
}

// extent returns the smallest and the largest value in x and the prototypes.
func (n *Network) extent(x []float64) (low, high float64) {
	low, high = n.low, n.high
	for _, v := range x {
		if v < low {
			low = v
		}
		if v > high {
			high = v
		}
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

// hashOf mixes each value with its place, and sums those, so that no value waits for the last.
func hashOf(p []float64) (hash uint64) {
	for j, v := range p {
		// Adding 0 turns -0 into 0, which it equals.
		high, low := bits.Mul64(math.Float64bits(v+0)+1, 0x9E3779B97F4A7C15*uint64(j+1))
		hash += high ^ low
	}
	return hash
}
