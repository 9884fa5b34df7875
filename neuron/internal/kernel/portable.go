package kernel

import (
	"encoding/binary"
	"math/bits"
)

// The portable kernel works on a neuron's 8 bytes at once, in one machine word.
const (
	topBits   = 0x8080808080808080
	evenBytes = 0x00FF00FF00FF00FF
)

// chunkMask has ones in the bytes of a chunk that lie in lo..hi.
func chunkMask(chunk, lo, hi int) uint64 {
	first := chunk * ChunkBytes
	return (1<<(8*(hi-first)) - 1) &^ (1<<(8*max(0, lo-first)) - 1)
}

// larger gives the greater of each pair of bytes.
func larger(a, b uint64) uint64 {
	lowAtLeast := a | topBits - b&^topBits
	atLeast := (a&^b | lowAtLeast&^(a^b)) & topBits
	return b ^ (a^b)&(atLeast>>7*0xFF)
}

// differences gives the absolute difference of each pair of bytes.
func differences(a, b uint64) uint64 {
	high := larger(a, b)
	return high - (a ^ b ^ high)
}

func measurePortable(memory []byte, dist, ncr []uint16, count int, s *Span) {
	for first := 0; first < count; first += GroupNeurons {
		var lanes [GroupNeurons]uint64
		neurons := lanes[:min(GroupNeurons, count-first)]
		for chunk := s.Lo / ChunkBytes; chunk*ChunkBytes < s.Hi; chunk++ {
			mask := chunkMask(chunk, s.Lo, s.Hi)
			sent := binary.LittleEndian.Uint64(s.Vector[chunk*ChunkBytes:]) & mask
			takeRow(neurons, (*[RowBytes]byte)(memory[Offset(first, chunk*ChunkBytes):]), sent, mask, s.Lsup)
		}
		for i, lane := range neurons {
			if n := first + i; s.Context.Has(ncr[n]) {
				dist[n] = fold(lane, dist[n], s)
			}
		}
	}
}

func takeRow(lanes []uint64, row *[RowBytes]byte, sent, mask uint64, lsup bool) {
	for i := range lanes {
		lanes[i] = take(lanes[i], differences(binary.LittleEndian.Uint64(row[i%GroupNeurons*ChunkBytes:])&mask, sent), lsup)
	}
}

// take adds eight differences to a neuron's lane, which keeps eight maxima or four 16-bit sums.
func take(lane, differences uint64, lsup bool) uint64 {
	if lsup {
		return larger(lane, differences)
	}
	return lane + differences&evenBytes + differences>>8&evenBytes
}

func fold(lane uint64, old uint16, s *Span) uint16 {
	if s.Lo == 0 {
		old = 0
	}
	if s.Lsup {
		return max(old, total(lane, true))
	}
	return old + total(lane, false)
}

func total(lane uint64, lsup bool) uint16 {
	if !lsup {
		return uint16(lane * 0x0001000100010001 >> 48)
	}
	for shift := 32; shift >= 8; shift /= 2 {
		lane = larger(lane, lane>>shift)
	}
	return uint16(lane & 0xFF)
}

func judgePortable(cells *Cells, count int, context Context, knn bool, v *Verdict) {
	*v = NoVerdict
	for n := range count {
		cells.Key[n] = 0
		if !context.Has(cells.NCR[n]) {
			continue
		}
		distance := cells.Dist[n]
		v.InContext = true
		v.Nearest = min(v.Nearest, distance)
		if knn || distance < cells.AIF[n] {
			v.Fire(cells, n)
		}
	}
}

func leastPortable(cells *Cells, count int, floor Floor, order Order) uint32 {
	// Less one, the 0 of a silent neuron ranks last.
	least := ^uint32(0)
	for _, key := range cells.Key[:count] {
		if floor.Admits(key) {
			least = min(least, bits.RotateLeft32(key, int(order))-1)
		}
	}
	return least + 1
}

func touchPortable(memory *Memory, size int) (or uint64) {
	for rest := memory[:size]; len(rest) >= 32; rest = rest[32:] {
		or |= binary.LittleEndian.Uint64(rest) | binary.LittleEndian.Uint64(rest[8:]) |
			binary.LittleEndian.Uint64(rest[16:]) | binary.LittleEndian.Uint64(rest[24:])
	}
	return or
}
