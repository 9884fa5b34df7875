package figures

import (
	"bytes"
	"encoding/xml"
	"errors"
	"fmt"
	"image/color"
	"image/png"
	"math/rand/v2"
	"slices"
	"strings"
	"testing"

	"gonum.org/v1/plot/plotter"
	"gonum.org/v1/plot/vg"

	"github.com/nmsim/nmsim/chip"
	"github.com/nmsim/nmsim/cmd/nmsim/internal/picture"
	"github.com/nmsim/nmsim/firmware"
	"github.com/nmsim/nmsim/knowledgefile"
	"github.com/nmsim/nmsim/registers"
)

// surveyed has two overlapping neurons, 10 off the plane.
func surveyed(t *testing.T, ncr uint8, knn bool) *Space {
	k := knowledgefile.New()
	k.Names = map[uint16]string{1: "<b>&\x1b\uFFFF"}
	k.Records = []registers.Record{
		{NCR: ncr, AIF: 50, CAT: 1, Memory: [256]byte{100, 100, 10}},
		{NCR: ncr, AIF: 50, CAT: 0x8002, Memory: [256]byte{160, 100, 10}},
	}
	s := &Space{Knowledge: k, Context: knowledgefile.Context{NCR: ncr, Length: 3}, Y: 1, Through: make([]byte, 3), KNN: knn}
	if err := s.Survey(func(float64) {}); err != nil {
		t.Fatal(err)
	}
	return s
}

func driverWith(t *testing.T, k *knowledgefile.Knowledge) *firmware.Driver {
	c, err := chip.New(registers.NM500, k.Chips(registers.NM500))
	if err != nil {
		t.Fatal(err)
	}
	d, err := firmware.New(c, c.Part())
	if err == nil {
		err = d.Restore(k)
	}
	if err != nil {
		t.Fatal(err)
	}
	return d
}

func TestZonesAndOutlinesAgree(t *testing.T) {
	for ncr, reach := range map[uint8]int{1: 39, 0x81: 49} {
		s := surveyed(t, ncr, false)
		for x, want := range map[int]zone{99 - reach: {}, 100 - reach: {1, 1}, 125: {1, 2}, 135: {2, 1}} {
			if got := s.zones[100*s.side+x]; got != want {
				t.Errorf("NCR %d: x = %d is in zone %v, want %v", ncr, x, got, want)
			}
		}
		field := s.field(&s.Knowledge.Records[0], func(x, y float64) vg.Point { return vg.Point{X: vg.Length(x), Y: vg.Length(y)} })
		if left := field[0].X; left != vg.Length(100-reach)-0.5 {
			t.Errorf("NCR %d: the outline reaches %v", ncr, left)
		}
		if corner := s.zones[(100+reach)*s.side+100-reach]; (corner == zone{}) != (ncr == 1) {
			t.Errorf("NCR %d: the square's corner is in zone %v", ncr, corner)
		}
	}
	if slices.ContainsFunc(surveyed(t, 1, true).zones, func(z zone) bool { return z.best == 0 || z.rival != z.best }) {
		t.Error("KNN left a zone unknown or uncertain")
	}
}

func TestASurveyGivesTheZonesOfTheWholeChain(t *testing.T) {
	seen := map[string]int{}
	for seed := range uint64(60) {
		rng := rand.New(rand.NewPCG(seed, 1))
		oneOf := func(choices ...int) int { return choices[rng.IntN(len(choices))] }
		k, length, ncr := knowledgefile.New(), oneOf(2, 2, 3, 9), uint8(oneOf(1, 0x81, 0x81, 1, 0))
		// Few values make ties, and a small plane.
		values, field, categories := oneOf(6, 20, 20, 20, 20, 256), oneOf(3, 8, 30, 200), oneOf(1, 2, 9)
		for range oneOf(100, 700) {
			r := registers.Record{NCR: uint8(oneOf(int(ncr), int(ncr), int(ncr), 2)), AIF: uint16(rng.IntN(field))}
			r.CAT = uint16(registers.CategoryMask - rng.IntN(categories)*oneOf(1, 1, 100) + oneOf(0, 0, registers.Degenerated))
			for j := range length + 1 {
				r.Memory[j] = byte(rng.IntN(values))
			}
			k.Records = append(k.Records, r)
		}
		s := &Space{Knowledge: k, Context: knowledgefile.Context{NCR: ncr, Length: length}, X: length - 1, KNN: seed%3 == 0}
		s.Through, _ = k.MeanVector(&s.Context)
		var done float64
		whole, vector := driverWith(t, k), slices.Clone(s.Through)
		if err := errors.Join(s.Survey(func(share float64) { done = share }), whole.SetGCR(ncr), whole.SetKNN(s.KNN)); err != nil || done != 1 {
			t.Fatalf("seed %d: %v, with %v done", seed, err, done)
		}
		for i, got := range s.zones {
			vector[s.X], vector[s.Y] = byte(i%s.side), byte(i/s.side)
			if want, err := s.ask(whole, vector); got != want || err != nil {
				t.Fatalf("seed %d: %d is in zone %v, want %v, %v", seed, vector, got, want, err)
			}
			seen[fmt.Sprint(got.best == 0, got.best == got.rival)]++
		}
	}
	if len(seen) != 3 {
		t.Errorf("the zones were not unknown, identified and uncertain: %v", seen)
	}
}

func TestEachFigureShowsItsCategories(t *testing.T) {
	s := surveyed(t, 1, false)
	var curve Curve
	for i, category := range []uint16{1, 2, 0, 1} {
		curve.Step(firmware.Step{Pass: 1 + i/3, Example: i % 3, Category: category, Committed: i < 2})
	}
	for name, p := range map[string]picture.Picture{
		"space": s.Picture(), "curve": curve.Picture(s.Knowledge),
		"bars":   Tiles{Knowledge: s.Knowledge, Neurons: []int{1, 2}, Length: 3}.Picture(),
		"images": Tiles{Knowledge: s.Knowledge, Neurons: []int{1, 2}, Length: 3, Width: 2}.Picture(),
	} {
		var svg, bitmap bytes.Buffer
		if err := p.Write(&svg, "a.svg"); err != nil || xml.Unmarshal(svg.Bytes(), new(struct{})) != nil || !strings.Contains(svg.String(), "&lt;b&gt;&amp;") {
			t.Errorf("%s: the SVG is malformed, or lacks the label: %v", name, err)
		}
		if err := p.Write(&bitmap, "a.png"); err != nil {
			t.Fatal(err)
		}
		img, err := png.Decode(&bitmap)
		if err != nil {
			t.Fatal(err)
		}
		seen := map[color.Color]bool{}
		for i := range p.Width * p.Height {
			seen[color.RGBAModel.Convert(img.At(i%p.Width, i/p.Width))] = true
		}
		if !seen[picture.Category(0)] || !seen[picture.Category(1)] || seen[picture.Category(2)] {
			t.Errorf("%s does not have just its two categories' colours", name)
		}
	}
}

func TestTheCurveOfNoiseDoesNotLevelOff(t *testing.T) {
	const rows = 500
	for _, sorted := range []bool{false, true} {
		noise := make(examples, rows)
		random := rand.NewChaCha8([32]byte{})
		for i := range noise {
			_, _ = random.Read(noise[i].vector[:])
			noise[i].category = uint16(1 + i%4)
			if sorted {
				noise[i].category = uint16(1 + 4*i/rows)
			}
		}
		var curve Curve
		training, err := driverWith(t, knowledgefile.New()).Train(noise, 0, curve.Step)
		if err != nil {
			t.Fatal(err)
		}
		points := curve.all.line(picture.Black).XYs
		end := points[len(points)-1]
		half := points[slices.IndexFunc(points, func(p plotter.XY) bool { return p.X >= end.X/2 })]
		if end != (plotter.XY{X: rows, Y: float64(training.Neurons)}) || half.Y > 0.6*end.Y || curve.byCategory[1].examples != rows/4 {
			t.Errorf("sorted %t: the curve goes through %v to %v", sorted, half, end)
		}
	}
}

type examples []struct {
	vector   [16]byte
	category uint16
}

func (e examples) Len() int                  { return len(e) }
func (e examples) At(i int) ([]byte, uint16) { return e[i].vector[:], e[i].category }
