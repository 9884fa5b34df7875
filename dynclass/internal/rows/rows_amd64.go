//go:build !purego

package rows

import (
	"math"

	"golang.org/x/sys/cpu"
)

func vectorized() bool { return cpu.X86.HasAVX2 && cpu.X86.HasFMA }

func distances(dst, x, table []float64, pick []int32) {
	if vectorized() {
		distancesAVX2(dst, x, table, pick)
	} else {
		distancesPortable(dst, x, table, pick)
	}
}

func blend(dst, weights, table []float64, pick []int32) {
	if vectorized() {
		blendAVX2(dst, weights, table, pick)
	} else {
		blendPortable(dst, weights, table, pick)
	}
}

func levelDistances(dst, x []float64, levels []byte, pick []int32) {
	if vectorized() {
		levelDistancesAVX2(dst, x, levels, pick, &per255)
	} else {
		levelDistancesPortable(dst, x, levels, pick)
	}
}

func levelBlend(dst, weights []float64, levels []byte, pick []int32) {
	if vectorized() {
		levelBlendAVX2(dst, weights, levels, pick, &per255)
	} else {
		levelBlendPortable(dst, weights, levels, pick)
	}
}

// per255 is 1/255 in two parts. The sum of their products with a byte rounds as the quotient does.
var per255 = [2]float64{0x1.010101010101p-8, 1./255 - 0x1.010101010101p-8}

func byteDistance(a, b []byte) int32 {
	if vectorized() {
		return byteDistanceAVX2(a, b)
	}
	return byteDistancePortable(a, b)
}

func within(s *Sheet, x *Sketch, bar int32) uint32 {
	if vectorized() {
		return withinAVX2(s, x, bar)
	}
	return withinPortable(s, x, bar)
}

func exp(v []float64) {
	if vectorized() {
		expAVX2(v, &expConstants)
	} else {
		expPortable(v)
	}
}

func step(dst, x []float64, h float64, w *[6]float64, k *[6][]float64) {
	if vectorized() {
		stepAVX2(dst, x, h, w, k)
	} else {
		stepPortable(dst, x, h, w, k)
	}
}

func rises(dst, x []float64, r *Rise) {
	if !vectorized() {
		risesPortable(dst, x, r)
		return
	}
	var units [4][4]lanes
	for k := range r {
		for lane := range len(lanes{}) {
			units[0][k][lane], units[1][k][lane], units[2][k][lane], units[3][k][lane] = r[k].Slope, r[k].Bias, r[k].Growth, r[k].Scale
		}
	}
	paired := 0
	if alike := func(a, b *Tanh) bool { return a.Slope == b.Slope && a.Bias == b.Bias }; alike(&r[0], &r[2]) && alike(&r[1], &r[3]) {
		paired = len(dst) &^ 7
	}
	risesAVX2(dst, x, &units, &riseConstants, paired)
}

// lanes is a vector operand.
type lanes [4]float64

func inAll(v float64) lanes { return lanes{v, v, v, v} }

// ln2High is the first 41 bits of ln 2, whose product with an exponent is exact.
const ln2High = 0x1.62e42fefa3p-1

// riseConstants are named in rows_amd64.s.
var riseConstants = [16]lanes{
	inAll(Saturated), inAll(-350), inAll(math.Log2E), inAll(3 << 51), inAll(ln2High), inAll(math.Ln2 - ln2High), inAll(1. / 16),
	inAll(1. / 40320), inAll(1. / 5040), inAll(1. / 720), inAll(1. / 120), inAll(1. / 24), inAll(1. / 6), inAll(1. / 2), inAll(1), inAll(2),
}

//go:noescape
func risesAVX2(dst, x []float64, units *[4][4]lanes, constants *[16]lanes, paired int)

//go:noescape
func stepAVX2(dst, x []float64, h float64, w *[6]float64, k *[6][]float64)

// expConstants are log2(e), -ln 2, a number whose addition rounds to an integer,
// and the Taylor coefficients of exp from the 11th down to the 1st, which is also the 0th.
var expConstants = [14]float64{
	math.Log2E, -math.Ln2, 3 << 51,
	1. / 39916800, 1. / 3628800, 1. / 362880, 1. / 40320, 1. / 5040, 1. / 720, 1. / 120, 1. / 24, 1. / 6, 1. / 2, 1,
}

//go:noescape
func expAVX2(v []float64, constants *[14]float64)

//go:noescape
func distancesAVX2(dst, x, table []float64, pick []int32)

//go:noescape
func levelDistancesAVX2(dst, x []float64, levels []byte, pick []int32, per255 *[2]float64)

//go:noescape
func levelBlendAVX2(dst, weights []float64, levels []byte, pick []int32, per255 *[2]float64)

//go:noescape
func byteDistanceAVX2(a, b []byte) int32

//go:noescape
func withinAVX2(s *Sheet, x *Sketch, bar int32) uint32

//go:noescape
func blendAVX2(dst, weights, table []float64, pick []int32)
