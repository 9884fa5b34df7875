package paper

import (
	"math"
	"slices"

	"gonum.org/v1/gonum/floats"

	"github.com/nmsim/nmsim/dynclass"
)

// A Setting is a kind of random instance: M uniform prototypes and a uniform query,
// of N values each, solved at a fraction of the width bound.
type Setting struct {
	N, M     int
	Fraction float64
}

// A Score sums up the runs on many instances.
type Score struct {
	Right      float64 // percent that went to the nearest prototype: the paper's C%
	Unsure     float64 // percent
	Distortion float64 // mean distance from the end to the nearest prototype: the paper's δ
	// The settling time, as log10 of seconds.
	Log10Median, Log10Mean float64
}

type verdict struct {
	right, unsure       bool
	distortion, logTime float64
}

// judge solves one instance.
func judge(network *dynclass.Network, prototypes [][]float64, query []float64, cfg dynclass.Config) (verdict, error) {
	r, err := network.Run(query, cfg)
	if err != nil {
		return verdict{}, err
	}
	want := nearest(prototypes, query)
	return verdict{
		right: r.Winner == want, unsure: r.Unsure,
		distortion: math.Sqrt(squaredDistance(r.State, prototypes[want])), logTime: r.Log10Settling * math.Ln10,
	}, nil
}

func scoreOf(verdicts []verdict) Score {
	count, logTimes := float64(len(verdicts)), make([]float64, len(verdicts))
	s := Score{
		Right:  percent(verdicts, func(v verdict) bool { return v.right }),
		Unsure: percent(verdicts, func(v verdict) bool { return v.unsure }),
	}
	for i, v := range verdicts {
		s.Distortion += v.distortion / count
		logTimes[i] = v.logTime
	}
	slices.Sort(logTimes)
	s.Log10Median = logTimes[len(logTimes)/2] / math.Ln10
	s.Log10Mean = (floats.LogSumExp(logTimes) - math.Log(count)) / math.Ln10
	return s
}

// instance draws the i-th instance of a setting's size, which is the same for every
// width and circuit, and solves it. cfg's width is set here.
func (l Lab) instance(s Setting, i int, cfg dynclass.Config) (verdict, error) {
	rng := l.random("instance", (i*1024+s.N)*1024+s.M)
	prototypes, query := uniform(rng, s.M, s.N), uniform(rng, 1, s.N)[0]
	network, err := dynclass.New(prototypes)
	if err != nil {
		return verdict{}, err
	}
	cfg.Width, cfg.K, cfg.Seed = network.Width(s.Fraction), paperGain, rng.Uint64()
	return judge(network, prototypes, query, cfg)
}

// scores runs trials for each of some groups, and scores each group.
func (l Lab) scores(groups, trials int, run func(group, trial int) (verdict, error)) ([]Score, error) {
	verdicts, err := collect(l, groups*trials, func(i int) (verdict, error) { return run(i/trials, i%trials) })
	var scores []Score
	for group := range slices.Chunk(verdicts, trials) {
		scores = append(scores, scoreOf(group))
	}
	return scores, err
}

// A Cell is one of Table 2's, as printed and as recomputed.
type Cell struct {
	Setting
	PaperRight, PaperDistortion float64
	PaperSeconds                float64 // the mean settling time, which it gives for each width alone
	Score
}

// printedTable2 has a row for each n and m: those two, then C% and δ at each width.
var printedTable2 = [9][8]float64{
	{5, 3, 74.6, 0.14, 98.3, 0.3e-7, 100, 0.8e-10},
	{5, 10, 91.5, 0.03, 98.9, 0.5e-8, 100, 1.2e-11},
	{5, 50, 98.8, 0.01, 99.8, 1.2e-10, 100, 3.8e-16},
	{10, 3, 58.0, 0.25, 97.5, 2.3e-8, 100, 3.4e-10},
	{10, 10, 65.9, 0.10, 96.4, 1.6e-9, 100, 1.7e-11},
	{10, 50, 85.5, 0.03, 97.3, 4.2e-11, 100, 2.3e-15},
	{20, 3, 52.2, 0.42, 93.4, 2.0e-10, 100, 4.9e-10},
	{20, 10, 57.2, 0.15, 92.5, 8.1e-11, 100, 6.7e-12},
	{20, 50, 78.4, 0.08, 92.7, 6.1e-13, 100, 4.3e-16},
}

func printedCells() (cells []Cell) {
	for _, row := range printedTable2 {
		for w, width := range []struct{ fraction, seconds float64 }{{0.8, 6e-6}, {0.5, 33e-6}, {0.1, 4.75}} {
			cells = append(cells, Cell{
				Setting:    Setting{int(row[0]), int(row[1]), width.fraction},
				PaperRight: row[2+2*w], PaperDistortion: row[3+2*w], PaperSeconds: width.seconds,
			})
		}
	}
	return cells
}

// Table2 solves 1000 instances for each cell, with exact products and no gain control.
func (l Lab) Table2() ([]Cell, error) {
	cells := printedCells()
	scores, err := l.scores(len(cells), l.trials(1000), func(cell, trial int) (verdict, error) {
		return l.instance(cells[cell].Setting, trial, dynclass.Config{NoGainControl: true})
	})
	for i := range cells {
		cells[i].Score = scores[i]
	}
	return cells, err
}

// A Loop is a circuit, and its score over all of Table 2's cells together.
type Loop struct {
	Multiplier           string
	GainControl, Nulling bool
	Score
}

// Loops puts the multipliers in the loop, on 30 instances of each of Table 2's cells.
// The second is the network as the paper prints it.
func (l Lab) Loops() ([]Loop, error) {
	multipliers := map[string]*dynclass.MLP{"table1": dynclass.Table1(), "closed": dynclass.ClosedForm()}
	loops := []Loop{
		{Multiplier: "exact"},
		{Multiplier: "table1"},
		{Multiplier: "table1", GainControl: true},
		{Multiplier: "table1", Nulling: true},
		{Multiplier: "table1", GainControl: true, Nulling: true},
		{Multiplier: "closed", GainControl: true, Nulling: true},
	}
	cells := printedCells()
	scores, err := l.scores(len(loops), l.trials(30)*len(cells), func(i, trial int) (verdict, error) {
		return l.instance(cells[trial%len(cells)].Setting, trial/len(cells), dynclass.Config{
			Multiplier: multipliers[loops[i].Multiplier], NoGainControl: !loops[i].GainControl, NoNulling: !loops[i].Nulling,
			Tolerance: 1e-4,
		})
	})
	for i := range loops {
		loops[i].Score = scores[i]
	}
	return loops, err
}

// A Flaw is one size of one kind of imperfection, and the score with it.
type Flaw struct {
	Kind string // "mismatch", "noise" or "bits"
	Size float64
	Score
}

// SweepSetting is where [Lab.Sweep] measures: Table 2's largest size, at the safe width.
var SweepSetting = Setting{N: 20, M: 50, Fraction: dynclass.SafeFraction}

// Sweep tests the co-processor's default circuit with one imperfection at a time, on the
// same 300 instances. Each instance has a circuit of its own.
func (l Lab) Sweep() ([]Flaw, error) {
	var flaws []Flaw
	var circuits []dynclass.Imperfection
	sizes := []float64{0.0001, 0.0003, 0.001, 0.003, 0.01, 0.03, 0.1}
	for _, size := range sizes {
		flaws, circuits = append(flaws, Flaw{Kind: "mismatch", Size: size}), append(circuits, dynclass.Imperfection{Mismatch: size})
	}
	for _, size := range sizes {
		flaws, circuits = append(flaws, Flaw{Kind: "noise", Size: size}), append(circuits, dynclass.Imperfection{Noise: size})
	}
	for _, bits := range []int{1, 2, 3, 4, 6, 8} {
		flaws, circuits = append(flaws, Flaw{Kind: "bits", Size: float64(bits)}), append(circuits, dynclass.Imperfection{Bits: bits})
	}
	scores, err := l.scores(len(flaws), l.trials(300), func(i, trial int) (verdict, error) {
		return l.instance(SweepSetting, trial, dynclass.Config{Multiplier: dynclass.ClosedForm(), Imperfection: circuits[i], Tolerance: 1e-4})
	})
	for i := range flaws {
		flaws[i].Score = scores[i]
	}
	return flaws, err
}
