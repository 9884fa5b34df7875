package dynclass

import (
	"math"

	"github.com/nmsim/nmsim/dynclass/internal/rows"
)

// headroom is how far outside [0, 1] the integrators' rails lie. Exact products
// never leave the cube (Corollary 1), but a multiplier's offset can.
const headroom = 0.1

// A circuit is the right-hand side of Eq. 16, as the blocks of Fig. 5 compute it.
//
// Its speed spans hundreds of orders of magnitude, so it is given as a velocity of
// order 1 and the logarithm of a rate: dx/dt = (2K/g) × rate × velocity. Following
// the velocity alone gives the same path, and is not stiff.
type circuit struct {
	layer       *rbfLayer
	dim         int
	weights     *rows.Table // the output layer's copy of the centres
	multipliers []MLP       // none for exact products; else one for all, or one each
	offset      float64     // the size of the multipliers' offset; 0 if they have none or it is nulled
	gainControl bool
	ideal       bool // exact products, and nothing imperfect in the loop
	noise       *noise

	drive  float64   // the second input that a shared multiplier last had, or -1
	rise   rows.Rise // that multiplier, so driven
	ratios []float64 // scratch
}

func newCircuit(n *Network, cfg Config, magnitude float64) *circuit {
	c := &circuit{dim: n.dim, weights: n.centres, gainControl: !cfg.NoGainControl, drive: -1}
	var flawed *rows.Table
	if cfg.Multiplier != nil {
		c.multipliers, c.ratios = []MLP{*cfg.Multiplier}, make([]float64, n.stride)
	}
	if cfg.Mismatch > 0 {
		flawed, c.weights, c.multipliers = cfg.fabricate(n, cfg.Multiplier)
	}
	if cfg.Noise > 0 {
		c.noise = cfg.newNoise(n)
	}
	if cfg.NoNulling {
		for i := range c.multipliers {
			c.offset = max(c.offset, c.multipliers[i].offsetSize())
		}
		if c.offset < 1e-9 {
			c.offset = 0 // only the rounding of a multiplier that has no offset
		}
	}
	c.ideal = cfg.Multiplier == nil && cfg.Mismatch == 0 && cfg.Noise == 0
	c.layer = newRBFLayer(n, flawed, cfg.Width, magnitude)
	return c
}

// velocity sets v to the velocity at x and returns the logarithm of the rate.
func (c *circuit) velocity(v, x []float64) (logRate float64) {
	if c.noise != nil {
		x = c.noise.addTo(x)
	}
	l := c.layer
	l.excite(x)
	c.weights.Blend(v, l.outputs, l.active)
	if c.gainControl {
		logRate = math.Log(l.sum)
	} else {
		logRate = l.logEnergy()
	}
	if c.multipliers != nil {
		return c.multiply(v[:c.dim], x, logRate)
	}
	perSum := 1 / l.sum
	for j, xj := range x[:len(v)] {
		v[j] = v[j]*perSum - xj
	}
	return logRate
}

// multiply finishes velocity with MLPs, which make x×s as m×M(x, s/m) for the sum s
// of m nodes. On entry v holds the weighted sum of the centres.
func (c *circuit) multiply(v, x []float64, logSum float64) (logRate float64) {
	m := float64(len(c.layer.all))
	b, perSum := math.Exp(logSum)/m, 1/c.layer.sum
	logRate, signal := logSum, 1.0
	if c.offset > 0 {
		// The offset goes on pushing however faint the RBFs are, so it joins the rate.
		logRate, signal = math.Log(m*(b+c.offset)), b/(b+c.offset)
	}
	ratios := c.ratios[:len(v)]
	if len(c.multipliers) == 1 {
		if b != c.drive {
			c.drive, c.rise = b, c.multipliers[0].driven(b)
		}
		rows.Rises(c.ratios, x, &c.rise)
	} else {
		for j := range ratios {
			ratios[j] = new(c.multipliers[j].driven(b)).At(x[j])
		}
	}
	x = x[:len(v)]
	for j, ratio := range ratios {
		v[j] = signal * (v[j]*perSum - ratio)
	}
	if c.offset > 0 {
		for j := range v {
			v[j] -= c.multipliers[min(j, len(c.multipliers)-1)].Multiply(x[j], 0) / (b + c.offset)
		}
	}
	for j, xj := range x {
		v[j] = railed(v[j], xj)
	}
	return logRate
}

// railed scales an outward push down to zero between a face of the cube and the rail.
func railed(push, x float64) float64 {
	switch {
	case x > 1 && push > 0:
		return push * max(0, 1-(x-1)/headroom)
	case x < 0 && push < 0:
		return push * max(0, 1+x/headroom)
	}
	return push
}
