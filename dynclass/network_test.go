package dynclass_test

import (
	"errors"
	"math"
	"math/rand/v2"
	"slices"
	"testing"

	"gonum.org/v1/gonum/floats"

	"github.com/nmsim/nmsim/dynclass"
)

func TestAddingAndForgettingKeepTheBound(t *testing.T) {
	rng := rand.New(rand.NewPCG(5, 6))
	pool := uniform(rng, 40, 300) // few enough for duplicates, long enough for several tiles
	held := [][]float64{pool[0]}
	n := network(t, held...)
	for range 300 {
		var err error
		if i := rng.IntN(len(held)); len(held) > 1 && rng.IntN(60) < len(held) {
			held, err = slices.Delete(held, i, i+1), n.Forget(i)
		} else {
			held = append(held, pool[rng.IntN(len(pool))])
			err = n.Add(held[len(held)-1])
		}
		if err != nil {
			t.Fatal(err)
		}
		if rng.IntN(3) > 0 {
			continue
		}
		want := math.Inf(1)
		for i, p := range held {
			for _, q := range held[:i] {
				if d := floats.Distance(p, q, 2); d > 0 {
					want = min(want, d*d/2)
				}
			}
		}
		if got, ok := n.WidthBound(); ok == math.IsInf(want, 1) || ok && math.Abs(got-want) > 1e-9 {
			t.Fatalf("bound %v, %v; want %v", got, ok, want)
		}
		p := held[rng.IntN(len(held))]
		first := slices.IndexFunc(held, func(q []float64) bool { return slices.Equal(p, q) })
		if r := run(t, n, p, dynclass.Config{Width: n.Width(0.01), K: 1}); r.Winner != first || !slices.Equal(n.Prototype(first), p) {
			t.Fatalf("winner %d, want %d", r.Winner, first)
		}
	}
}

func TestZerosOfEitherSignShareANode(t *testing.T) {
	if n := network(t, []float64{1, 0}, []float64{0, 1}, []float64{math.Copysign(0, -1), 1}); n.First(2) != 1 {
		t.Errorf("prototype 2 is first held by %d", n.First(2))
	}
}

func TestForgettingTheOnlyPrototype(t *testing.T) {
	n := network(t, []float64{0.5, 0.5})
	if _, ok := n.WidthBound(); ok || n.Width(0.5) != 0.5 {
		t.Errorf("one prototype has a bound, or the width %v", n.Width(0.5))
	}
	if n.Forget(1) == nil || n.Forget(0) != nil {
		t.Error("only prototype 0 can be forgotten")
	}
	if _, err := n.Run([]float64{0, 0}, dynclass.Config{Width: 1, K: 1}); !errors.Is(err, dynclass.ErrNoPrototypes) {
		t.Errorf("got error %v", err)
	}
}

func TestGradientIsTheEnergysSlope(t *testing.T) {
	rng := rand.New(rand.NewPCG(7, 8))
	n, x := network(t, uniform(rng, 6, 5)...), uniform(rng, 1, 5)[0]
	gradient, err := n.Gradient(x, 0.3)
	if err != nil {
		t.Fatal(err)
	}
	for j := range x {
		energyAt := func(shift float64) float64 {
			y := slices.Clone(x)
			y[j] += shift
			e, _ := n.Energy(y, 0.3)
			return e
		}
		if slope := (energyAt(1e-6) - energyAt(-1e-6)) / 2e-6; !(math.Abs(slope-gradient[j]) < 1e-8) {
			t.Errorf("component %d is %v, but the slope is %v", j, gradient[j], slope)
		}
	}
}

func TestCubeKeepsThePathAndTheTime(t *testing.T) {
	a, b, start := []float64{-40, 10}, []float64{60, 300}, []float64{0, 90}
	cfg := dynclass.Config{Width: 20_000, K: 50, NoGainControl: true}
	want := run(t, network(t, a, b), start, cfg)
	// One bit of output rounds the state to a corner of the cube, which shows where the cube lies.
	corner, err := network(t, a, b).RunScaled(b, dynclass.Config{Width: 100, K: 50, Imperfection: dynclass.Imperfection{Bits: 1}})
	if err != nil || !slices.Equal(corner.State, []float64{-40, 300}) {
		t.Errorf("got %v, %v", corner.State, err)
	}
	cfg.Multiplier, cfg.Trajectory = dynclass.ClosedForm(), true
	got, err := network(t, a, b).RunScaled(start, cfg)
	if err != nil {
		t.Fatal(err)
	}
	if !(gap(got.State, want.State) < 0.05 && math.Abs(got.Log10Settling-want.Log10Settling) < 1e-3 && gap(got.Trajectory[0].State, start) < 1e-9) {
		t.Errorf("got %+v, want %+v", got, want)
	}
}
