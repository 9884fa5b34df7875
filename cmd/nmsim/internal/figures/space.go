package figures

import (
	"fmt"
	"image/color"

	"gonum.org/v1/plot"
	"gonum.org/v1/plot/vg"
	"gonum.org/v1/plot/vg/draw"

	"github.com/nmsim/nmsim/cmd/nmsim/internal/picture"
	"github.com/nmsim/nmsim/firmware"
	"github.com/nmsim/nmsim/knowledgefile"
	"github.com/nmsim/nmsim/registers"
)

// MostMarks is how many neurons, and how many examples, a decision space marks.
// More would hide the zones.
const MostMarks = 2000

// A Space is a plane through a context's decision space: two features vary, and the others stay.
type Space struct {
	Knowledge *knowledgefile.Knowledge // with its Records
	Context   knowledgefile.Context
	X, Y      int    // the features that vary, from 0
	Through   []byte // a vector in the plane
	KNN       bool
	Examples  firmware.Examples // to mark; may be nil

	side  int // components along each axis
	zones []zone
}

// extent returns the number of component values along each axis: 256, or fewer if the neurons and
// examples all lie in a small corner.
func (s *Space) extent() int {
	var highest byte
	for _, r := range s.Knowledge.InContext(s.Context.NCR) {
		highest = max(highest, r.Memory[s.X], r.Memory[s.Y])
	}
	s.eachExample(func(vector []byte, _ uint16) { highest = max(highest, vector[s.X], vector[s.Y]) })
	if len(s.Context.Scaling) > 0 || highest >= 64 {
		return 256
	}
	return 2*int(highest) + 8
}

// eachExample visits at most MostMarks of them, evenly spread.
func (s *Space) eachExample(visit func(vector []byte, category uint16)) {
	if s.Examples == nil {
		return
	}
	all := s.Examples.Len()
	shown := min(all, MostMarks)
	for i := range shown {
		visit(s.Examples.At(i * all / shown))
	}
}

// Picture draws what Survey found.
func (s *Space) Picture() picture.Picture {
	classifier := "RBF"
	if s.KNN {
		classifier = "KNN"
	}
	title := fmt.Sprintf("%s decision space of %s", classifier, registers.DescribeContext(s.Context.NCR))
	if s.Context.Length > 2 {
		title += fmt.Sprintf(": a plane through its %d features", s.Context.Length)
	}
	p := picture.Plot(title, "", "")
	s.scale(&p.X, s.X)
	s.scale(&p.Y, s.Y)
	palette := coloursOf(s.Knowledge)
	legend := s.key(p, palette)
	p.Add(painter(func(c draw.Canvas) { s.paint(c, palette) }), legend)
	return picture.Row(560+int(legend.width().Dots(96)), 570, p)
}

func (s *Space) scale(axis *plot.Axis, feature int) {
	axis.Label.Text = caption(s.Context.FeatureName(feature), 60)
	r := s.Context.Range(feature)
	// An axis needs ends that differ, and ticks that it can compute.
	if span := r.Max - r.Min; span <= 1e-9*max(r.Max, -r.Min, 1e-90) || span > 1e100 {
		r = knowledgefile.Range{Max: 255}
		axis.Label.Text += ", as a component"
	}
	axis.Min, axis.Max, axis.Padding = r.Value(-0.5), r.Value(float64(s.side)-0.5), 0
}

// stripes alternates two colours along diagonals.
func stripes(x, y int, a, b color.RGBA) color.RGBA {
	if (x+y)/4%2 == 0 {
		return a
	}
	return b
}

func (s *Space) paint(c draw.Canvas, palette colours) {
	zoom := 256 / s.side
	size := s.side * zoom
	mosaic(&c, size, size, func(x, y int) color.RGBA {
		z := s.zones[(size-1-y)/zoom*s.side+x/zoom]
		if z.best == 0 {
			return picture.White
		}
		// In a fixed order, so that the stripes run on where the best answer changes.
		return picture.Tint(stripes(x, y, palette.of(min(z.best, z.rival)), palette.of(max(z.best, z.rival))))
	})
	at := func(x, y float64) vg.Point {
		return vg.Point{X: c.X((x + 0.5) / float64(s.side)), Y: c.Y((y + 0.5) / float64(s.side))}
	}
	var neurons []*registers.Record
	for _, r := range s.Knowledge.InContext(s.Context.NCR) {
		if len(neurons) < MostMarks {
			neurons = append(neurons, r)
		}
	}
	for _, r := range neurons {
		if field := s.field(r, at); field != nil && !s.KNN {
			colour := palette.of(r.Category())
			if r.Degenerated() {
				c.FillPolygon(color.NRGBA{colour.R, colour.G, colour.B, 0x70}, c.ClipPolygonXY(field))
			}
			c.StrokeLines(draw.LineStyle{Color: colour, Width: 0.6}, c.ClipLinesXY(append(field, field[0]))...)
		}
	}
	s.eachExample(func(vector []byte, category uint16) {
		c.DrawGlyph(exampleMark(palette.of(category)), at(float64(vector[s.X]), float64(vector[s.Y])))
	})
	for _, r := range neurons {
		markNeuron(&c, at(float64(r.Memory[s.X]), float64(r.Memory[s.Y])), palette.of(r.Category()), r.Degenerated())
	}
	outline(&c, picture.Black, 0.5, corners(c.Rectangle))
}

// field returns the corners of a neuron's influence field where the plane cuts it, or nil if it does not.
func (s *Space) field(r *registers.Record, at func(x, y float64) vg.Point) []vg.Point {
	offPlane := s.offPlane(r)
	x, y := float64(r.Memory[s.X]), float64(r.Memory[s.Y])
	// A neuron fires below its AIF, so the edge lies between that and the distance before.
	reach := float64(r.AIF) - 0.5
	if s.lsup() {
		if offPlane >= int(r.AIF) {
			return nil
		}
		return corners(vg.Rectangle{Min: at(x-reach, y-reach), Max: at(x+reach, y+reach)})
	}
	reach -= float64(offPlane)
	if reach < 0 {
		return nil
	}
	return []vg.Point{at(x-reach, y), at(x, y+reach), at(x+reach, y), at(x, y-reach)}
}

func exampleMark(colour color.Color) draw.GlyphStyle {
	return draw.GlyphStyle{Color: colour, Radius: 1.5, Shape: draw.CircleGlyph{}}
}

func markNeuron(c *draw.Canvas, at vg.Point, colour color.Color, degenerated bool) {
	var shape draw.GlyphDrawer = draw.CircleGlyph{}
	if degenerated {
		shape = draw.BoxGlyph{}
	}
	c.DrawGlyph(draw.GlyphStyle{Color: picture.Black, Radius: 3.6, Shape: shape}, at)
	c.DrawGlyph(draw.GlyphStyle{Color: colour, Radius: 2.7, Shape: shape}, at)
}

func (s *Space) key(p *plot.Plot, palette colours) *key {
	var present [registers.CategoryMask + 1]bool
	degenerated := false
	for _, r := range s.Knowledge.InContext(s.Context.NCR) {
		present[r.Category()], degenerated = true, degenerated || r.Degenerated()
	}
	legend, listed := newKey(p), 0
	for category, is := range present {
		if !is {
			continue
		}
		listed++
		if listed <= keyEntries {
			legend.add(s.Knowledge.Name(uint16(category)), swatch(picture.Tint(palette.of(uint16(category)))))
		}
	}
	if listed > keyEntries {
		legend.add(fmt.Sprintf("and %d more", listed-keyEntries), func(*draw.Canvas) {})
	}
	if !s.KNN {
		legend.add("uncertain", func(c *draw.Canvas) {
			mosaic(c, 14, 10, func(x, y int) color.RGBA { return stripes(x, y, picture.Grey, picture.Tint(picture.Grey)) })
		})
		legend.add("unknown", swatch(picture.White))
	}
	legend.add("neuron", func(c *draw.Canvas) { markNeuron(c, c.Center(), picture.Grey, false) })
	if degenerated {
		legend.add("degenerated", func(c *draw.Canvas) { markNeuron(c, c.Center(), picture.Grey, true) })
	}
	if s.Examples != nil {
		legend.add("example", func(c *draw.Canvas) { c.DrawGlyph(exampleMark(picture.Grey), c.Center()) })
	}
	return legend
}
