//go:build !amd64 || purego

package rows

func distances(dst, x, table []float64, pick []int32) { distancesPortable(dst, x, table, pick) }

func blend(dst, weights, table []float64, pick []int32) { blendPortable(dst, weights, table, pick) }

func step(dst, x []float64, h float64, w *[6]float64, k *[6][]float64) { stepPortable(dst, x, h, w, k) }

func rises(dst, x []float64, r *Rise) { risesPortable(dst, x, r) }

func levelDistances(dst, x []float64, levels []byte, pick []int32) {
	levelDistancesPortable(dst, x, levels, pick)
}

func levelBlend(dst, weights []float64, levels []byte, pick []int32) {
	levelBlendPortable(dst, weights, levels, pick)
}

func byteDistance(a, b []byte) int32 { return byteDistancePortable(a, b) }

func within(s *Sheet, x *Sketch, bar int32) uint32 { return withinPortable(s, x, bar) }

func exp(v []float64) { expPortable(v) }
