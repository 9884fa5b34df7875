// Package kernel holds the loops that visit every neuron of a page: distances,
// firing, the search for the next answer, and pruning. Each exists in portable Go
// and in vector assembly, with the same results.
package kernel

// Sizes of the layout. Byte c of neuron n lies at
// (n/32)*8192 + (c/8)*256 + (n%32)*8 + c%8, so that a sum of absolute
// differences over 8 bytes belongs to one neuron and needs no horizontal add.
const (
	PageNeurons  = 1024
	GroupNeurons = 32
	NeuronBytes  = 256
	ChunkBytes   = 8
	RowBytes     = GroupNeurons * ChunkBytes // one chunk of each neuron in a group
	GroupBytes   = GroupNeurons * NeuronBytes
)

// Memory is the components of a page of neurons.
type Memory [PageNeurons * NeuronBytes]byte

// Offset locates component c of the page's neuron n.
func Offset(n, c int) int {
	un, uc := uint(n), uint(c)
	return int(un/GroupNeurons*GroupBytes + uc/ChunkBytes*RowBytes + un%GroupNeurons*ChunkBytes + uc%ChunkBytes)
}

// Cells is the registers of a page of neurons.
type Cells struct {
	Dist, NCR, AIF, CAT, MINIF [PageNeurons]uint16
	// Key is distance<<16 | CAT word for a neuron that fired, else 0. A
	// committed neuron's word is never 0, so neither is its key.
	Key [PageNeurons]uint32
}

// A Context selects the neurons whose NCR&Mask is Want.
type Context struct{ Mask, Want uint16 }

// Has reports whether a neuron with that NCR is in the context.
func (c Context) Has(ncr uint16) bool { return ncr&c.Mask == c.Want }

// A Span is components Lo up to Hi of a vector. From Lo = 0, distances start afresh.
type Span struct {
	Vector  *[NeuronBytes]byte
	Lo, Hi  int
	Lsup    bool
	Context Context
}

// A Verdict sums up the firing of a page.
type Verdict struct {
	Least     uint32 // the smallest key; 0 if no neuron has one
	And, Or   uint16 // of the CAT words that fired
	Nearest   uint16 // the smallest distance in context, firing or not
	InContext bool
}

// NoVerdict is the verdict of no neurons.
var NoVerdict = Verdict{And: 0xFFFF, Nearest: 0xFFFF}

// Fired reports whether any neuron did. A committed neuron's CAT word is never 0.
func (v *Verdict) Fired() bool { return v.Or != 0 }

// Fire gives neuron n of a page its key, and counts it in the page's verdict.
func (v *Verdict) Fire(cells *Cells, n int) {
	word := cells.CAT[n]
	cells.Key[n] = uint32(cells.Dist[n])<<16 | uint32(word)
	v.Least = min(v.Least-1, cells.Key[n]-1) + 1
	v.And &= word
	v.Or |= word
}

// Merge takes in another page's verdict.
func (v *Verdict) Merge(other *Verdict) {
	v.Least = min(v.Least-1, other.Least-1) + 1
	v.And &= other.And
	v.Or |= other.Or
	v.Nearest = min(v.Nearest, other.Nearest)
	v.InContext = v.InContext || other.InContext
}

// A Floor admits the keys that are at least Key and whose CAT word is at least Word.
type Floor struct {
	Key  uint32
	Word uint16
}

// Admits reports whether key is on or above the floor.
func (f Floor) Admits(key uint32) bool { return key >= f.Key && uint16(key) >= f.Word }

// An Order ranks keys by rotating them this many bits.
type Order int

// The two orders.
const (
	ByDistance Order = 0
	ByWord     Order = 16
)

// A Kind is one implementation of the loops.
type Kind uint8

// The kinds. Vector is the processor's own, and needs [HasVector].
const (
	Portable Kind = iota
	Vector
)

func (k Kind) String() string {
	if k == Vector {
		return vectorName
	}
	return "portable"
}

// Measure takes a span into the distances of the first count neurons, if in
// context. The slices start at a group, and cover whole groups.
func (k Kind) Measure(memory []byte, dist, ncr []uint16, count int, s *Span) {
	if k == Vector {
		measureVector(memory, dist, ncr, count, s)
	} else {
		measurePortable(memory, dist, ncr, count, s)
	}
}

// Judge decides which of the first count neurons fire, and sets their keys.
func (k Kind) Judge(cells *Cells, count int, context Context, knn bool, v *Verdict) {
	if k == Vector {
		judgeVector(cells, count, context, knn, v)
	} else {
		judgePortable(cells, count, context, knn, v)
	}
}

// Least gives the smallest rotated key that floor admits among the count
// neurons last judged, or 0 if there is none.
func (k Kind) Least(cells *Cells, count int, floor Floor, order Order) uint32 {
	if k == Vector {
		return leastVector(cells, count, floor, order)
	}
	return leastPortable(cells, count, floor, order)
}

// Touch only reads memory, as fast as this kind can, and gives the OR of its
// 8-byte words. No full sweep can be faster.
func (k Kind) Touch(memory *Memory, count int) uint64 {
	size := (count + GroupNeurons - 1) / GroupNeurons * GroupBytes
	if k == Vector {
		return touchVector(memory, size)
	}
	return touchPortable(memory, size)
}
