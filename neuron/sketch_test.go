package neuron

import (
	"math/rand/v2"
	"testing"

	"github.com/nmsim/nmsim/neuron/internal/kernel"
)

// Random vectors never come near the case in which rounding misleads in every bundle.
func TestBoundEqualsTheDistanceWhenRoundingIsAtItsWorst(t *testing.T) {
	random, sample := rand.New(rand.NewPCG(1, 1)), make([]vector, sampleSize)
	for i := range sample {
		for c := range sample[i] {
			sample[i][c] = byte(random.Int())
		}
	}
	for length := 1; length <= 256; length++ {
		s := newSketcher(sample, length, false)
		// Each of the neuron's means is just under 100, and each of the vector's is exactly 110.
		var held, sent vector
		distance := 0
		for _, b := range s.bundles {
			for _, c := range b {
				held[c], sent[c] = 100, 110
			}
			held[b[0]]--
			distance += 10*s.size + 1
		}
		sketches := new(kernel.Sketches)
		sketches.Store(0, new(s.sketch(&held)))
		for _, k := range Kernels() {
			cells := new(kernel.Cells)
			k.Bound(sketches, cells, 1, new(s.query(&sent, kernel.Context{}, true)), new(kernel.Set), new(kernel.Verdict))
			if int(cells.Dist[0]) != distance {
				t.Fatalf("%v, length %d: the bound is %d, and the distance %d", k, length, cells.Dist[0], distance)
			}
		}
	}
}
