//go:build (amd64 || arm64) && !purego

package kernel

import "bytes"

// A pass is one sweep of the assembly over each group: whole chunks, then
// perhaps one more under a mask.
type pass struct {
	vector   *byte  // at the first chunk
	whole    int    // chunks
	tailMask uint64 // 0 for no further chunk
	keep     uint16 // ANDed with the old distance
	context  Context
}

func measureVector(memory []byte, dist, ncr []uint16, count int, s *Span) {
	// The assembly reads and writes whole groups.
	last := (count - 1) | (GroupNeurons - 1)
	_, _, _ = memory[last*NeuronBytes+NeuronBytes-1], dist[last], ncr[last]

	for lo := s.Lo; lo < s.Hi; {
		chunk, skipped := lo/ChunkBytes, lo%ChunkBytes
		hi := s.Hi
		if skipped != 0 {
			// A ragged start gets a pass of its own.
			hi = min(hi, (chunk+1)*ChunkBytes)
		}
		p := pass{vector: &s.Vector[chunk*ChunkBytes], context: s.Context}
		if skipped == 0 {
			p.whole = (hi - lo) / ChunkBytes
		}
		p.tailMask = chunkMask(chunk+p.whole, lo, hi)
		if lo != 0 {
			p.keep = 0xFFFF
		}
		if s.Lsup {
			measureLsup(&memory[chunk*RowBytes], &dist[0], &ncr[0], count, &p)
		} else {
			measureL1(&memory[chunk*RowBytes], &dist[0], &ncr[0], count, &p)
		}
		lo = hi
	}
}

//go:noescape
func measureL1(memory *byte, dist, ncr *uint16, count int, p *pass)

//go:noescape
func measureLsup(memory *byte, dist, ncr *uint16, count int, p *pass)

// judgeVector also zeroes the keys from count up to a whole register's worth, which leastVector reads.
//
//go:noescape
func judgeVector(cells *Cells, count int, context Context, knn bool, v *Verdict)

//go:noescape
func leastVector(cells *Cells, count int, floor Floor, order Order) uint32

//go:noescape
func touchVector(memory *Memory, size int) uint64

// The assembly takes a row in steps of this many bytes, the last of them under a mask.
const stepBytes = 32

// stepMasks holds the mask of a step of any length.
var stepMasks = append(bytes.Repeat([]byte{0xFF}, stepBytes), make([]byte, stepBytes)...)

func measureRowsVector(rows *Memory, cells *Cells, neurons []uint16, s *Span) {
	last := (s.Hi - 1) / stepBytes * stepBytes
	mask := &stepMasks[stepBytes-(s.Hi-last)]
	if s.Lsup {
		rowsLsup(rows, &cells.Dist[0], neurons, s.Vector, last, mask)
	} else {
		rowsL1(rows, &cells.Dist[0], neurons, s.Vector, last, mask)
	}
}

//go:noescape
func rowsL1(rows *Memory, dist *uint16, neurons []uint16, vector *[NeuronBytes]byte, last int, mask *byte)

//go:noescape
func rowsLsup(rows *Memory, dist *uint16, neurons []uint16, vector *[NeuronBytes]byte, last int, mask *byte)

//go:noescape
func boundVector(sketches *Sketches, cells *Cells, count int, q *Query, picked *Set, v *Verdict)

//go:noescape
func sieveVector(cells *Cells, count int, m *Mesh, picked *Set) uint16
