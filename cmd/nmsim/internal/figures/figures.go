// Package figures draws what the neurons have learned: the decision space, their
// memories as tiles, and the learning curve.
package figures

import (
	"image/color"
	"strings"
	"unicode"

	"gonum.org/v1/plot"
	"gonum.org/v1/plot/vg"
	"gonum.org/v1/plot/vg/draw"

	"github.com/nmsim/nmsim/cmd/nmsim/internal/picture"
	"github.com/nmsim/nmsim/knowledgefile"
)

// colours maps each category to a colour, which is the same in every figure.
type colours map[uint16]color.RGBA

func coloursOf(k *knowledgefile.Knowledge) colours {
	c := colours{}
	for _, count := range k.Categories() {
		if count.Neurons > 0 {
			c[count.Category] = picture.Category(len(c))
		}
	}
	return c
}

// of returns a category's colour, or black if it has no neuron, as for counter-examples.
func (c colours) of(category uint16) color.RGBA {
	if colour, ok := c[category]; ok {
		return colour
	}
	return picture.Black
}

// caption shortens a user's text to one line of characters that XML allows.
func caption(text string, longest int) string {
	runes := []rune(strings.Map(func(r rune) rune {
		if !unicode.IsGraphic(r) {
			return ' '
		}
		return r
	}, text))
	if len(runes) > longest {
		return string(runes[:longest-1]) + "…"
	}
	return string(runes)
}

// A key is a legend that stands to the right of a plot, where it hides nothing.
type key struct{ plot.Legend }

const (
	keyGap     = 10
	keyEntries = 20
	keyText    = 24
)

func newKey(p *plot.Plot) *key {
	k := &key{p.Legend}
	k.Top, k.Left, k.ThumbnailWidth, k.Padding = true, true, 14, 3
	return k
}

func (k *key) add(text string, thumbnail func(*draw.Canvas)) {
	k.Add(caption(text, keyText), thumbnailer(thumbnail))
}

// width allows for an SVG viewer that takes a wider font.
func (k *key) width() vg.Length { return keyGap + 1.15*k.Rectangle(draw.Canvas{}).Size().X }

// GlyphBoxes makes the plot leave room.
func (k *key) GlyphBoxes(*plot.Plot) []plot.GlyphBox {
	return []plot.GlyphBox{{X: 1, Y: 0.5, Rectangle: vg.Rectangle{Max: vg.Point{X: k.width(), Y: 1}}}}
}

// Plot draws the key.
func (k *key) Plot(c draw.Canvas, _ *plot.Plot) {
	c.Min.X, c.Max.X = c.Max.X+keyGap, c.Max.X+k.width()
	k.Draw(c)
}

type thumbnailer func(*draw.Canvas)

func (t thumbnailer) Thumbnail(c *draw.Canvas) { t(c) }

// A painter is a plot's contents, drawn by hand.
type painter func(draw.Canvas)

func (p painter) Plot(c draw.Canvas, _ *plot.Plot) { p(c) }

func corners(r vg.Rectangle) []vg.Point {
	return []vg.Point{r.Min, {X: r.Max.X, Y: r.Min.Y}, r.Max, {X: r.Min.X, Y: r.Max.Y}}
}

func outline(c *draw.Canvas, colour color.Color, width vg.Length, polygon []vg.Point) {
	c.StrokeLines(draw.LineStyle{Color: colour, Width: width}, append(polygon, polygon[0]))
}

func swatch(colour color.Color) func(*draw.Canvas) {
	return func(c *draw.Canvas) {
		c.FillPolygon(colour, corners(c.Rectangle))
		outline(c, picture.Grey, 0.5, corners(c.Rectangle))
	}
}

// mosaic fills a canvas with a grid of cells, counted from the top left, and leaves
// the white ones bare. It draws one path a colour, which shows no seams; an image
// would be simpler, but some SVG viewers drop the ones that gonum embeds.
func mosaic(c *draw.Canvas, width, height int, at func(x, y int) color.RGBA) {
	corner := func(x, y int) vg.Point {
		return vg.Point{X: c.X(float64(x) / float64(width)), Y: c.Y(1 - float64(y)/float64(height))}
	}
	var order []color.RGBA
	paths := map[color.RGBA]vg.Path{}
	for y := range height {
		for start, end := 0, 0; start < width; start = end {
			colour := at(start, y)
			for end < width && at(end, y) == colour {
				end++
			}
			if colour == picture.White {
				continue
			}
			path, seen := paths[colour]
			if !seen {
				order = append(order, colour)
			}
			run := vg.Rectangle{Min: corner(start, y+1), Max: corner(end, y)}
			paths[colour] = append(path, run.Path()...)
		}
	}
	for _, colour := range order {
		c.SetColor(colour)
		c.Fill(paths[colour])
	}
}
