package experiments

import (
	"image"
	"image/color"
	"image/draw"
	"image/png"
	"io"

	xdraw "golang.org/x/image/draw"

	"github.com/nmsim/nmsim/cmd/nmsim/internal/picture"
	"github.com/nmsim/nmsim/dynclass/paper"
)

// PNG returns a function that writes img.
func PNG(img image.Image, level png.CompressionLevel) func(io.Writer) error {
	return func(w io.Writer) error { return (&png.Encoder{CompressionLevel: level}).Encode(w, img) }
}

func glyphs(reading paper.Reading) Report {
	t := Table{
		Type: "glyphs",
		Columns: []Column{
			fractionColumn, {"perfect: paper", "paper_perfect_percent", "%d%%"}, {"ours", "perfect_percent", "%.1f%%"}, unsureColumn,
			{"plain search", "nearest_percent", "%.1f%%"},
		},
		Note: "At a tie the search guesses, and the dynamics stop between the two glyphs. " +
			"The picture has the glyphs as written, damaged and recalled, with wrong pixels in orange.",
	}
	for i, rate := range reading.Rates {
		t.Add(rate.Fraction, []any{100, nil}[i], rate.Perfect, rate.Unsure, rate.Nearest)
	}

	const zoom, perLine, gap = 2, 32, 2
	const cellWidth, cellHeight = paper.GlyphWidth + gap, paper.GlyphHeight + gap
	const lineHeight = 3*cellHeight + 4*gap
	sheet := image.NewPaletted(image.Rect(0, 0, zoom*(perLine*cellWidth+gap), zoom*2*lineHeight),
		color.Palette{picture.White, picture.Black, picture.Category(5)})
	for stage, line := range [][]paper.Glyph{reading.Written, reading.Damaged, reading.Recalled} {
		for i, glyph := range line {
			for j, bit := range glyph {
				ink := sheet.Palette[int(bit)]
				if stage == 2 && bit != reading.Written[i][j] {
					ink = sheet.Palette[2]
				}
				at := image.Pt(gap+i%perLine*cellWidth+j/paper.GlyphHeight, gap+i/perLine*lineHeight+stage*cellHeight+j%paper.GlyphHeight)
				draw.Draw(sheet, image.Rect(0, 0, zoom, zoom).Add(at.Mul(zoom)), image.NewUniform(ink), image.Point{}, draw.Src)
			}
		}
	}
	return Report{[]Table{t}, PNG(sheet, png.BestCompression)}
}

// GradeColumns head the values that [GradeValues] gives.
var GradeColumns = []Column{
	{"columns right", "columns_percent", "%.1f%%"}, {"plain search", "nearest_columns_percent", "%.1f%%"},
	{"pixels exact", "pixels_percent", "%.1f%%"},
}

// GradeValues lists a grade for a table's row.
func GradeValues(g paper.Grade) []any { return []any{g.Columns, g.NearestColumns, g.Pixels} }

func images(lab paper.Lab) (Report, error) {
	names, originals := paper.Scenes()
	var damaged, shown []*image.Gray
	for i, original := range originals {
		damaged = append(damaged, lab.SaltAndPepper(original, paper.SceneNoise, i))
	}
	t := Table{
		Type:    "images",
		Columns: append([]Column{{"image", "image", "%s"}, fractionColumn, {"paper", "paper", "%s"}}, GradeColumns...),
		Note: "The paper's photographs are replaced by drawn scenes. " +
			"The picture has them at a third of their size: as drawn, damaged, and restored at 0.3 g_sup.",
	}
	for _, claim := range []struct {
		fraction float64
		text     string
	}{{0.5, "within 2 levels"}, {0.3, "exact"}} {
		album := paper.Album{Originals: originals, Bits: paper.SceneBits, Fraction: claim.fraction}
		restored, err := lab.Restore(album, damaged...)
		if err != nil {
			return Report{}, err
		}
		shown = nil
		for i, r := range restored {
			t.Add(append([]any{names[i], claim.fraction, claim.text}, GradeValues(album.Grade(r, i))...)...)
			shown = append(shown, r.Image)
		}
	}

	const side, gap = paper.SceneSide / 3, 4
	sheet := image.NewGray(image.Rect(0, 0, len(originals)*(side+gap)-gap, 3*(side+gap)-gap))
	draw.Draw(sheet, sheet.Rect, image.White, image.Point{}, draw.Src)
	for row, line := range [][]*image.Gray{originals, damaged, shown} {
		// Averaging would hide the noise, and sampling would hide a wrong column.
		var scaler xdraw.Scaler = xdraw.BiLinear
		if row == 1 {
			scaler = xdraw.NearestNeighbor
		}
		for i, img := range line {
			scaler.Scale(sheet, image.Rect(0, 0, side, side).Add(image.Pt(i, row).Mul(side+gap)), img, img.Rect, draw.Src, nil)
		}
	}
	return Report{[]Table{t}, PNG(sheet, png.BestCompression)}, nil
}
