package dynclass

import (
	"math"
	"math/bits"
	"slices"
	"sync"

	"github.com/nmsim/nmsim/dynclass/internal/rows"
	"github.com/nmsim/nmsim/registers/cores"
)

// An index finds the nodes near a point without reading most centres. It keeps their sketches in a k-d tree.
type index struct {
	*projection
	cells  []cell // the root comes first
	nodes  []int32
	sheets []rows.Sheet // one for each leaf, with the sketches in the order of nodes
}

// A cell is a box round the nodes from one place up to another.
type cell struct {
	box
	from, to    int32
	left, right int32 // 0 in a leaf
}

// boxAxes is the number of a sketch's first coordinates that the tree divides.
const boxAxes = 8

type box struct{ low, high [boxAxes]int16 }

func boxOf(s *rows.Sketch) box { return box{[boxAxes]int16(s[:]), [boxAxes]int16(s[:])} }

// apart returns the squared distance between two boxes.
func (b *box) apart(other *box) (sum int32) {
	for j := range boxAxes {
		gap := max(int32(b.low[j])-int32(other.high[j]), int32(other.low[j])-int32(b.high[j]), 0)
		sum += gap * gap
	}
	return sum
}

func newIndex(n *Network) *index {
	m := len(n.all)
	ix := &index{projection: newProjection(n), nodes: slices.Clone(n.all), sheets: make([]rows.Sheet, (m+rows.SheetSize-1)/rows.SheetSize)}
	sketches := make([]rows.Sketch, m)
	const batch = 256
	cores.Each((m+batch-1)/batch, cores.Count(), func(i int) {
		centre, scratch := make([]float64, n.stride), make([]float64, n.stride)
		for _, k := range n.all[i*batch : min((i+1)*batch, m)] {
			sketches[k] = ix.sketch(n.centres.Row(k, centre), scratch)
		}
	})
	ix.split(0, int32(m), sketches, make([]int64, m))
	for place, k := range ix.nodes {
		ix.sheets[place/rows.SheetSize].Set(place%rows.SheetSize, &sketches[k])
	}
	return ix
}

// split adds the cell of some places, and those below it. It returns the cell's number.
func (ix *index) split(from, to int32, sketches []rows.Sketch, keys []int64) int32 {
	nodes := ix.nodes[from:to]
	c := cell{box: boxOf(&sketches[nodes[0]]), from: from, to: to}
	for _, k := range nodes {
		for j, v := range sketches[k][:boxAxes] {
			c.low[j], c.high[j] = min(c.low[j], v), max(c.high[j], v)
		}
	}
	number := int32(len(ix.cells))
	ix.cells = append(ix.cells, c)
	if len(nodes) <= rows.SheetSize {
		return number
	}
	widest := 0
	for j := range boxAxes {
		if c.high[j]-c.low[j] > c.high[widest]-c.low[widest] {
			widest = j
		}
	}
	for i, k := range nodes {
		keys[i] = int64(sketches[k][widest])<<32 | int64(k)
	}
	slices.Sort(keys[:len(nodes)])
	for i := range nodes {
		nodes[i] = int32(keys[i])
	}
	// Every leaf but the last fills its sheet.
	middle := from + (to-from+rows.SheetSize-1)/rows.SheetSize/2*rows.SheetSize
	left, right := ix.split(from, middle, sketches, keys), ix.split(middle, to, sketches, keys)
	ix.cells[number].left, ix.cells[number].right = left, right
	return number
}

// A probe searches an index, within a bar that may fall as it goes.
type probe struct {
	*index
	centres *rows.Table
	bar     int32 // on the squared distance between sketches

	picked [rows.SheetSize]int32
	dist   [rows.SheetSize]float64
}

// eachLeaf visits the leaves below a cell that lie within the bar of a box, the nearer ones first.
func (p *probe) eachLeaf(c *cell, around *box, visit func(*cell)) {
	if c.left == 0 {
		visit(c)
		return
	}
	near, far := &p.cells[c.left], &p.cells[c.right]
	toNear, toFar := near.apart(around), far.apart(around)
	if toFar < toNear {
		near, far, toNear, toFar = far, near, toFar, toNear
	}
	if toNear < p.bar {
		p.eachLeaf(near, around, visit)
	}
	if toFar < p.bar {
		p.eachLeaf(far, around, visit)
	}
}

// sift returns the nodes of a leaf whose sketches lie within the bar of one, and that are numbered below a limit.
func (p *probe) sift(leaf *cell, sketch *rows.Sketch, below int32) []int32 {
	picked, filled := p.picked[:0], uint32(1<<(leaf.to-leaf.from)-1)
	for mask := p.sheets[leaf.from/rows.SheetSize].Within(sketch, p.bar) & filled; mask != 0; mask &= mask - 1 {
		if k := p.nodes[int(leaf.from)+bits.TrailingZeros32(mask)]; k < below {
			picked = append(picked, k)
		}
	}
	return picked
}

// near appends every indexed node whose squared distance from x is within limit(the least), and some others.
func (p *probe) near(nodes []int32, x []float64, limit func(nearest float64) float64) []int32 {
	sketch := p.sketch(x, make([]float64, len(x)))
	nearest, within := math.Inf(1), math.Inf(1)
	p.bar = math.MaxInt32
	p.eachLeaf(&p.cells[0], new(boxOf(&sketch)), func(leaf *cell) {
		picked := p.sift(leaf, &sketch, math.MaxInt32)
		p.centres.Distances(p.dist[:], x, picked)
		for i, d := range p.dist[:len(picked)] {
			if d < nearest {
				nearest, within = d, limit(d)
				p.bar = p.barFor(within)
			}
			if d <= within {
				nodes = append(nodes, picked[i])
			}
		}
	})
	return nodes
}

// closestPair improves on best with the pairs whose later node is numbered first or above.
func (ix *index) closestPair(n *Network, first int32, best pair) pair {
	var mu sync.Mutex
	merge := func(found pair) pair {
		mu.Lock()
		defer mu.Unlock()
		if found.distance < best.distance {
			best = found
		}
		return best
	}
	cores.Each(len(ix.cells), cores.Count(), func(i int) {
		if home := &ix.cells[i]; home.left == 0 && slices.Max(ix.nodes[home.from:home.to]) >= first {
			p := &probe{index: ix, centres: n.centres}
			merge(p.pairsOf(home, first, merge(noPair)))
		}
	})
	return best
}

// pairsOf is closestPair for the later nodes of one leaf. It takes the other leaves in
// turn, so that the centres of both stay in the processor's cache.
func (p *probe) pairsOf(home *cell, first int32, best pair) pair {
	var sketches [rows.SheetSize]rows.Sketch
	var centre []float64
	nodes := p.nodes[home.from:home.to]
	for i := range nodes {
		sketches[i] = p.sheets[home.from/rows.SheetSize].At(i)
	}
	p.bar = p.barFor(best.distance)
	p.eachLeaf(&p.cells[0], &home.box, func(leaf *cell) {
		for i, k := range nodes {
			if k < first || leaf.apart(new(boxOf(&sketches[i]))) >= p.bar {
				continue
			}
			earlier := p.centres.DropFar(p.sift(leaf, &sketches[i], k), k, best.distance)
			if len(earlier) == 0 {
				continue
			}
			centre = p.centres.Row(k, centre)
			p.centres.Distances(p.dist[:], centre, earlier)
			if best.improve(k, earlier, p.dist[:]) {
				p.bar = p.barFor(best.distance)
			}
		}
	})
	return best
}
