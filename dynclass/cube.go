package dynclass

import (
	"cmp"
	"fmt"
)

// RunScaled is [Network.Run] for data of any range. If the circuit needs the unit
// cube and the data lies outside it, it runs a scaled copy of the network, at the
// width and gain that take the same path in the same time, and scales the result back.
func (n *Network) RunScaled(start []float64, cfg Config) (Result, error) {
	if err := cmp.Or(n.checkPoint("the start", start, cfg.Width), cfg.check()); err != nil {
		return Result{}, err
	}
	low, high := n.extent(start)
	if cfg.fits(low, high) {
		return n.Run(start, cfg)
	}
	// The cube holds the data and the origin. For data without negative values this is the paper's
	// division by the largest entry (section 2.4). Every axis gets the same shift and scale, so the
	// nearest prototype stays the nearest.
	low = min(low, 0)
	span := max(high, 0) - low
	in := func(v float64) float64 { return (v - low) / span }
	out := func(v float64) float64 { return low + v*span }
	prototypes := make([][]float64, n.Len())
	for i := range prototypes {
		prototypes[i] = mapped(n.Prototype(i), in)
	}
	scaled, err := New(prototypes)
	if err != nil {
		return Result{}, err
	}
	cfg.Readout = Readout{} // Its levels are not those of the scaled state.
	cfg.Width /= span * span
	cfg.K /= span * span
	result, err := scaled.Run(mapped(start, in), cfg)
	if err != nil {
		return Result{}, fmt.Errorf("scaled into the unit cube, %w", err)
	}
	result.State = mapped(result.State, out)
	for i, sample := range result.Trajectory {
		result.Trajectory[i].State = mapped(sample.State, out)
	}
	return result, nil
}

func mapped(x []float64, f func(float64) float64) []float64 {
	y := make([]float64, len(x))
	for j, v := range x {
		y[j] = f(v)
	}
	return y
}
