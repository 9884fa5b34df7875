package fit

import (
	"bytes"
	"cmp"
	"fmt"
	"slices"

	"github.com/nmsim/nmsim/firmware"
	"github.com/nmsim/nmsim/neuron"
	"github.com/nmsim/nmsim/registers"
)

// A point is an example or a prototype.
type point struct {
	vector   []byte
	category uint16
}

// samples are the examples to fit, sorted by category and then by vector.
type samples struct {
	points []point
	length int
	lsup   bool
}

func collect(examples firmware.Examples, lsup bool) (samples, error) {
	s := samples{points: make([]point, examples.Len()), lsup: lsup}
	for i := range s.points {
		vector, category := examples.At(i)
		if i == 0 {
			s.length = len(vector)
		}
		switch {
		case len(vector) < 1 || len(vector) > registers.MaxLength:
			return s, fmt.Errorf("example %d has %d components, and a neuron holds from 1 to %d", i+1, len(vector), registers.MaxLength)
		case len(vector) != s.length:
			return s, fmt.Errorf("example %d has %d components, and the first has %d", i+1, len(vector), s.length)
		case category > registers.MaxCategory:
			return s, fmt.Errorf("example %d: category %d is beyond the last, %d", i+1, category, registers.MaxCategory)
		}
		s.points[i] = point{bytes.Clone(vector), category}
	}
	s.points = withoutOutvoted(s.points)
	slices.SortFunc(s.points, byCategory)
	return s, nil
}

func byCategory(a, b point) int {
	return cmp.Or(cmp.Compare(a.category, b.category), bytes.Compare(a.vector, b.vector))
}

// withoutOutvoted drops the examples whose vector occurs more often in another category, because
// no neuron can tell them apart. A category that would vanish keeps its examples.
func withoutOutvoted(points []point) []point {
	slices.SortFunc(points, func(a, b point) int {
		return cmp.Or(bytes.Compare(a.vector, b.vector), cmp.Compare(a.category, b.category))
	})
	var kept, outvoted []point
	represented := map[uint16]bool{}
	for _, equal := range runs(points, sameVector) {
		votes := runs(equal, sameCategory)
		most := len(slices.MaxFunc(votes, func(a, b []point) int { return cmp.Compare(len(a), len(b)) }))
		for _, vote := range votes {
			if len(vote) == most {
				kept, represented[vote[0].category] = append(kept, vote...), true
			} else {
				outvoted = append(outvoted, vote...)
			}
		}
	}
	return append(kept, slices.DeleteFunc(outvoted, func(p point) bool { return represented[p.category] })...)
}

func sameVector(a, b point) bool   { return bytes.Equal(a.vector, b.vector) }
func sameCategory(a, b point) bool { return a.category == b.category }
func samePoint(a, b point) bool    { return sameCategory(a, b) && sameVector(a, b) }

// runs splits points into runs of neighbours that are the same.
func runs(points []point, same func(a, b point) bool) (all [][]point) {
	start := 0
	for end := 1; end <= len(points); end++ {
		if end == len(points) || !same(points[start], points[end]) {
			all, start = append(all, points[start:end]), end
		}
	}
	return all
}

func isCounterExample(p point) bool { return p.category == firmware.CounterExample }

func (s samples) counterExamples() []point {
	end, _ := slices.BinarySearchFunc(s.points, point{category: firmware.CounterExample + 1}, byCategory)
	return s.points[:end]
}

// positives returns the examples that are not counter-examples.
func (s samples) positives() []point { return s.points[len(s.counterExamples()):] }

// categories counts those that need neurons.
func (s samples) categories() int { return len(runs(s.positives(), sameCategory)) }

// distinct returns each of the sorted points once.
func distinct(points []point) []point { return slices.CompactFunc(slices.Clone(points), samePoint) }

// table stores points for measuring, under the samples' norm.
func (s samples) table(points []point) *neuron.Table {
	t := neuron.NewTable(len(points), s.length, s.lsup)
	for n, p := range points {
		t.Store(n, p.vector)
	}
	return t
}

// cost is the work of finding the nearest of that many vectors, in bytes compared. A core does about 1e11 a second.
func (s samples) cost(vectors int) float64 {
	const searchCost = 64
	return float64(vectors) * float64(s.length+searchCost)
}

// passCost is the work of matching every example with that many prototypes.
func (s samples) passCost(prototypes int) float64 { return float64(len(s.points)) * s.cost(prototypes) }
