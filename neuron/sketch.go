package neuron

import (
	"math/bits"
	"slices"

	"github.com/nmsim/nmsim/neuron/internal/kernel"
	"github.com/nmsim/nmsim/registers"
)

// A sketcher shrinks a vector to 32 bytes, one for each bundle of its components:
// under L1 their mean, and under Lsup the first of them. The distance between two
// sketches then bounds that between their vectors from below, however the
// components are bundled. The bound is closest if those of a bundle rise and fall
// together, as nearby pixels do. A sketcher never changes, so clones share it.
type sketcher struct {
	bundles      []bundle
	size, length int // of a bundle, and of the vectors
	lsup         bool
	neurons      int // committed when it was made
}

// A bundle lists its 1, 2, 4 or 8 components as often as it takes to make 8.
type bundle [registers.MaxLength / kernel.SketchBytes]uint8

// newSketcher bundles each component that is still free with those that differ least from it in a sample.
func newSketcher(sample []vector, length int, lsup bool) *sketcher {
	columns, table := make([]vector, length), NewTable(length, len(sample), false)
	free := make([]uint32, length) // difference<<8 | component
	for component := range length {
		for i := range sample {
			columns[component][i] = sample[i][component]
		}
		table.Store(component, columns[component][:])
		free[component] = uint32(component)
	}
	size := 1 << bits.Len(uint(length-1)/kernel.SketchBytes)
	s := &sketcher{bundles: make([]bundle, length/size), size: size, length: length, lsup: lsup}
	var differences []uint16
	for b := range s.bundles {
		differences = table.Measure(columns[uint8(free[0])][:], differences)
		for i, entry := range free {
			free[i] = uint32(differences[uint8(entry)])<<8 | entry&0xFF
		}
		for member := range size {
			at := slices.Index(free, slices.Min(free))
			for i := member; i < len(bundle{}); i += size {
				s.bundles[b][i] = uint8(free[at])
			}
			free = slices.Delete(free, at, at+1)
		}
	}
	return s
}

// serves reports whether its sketches bound the distances of a span.
func (s *sketcher) serves(span *kernel.Span) bool {
	return s != nil && span.Lo == 0 && span.Hi >= s.length && span.Lsup == s.lsup
}

func (s *sketcher) sketch(v *vector) (sketch kernel.Sketch) {
	for i := range s.bundles {
		b := &s.bundles[i]
		if s.lsup {
			sketch[i] = v[b[0]]
			continue
		}
		sum := int(v[b[0]]) + int(v[b[1]]) + int(v[b[2]]) + int(v[b[3]]) + int(v[b[4]]) + int(v[b[5]]) + int(v[b[6]]) + int(v[b[7]])
		sketch[i] = byte(sum / len(b))
	}
	return sketch
}

func (s *sketcher) query(v *vector, context kernel.Context, knn bool) kernel.Query {
	q := kernel.Query{Sketch: s.sketch(v), Scale: 1, Context: context, Lsup: s.lsup, KNN: knn}
	if !s.lsup {
		// The means are rounded down, which can move a bundle's sum by one less than its size.
		q.Scale, q.Slack = uint16(s.size), uint16(len(s.bundles)*(s.size-1))
	}
	return q
}

// updateSketches gives every committed neuron its sketch.
func (c *Chain) updateSketches() {
	first := c.sketched / pageNeurons
	switch pages := pagesFor(c.committed) - first; {
	case c.sketched == c.committed:
	case pages == 1:
		c.sketchPage(first)
	default:
		spread(pages, workersFor(pages, sketchCost), func(i int) { c.sketchPage(first + i) })
	}
	c.sketched = c.committed
}

func (c *Chain) sketchPage(i int) {
	p, _ := c.own(i * pageNeurons)
	c.arrange(p, true)
	rows := c.ownMemory(p)
	for n := max(0, c.sketched-i*pageNeurons); n < share(i, c.committed); n++ {
		p.sketches.Store(n, new(c.sketcher.sketch((*vector)(rows[n*kernel.NeuronBytes:]))))
		p.work += sketchCost
	}
}
