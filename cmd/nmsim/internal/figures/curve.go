package figures

import (
	"cmp"
	"image/color"
	"maps"
	"math"
	"slices"
	"strconv"

	"gonum.org/v1/plot"
	"gonum.org/v1/plot/plotter"
	"gonum.org/v1/plot/vg"
	"gonum.org/v1/plot/vg/draw"

	"github.com/nmsim/nmsim/cmd/nmsim/internal/picture"
	"github.com/nmsim/nmsim/firmware"
	"github.com/nmsim/nmsim/knowledgefile"
)

// A Curve plots, against N, the number of neurons that hold one of the first N examples. A neuron
// that a later pass commits is counted at its own example. If the axis ran through every pass, every
// curve would level off, because the last pass commits nothing. The zero value is ready to use.
type Curve struct {
	all        series
	byCategory map[uint16]*series
	pass       int
}

type series struct {
	examples int   // in one pass
	taught   int   // so far in this pass
	commits  []int // the place of each example that a neuron took, from 1
}

func (s *series) step(committed bool) {
	s.taught++
	s.examples = max(s.examples, s.taught)
	if committed {
		s.commits = append(s.commits, s.taught)
	}
}

// Step takes in one example.
func (c *Curve) Step(step firmware.Step) {
	if step.Pass != c.pass {
		c.pass, c.all.taught = step.Pass, 0
		for _, s := range c.byCategory {
			s.taught = 0
		}
	}
	c.all.step(step.Committed)
	if c.byCategory == nil {
		c.byCategory = map[uint16]*series{}
	}
	if c.byCategory[step.Category] == nil {
		c.byCategory[step.Category] = &series{}
	}
	c.byCategory[step.Category].step(step.Committed)
}

// line draws a series, from at most as many points as a picture can show.
func (s *series) line(colour color.Color) *plotter.Line {
	const mostPoints = 1000
	slices.Sort(s.commits)
	points := plotter.XYs{{}}
	for i := 0; i < len(s.commits); i += 1 + len(s.commits)/mostPoints {
		points = append(points, plotter.XY{X: float64(s.commits[i]), Y: float64(i + 1)})
	}
	points = append(points, plotter.XY{X: float64(s.examples), Y: float64(len(s.commits))})
	return &plotter.Line{XYs: points, StepStyle: plotter.PostStep, LineStyle: draw.LineStyle{Color: colour, Width: 1.3}}
}

// Picture draws the curve overall and by category, with the names of the knowledge that came of it.
func (c *Curve) Picture(k *knowledgefile.Knowledge) picture.Picture {
	overall := countsPlot("Learning curve (dashed: a neuron for every example)", "examples, in the file's order")
	neurons := float64(len(c.all.commits))
	overall.Add(&plotter.Line{
		XYs:       plotter.XYs{{}, {X: neurons, Y: neurons}},
		LineStyle: draw.LineStyle{Color: picture.Grey, Width: 0.5, Dashes: []vg.Length{3, 3}},
	})
	overall.Add(c.all.line(picture.Black))

	each := countsPlot("By category", "examples of the category")
	categories := slices.DeleteFunc(slices.Sorted(maps.Keys(c.byCategory)), func(category uint16) bool { return category == firmware.CounterExample })
	if len(categories) > keyEntries {
		each.Title.Text = "The " + strconv.Itoa(keyEntries) + " categories with the most neurons"
		slices.SortStableFunc(categories, func(a, b uint16) int { return cmp.Compare(len(c.byCategory[b].commits), len(c.byCategory[a].commits)) })
		categories = slices.Sorted(slices.Values(categories[:keyEntries]))
	}
	palette, legend := coloursOf(k), newKey(each)
	for _, category := range categories {
		line := c.byCategory[category].line(palette.of(category))
		each.Add(line)
		legend.add(k.Name(category), line.Thumbnail)
	}
	each.Add(legend)
	return picture.Row(900, 400, overall, each)
}

func countsPlot(title, x string) *plot.Plot {
	p := picture.Plot(title, x, "neurons that hold one of them")
	for _, axis := range []*plot.Axis{&p.X, &p.Y} {
		axis.Min, axis.Max, axis.Tick.Marker = 0, 1, plot.TickerFunc(wholeTicks)
	}
	return p
}

// wholeTicks marks counts from 0, in steps of 1, 2 or 5 times a power of ten.
func wholeTicks(_, highest float64) (ticks []plot.Tick) {
	const most = 6
	power := math.Pow(10, math.Floor(math.Log10(max(1, highest/most))))
	step := power
	for _, factor := range []float64{2, 5, 10} {
		if highest/step > most {
			step = factor * power
		}
	}
	for value := 0.0; value <= highest; value += step {
		ticks = append(ticks, plot.Tick{Value: value, Label: strconv.Itoa(int(value))})
	}
	return ticks
}
