// Package paper reruns the experiments of the paper behind package dynclass, and
// holds the figures that it printed. It returns numbers and bitmaps;
// `nmsim dyn paper` lays them out.
//
// The dynamics never search. Where an experiment calls a plain nearest-neighbour
// search, it is as the judge of their answer.
package paper

import (
	"cmp"
	"math"
	"math/rand/v2"

	"github.com/nmsim/nmsim/dynclass"
	"github.com/nmsim/nmsim/registers/cores"
)

// paperGain is the K of the paper's section 3.
const paperGain = 1e6

// A Lab runs experiments on every core. Each piece of work draws from a random
// stream of its own, so a seed gives the same result on any number of cores.
type Lab struct {
	Seed uint64
	// Trials is the number of random instances behind each figure, or 0 for each
	// experiment's own.
	Trials int
	// Progress, if set, is called after each piece of work, never by two goroutines
	// at once. An experiment may count up to a total more than once.
	Progress func(done, total int)
}

func (l Lab) trials(usual int) int { return cmp.Or(max(l.Trials, 0), usual) }

// random returns the i-th stream of a kind.
func (l Lab) random(kind string, i int) *rand.Rand {
	stream := uint64(i)
	for _, letter := range kind {
		stream = (stream ^ uint64(letter)) * 0x9E3779B97F4A7C15
	}
	return rand.New(rand.NewPCG(l.Seed, stream))
}

// collect does n pieces of work in parallel, and returns their results in order.
func collect[T any](l Lab, n int, work func(i int) (T, error)) ([]T, error) {
	return cores.Collect(n, cores.Count(), l.Progress, work)
}

// uniform draws m points from the unit cube of n dimensions.
func uniform(rng *rand.Rand, m, n int) [][]float64 {
	points := make([][]float64, m)
	for i := range points {
		points[i] = make([]float64, n)
		for j := range n {
			points[i][j] = rng.Float64()
		}
	}
	return points
}

// nearest is the ideal classifier (Eq. 1). The first prototype wins a tie.
func nearest(prototypes [][]float64, x []float64) (best int) {
	least := math.Inf(1)
	for i, p := range prototypes {
		if d := squaredDistance(p, x); d < least {
			best, least = i, d
		}
	}
	return best
}

func squaredDistance(a, b []float64) (sum float64) {
	for j, v := range a {
		sum += (v - b[j]) * (v - b[j])
	}
	return sum
}

// exactAt is the network with exact products, at a fraction of its width bound.
func exactAt(network *dynclass.Network, fraction float64) dynclass.Config {
	return dynclass.Config{Width: network.Width(fraction), K: paperGain}
}

// percent returns the percentage of the items that pass the test.
func percent[T any](items []T, is func(T) bool) float64 {
	count := 0
	for _, item := range items {
		if is(item) {
			count++
		}
	}
	return 100 * float64(count) / float64(len(items))
}
