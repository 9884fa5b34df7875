package dynclass

import (
	"math"

	"gonum.org/v1/gonum/floats"
)

// A Readout says how coarsely a result will be read. A run may then end as soon as the steps
// that are left cannot change the reading, which is often after a third of them.
type Readout struct {
	Levels float64 // the state is clipped to the unit cube, multiplied by this, and rounded
	Tick   float64 // the settling time is rounded up to a multiple of these seconds
}

// These bound the rest of a run under one node, with gain control and the closed-form multiplier.
// There each value of the state has a velocity of its own, which falls to 0 at a fixed point.
// Tests establish the first two bounds.
const (
	// slopeError bounds how far the slope of that velocity is from -1, between the rails.
	slopeError = 0.004
	// With such slopes no step moves a value away from its fixed point, and no
	// stage of a step is more than overshoot times as far from it.
	overshoot = 5
	// ampleSteps is several times what the rest takes at the tightest tolerance.
	ampleSteps = 1000
)

// A forecast ends a run early for a Readout.
type forecast struct {
	levels              float64
	logTick, logTimeout float64 // in the path's units

	ended       bool
	logSettling float64
}

// newForecast returns nil unless the bounds hold for the circuit.
func newForecast(c *circuit, cfg Config, logUnit, logTimeout float64) *forecast {
	if !(cfg.Readout.Levels > 0 && cfg.Readout.Tick > 0) || cfg.Trajectory || cfg.Imperfection != (Imperfection{}) ||
		!c.gainControl || c.offset > 0 || cfg.Multiplier == nil || *cfg.Multiplier != *ClosedForm() {
		return nil
	}
	return &forecast{levels: cfg.Readout.Levels, logTick: math.Log(cfg.Readout.Tick) - logUnit, logTimeout: logTimeout}
}

// ends reports whether the reading is certain, and if so moves the state to where it is heading.
// A run comes to rest once its speed is no more than restingSpeed.
func (f *forecast) ends(in *integrator, speed, restingSpeed float64) bool {
	layer := in.circuit.layer
	if len(layer.active) > 1 || speed > settlingBand*in.topSpeed || (overshoot+1)*speed > headroom || in.stepsLeft < ampleSteps {
		return false
	}
	// The fixed point is about x + v, and the whole run would end about there.
	end, norm := floats.AddTo(in.vector(), in.x, in.v), floats.Norm(in.v, 2)
	doubtOf := func(v, resting float64) float64 { return (slopeError*v + resting) / (1 - slopeError) }
	doubt := doubtOf(norm, restingSpeed*math.Sqrt(float64(len(end))))
	level := func(v float64) float64 { return math.Floor(f.levels*min(max(v, 0), 1) + 0.5) }
	for j, v := range in.v {
		if doubt := doubtOf(math.Abs(v), 2*restingSpeed); level(end[j]-doubt) != level(end[j]+doubt) {
			return false
		}
	}

	// The state must stay in the band. Both the band's centre and its radius are in doubt.
	band, doubt := math.Sqrt(in.path.band(end)), (1+settlingBand)*doubt
	if norm+2*doubt >= band-doubt {
		return false
	}
	precision := max(math.Exp(f.logTick)/256, finestθ)
	earliest, _ := in.path.logEntry(end, (band+doubt)*(band+doubt), precision)
	_, latest := in.path.logEntry(end, (band-doubt)*(band-doubt), precision)
	const rounding = 1e-9
	ticks := func(logTime float64) float64 { return math.Ceil(math.Exp(logTime - f.logTick)) }
	if ticks(earliest-rounding) != ticks(latest+rounding) || latest+rounding > f.logTimeout {
		return false
	}

	// No other node may matter at any later stage, or be close enough to make the run unsure.
	farthest := math.Sqrt(layer.nearest) + (1+overshoot)*(norm+doubt)
	if apart := 4*farthest + math.Sqrt(layer.reach); layer.crowded(apart * apart) {
		return false
	}
	in.x, f.ended, f.logSettling = end, true, earliest
	return true
}
