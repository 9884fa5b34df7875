package dynclass

import (
	"cmp"
	"errors"
	"fmt"
	"math"
	"slices"
)

// SafeFraction is a fraction of the width bound at which the dynamics find the
// nearest prototype for over 99% of uniform queries, up to 1024 prototypes of 256
// values. The paper's 0.8 and 0.5 hold only for a few short ones.
const SafeFraction = 8.0 / 1024

// A Config describes the circuit. Only Width and K must be set.
type Config struct {
	// Width is the RBFs' g. See [Network.Width].
	Width float64
	// K is the loop's gain, in 1/s. It sets the time constant g/2K and leaves the path alone.
	K float64
	// Multiplier makes the products, or is nil for exact ones. Like Imperfection,
	// it needs data in the unit cube: see [Network.RunScaled].
	Multiplier *MLP
	// NoGainControl runs at the paper's own speed, which is nearly zero far from the prototypes.
	NoGainControl bool
	// NoNulling leaves the multiplier's offset in the loop, as the paper does.
	NoNulling bool
	Imperfection

	// Timeout cuts off a run that has not settled in this many seconds. 0 means never.
	Timeout float64
	// MaxSteps bounds the integrator's work. 0 means 10,000, which falls to 256 as
	// prototypes grow from 1677 values to 65,536. A run takes about 30.
	MaxSteps int
	// Tolerance is the integrator's relative error in a step; a run is at rest once its
	// speed has fallen to a thousandth of that. 0 means 1e-5.
	Tolerance float64
	// Readout, if set, lets the state and the settling time be off by what that reading does not show.
	Readout Readout
	// Trajectory asks for the path in the result.
	Trajectory bool
}

// A Result is where and how a run ended.
type Result struct {
	// State is the recalled pattern: the fixed point, or the state when time ran out.
	State []float64
	// Winner is the prototype whose RBF is most active at State, the first of equals.
	Winner int
	// TimedOut is set if the run met Timeout or MaxSteps.
	TimedOut bool
	// Unsure is set if the run began on the border between two prototypes, or came to
	// rest over a quarter of the way from the winner to its closest neighbour: on a
	// saddle, or on a maximum that several prototypes share.
	Unsure bool
	// Log10Settling is the time, as log10 of seconds, after which the state stays within
	// 2% of the distance from the start to State. It is -Inf if the state never
	// moved, and the logarithm of Timeout if the run was cut off.
	Log10Settling float64
	// Steps counts the integrator's steps, failed ones included.
	Steps int
	// Trajectory is the path from the start, if Config asked for it.
	Trajectory []Sample
}

// A Sample is the state at one time.
type Sample struct {
	Log10Time float64 // of seconds; -Inf at the start
	State     []float64
}

// Run sets the state to start and lets it settle.
func (n *Network) Run(start []float64, cfg Config) (Result, error) {
	if err := cmp.Or(n.checkPoint("the start", start, cfg.Width), cfg.check()); err != nil {
		return Result{}, err
	}
	low, high := n.extent(start)
	if !cfg.fits(low, high) {
		return Result{}, fmt.Errorf("an analog circuit needs values from 0 to 1, but these run from %g to %g: use RunScaled", low, high)
	}
	magnitude := max(-low, high)
	return n.settle(newCircuit(n, cfg, magnitude), start, cfg, magnitude), nil
}

func (n *Network) settle(c *circuit, start []float64, cfg Config, magnitude float64) Result {
	logUnit, logTimeout := math.Log(cfg.Width/(2*cfg.K)), math.Inf(1)
	if cfg.Timeout > 0 {
		logTimeout = math.Log(cfg.Timeout) - logUnit
	}
	forecast := newForecast(c, cfg, logUnit, logTimeout)
	cfg.MaxSteps, cfg.Tolerance = cmp.Or(cfg.MaxSteps, defaultSteps(n.dim)), cmp.Or(cfg.Tolerance, 1e-5)
	in := newIntegrator(c, n.padded(start), cfg, magnitude, &n.blocks)
	defer in.release()
	in.forecast = forecast
	onBorder := c.layer.tied
	rested := in.run()

	state, logTime, logLimit := slices.Clone(in.x), in.logSettling(), math.Inf(1)
	if logTime > logTimeout {
		rested, logTime, logLimit = false, logTimeout, logTimeout
		in.path.stateAt(state, logTime)
	}
	if c.noise != nil {
		copy(state, c.noise.addTo(state))
	}
	cfg.quantize(state)

	c.layer.excite(state)
	// The state has strayed if it is over a quarter of the way to the winner's closest neighbour.
	reach := 16 * c.layer.nearest
	strayed := rested && c.layer.crowded(reach)
	if len(n.all) == 1 {
		strayed = rested && reach > float64(n.dim)*max(magnitude*magnitude, 1)
	}
	result := Result{
		State:         state[:n.dim],
		Winner:        n.firstOf[c.layer.top],
		TimedOut:      !rested,
		Unsure:        onBorder || strayed,
		Log10Settling: (logTime + logUnit) / math.Ln10,
		Steps:         cfg.MaxSteps - in.stepsLeft,
	}
	if cfg.Trajectory {
		result.Trajectory = []Sample{{math.Inf(-1), slices.Clone(start)}}
		in.path.samples(n.dim, func(logTime float64, x []float64) {
			if logTime <= logLimit {
				result.Trajectory = append(result.Trajectory, Sample{(logTime + logUnit) / math.Ln10, x})
			}
		})
	}
	return result
}

// defaultSteps also bounds a run's memory, since the path keeps every step's state.
func defaultSteps(dim int) int {
	const fewest, most, values = 256, 10_000, 1 << 24
	return min(most, max(fewest, values/dim))
}

// fits reports whether the circuit takes values of that extent. An analog one needs the unit cube.
func (cfg Config) fits(low, high float64) bool {
	return low >= 0 && high <= 1 || cfg.Multiplier == nil && cfg.Imperfection == Imperfection{Seed: cfg.Seed}
}

func (cfg Config) check() error {
	if err := cmp.Or(checkPositive("the gain K", cfg.K), cfg.Imperfection.check()); err != nil {
		return err
	}
	switch {
	case !(cfg.Timeout >= 0):
		return fmt.Errorf("the timeout must be positive, or 0 for none, not %g", cfg.Timeout)
	case cfg.MaxSteps < 0:
		return fmt.Errorf("the step limit must be positive, not %d", cfg.MaxSteps)
	case cfg.Tolerance != 0 && !(cfg.Tolerance >= 1e-14 && cfg.Tolerance <= 1e-2):
		return fmt.Errorf("the tolerance must be from 1e-14 to 0.01, not %g", cfg.Tolerance)
	case cfg.Multiplier != nil && !cfg.Multiplier.bounded():
		return errors.New("the multiplier's weights must be finite and within ±1e6")
	}
	return nil
}
