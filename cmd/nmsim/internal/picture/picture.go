// Package picture writes plots as PNG or SVG, in one style for every command.
package picture

import (
	"fmt"
	"image/png"
	"io"
	"path/filepath"
	"strings"

	"gonum.org/v1/plot"
	"gonum.org/v1/plot/font"
	"gonum.org/v1/plot/vg"
	"gonum.org/v1/plot/vg/draw"
	"gonum.org/v1/plot/vg/vgimg"
	"gonum.org/v1/plot/vg/vgsvg"
)

const pixel = vg.Inch / vgimg.DefaultDPI

// mostPixelsToSqueeze bounds the pictures that get the best compression, which takes a second on a sheet of tiles.
const mostPixelsToSqueeze = 1 << 21

// A Picture is a grid of plots.
type Picture struct {
	Width, Height int            // of the whole, in pixels
	Rows          [][]*plot.Plot // of equal length; a nil plot leaves a gap
}

// Row returns a picture of plots side by side, or of a single plot.
func Row(width, height int, plots ...*plot.Plot) Picture {
	return Picture{width, height, [][]*plot.Plot{plots}}
}

// Plot returns an empty plot with a title and axis labels, any of which may be "".
func Plot(title, x, y string) *plot.Plot {
	p := plot.New()
	p.Title.Text, p.X.Label.Text, p.Y.Label.Text = title, x, y
	p.Title.Padding, p.Legend.Padding = 4, 2
	sans := func(size vg.Length) font.Font { return font.Font{Typeface: "Liberation", Variant: "Sans", Size: size} }
	p.Title.TextStyle.Font, p.Legend.TextStyle.Font = sans(11), sans(9)
	for _, axis := range []*plot.Axis{&p.X, &p.Y} {
		axis.Label.TextStyle.Font, axis.Tick.Label.Font = sans(10), sans(9)
	}
	return p
}

// CheckName refuses a file name whose extension is no format that Write knows, so
// that a command can fail before its work and not after.
func CheckName(name string) error {
	if ext := extension(name); ext != ".png" && ext != ".svg" {
		return fmt.Errorf("%s: a picture's name must end in .png or .svg", name)
	}
	return nil
}

func extension(name string) string { return strings.ToLower(filepath.Ext(name)) }

// Write draws the picture on w, in the format of name's extension.
func (p Picture) Write(w io.Writer, name string) error {
	if err := CheckName(name); err != nil {
		return err
	}
	width, height := vg.Length(p.Width)*pixel, vg.Length(p.Height)*pixel
	if extension(name) == ".svg" {
		canvas := vgsvg.New(width, height)
		p.draw(draw.New(canvas))
		_, err := canvas.WriteTo(w)
		return err
	}
	canvas := vgimg.New(width, height)
	p.draw(draw.New(canvas))
	encoder := png.Encoder{CompressionLevel: png.BestCompression}
	if p.Width*p.Height > mostPixelsToSqueeze {
		encoder.CompressionLevel = png.DefaultCompression
	}
	return encoder.Encode(w, canvas.Image())
}

func (p Picture) draw(c draw.Canvas) {
	const margin, gutter = 6, 14
	c.FillPolygon(White, []vg.Point{c.Min, {X: c.Max.X, Y: c.Min.Y}, c.Max, {X: c.Min.X, Y: c.Max.Y}})
	tiles := draw.Tiles{
		Rows: len(p.Rows), Cols: len(p.Rows[0]), PadX: gutter, PadY: gutter,
		PadTop: margin, PadBottom: margin, PadLeft: margin, PadRight: margin,
	}
	for r, row := range plot.Align(p.Rows, tiles, c) {
		for i, tile := range row {
			if p.Rows[r][i] != nil {
				p.Rows[r][i].Draw(tile)
			}
		}
	}
}
