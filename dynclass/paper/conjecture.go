package paper

import (
	"slices"

	"github.com/nmsim/nmsim/dynclass"
)

// A Survival says how many random prototype sets keep a maximum for every prototype.
type Survival struct {
	N        int
	Fraction float64
	Kept     float64 // percent of the sets
}

// Conjecture tests section 2.6: that 0.8 of the width bound keeps all m maxima, for
// m from 3 to 100. The paper draws 1000 sets and does not say of what dimension;
// here there are 200 sets in each of five dimensions, tried at two narrower widths too.
func (l Lab) Conjecture() ([]Survival, error) {
	var survivals []Survival
	for _, n := range []int{2, 5, 10, 20, 50} {
		for _, fraction := range []float64{0.8, 0.5, 0.3} {
			survivals = append(survivals, Survival{N: n, Fraction: fraction})
		}
	}
	sets := l.trials(200)
	kept, err := collect(l, len(survivals)*sets, func(i int) (bool, error) {
		s := survivals[i/sets]
		rng := l.random("conjecture", i%sets*1024+s.N)
		return keepsEveryMaximum(uniform(rng, 3+rng.IntN(98), s.N), s.Fraction)
	})
	for i := range survivals {
		survivals[i].Kept = percent(kept[i*sets:][:sets], func(k bool) bool { return k })
	}
	return survivals, err
}

// keepsEveryMaximum reports whether no two prototypes climb to the same place.
func keepsEveryMaximum(prototypes [][]float64, fraction float64) (bool, error) {
	network, err := dynclass.New(prototypes)
	if err != nil {
		return false, err
	}
	cfg := exactAt(network, fraction)
	cfg.Tolerance = 1e-3 // enough to tell the maxima apart
	var peaks [][]float64
	for _, p := range prototypes {
		r, err := network.Run(p, cfg)
		if err != nil || among(peaks, r.State, network) {
			return false, err
		}
		peaks = append(peaks, r.State)
	}
	return true, nil
}

// among reports whether x is one of the peaks: within a fiftieth of the distance
// between the two closest prototypes.
func among(peaks [][]float64, x []float64, network *dynclass.Network) bool {
	return slices.ContainsFunc(peaks, func(p []float64) bool { return squaredDistance(p, x) < network.Width(2)/(50*50) })
}

// A Crowd is the score of a large network at one width.
type Crowd struct {
	Setting
	Score
}

// Crowds tests the claim that there are no spurious attractors, with 40 uniform
// queries to as many prototypes as a CM1K holds.
func (l Lab) Crowds() ([]Crowd, error) {
	const n, m = 256, 1024
	prototypes := uniform(l.random("crowd", 0), m, n)
	network, err := dynclass.New(prototypes)
	if err != nil {
		return nil, err
	}
	var crowds []Crowd
	var configs []dynclass.Config
	for _, fraction := range []float64{0.5, 0.1, 0.05, dynclass.SafeFraction} {
		crowds, configs = append(crowds, Crowd{Setting: Setting{n, m, fraction}}), append(configs, exactAt(network, fraction))
	}
	scores, err := l.scores(len(crowds), l.trials(40), func(i, trial int) (verdict, error) {
		return judge(network, prototypes, uniform(l.random("crowd", 1+trial), 1, n)[0], configs[i])
	})
	for i := range crowds {
		crowds[i].Score = scores[i]
	}
	return crowds, err
}
