package neuron_test

import (
	"math/rand/v2"
	"testing"

	"github.com/nmsim/nmsim/neuron"
)

func TestTableMeasuresBothNormsAcrossPages(t *testing.T) {
	random := rand.NewChaCha8([32]byte{})
	var distances []uint16
	for _, shape := range [][2]int{{1, 1}, {33, 13}, {1024, 256}, {2050, 9}} {
		size, length := shape[0], shape[1]
		vectors := make([]byte, (size+1)*length)
		_, _ = random.Read(vectors)
		query := vectors[size*length:]
		for _, lsup := range []bool{false, true} {
			table := neuron.NewTable(size, length, lsup)
			for n := range size {
				table.Store(n, vectors[n*length:])
			}
			distances = table.Measure(query, distances)
			if len(distances) != size {
				t.Fatalf("%d distances for %d vectors", len(distances), size)
			}
			for n, got := range distances {
				var sum, largest uint16
				for c, a := range query {
					gap := uint16(max(a, vectors[n*length+c]) - min(a, vectors[n*length+c]))
					sum, largest = sum+gap, max(largest, gap)
				}
				if want := map[bool]uint16{false: sum, true: largest}[lsup]; got != want {
					t.Fatalf("vector %d of %v, Lsup %v: got %d, want %d", n, shape, lsup, got, want)
				}
			}
		}
	}
}
