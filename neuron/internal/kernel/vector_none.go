//go:build !(amd64 || arm64) || purego

package kernel

const vectorName = "none"

// HasVector reports whether this processor runs the Vector kind.
func HasVector() bool { return false }

// These are functions, because a call through a variable would move its arguments to the heap.

func measureVector(memory []byte, dist, ncr []uint16, count int, s *Span) {
	measurePortable(memory, dist, ncr, count, s)
}

func judgeVector(cells *Cells, count int, context Context, knn bool, v *Verdict) {
	judgePortable(cells, count, context, knn, v)
}

func leastVector(cells *Cells, count int, floor Floor, order Order) uint32 {
	return leastPortable(cells, count, floor, order)
}

func touchVector(memory *Memory, size int) uint64 { return touchPortable(memory, size) }

func boundVector(sketches *Sketches, cells *Cells, count int, q *Query, picked *Set, v *Verdict) {
	boundPortable(sketches, cells, count, q, picked, v)
}

func sieveVector(cells *Cells, count int, m *Mesh, picked *Set) uint16 {
	return sievePortable(cells, count, m, picked)
}

func measureRowsVector(rows *Memory, cells *Cells, neurons []uint16, s *Span) {
	measureRowsPortable(rows, cells, neurons, s)
}
