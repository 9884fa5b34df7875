package cases

import (
	"errors"

	"github.com/nmsim/nmsim/dynclass"
)

// A Solution is the result of a case, in the form that is written as JSON. See [dynclass.Result].
type Solution struct {
	Name       string                `json:"name,omitempty"`
	Winner     int                   `json:"winner"`
	FixedPoint []float64             `json:"fixed_point"`
	Settling   dynclass.Log10Seconds `json:"settle_log10_s"`
	Unsure     bool                  `json:"unsure"`
	TimedOut   bool                  `json:"timed_out"`
	Trajectory []Waypoint            `json:"trajectory,omitempty"`
}

// A Waypoint is the state at one time.
type Waypoint struct {
	Time  dynclass.Log10Seconds `json:"log10_s"`
	State []float64             `json:"x"`
}

// Solve runs the case on a circuit, with the case's own gain and width. A fraction above 0
// replaces that width with a fraction of g_sup.
func (c Case) Solve(circuit dynclass.Config, fraction float64) (Solution, error) {
	network, err := dynclass.New(c.Prototypes)
	switch {
	case err != nil:
		return Solution{}, err
	case c.Start == nil:
		return Solution{}, errors.New(`it has no "x0", the start`)
	case c.Gamma == nil && fraction <= 0:
		return Solution{}, errors.New(`it has no "gamma", the width; give one, or use --width`)
	case c.K == nil:
		return Solution{}, errors.New(`it has no "K", the gain`)
	}
	circuit.K = *c.K
	if fraction > 0 {
		circuit.Width = network.Width(fraction)
	} else {
		circuit.Width = *c.Gamma
	}
	r, err := network.RunScaled(c.Start, circuit)
	s := Solution{
		Name: c.Name, Winner: r.Winner, FixedPoint: r.State,
		Settling: dynclass.Log10Seconds(r.Log10Settling), Unsure: r.Unsure, TimedOut: r.TimedOut,
	}
	for _, sample := range r.Trajectory {
		s.Trajectory = append(s.Trajectory, Waypoint{dynclass.Log10Seconds(sample.Log10Time), sample.State})
	}
	return s, err
}
