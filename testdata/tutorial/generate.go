// Command generate writes the tutorial's pictures and signals. Run it in this directory: go run generate.go
package main

import (
	"bytes"
	"fmt"
	"image"
	"image/color"
	"image/jpeg"
	"image/png"
	"log"
	"math"
	"math/rand/v2"
	"os"
	"path/filepath"
)

var random = rand.New(rand.NewPCG(1, 2))

func between(low, high float64) float64 { return low + (high-low)*random.Float64() }

func check(err error) {
	if err != nil {
		log.Fatal(err)
	}
}

func save(path string, content *bytes.Buffer) {
	check(os.MkdirAll(filepath.Dir(path), 0o777))
	check(os.WriteFile(path, content.Bytes(), 0o666))
}

// Each shape says whether it covers a point, from its centre and in units of its radius.
var shapes = []struct {
	name   string
	covers func(x, y float64) bool
}{
	{"cross", func(x, y float64) bool { return min(math.Abs(x), math.Abs(y)) < 0.3 && math.Hypot(x, y) < 1 }},
	{"ring", func(x, y float64) bool { return math.Abs(math.Hypot(x, y)-0.75) < 0.25 }},
	{"triangle", func(x, y float64) bool { return y < 0.7 && math.Abs(x) < (y+1)*0.55 }},
}

// draw puts a dark shape on a light ground, and varies its place, angle and colours.
func draw(covers func(x, y float64) bool, side int) image.Image {
	ground, ink := uint8(between(215, 255)), color.RGBA{uint8(between(0, 90)), uint8(between(0, 60)), uint8(between(0, 140)), 255}
	img := image.NewPaletted(image.Rect(0, 0, side, side), color.Palette{color.Gray{Y: ground}, ink})
	radius, centreX, centreY := between(0.36, 0.44), between(0.46, 0.54), between(0.46, 0.54)
	sin, cos := math.Sincos(between(-0.2, 0.2))
	for i := range img.Pix {
		x, y := (float64(i%side)/float64(side)-centreX)/radius, (float64(i/side)/float64(side)-centreY)/radius
		if covers(x*cos-y*sin, x*sin+y*cos) {
			img.Pix[i] = 1
		}
	}
	return img
}

// pump records 200 samples a second of a shaft that turns about 12 times a second. From row knockFrom on, a bearing knocks.
func pump(path string, rows, knockFrom int) {
	table := bytes.NewBufferString("time,vibration,current\n")
	turns := random.Float64()
	for row := range rows {
		seconds := float64(row) / 200
		turns += (12 + 0.3*math.Sin(seconds)) / 200
		angle := 2 * math.Pi * turns
		vibration := math.Sin(angle) + 0.3*math.Sin(2*angle+1) + 0.05*random.NormFloat64()
		if row+1 >= knockFrom {
			vibration += 0.5 * math.Sin(5*angle)
		}
		fmt.Fprintf(table, "%.3f,%.2f,%.2f\n", seconds, vibration, 4+0.4*math.Cos(angle)+0.02*random.NormFloat64())
	}
	save(path, table)
}

// frame writes one picture twice: as a PNG, and as the grey levels that a camera would give a sketch.
func frame() {
	const side = 32
	img := draw(shapes[2].covers, side)
	var file, levels bytes.Buffer
	check(png.Encode(&file, img))
	for y := range side {
		for x := range side {
			fmt.Fprintf(&levels, " %3d", color.GrayModel.Convert(img.At(x, y)).(color.Gray).Y)
		}
		levels.WriteByte('\n')
	}
	save("frame.png", &file)
	save("frame.txt", &levels)
}

func main() {
	for _, shape := range shapes {
		for i := range 15 {
			var file bytes.Buffer
			check(png.Encode(&file, draw(shape.covers, int(between(40, 90)))))
			save(fmt.Sprintf("shapes/%s/%02d.png", shape.name, i+1), &file)
		}
	}
	var photo bytes.Buffer
	check(jpeg.Encode(&photo, draw(shapes[1].covers, int(between(40, 90))), nil))
	save("photo.jpg", &photo)
	pump("pump-normal.csv", 3000, math.MaxInt)
	pump("pump-today.csv", 600, 401)
	frame()
}
