package dynclass

import (
	"fmt"
	"math"
	"math/rand/v2"

	"github.com/nmsim/nmsim/dynclass/internal/rows"
)

// Imperfection describes the flaws of an analog circuit. The zero value has none.
type Imperfection struct {
	// Mismatch is the standard deviation of the relative error in every weight: the
	// RBF centres, the output layer's own copy of them, and each of the n multipliers.
	Mismatch float64
	// Noise is the standard deviation of the noise on each integrator's output, in
	// units of the cube's side. A noisy state never rests: the run lasts 20 time
	// constants of the loop, with new noise every half, and the noise is in the result.
	Noise float64
	// Bits is the resolution of the output, or 0 for no rounding.
	Bits int
	// Seed chooses the mismatch and the noise.
	Seed uint64
}

const (
	noiseHold  = 0.5
	noiseHolds = 40
)

// Mismatch and noise draw from separate streams, so changing one leaves the other.
const (
	mismatchStream = iota + 1
	noiseStream
)

func (f Imperfection) check() error {
	switch {
	case !(f.Mismatch >= 0 && f.Mismatch <= 1):
		return fmt.Errorf("the mismatch must be from 0 to 1, not %g", f.Mismatch)
	case !(f.Noise >= 0 && f.Noise <= 1):
		return fmt.Errorf("the noise must be from 0 to 1, not %g", f.Noise)
	case f.Bits < 0 || f.Bits > 32:
		return fmt.Errorf("the output's bits must be from 1 to 32, or 0 for no rounding, not %d", f.Bits)
	}
	return nil
}

// fabricate returns the weights of one built copy of the network.
func (f Imperfection) fabricate(n *Network, design *MLP) (centres, weights *rows.Table, multipliers []MLP) {
	rng := rand.New(rand.NewPCG(f.Seed, mismatchStream))
	vary := func(w float64) float64 { return w * (1 + f.Mismatch*rng.NormFloat64()) }
	size := len(n.all) * n.stride
	centreValues, weightValues := make([]float64, 0, size), make([]float64, 0, size)
	for _, k := range n.all {
		for _, c := range n.centre(k) {
			centreValues, weightValues = append(centreValues, vary(c)), append(weightValues, vary(c))
		}
	}
	if design != nil {
		multipliers = make([]MLP, n.dim)
	}
	for j := range multipliers {
		multipliers[j].Bias = vary(design.Bias)
		for k, u := range design.Units {
			multipliers[j].Units[k] = Unit{vary(u.A), vary(u.B), vary(u.Bias), vary(u.Weight)}
		}
	}
	return rows.NewTable(n.stride, centreValues), rows.NewTable(n.stride, weightValues), multipliers
}

// quantize rounds x as the output's converter does.
func (f Imperfection) quantize(x []float64) {
	if f.Bits == 0 {
		return
	}
	top := math.Exp2(float64(f.Bits)) - 1
	for j, v := range x {
		x[j] = math.Round(min(max(v, 0), 1)*top) / top
	}
}

// noise is what is added to the state before any block sees it.
type noise struct {
	rng          *rand.Rand
	size         float64
	held, sensed []float64
}

func (f Imperfection) newNoise(n *Network) *noise {
	s := &noise{
		rng: rand.New(rand.NewPCG(f.Seed, noiseStream)), size: f.Noise,
		held: make([]float64, n.dim), sensed: make([]float64, n.stride),
	}
	s.redraw()
	return s
}

func (s *noise) redraw() {
	for j := range s.held {
		s.held[j] = s.size * s.rng.NormFloat64()
	}
}

// addTo returns x with the noise, valid until the next call.
func (s *noise) addTo(x []float64) []float64 {
	for j, e := range s.held {
		s.sensed[j] = x[j] + e
	}
	return s.sensed
}
