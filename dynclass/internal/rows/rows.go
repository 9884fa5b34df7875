// Package rows holds the loops in which the classifier spends its time: distances
// from a point to chosen rows of a table, exponentials, weighted sums of rows, and the multipliers.
package rows

import "math"

// Stride is the stored length of a row of n values. The padding is zero, which
// lets the vector kernels run without a tail loop.
func Stride(n int) int { return (n + 3) &^ 3 }

// Distance returns the squared distance between two rows.
func Distance(a, b []float64) float64 {
	var dst [1]float64
	distances(dst[:], a, b[:len(a)], []int32{0})
	return dst[0]
}

// Exp replaces each value, which must be from -700 to 0, with its exponential.
// It may overwrite v's spare capacity, which must reach Stride(len(v)).
func Exp(v []float64) {
	if len(v) > 0 {
		clear(v[len(v):Stride(len(v))])
		exp(v)
	}
}

// Step sets dst to x plus h times the weighted sum of six rows, which are all as long as dst.
func Step(dst, x []float64, h float64, weights *[6]float64, k *[6][]float64) {
	step(dst, x, h, weights, k)
}

// Saturated is an argument past which tanh is flat, and below which exp is safe.
const Saturated = 100

// A Tanh is the function of x that tells how far tanh(Slope×x + Bias) rises when its argument
// grows by ln(Growth)/2. It is multiplied by Scale / 2(Growth-1).
type Tanh struct{ Slope, Bias, Growth, Scale float64 }

// A Rise is the sum of four such functions.
type Rise [4]Tanh

// At evaluates the sum.
func (r *Rise) At(x float64) (sum float64) {
	for k := range r {
		t := &r[k]
		p := math.Exp(2 * min(t.Slope*x+t.Bias, Saturated))
		sum += t.Scale * p / ((p*t.Growth + 1) * (p + 1))
	}
	return sum
}

// Rises sets dst[j] to r.At(x[j]), for a whole row.
func Rises(dst, x []float64, r *Rise) { rises(dst, x[:len(dst)], r) }

func risesPortable(dst, x []float64, r *Rise) {
	for j := range dst {
		dst[j] = r.At(x[j])
	}
}

func stepPortable(dst, x []float64, h float64, w *[6]float64, k *[6][]float64) {
	n := len(dst)
	x, k0, k1, k2, k3, k4, k5 := x[:n], k[0][:n], k[1][:n], k[2][:n], k[3][:n], k[4][:n], k[5][:n]
	for j := range dst {
		dst[j] = x[j] + h*(w[0]*k0[j]+w[1]*k1[j]+w[2]*k2[j]+w[3]*k3[j]+w[4]*k4[j]+w[5]*k5[j])
	}
}

func expPortable(v []float64) {
	for i, e := range v {
		v[i] = math.Exp(e)
	}
}

func distancesPortable(dst, x, table []float64, pick []int32) {
	for k, i := range pick {
		row := table[int(i)*len(x):][:len(x)]
		var s0, s1, s2, s3 float64
		for j := 0; j+4 <= len(x); j += 4 {
			a, b := x[j:j+4:j+4], row[j:j+4:j+4]
			d0, d1, d2, d3 := a[0]-b[0], a[1]-b[1], a[2]-b[2], a[3]-b[3]
			s0, s1, s2, s3 = s0+d0*d0, s1+d1*d1, s2+d2*d2, s3+d3*d3
		}
		dst[k] = (s0 + s2) + (s1 + s3)
	}
}

func blendPortable(dst, weights, table []float64, pick []int32) {
	clear(dst)
	for k, i := range pick {
		w := weights[k]
		for j, v := range table[int(i)*len(dst):][:len(dst)] {
			dst[j] += w * v
		}
	}
}
