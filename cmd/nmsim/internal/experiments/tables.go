package experiments

import (
	"fmt"
	"math"
	"slices"

	"gonum.org/v1/plot/plotter"

	"github.com/nmsim/nmsim/cmd/nmsim/internal/picture"
	"github.com/nmsim/nmsim/dynclass"
	"github.com/nmsim/nmsim/dynclass/paper"
)

var (
	nColumn      = Column{"n", "n", "%d"}
	mColumn      = Column{"m", "m", "%d"}
	rightColumn  = Column{"right", "right_percent", "%.1f%%"}
	unsureColumn = Column{"unsure", "unsure_percent", "%.1f%%"}
)

func table1(lab paper.Lab) (Report, error) {
	fits, err := lab.Table1()
	if err != nil {
		return Report{}, err
	}
	loops, err := lab.Loops()
	if err != nil {
		return Report{}, err
	}
	multiplier := Column{"multiplier", "multiplier", "%s"}
	errors := Table{Type: "table1", Columns: []Column{
		multiplier, {"MSE: paper", "paper_mse_below", "< %g"}, {"ours", "mse", "%.2e"}, {"largest error", "worst", "%.2e"},
	}}
	var maps []chart
	for i, fit := range fits {
		errors.Add(fit.Name, []any{paper.PaperMSE, nil, paper.PaperMSE}[i], fit.MSE, fit.Worst)
		maps = append(maps, errorMap(fit))
	}

	trained := fits[2]
	weights := Table{Type: "weights", Columns: []Column{
		{"trained unit", "unit", "%s"}, {"from a", "a", "%.9f"}, {"from b", "b", "%.9f"}, {"bias", "bias", "%.9f"}, {"to output", "weight", "%.9f"},
	}}
	for k, u := range trained.Units {
		weights.Add(fmt.Sprint(k+1), u.A, u.B, u.Bias, u.Weight)
	}
	weights.Add("output", nil, nil, trained.Bias, nil)

	inLoop := Table{
		Type:    "loop",
		Columns: []Column{multiplier, {"gain control", "gain_control", "%s"}, {"nulling", "nulling", "%s"}, rightColumn, unsureColumn},
		Note:    "Over all of Table 2's cells. The second row is the network as the paper prints it.",
	}
	for _, loop := range loops {
		inLoop.Add(loop.Multiplier, loop.GainControl, loop.Nulling, loop.Right, loop.Unsure)
	}
	return Report{[]Table{errors, weights, inLoop}, grid(1020, 280, 3, maps...)}, nil
}

func table2(cells []paper.Cell) Report {
	t := Table{Type: "table2", Note: "Exact products, K = 1e6. The slowest case dominates the mean time.", Columns: []Column{
		nColumn, mColumn, fractionColumn,
		{"C%: paper", "paper_right_percent", "%.1f"}, {"ours", "right_percent", "%.1f"},
		{"distortion: paper", "paper_distortion", "%.2g"}, {"ours", "distortion", "%.2g"},
		{"mean time: paper", "paper_settle_s", "%g s"}, {"ours", "mean_settle_log10_s", "%v"}, {"median", "median_settle_log10_s", "%v"},
	}}
	points := map[float64]plotter.XYs{}
	for _, c := range cells {
		t.Add(c.N, c.M, c.Fraction, c.PaperRight, c.Right, c.PaperDistortion, c.Distortion,
			c.PaperSeconds, dynclass.Log10Seconds(c.Log10Mean), dynclass.Log10Seconds(c.Log10Median))
		points[c.Fraction] = append(points[c.Fraction], plotter.XY{X: c.PaperRight, Y: c.Right})
	}
	c := newChart("Table 2: a dot for each n, m and g", "classified right in the paper (%)", "classified right in our run (%)")
	c.Legend.Top, c.Legend.Left = true, true
	ticks(&c.X, 20, 40, 60, 80, 100)
	ticks(&c.Y, 20, 40, 60, 80, 100)
	c.dashes("equal", picture.Grey, plotter.XYs{{X: 20, Y: 20}, {X: 100, Y: 100}})
	for i, cell := range cells[:len(points)] {
		c.dots(fmt.Sprintf("g = %g g_sup", cell.Fraction), picture.Category(i), points[cell.Fraction])
	}
	return Report{[]Table{t}, grid(400, 380, 1, c)}
}

func conjecture(lab paper.Lab) (Report, error) {
	survivals, err := lab.Conjecture()
	if err != nil {
		return Report{}, err
	}
	crowds, err := lab.Crowds()
	if err != nil {
		return Report{}, err
	}
	kept := Table{
		Type:    "conjecture",
		Columns: []Column{nColumn, fractionColumn, {"sets that keep every maximum: paper", "paper_kept_percent", "%d%%"}, {"ours", "kept_percent", "%.1f%%"}},
		Note:    "Random sets of 3 to 100 prototypes. The paper does not give its n.",
	}
	points := map[float64]plotter.XYs{}
	for _, s := range survivals {
		kept.Add(s.N, s.Fraction, 100, s.Kept)
		points[s.Fraction] = append(points[s.Fraction], plotter.XY{X: float64(s.N), Y: s.Kept})
	}
	c := newChart("Random sets that keep every maximum", "dimensions", "percent")
	c.Legend.Left = true
	for i, s := range survivals[:len(points)] {
		c.series(fmt.Sprintf("g = %g g_sup", s.Fraction), picture.Category(i), points[s.Fraction])
	}
	logTicks(&c.X, 2, 5, 10, 20, 50)
	ticks(&c.Y, 0, 25, 50, 75, 100)

	large := Table{
		Type: "crowd", Columns: []Column{nColumn, mColumn, fractionColumn, rightColumn, unsureColumn},
		Note: "Uniform queries. The unsure ones stop far from every prototype, where the paper expects no attractor.",
	}
	for _, crowd := range crowds {
		large.Add(crowd.N, crowd.M, crowd.Fraction, crowd.Right, crowd.Unsure)
	}
	return Report{[]Table{kept, large}, grid(440, 300, 1, c)}, nil
}

func sweep(flaws []paper.Flaw) Report {
	s := paper.SweepSetting
	t := Table{
		Type:    "sweep",
		Columns: []Column{{"imperfection", "kind", "%s"}, {"size", "size", "%g"}, rightColumn, unsureColumn, {"distortion", "distortion", "%.2g"}},
		Note:    fmt.Sprintf("The co-processor's default circuit, at n = %d and m = %d. The paper has no such experiment.", s.N, s.M),
	}
	for _, f := range flaws {
		t.Add(f.Kind, f.Size, f.Right, f.Unsure, f.Distortion)
	}
	var accuracy, distortion []chart
	for _, kind := range [][2]string{{"mismatch", "weight mismatch"}, {"noise", "noise"}, {"bits", "bits of output"}} {
		var right, off plotter.XYs
		for _, f := range flaws {
			if f.Kind == kind[0] {
				right, off = append(right, plotter.XY{X: f.Size, Y: f.Right}), append(off, plotter.XY{X: f.Size, Y: math.Max(f.Distortion, 1e-4)})
			}
		}
		top, bottom := newChart("", "", "percent right"), newChart("", kind[1], "distortion")
		top.series("", picture.Category(0), right)
		bottom.series("", picture.Category(1), off)
		ticks(&top.Y, 0, 25, 50, 75, 100)
		logTicks(&bottom.Y, 0.0001, 0.001, 0.01, 0.1, 1, 10)
		if kind[0] != "bits" {
			logTicks(&top.X, 0.0001, 0.001, 0.01, 0.1)
			logTicks(&bottom.X, 0.0001, 0.001, 0.01, 0.1)
		}
		accuracy, distortion = append(accuracy, top), append(distortion, bottom)
	}
	return Report{[]Table{t}, grid(810, 420, 3, slices.Concat(accuracy, distortion)...)}
}
