package figures

import (
	"cmp"
	"fmt"
	"image/color"
	"math"
	"slices"

	"gonum.org/v1/plot/vg"
	"gonum.org/v1/plot/vg/draw"

	"github.com/nmsim/nmsim/cmd/nmsim/internal/picture"
	"github.com/nmsim/nmsim/knowledgefile"
)

// MostTiles is how many neurons one picture shows.
const MostTiles = 1024

// Tiles are neurons' memories, side by side.
type Tiles struct {
	Knowledge *knowledgefile.Knowledge
	Neurons   []int // their identifiers; from 1 to MostTiles of them
	Length    int   // of their vectors
	// Width is that of the image that a vector holds, row by row. With 0, a
	// square number of 16 or more components is an image, and any other is bars.
	Width int
	// Recipe, if it has pictures or windows, says how to draw them: in their own greys, or as a line for each column.
	Recipe knowledgefile.Recipe
}

// Picture draws the tiles, each in a frame of its category's colour.
func (t Tiles) Picture() picture.Picture {
	const tileWidth, tileHeight, margin = 64, 76, 40 // pixels
	t.Width = cmp.Or(t.Width, t.Recipe.Picture.Width)
	windowRows := t.Recipe.Window.Rows
	if side := int(math.Sqrt(float64(t.Length))); t.Width == 0 && windowRows == 0 && side >= 4 && side*side == t.Length {
		t.Width = side
	}
	var highest byte = 1
	for _, id := range t.Neurons {
		highest = max(highest, slices.Max(t.Knowledge.Records[id-1].Memory[:t.Length]))
	}
	across := max(6, int(math.Ceil(math.Sqrt(1.5*float64(len(t.Neurons))))))
	down := (len(t.Neurons) + across - 1) / across

	p := picture.Plot(fmt.Sprintf("Neurons' memories, from 0 to %d (* is degenerated)", highest), "", "")
	p.HideAxes()
	style := p.X.Tick.Label
	style.Font.Size, style.XAlign, style.YAlign = 7, draw.XCenter, draw.YBottom
	palette := coloursOf(t.Knowledge)
	grid := draw.Tiles{Cols: across, Rows: down, PadX: 4, PadY: 3}
	p.Add(painter(func(c draw.Canvas) {
		for i, id := range t.Neurons {
			r, tile := &t.Knowledge.Records[id-1], grid.At(c, i%across, i/across)
			text := fmt.Sprintf("%d: %s", id, t.Knowledge.Name(r.Category()))
			if r.Degenerated() {
				text = "*" + text
			}
			longest := keyText
			for style.Width(caption(text, longest)) > tile.Size().X+grid.PadX/2 && longest > 1 {
				longest--
			}
			tile.FillText(style, vg.Point{X: tile.Center().X, Y: tile.Min.Y}, caption(text, longest))
			tile.Min.Y += 10
			colour := palette.of(r.Category())
			switch {
			case t.Width > 0:
				t.paintImage(tile, r.Memory[:t.Length], highest)
			case windowRows > 1:
				paintWaves(tile, r.Memory[:t.Length], windowRows, colour, highest)
			default:
				paintBars(tile, r.Memory[:t.Length], colour, highest)
			}
			outline(&tile, colour, 1.5, corners(tile.Rectangle))
		}
	}))
	return picture.Row(across*tileWidth+margin/2, down*tileHeight+margin, p)
}

func (t Tiles) paintImage(c draw.Canvas, vector []byte, highest byte) {
	width := t.Width
	mosaic(&c, width, (len(vector)+width-1)/width, func(x, y int) color.RGBA {
		i := y*width + x
		if i >= len(vector) {
			return picture.White
		}
		grey := 255 - uint8(int(vector[i])*255/int(highest))
		if t.Recipe.Picture.Width > 0 {
			grey = vector[i]
		}
		return color.RGBA{grey, grey, grey, 0xFF}
	})
}

// paintWaves draws each column of a window in a band of its own, the first at the top.
func paintWaves(c draw.Canvas, vector []byte, rows int, colour color.RGBA, highest byte) {
	columns := len(vector) / rows
	for column := range columns {
		wave := make([]vg.Point, rows)
		for row := range wave {
			height := float64(columns-1-column) + float64(vector[row*columns+column])/float64(highest)
			wave[row] = vg.Point{X: c.X(float64(row) / float64(rows-1)), Y: c.Y(height / float64(columns))}
		}
		c.StrokeLines(draw.LineStyle{Color: colour, Width: 0.8}, wave)
	}
}

func paintBars(c draw.Canvas, vector []byte, colour color.RGBA, highest byte) {
	skyline := []vg.Point{c.Min}
	for i, component := range vector {
		top := c.Y(float64(component) / float64(highest))
		for _, edge := range []int{i, i + 1} {
			skyline = append(skyline, vg.Point{X: c.X(float64(edge) / float64(len(vector))), Y: top})
		}
	}
	c.FillPolygon(picture.Tint(colour), append(skyline, vg.Point{X: c.Max.X, Y: c.Min.Y}))
}
