package dynclass

import (
	"math"

	"github.com/nmsim/nmsim/dynclass/internal/rows"
)

// An MLP is the 2-4-1 perceptron of the paper's Fig. 6, which multiplies two
// numbers in [0, 1].
type MLP struct {
	Units [4]Unit
	Bias  float64
}

// A Unit is a hidden node. It adds Weight × tanh(A×a + B×b + Bias) to the output.
type Unit struct{ A, B, Bias, Weight float64 }

// Table1 returns the multiplier with the weights that the paper prints.
func Table1() *MLP {
	return &MLP{Bias: -60.5247, Units: [4]Unit{
		{A: 0.02418, B: -0.10386, Bias: 0.68984, Weight: 82.46650},
		{A: 16.34820, B: -58.58570, Bias: 6.77450, Weight: 0.00004},
		{A: 0.12108, B: 0.12528, Bias: -0.78514, Weight: 59.61670},
		{A: 0.09868, B: -0.02288, Bias: -0.68511, Weight: -84.57270},
	}}
}

// ClosedForm returns a multiplier of the same shape that needs no training, has
// no offset and is some 400 times better in mean square error.
//
// It takes ab = ((a+b)² - (a-b)²)/4, with each square made by a second difference
// of tanh, centred where the fourth derivative of tanh vanishes.
func ClosedForm() *MLP {
	const h = 0.1
	t := math.Sqrt(2.0 / 3)
	centre, curvature := math.Atanh(t), -2*t*(1-t*t)
	w := 1 / (4 * h * h * curvature)
	return &MLP{Units: [4]Unit{
		{A: h, B: h, Bias: centre, Weight: w},
		{A: -h, B: -h, Bias: centre, Weight: w},
		{A: h, B: -h, Bias: centre, Weight: -w},
		{A: -h, B: h, Bias: centre, Weight: -w},
	}}
}

// Multiply returns the network's estimate of a×b.
func (m *MLP) Multiply(a, b float64) float64 {
	sum := m.Bias
	for _, u := range m.Units {
		sum += u.Weight * math.Tanh(u.A*a+u.B*b+u.Bias)
	}
	return sum
}

// driven returns the function (M(a,b) - M(a,0)) / b of a, which is a for a perfect multiplier.
// It takes the difference of each tanh in closed form, and so holds for the tiniest b.
func (m *MLP) driven(b float64) (r rows.Rise) {
	b = max(b, 1e-200) // the energy may have underflowed; the ratio has its limit long before
	for k, u := range m.Units {
		rise := math.Expm1(2 * min(u.B*b, rows.Saturated))
		r[k] = rows.Tanh{Slope: u.A, Bias: u.Bias, Growth: rise + 1, Scale: 2 * u.Weight * rise / b}
	}
	return r
}

// offsetSize estimates the largest size or slope of M(a,0) between the rails.
func (m *MLP) offsetSize() float64 {
	const samples, step = 24, (1 + 2*headroom) / 24
	last := m.Multiply(-headroom, 0)
	size := math.Abs(last)
	for i := 1; i <= samples; i++ {
		offset := m.Multiply(float64(i)*step-headroom, 0)
		size, last = max(size, math.Abs(offset), math.Abs(offset-last)/step), offset
	}
	return size
}

func (m *MLP) bounded() bool {
	size := math.Abs(m.Bias)
	for _, u := range m.Units {
		size = max(size, math.Abs(u.A), math.Abs(u.B), math.Abs(u.Bias), math.Abs(u.Weight))
	}
	return size <= 1e6
}
