package experiments

import (
	"fmt"
	"image"
	"image/color"
	"math"
	"slices"

	"gonum.org/v1/gonum/floats"
	"gonum.org/v1/plot/plotter"

	"github.com/nmsim/nmsim/cmd/nmsim/internal/picture"
	"github.com/nmsim/nmsim/dynclass"
	"github.com/nmsim/nmsim/dynclass/paper"
)

var fractionColumn = Column{"g/g_sup", "fraction", "%.2g"}

func mergeTable(name string, locus paper.Locus) []Table {
	t := Table{Type: name, Columns: []Column{
		{"maxima merge at g: paper", "paper_merge", "%g"}, {"ours", "merge", "%.3g"}, {"its Theorem 3", "bound", "%.4g"},
	}}
	t.Add(locus.PaperMerge, locus.Merge, locus.Bound)
	return []Table{t}
}

func fig1(locus paper.Locus) Report {
	c := unitSquare("The maxima of E, as g grows from 0")
	c.Legend.Top, c.Legend.Left, c.Legend.XOffs = true, true, 8
	for i, branch := range locus.Branches {
		// Where a maximum vanishes, its centre climbs to another. That jump is not part of the locus.
		end := 1
		for end < len(branch) && floats.Distance(branch[end-1], branch[end], 2) < 0.05 {
			end++
		}
		c.line("", picture.Category(i), xy(branch[:end]...))
		c.dots(fmt.Sprintf("c%d", i+1), picture.Category(i), xy(locus.Centres[i]))
	}
	merged, _ := slices.BinarySearch(locus.Widths, locus.Merge)
	c.line("", picture.Black, xy(locus.Branches[0][merged:]...))
	c.rings(fmt.Sprintf("g = %.3g", locus.Merge), picture.Black, xy(locus.MergePoint))
	c.dots("g → ∞", picture.Black, xy(locus.Branches[0][len(locus.Widths)-1]))
	return Report{mergeTable("fig1", locus), grid(400, 400, 1, c)}
}

func fig2(lab paper.Lab) (Report, error) {
	locus, err := lab.Fig2()
	if err != nil {
		return Report{}, err
	}
	network, err := dynclass.New(locus.Centres)
	if err != nil {
		return Report{}, err
	}
	sums := newChart("Two RBFs, at 0 and 1", "x", "E(x)")
	sums.Legend.Top = true
	for i, width := range []float64{0.1, 0.3, 0.5, 1, 2} {
		var curve plotter.XYs
		for _, x := range floats.Span(make([]float64, 200), -1.5, 2.5) {
			energy, err := network.Energy([]float64{x}, width)
			if err != nil {
				return Report{}, err
			}
			curve = append(curve, plotter.XY{X: x, Y: energy})
		}
		sums.line(fmt.Sprintf("g = %g", width), picture.Category(i), curve)
	}
	peaks := newChart("Their maxima", "g", "x")
	peaks.Legend.Top = true
	for _, branch := range locus.Branches {
		var curve plotter.XYs
		for w, width := range locus.Widths {
			if width < 3 {
				curve = append(curve, plotter.XY{X: width, Y: branch[w][0]})
			}
		}
		peaks.line("", picture.Category(0), curve)
	}
	ticks(&sums.X, -1, 0, 1, 2)
	ticks(&sums.Y, 0, 1, 2)
	sums.X.Min, sums.X.Max = -1.5, 2.5
	ticks(&peaks.X, 0, 0.5, 1, 2, 3)
	peaks.rings("they merge", picture.Black, plotter.XYs{{X: locus.Merge, Y: 0.5}})
	peaks.dots("where the paper says so", picture.Category(5), plotter.XYs{{X: locus.PaperMerge, Y: 0.5}})
	return Report{mergeTable("fig2", locus), grid(760, 300, 2, sums, peaks)}, nil
}

func fig3(crawls []paper.Crawl) Report {
	t := Table{Type: "fig3", Note: "The paper gives its second time as an upper limit.", Columns: []Column{
		{"g", "gamma", "%g"}, {"K", "K", "%g"}, {"gain control", "gain_control", "%s"},
		{"gradient: paper", "paper_gradient", "%.0e"}, {"ours", "gradient", "%.1e"},
		{"settles in: paper", "paper_settle_s", "%g s"}, {"ours", "settle_log10_s", "%v"},
	}}
	paths, times := unitSquare("The path"), newChart("The way still to go", "log10 of the time in seconds", "")
	paths.Legend.XOffs, paths.Legend.YOffs, times.Legend.Top = -4, 4, true
	for i, crawl := range crawls {
		var gradient, seconds any
		if crawl.PaperGradient != nil {
			gradient = crawl.PaperGradient
		}
		if crawl.PaperSeconds > 0 {
			seconds = crawl.PaperSeconds
		}
		t.Add(crawl.Width, crawl.K, crawl.GainControl, gradient, crawl.Gradient, seconds, dynclass.Log10Seconds(crawl.Log10Settling))

		const earliest = -10
		var path, left plotter.XYs
		for _, s := range crawl.Trajectory {
			path = append(path, xy(s.State)...)
			left = append(left, plotter.XY{X: max(s.Log10Time, earliest), Y: floats.Distance(s.State, crawl.State, 2)})
		}
		label := fmt.Sprintf("g = %g, K = %g", crawl.Width, crawl.K)
		if crawl.GainControl {
			label += ", gain control"
		} else {
			paths.line(fmt.Sprintf("g = %g", crawl.Width), picture.Category(i), path)
		}
		times.line(label, picture.Category(i), left)
	}
	ticks(&times.X, -10, -5, 0, 5, 10, 15, 20, 25)
	ticks(&times.Y, 0, 0.5, 1)
	times.Y.Max, times.X.Padding, times.Y.Padding = 1.3, 0, 0 // room for the legend
	paths.dots("centres", picture.Black, xy(crawls[0].Centres...))
	paths.rings("start", picture.Black, xy(crawls[0].Trajectory[0].State))
	return Report{[]Table{t}, grid(720, 340, 2, paths, times)}
}

func fig7(maps []paper.Basins) Report {
	t := Table{
		Type: "fig7", Columns: []Column{{"m", "m", "%d"}, fractionColumn, {"area in a wrong basin", "wrong_percent", "%.2f%%"}},
		Note: "The paper shows other prototypes, and gives no figure. Ours are the best spread of 50 random sets, as a close pair narrows g_sup and hides the effect.",
	}
	var charts []chart
	for _, b := range maps {
		t.Add(len(b.Centres), b.Fraction, b.Wrong)
		c := unitSquare(fmt.Sprintf("g = %.2g g_sup: %.1f%% wrong", b.Fraction, b.Wrong))
		c.Add(squareImage(paper.BasinSide, func(column, row int) color.RGBA {
			return picture.Tint(picture.Category(b.Winners[paper.BasinSide-1-row][column]))
		}))
		for _, border := range b.Borders() {
			c.dashes("", picture.Black, xy(border[0][:], border[1][:]))
		}
		for i, centre := range b.Centres {
			c.dots("", picture.Category(i), xy(centre))
		}
		charts = append(charts, c)
	}
	return Report{[]Table{t}, grid(780, 540, 3, charts...)}
}

// squareImage covers the unit square with a bitmap, whose row 0 is at the top.
func squareImage(side int, paint func(column, row int) color.RGBA) *plotter.Image {
	img := image.NewRGBA(image.Rect(0, 0, side, side))
	for i := range side * side {
		img.SetRGBA(i%side, i/side, paint(i%side, i/side))
	}
	return plotter.NewImage(img, 0, 0, 1, 1)
}

// errorColour shows an error as a share of the largest: blue if it is negative, and orange if positive.
func errorColour(share float64) color.RGBA {
	const bands = 8
	ink := picture.Category(1)
	if share < 0 {
		ink = picture.Category(0)
	}
	for _, channel := range []*uint8{&ink.R, &ink.G, &ink.B} {
		*channel = 255 - uint8(float64(255-*channel)*math.Round(math.Abs(share)*bands)/bands)
	}
	return ink
}

// errorMap shows a multiplier's error over its two inputs, with a colour bar beside it.
func errorMap(fit paper.Fit) chart {
	const last = paper.GridSide - 1
	c := unitSquare(fit.Name + ": output minus a × b")
	c.X.Label.Text, c.Y.Label.Text = "input a", "input b"
	c.Add(squareImage(paper.GridSide, func(column, row int) color.RGBA {
		a, b := float64(column)/last, float64(last-row)/last
		return errorColour((fit.Multiply(a, b) - a*b) / fit.Worst)
	}))
	c.Add(colourBar{limit: fit.Worst, colour: errorColour})
	return c
}
