package dynclass

import (
	"math"
	"math/rand/v2"
	"reflect"
	"testing"
)

func TestTheClosedFormsVelocityHasASlopeNearMinusOne(t *testing.T) {
	const step = 1e-5
	for _, nodes := range []float64{1, 2, 7, 1e3, 1e7} {
		rise := ClosedForm().driven(1 / nodes)
		// Only a centre on a face of the cube can push the state outwards, where the rails bend the velocity.
		for _, centre := range []float64{0, 1} {
			velocity := func(x float64) float64 { return railed(centre-rise.At(x), x) }
			for x := -headroom; x < 1+headroom; x += step {
				if slope := (velocity(x+step) - velocity(x)) / step; math.Abs(slope+1) > 0.9*slopeError {
					t.Fatalf("with %v nodes and a centre at %v, the slope at %v is %v", nodes, centre, x, slope)
				}
			}
		}
	}
}

// A stage's place is linear in each earlier stage's slope, so the extreme slopes give the extreme places.
func TestNoStepLeavesTheFixedPoint(t *testing.T) {
	for h := 1.0 / 1024; h <= maxStep; h += 1.0 / 1024 {
		for extremes := range 1 << len(stageWeights) {
			var velocities [len(stageWeights)]float64
			place := 1.0
			for s, weights := range stageWeights {
				velocities[s] = place * (-1 + slopeError*float64(extremes>>s&1*2-1))
				place = 1
				for i, w := range weights {
					place += h * w * velocities[i]
				}
				if math.Abs(place) > 0.9*overshoot {
					t.Fatalf("stage %d of a step of %v is at %v", s+1, h, place)
				}
			}
			if math.Abs(place) > 1-h/4 {
				t.Fatalf("a step of %v ends at %v", h, place)
			}
		}
	}
}

// From afar only the nearer of two close prototypes matters. At the end both do.
func TestARunGoesOnWhileANeighbourMayComeToMatter(t *testing.T) {
	n, err := New([][]float64{{0.1}, {0.101}})
	if err != nil {
		t.Fatal(err)
	}
	cfg := Config{Width: n.Width(1.2), K: 1, Multiplier: ClosedForm(), Readout: Readout{Levels: 255, Tick: 1}}
	if r, err := n.Run([]float64{0.6}, cfg); err != nil || !r.Unsure {
		t.Errorf("it did not stop between the two: %+v, %v", r, err)
	}
}

func TestEndingEarlyChangesNoReading(t *testing.T) {
	var runs, shortened int
	for seed := range uint64(40) {
		rng := rand.New(rand.NewPCG(seed, 4))
		p := newPopulation(rng)
		p.offset, p.scale = 0, 1
		n := p.network(t, oneOf(rng, 1, 2, 30, 600, 2600))
		for range 100 {
			// Fine readings and a timeout near the settling time come close to the bounds.
			readout := Readout{Levels: oneOf(rng, 255.0, 255, 4095, 1e8), Tick: 1 / (1 + oneOf(rng, 10.0, 300)*rng.Float64())}
			cfg := Config{Width: n.Width(oneOf(rng, SafeFraction, SafeFraction, 0.05, 0.3)), Tolerance: 1e-4, Multiplier: ClosedForm()}
			cfg.K, cfg.Timeout = cfg.Width/2, oneOf(rng, 0, 0, 3.9+0.02*rng.Float64())
			start := oneOf(rng, p.draw(), p.draw(), p.draw(), n.Prototype(0))
			read := func() (reading Result, steps int) {
				r, err := n.Run(start, cfg)
				if err != nil {
					t.Fatal(err)
				}
				r.State = mapped(r.State, func(v float64) float64 { return math.Round(readout.Levels * min(max(v, 0), 1)) })
				r.Log10Settling = math.Ceil(math.Pow(10, r.Log10Settling) / readout.Tick)
				steps, r.Steps = r.Steps, 0
				return r, steps
			}
			want, allSteps := read()
			cfg.Readout = readout
			got, steps := read()
			if !reflect.DeepEqual(got, want) {
				t.Fatalf("seed %d, %+v: got %+v, want %+v", seed, cfg, got, want)
			}
			runs++
			if steps < allSteps {
				shortened++
			}
		}
	}
	if shortened < runs/2 {
		t.Errorf("only %d of %d runs ended early", shortened, runs)
	}
}
