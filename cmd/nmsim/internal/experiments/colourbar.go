package experiments

import (
	"fmt"
	"image/color"

	"gonum.org/v1/plot"
	"gonum.org/v1/plot/vg"
	"gonum.org/v1/plot/vg/draw"

	"github.com/nmsim/nmsim/cmd/nmsim/internal/picture"
)

// A colourBar stands to the right of a chart, and shows the colours from -limit to limit.
// The one in gonum needs a whole plot of its own, as wide as the chart.
type colourBar struct {
	limit  float64
	colour func(share float64) color.RGBA // for shares of the limit, from -1 to 1
}

const (
	barGap    = 8
	barWidth  = 9
	barLabels = 42
)

// GlyphBoxes makes the chart leave room.
func (colourBar) GlyphBoxes(*plot.Plot) []plot.GlyphBox {
	return []plot.GlyphBox{{X: 1, Y: 0.5, Rectangle: vg.Rectangle{Max: vg.Point{X: barGap + barWidth + barLabels, Y: 1}}}}
}

// Plot draws the bar and its labels.
func (b colourBar) Plot(c draw.Canvas, p *plot.Plot) {
	const strips = 64
	strip := func(bottom, top float64) vg.Path {
		return vg.Rectangle{Min: vg.Point{X: c.Max.X + barGap, Y: c.Y(bottom)}, Max: vg.Point{X: c.Max.X + barGap + barWidth, Y: c.Y(top)}}.Path()
	}
	for i := range strips {
		// Each strip runs to the top, under the later ones, so that no seam shows.
		c.SetColor(b.colour(2*(float64(i)+0.5)/strips - 1))
		c.Fill(strip(float64(i)/strips, 1))
	}
	c.SetLineStyle(draw.LineStyle{Color: picture.Black, Width: 0.5})
	c.Stroke(strip(0, 1))

	style := p.Y.Tick.Label
	style.XAlign = draw.XLeft
	for i, text := range []string{fmt.Sprintf("%.1e", -b.limit), "0", fmt.Sprintf("+%.1e", b.limit)} {
		c.FillText(style, vg.Point{X: c.Max.X + barGap + barWidth + 3, Y: c.Y(float64(i) / 2)}, text)
	}
}
