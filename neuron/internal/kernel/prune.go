package kernel

import (
	"encoding/binary"
	"math/bits"
)

// These loops serve a page that is pruned. Its memory lies in rows, with byte c
// of neuron n at n*256 + c, so that one neuron can be read without its group.

// SketchBytes is the length of a sketch.
const SketchBytes = 32

// A Sketch is a short vector that stands for a long one.
type Sketch [SketchBytes]byte

// Sketches is those of a page of neurons. Each 8 of them are interleaved 8 bytes at a time.
type Sketches [PageNeurons * SketchBytes]byte

func (s *Sketches) chunk(n, c int) *[ChunkBytes]byte {
	const together = 8
	return (*[ChunkBytes]byte)(s[n/together*together*SketchBytes+c*together+n%together*ChunkBytes:])
}

// Store replaces neuron n's sketch.
func (s *Sketches) Store(n int, sketch *Sketch) {
	for c := 0; c < SketchBytes; c += ChunkBytes {
		*s.chunk(n, c) = [ChunkBytes]byte(sketch[c:])
	}
}

// A Query is a vector's sketch. Its distance to a neuron's sketch, times Scale and
// less Slack, is a lower bound of the vector's distance to that neuron.
type Query struct {
	Sketch       Sketch
	Scale, Slack uint16
	Context      Context
	Lsup, KNN    bool
}

// Bound sets the distances of the first count neurons, if in context, to lower bounds. Under
// RBF it adds those that may fire to an empty set, and under KNN all fire, but get no keys.
// The verdict's Nearest is the least bound outside the set.
func (k Kind) Bound(sketches *Sketches, cells *Cells, count int, q *Query, picked *Set, v *Verdict) {
	if k == Vector {
		boundVector(sketches, cells, count, q, picked, v)
	} else {
		boundPortable(sketches, cells, count, q, picked, v)
	}
}

// A Mesh picks the neurons in a context whose distance is from Least to Most.
type Mesh struct {
	Context     Context
	Least, Most uint16
}

// A Set has a bit for each neuron of a page.
type Set [PageNeurons / 8]byte

func (s *Set) add(n int) { s[n/8] |= 1 << (n % 8) }

// A List has room for the neurons of a set.
type List [PageNeurons + 1]uint16

// List gives the set's neurons in rising order.
func (s *Set) List(into *List) []uint16 {
	count := 0
	for first := 0; first < PageNeurons; first += 64 {
		word := binary.LittleEndian.Uint64(s[first/8:])
		// Most words have three bits or fewer. Those take no branch that the processor could mispredict.
		for more := true; more; more = word != 0 {
			word, count = into.takeLowest(word, first, count)
			word, count = into.takeLowest(word, first, count)
			word, count = into.takeLowest(word, first, count)
		}
	}
	return into[:count]
}

func (l *List) takeLowest(word uint64, first, count int) (uint64, int) {
	l[count] = uint16(first + bits.TrailingZeros64(word|1<<63))
	return word & (word - 1), count + int((word|-word)>>63)
}

// Sieve adds those of the first count neurons that a mesh picks to an empty set.
// It gives the least distance in context above the mesh's, or 0xFFFF.
func (k Kind) Sieve(cells *Cells, count int, m *Mesh, picked *Set) uint16 {
	if k == Vector {
		return sieveVector(cells, count, m, picked)
	}
	return sievePortable(cells, count, m, picked)
}

// MeasureRows sets the distances of the listed neurons, in any context, from a span that starts at 0.
func (k Kind) MeasureRows(rows *Memory, cells *Cells, neurons []uint16, s *Span) {
	switch {
	case len(neurons) == 0:
	case k == Vector:
		measureRowsVector(rows, cells, neurons, s)
	default:
		measureRowsPortable(rows, cells, neurons, s)
	}
}

func boundPortable(sketches *Sketches, cells *Cells, count int, q *Query, picked *Set, v *Verdict) {
	*v = NoVerdict
	for n := range count {
		if !q.Context.Has(cells.NCR[n]) {
			continue
		}
		var lane uint64
		for c := 0; c < SketchBytes; c += ChunkBytes {
			held, sent := binary.LittleEndian.Uint64(sketches.chunk(n, c)[:]), binary.LittleEndian.Uint64(q.Sketch[c:])
			lane = take(lane, differences(held, sent), q.Lsup)
		}
		bound := max(total(lane, q.Lsup)*q.Scale, q.Slack) - q.Slack
		cells.Dist[n], v.InContext = bound, true
		if q.KNN {
			v.And, v.Or = v.And&cells.CAT[n], v.Or|cells.CAT[n]
		} else if bound < cells.AIF[n] {
			picked.add(n)
			continue
		}
		v.Nearest = min(v.Nearest, bound)
	}
}

func sievePortable(cells *Cells, count int, m *Mesh, picked *Set) uint16 {
	next := uint16(0xFFFF)
	for n, distance := range cells.Dist[:count] {
		switch {
		case distance < m.Least || !m.Context.Has(cells.NCR[n]):
		case distance <= m.Most:
			picked.add(n)
		default:
			next = min(next, distance)
		}
	}
	return next
}

func measureRowsPortable(rows *Memory, cells *Cells, neurons []uint16, s *Span) {
	for _, n := range neurons {
		var lane uint64
		for c := 0; c < s.Hi; c += ChunkBytes {
			held, sent := binary.LittleEndian.Uint64(rows[int(n)*NeuronBytes+c:]), binary.LittleEndian.Uint64(s.Vector[c:])
			lane = take(lane, differences(held, sent)&chunkMask(c/ChunkBytes, 0, s.Hi), s.Lsup)
		}
		cells.Dist[n] = total(lane, s.Lsup)
	}
}
