package dynclass_test

import (
	"encoding/json"
	"math"
	"math/rand/v2"
	"os"
	"slices"
	"strings"
	"testing"

	"gonum.org/v1/gonum/floats"

	"github.com/nmsim/nmsim/dynclass"
)

func network(t testing.TB, prototypes ...[]float64) *dynclass.Network {
	t.Helper()
	n, err := dynclass.New(prototypes)
	if err != nil {
		t.Fatal(err)
	}
	return n
}

func run(t testing.TB, n *dynclass.Network, start []float64, cfg dynclass.Config) dynclass.Result {
	t.Helper()
	r, err := n.Run(start, cfg)
	if err != nil {
		t.Fatal(err)
	}
	return r
}

func uniform(rng *rand.Rand, m, n int) [][]float64 {
	points := make([][]float64, m)
	for i := range points {
		for range n {
			points[i] = append(points[i], rng.Float64())
		}
	}
	return points
}

func gap(a, b []float64) float64 { return floats.Distance(a, b, math.Inf(1)) }

func TestSolvedCases(t *testing.T) {
	data, err := os.ReadFile("../testdata/data/dynclass-cases.json")
	if err != nil {
		t.Fatal(err)
	}
	var cases []struct {
		Name       string
		Prototypes [][]float64
		X0         []float64
		Gamma, K   float64
		Winner     int
		FixedPoint []float64 `json:"fixed_point"`
		Settle     float64   `json:"settle_log10_s"`
		Log10E0    float64   `json:"log10_E0"`
	}
	if err := json.Unmarshal(data, &cases); err != nil || len(cases) != 24 {
		t.Fatalf("%d cases, error %v", len(cases), err)
	}
	for _, c := range cases {
		t.Run(c.Name, func(t *testing.T) {
			n := network(t, c.Prototypes...)
			r := run(t, n, c.X0, dynclass.Config{Width: c.Gamma, K: c.K, NoGainControl: true})
			t.Logf("%d steps, fixed point off by %.1e, settling by %.1e", r.Steps, gap(r.State, c.FixedPoint), r.Log10Settling-c.Settle)
			if r.Winner != c.Winner || r.TimedOut || !(gap(r.State, c.FixedPoint) <= 1e-6) || !(math.Abs(r.Log10Settling-c.Settle) <= 1e-3) {
				t.Errorf("got %+v, want winner %d at %v after 10^%v s", r, c.Winner, c.FixedPoint, c.Settle)
			}
			if logE, _ := n.LogEnergy(c.X0, c.Gamma); !(math.Abs(logE/math.Ln10-c.Log10E0) <= 1e-3) {
				t.Errorf("log10 E(x0) = %v, want %v", logE/math.Ln10, c.Log10E0)
			}

			// Gain control changes the clock alone, and a good multiplier changes next to nothing.
			cfg := dynclass.Config{Width: c.Gamma, K: c.Gamma / 2}
			if r := run(t, n, c.X0, cfg); !(gap(r.State, c.FixedPoint) <= 1e-6) || r.Log10Settling > 2 {
				t.Errorf("with gain control: got %+v", r)
			}
			cfg = dynclass.Config{Width: c.Gamma, K: c.K, NoGainControl: true, Multiplier: dynclass.ClosedForm()}
			if r := run(t, n, c.X0, cfg); r.Winner != c.Winner || !(gap(r.State, c.FixedPoint) <= 1e-3) || !(math.Abs(r.Log10Settling-c.Settle) <= 1e-2) {
				t.Errorf("with the closed-form multiplier: got %+v", r)
			}
		})
	}
}

// blockDiagram is Fig. 5 written out, with none of the solver's rescaling or screening.
func blockDiagram(prototypes [][]float64, cfg dynclass.Config, x []float64) []float64 {
	m := float64(len(prototypes))
	r := make([]float64, len(prototypes))
	for i, c := range prototypes {
		r[i] = math.Exp(-math.Pow(floats.Distance(x, c, 2), 2) / cfg.Width)
	}
	if !cfg.NoGainControl {
		floats.Scale(1/floats.Max(r), r)
	}
	sum, dx := floats.Sum(r), make([]float64, len(x))
	for j := range x {
		product := x[j] * sum
		if cfg.Multiplier != nil {
			product = m * cfg.Multiplier.Multiply(x[j], sum/m)
			if !cfg.NoNulling {
				product -= m * cfg.Multiplier.Multiply(x[j], 0)
			}
		}
		for i, c := range prototypes {
			product -= r[i] * c[j]
		}
		dx[j] = -2 * cfg.K / cfg.Width * product
	}
	return dx
}

// followPlainly takes small midpoint steps in true time.
func followPlainly(prototypes [][]float64, cfg dynclass.Config, start []float64, seconds float64) []float64 {
	const steps = 1000
	x, half := slices.Clone(start), make([]float64, len(start))
	for range steps {
		floats.AddScaledTo(half, x, seconds/steps/2, blockDiagram(prototypes, cfg, x))
		floats.AddScaled(x, seconds/steps, blockDiagram(prototypes, cfg, half))
	}
	return x
}

func TestEveryCircuitFollowsTheBlockDiagram(t *testing.T) {
	rng := rand.New(rand.NewPCG(3, 4))
	for name, multiplier := range map[string]*dynclass.MLP{"exact": nil, "table 1": dynclass.Table1(), "closed form": dynclass.ClosedForm()} {
		for switches := range 4 {
			prototypes := [][]float64{{0.2, 0.3, 0.7}, {0.8, 0.2, 0.4}, {0.5, 0.8, 0.2}}
			n, start := network(t, prototypes...), []float64{0.45, 0.3, 0.5}
			cfg := dynclass.Config{Width: n.Width(0.5), K: 3, Multiplier: multiplier, NoGainControl: switches&1 != 0, NoNulling: switches&2 != 0}
			whole := run(t, n, start, cfg)
			settling := math.Pow(10, whole.Log10Settling)
			left := floats.Distance(followPlainly(prototypes, cfg, start, settling), whole.State, 2) / floats.Distance(start, whole.State, 2)
			if !(math.Abs(left-0.02) < 1e-4) {
				t.Errorf("%s, switches %d: %v of the way is left at the settling time", name, switches, left)
			}
			cfg.Timeout = settling / 3
			cut := run(t, n, start, cfg)
			if want := followPlainly(prototypes, cfg, start, cfg.Timeout); !cut.TimedOut || !(gap(cut.State, want) < 1e-5) {
				t.Errorf("%s, switches %d: cut off as %+v, want %v", name, switches, cut, want)
			}
		}
	}

	// Large enough to be screened, and wide enough for the lead to change hands.
	prototypes := uniform(rng, 130, 32)
	n := network(t, prototypes...)
	for _, fraction := range []float64{0.03, 0.1, 0.3} {
		start := uniform(rng, 1, 32)[0]
		cfg := dynclass.Config{Width: n.Width(fraction), K: n.Width(fraction) / 2, Timeout: 0.5}
		if got, want := run(t, n, start, cfg).State, followPlainly(prototypes, cfg, start, cfg.Timeout); !(gap(got, want) < 1e-4) {
			t.Errorf("fraction %v: the screened run is off by %v", fraction, gap(got, want))
		}
	}
}

func TestStraightLineCutOffWithoutGainControl(t *testing.T) {
	prototypes, start := [][]float64{{0.1, 0.2}}, []float64{0.9, 0.5}
	cfg := dynclass.Config{Width: 0.3, K: 1, NoGainControl: true, Timeout: 0.6}
	r := run(t, network(t, prototypes...), start, cfg)
	if want := followPlainly(prototypes, cfg, start, cfg.Timeout); !r.TimedOut || !(gap(r.State, want) < 1e-5) {
		t.Errorf("got %+v, want %v", r, want)
	}
}

func TestStartOnABorderStopsOnTheSaddle(t *testing.T) {
	// Bytes over 255 are not exact, so this tie holds only to within rounding.
	n := network(t, []float64{10. / 255, 7. / 255}, []float64{110. / 255, 7. / 255})
	start, saddle := []float64{60. / 255, 200. / 255}, []float64{60. / 255, 7. / 255}
	for _, fraction := range []float64{0.001, 0.1, 0.8} {
		cfg := dynclass.Config{Width: n.Width(fraction), K: 1}
		if r := run(t, n, start, cfg); !r.Unsure || r.TimedOut || r.Winner != 0 || !(gap(r.State, saddle) < 1e-6) {
			t.Errorf("fraction %v: got %+v", fraction, r)
		}
		cfg.Multiplier = dynclass.Table1() // its error tips the state off, to one side or the other
		if r := run(t, n, start, cfg); !r.Unsure || r.TimedOut {
			t.Errorf("fraction %v with a multiplier: got %+v", fraction, r)
		}
	}
	if r := run(t, n, []float64{60.001 / 255, 200. / 255}, dynclass.Config{Width: n.Width(0.1), K: 1}); r.Unsure || r.Winner != 1 {
		t.Errorf("just off the border: got %+v", r)
	}
}

func TestEdges(t *testing.T) {
	pair := network(t, []float64{0}, []float64{1})
	if r := run(t, pair, []float64{0.1}, dynclass.Config{Width: 1, K: 1}); !r.Unsure || !(math.Abs(r.State[0]-0.5) < 1e-6) {
		t.Errorf("merged maxima: got %+v", r)
	}
	// Exactly at the bound the maximum is flat, and the state creeps for ever.
	if r := run(t, pair, []float64{0.1}, dynclass.Config{Width: 0.5, K: 1}); !r.TimedOut || r.Steps != 10_000 || !(math.Abs(r.State[0]-0.5) < 0.01) {
		t.Errorf("at the bound: got %+v", r)
	}
	if r := run(t, pair, []float64{1}, dynclass.Config{Width: 0.001, K: 1}); r.Winner != 1 || r.Unsure || r.State[0] != 1 || !math.IsInf(r.Log10Settling, -1) {
		t.Errorf("start on a prototype: got %+v", r)
	}
	// The time is exp(d²/g) and little else.
	if r := run(t, pair, []float64{0.25}, dynclass.Config{Width: 1e-90, K: 1, NoGainControl: true}); r.State[0] != 0 || !(math.Abs(r.Log10Settling/(0.0625e90/math.Ln10)-1) < 1e-9) {
		t.Errorf("a tiny width: got %+v", r)
	}

	twice := network(t, []float64{1}, []float64{0}, []float64{math.Copysign(0, -1)})
	cfg := dynclass.Config{Width: 0.4, K: 1}
	got, want := run(t, twice, []float64{0.4}, cfg), run(t, pair, []float64{0.4}, cfg)
	if got.Winner != 1 || got.Unsure || !(gap(got.State, want.State) < 1e-12) {
		t.Errorf("duplicates: got %+v, want the state %v", got, want.State)
	}
}

func TestTrajectoryClimbs(t *testing.T) {
	n := network(t, []float64{0.12, 0.45}, []float64{0.27, 0.25}, []float64{0.72, 0.89})
	for _, width := range []float64{0.001, 0.02} {
		start := []float64{0.9, 0.1}
		r := run(t, n, start, dynclass.Config{Width: width, K: 1, NoGainControl: true, Trajectory: true})
		if path := r.Trajectory; len(path) < 20 || gap(path[0].State, start) != 0 || gap(path[len(path)-1].State, r.State) > 1e-12 {
			t.Fatalf("the trajectory does not join the start to the end: %v", path)
		}
		lastEnergy, lastTime := math.Inf(-1), math.Inf(-1)
		for _, s := range r.Trajectory {
			energy, _ := n.LogEnergy(s.State, width)
			if !(energy >= lastEnergy-1e-9 && s.Log10Time >= lastTime-1e-9) {
				t.Fatalf("width %v: energy or time falls at %+v", width, s)
			}
			lastEnergy, lastTime = energy, s.Log10Time
		}
	}
}

func TestImperfectionIsSeededAndOfItsStatedSize(t *testing.T) {
	centre := slices.Repeat([]float64{0.5}, 400)
	n, start := network(t, centre), make([]float64, len(centre))
	for _, c := range []struct {
		flaw dynclass.Imperfection
		rms  float64
	}{
		{dynclass.Imperfection{Mismatch: 0.02}, 0.01},
		{dynclass.Imperfection{Noise: 0.01}, 0.0112}, // the noise itself, and what the integrator keeps of it
	} {
		cfg := dynclass.Config{Width: 1, K: 1, Imperfection: c.flaw}
		first, again := run(t, n, start, cfg), run(t, n, start, cfg)
		cfg.Seed++
		if other := run(t, n, start, cfg); gap(first.State, again.State) != 0 || gap(first.State, other.State) == 0 {
			t.Errorf("%+v: the seed does not decide the result", c.flaw)
		}
		if rms := floats.Distance(first.State, centre, 2) / 20; !(math.Abs(rms/c.rms-1) < 0.12) {
			t.Errorf("%+v: RMS error %v, want about %v", c.flaw, rms, c.rms)
		}
	}
	r := run(t, network(t, []float64{0.1, 0.4, 0.9}), []float64{0, 0, 0}, dynclass.Config{Width: 1, K: 1, Imperfection: dynclass.Imperfection{Bits: 2}})
	if want := []float64{0, 1. / 3, 1}; !slices.Equal(r.State, want) {
		t.Errorf("2 bits: got %v, want %v", r.State, want)
	}
}

func TestBadInput(t *testing.T) {
	good := dynclass.Config{Width: 1, K: 1}
	with := func(change func(*dynclass.Config)) dynclass.Config {
		cfg := good
		change(&cfg)
		return cfg
	}
	one, x := [][]float64{{0.5}}, []float64{0}
	for _, c := range []struct {
		prototypes [][]float64
		start      []float64
		cfg        dynclass.Config
		want       string
	}{
		{nil, x, good, "no prototypes"},
		{[][]float64{{}}, x, good, "prototype 0 has no values"},
		{[][]float64{{1}, {1, 2}}, x, good, "prototype 1 has length 2"},
		{[][]float64{{1}, {math.NaN()}}, x, good, "prototype 1 has NaN at index 0"},
		{one, []float64{math.Inf(1)}, good, "the start has +Inf"},
		{one, nil, good, "the start has length 0"},
		{one, x, with(func(c *dynclass.Config) { c.Width = 0 }), "width must be positive"},
		{one, x, with(func(c *dynclass.Config) { c.Width = math.Inf(1) }), "width must be between"},
		{one, x, with(func(c *dynclass.Config) { c.K = -1 }), "gain K must be positive"},
		{one, x, with(func(c *dynclass.Config) { c.Noise = math.NaN() }), "noise must be"},
		{one, x, with(func(c *dynclass.Config) { c.Multiplier = &dynclass.MLP{Bias: math.NaN()} }), "weights must be finite"},
		{one, []float64{2}, with(func(c *dynclass.Config) { c.Multiplier = dynclass.Table1() }), "needs values from 0 to 1"},
	} {
		n, err := dynclass.New(c.prototypes)
		if err == nil {
			_, err = n.Run(c.start, c.cfg)
		}
		if err == nil || !strings.Contains(err.Error(), c.want) {
			t.Errorf("got error %v, want %q", err, c.want)
		}
	}
}

func FuzzRun(f *testing.F) {
	f.Add(0.1, 0.9, 0.3, 0.5, 0.05, 1e6, uint8(0))
	f.Add(0.0, 1.0, 0.5, 0.5, 1e-100, 1e100, uint8(1))
	f.Add(-1e100, 1e100, 0.0, 1e-300, 1e-100, 1e-100, uint8(1))
	f.Add(0.0, 1.0, 0.2, 1.0, 1e-9, 1.0, uint8(0xFF))
	f.Add(0.0, 1e-200, 0.0, 0.0, 1e100, 1.0, uint8(5))
	f.Fuzz(func(t *testing.T, a, b, c, x, width, k float64, switches uint8) {
		n, err := dynclass.New([][]float64{{a, c}, {b, c}, {c, a}})
		if err != nil {
			return
		}
		on := func(bit int) float64 { return float64(switches >> bit & 1) }
		r, err := n.Run([]float64{x, b}, dynclass.Config{
			Width: width, K: k, NoGainControl: on(0) > 0, NoNulling: on(1) > 0, Timeout: on(4), MaxSteps: 500,
			Multiplier:   []*dynclass.MLP{nil, dynclass.Table1(), dynclass.ClosedForm(), dynclass.Table1()}[switches>>2&3],
			Imperfection: dynclass.Imperfection{Mismatch: on(5) / 10, Noise: on(6) / 10, Bits: 8 * int(on(7))},
		})
		if sum := floats.Sum(r.State); err == nil && (math.IsNaN(sum) || math.IsInf(sum, 0) || !(r.Log10Settling < math.Inf(1))) {
			t.Errorf("got %+v", r)
		}
	})
}

func TestALongStateGetsFewerSteps(t *testing.T) {
	// At the width bound the state creeps, and would take all 10,000 steps.
	const dim = 1 << 14
	network, err := dynclass.New([][]float64{make([]float64, dim), slices.Repeat([]float64{0.2}, dim)})
	if err != nil {
		t.Fatal(err)
	}
	r, err := network.Run(slices.Repeat([]float64{0.7}, dim), dynclass.Config{Width: network.Width(1), K: 1})
	if err != nil || !r.TimedOut || r.Steps != 1024 {
		t.Errorf("got %d steps, timed out %t, %v", r.Steps, r.TimedOut, err)
	}
}
