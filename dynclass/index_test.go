package dynclass

import (
	"math"
	"math/rand/v2"
	"reflect"
	"slices"
	"testing"

	"github.com/nmsim/nmsim/dynclass/internal/rows"
)

// runPlainly is Run with every node evaluated at every point.
func (n *Network) runPlainly(start []float64, cfg Config) Result {
	low, high := n.extent(start)
	c := newCircuit(n, cfg, max(-low, high))
	c.layer.screen, c.layer.probe, c.layer.unindexed, c.layer.leastApart = nil, nil, n.all, 0
	return n.settle(c, start, cfg, max(-low, high))
}

// A population draws points on a grid round a few centres. A coarse grid makes many ties.
type population struct {
	rng            *rand.Rand
	centres        [][]float64
	spread, levels float64
	offset, scale  float64
}

func newPopulation(rng *rand.Rand) *population {
	p := &population{rng: rng, spread: oneOf(rng, 0.02, 0.1, 0.5), levels: oneOf(rng, 7.0, 255, 255, 1e9), scale: 1}
	if rng.IntN(4) == 0 {
		p.scale = oneOf(rng, 1e-40, 1, 1e40)
		p.offset = oneOf(rng, 0, -1e6*p.scale)
	}
	dim := oneOf(rng, 3, 7, 12, 45)
	for range oneOf(rng, 4, 200) {
		p.centres = append(p.centres, make([]float64, dim))
		for j := range dim {
			p.centres[len(p.centres)-1][j] = rng.Float64()
		}
	}
	return p
}

func oneOf[T any](rng *rand.Rand, choices ...T) T { return choices[rng.IntN(len(choices))] }

func (p *population) draw() []float64 {
	return mapped(oneOf(p.rng, p.centres...), func(v float64) float64 {
		return p.offset + p.scale*math.Round(min(max(v+p.spread*p.rng.NormFloat64(), 0), 1)*p.levels)/p.levels
	})
}

func (p *population) addTo(t *testing.T, n *Network, count int) {
	t.Helper()
	for range count {
		if err := n.Add(p.draw()); err != nil {
			t.Fatal(err)
		}
	}
}

func (p *population) network(t *testing.T, count int) *Network {
	t.Helper()
	n, err := New([][]float64{p.draw()})
	if err != nil {
		t.Fatal(err)
	}
	n.Grow(count - 1)
	p.addTo(t, n, count-1)
	return n
}

func TestSkippingNodesChangesNoBitOfARun(t *testing.T) {
	var indexed, unsure int
	for seed := range uint64(24) {
		rng := rand.New(rand.NewPCG(seed, 1))
		p := newPopulation(rng)
		n := p.network(t, oneOf(rng, 600, 2600, 2600, 2600))
		bound, _ := n.WidthBound()
		p.addTo(t, n, oneOf(rng, 0, 0, 40))
		if rng.IntN(2) == 0 {
			bound, _ = n.WidthBound()
		}
		for trial := range 16 {
			cfg := Config{
				Width: bound * oneOf(rng, SafeFraction, SafeFraction, 0.1, 0.8, 30), K: 1, Tolerance: 1e-4, MaxSteps: 60,
				NoGainControl: rng.IntN(4) == 0, NoNulling: rng.IntN(3) == 0,
			}
			if p.scale == 1 && p.offset == 0 {
				cfg.Multiplier = oneOf(rng, nil, ClosedForm(), ClosedForm(), Table1())
				cfg.Imperfection = oneOf(rng, Imperfection{}, Imperfection{}, Imperfection{}, Imperfection{Noise: 0.01}, Imperfection{Mismatch: 0.01, Bits: 4})
			}
			start := p.draw()
			if trial%4 == 0 { // on the border of the closest pair, or beside it
				for j, v := range n.centre(n.closest.later)[:n.dim] {
					start[j] = v + (n.centre(n.closest.earlier)[j]-v)*oneOf(rng, 0.5, 0.5, 0.45)
				}
			}
			got, err := n.Run(start, cfg)
			if want := n.runPlainly(start, cfg); err != nil || !reflect.DeepEqual(got, want) {
				t.Fatalf("seed %d, trial %d: got %+v, %v; want %+v", seed, trial, got, err, want)
			}
			if n.index != nil {
				indexed++
			}
			if got.Unsure {
				unsure++
			}
		}
	}
	if indexed < 100 || unsure < 30 {
		t.Errorf("only %d runs had an index, and %d were unsure", indexed, unsure)
	}
}

func TestSketchesAreNeverFartherApartThanTheirBar(t *testing.T) {
	for seed := range uint64(12) {
		rng := rand.New(rand.NewPCG(seed, 3))
		p := newPopulation(rng)
		n := p.network(t, 600)
		projection, scratch := newProjection(n), make([]float64, n.stride)
		for range 2000 {
			// Some points lie far outside the grid, and some pairs within a step of it.
			stretch, step := oneOf(rng, 1.0, 1, 5), oneOf(rng, 1e-4, 1e-2, 1)*p.scale
			a := mapped(p.draw(), func(v float64) float64 { return p.offset + (v-p.offset)*stretch })
			b := mapped(a, func(v float64) float64 { return v + step*rng.NormFloat64() })
			var sheet rows.Sheet
			sheet.Set(0, new(projection.sketch(n.padded(a), scratch)))
			if bar := projection.barFor(squaredDistance(a, b)); sheet.Within(new(projection.sketch(n.padded(b), scratch)), bar)&1 == 0 {
				t.Fatalf("seed %d: the sketches of %v and %v are not within %d", seed, a, b, bar)
			}
		}
	}
}

func TestTheIndexFindsTheClosestPair(t *testing.T) {
	indexed := 0
	for seed := range uint64(12) {
		rng := rand.New(rand.NewPCG(seed, 2))
		p := newPopulation(rng)
		n := p.network(t, 2200)
		check := func(after string) {
			t.Helper()
			want, dist := math.Inf(1), make([]float64, len(n.all))
			for _, k := range n.all[1:] {
				n.centres.Distances(dist, n.centre(k), n.all[:k])
				want = min(want, slices.Min(dist[:k])/2)
			}
			if got, _ := n.WidthBound(); got != want {
				t.Fatalf("seed %d, after %s: the bound is %v, want %v", seed, after, got, want)
			}
		}
		check("the start")
		if n.index != nil {
			indexed++
		}
		closer := mapped(n.Prototype(rng.IntN(n.Len())), func(v float64) float64 { return v + 1e-6*p.scale })
		if err := n.Add(closer); err != nil {
			t.Fatal(err)
		}
		p.addTo(t, n, oneOf(rng, 100, 900))
		check("additions")
		_ = n.Forget(0)
		_ = n.Forget(n.firstOf[max(n.closest.earlier, 0)])
		check("forgetting")
	}
	if indexed < 6 {
		t.Errorf("only %d networks had an index", indexed)
	}
}
