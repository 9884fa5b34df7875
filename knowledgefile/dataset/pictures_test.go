package dataset

import (
	"bytes"
	"compress/gzip"
	"fmt"
	"image"
	"image/color"
	"math/rand/v2"
	"os"
	"path/filepath"
	"runtime"
	"slices"
	"strings"
	"testing"

	"github.com/nmsim/nmsim/knowledgefile"
	"github.com/nmsim/nmsim/registers"
)

var onePixel = knowledgefile.Size{Width: 1, Height: 1}

// inFiles makes a directory the current one, and fills it.
func inFiles(t *testing.T, files map[string]string) {
	t.Helper()
	t.Chdir(t.TempDir())
	for path, content := range files {
		if err := os.MkdirAll(filepath.Dir(path), 0o777); err != nil {
			t.Fatal(err)
		}
		if strings.HasSuffix(path, "/") {
			continue
		}
		if err := os.WriteFile(path, []byte(content), 0o666); err != nil {
			t.Fatal(err)
		}
	}
}

// listing sums up a set with its notes, or gives the error.
func listing(s *Set, err error) string {
	if err != nil {
		return filepath.ToSlash(err.Error())
	}
	var parts []string
	for row := range s.Len() {
		parts = append(parts, fmt.Sprintf("%d%s", s.Vector(row), s.Label(row).Text))
	}
	return filepath.ToSlash(strings.Join(append(parts, s.Notes...), " "))
}

// storing gives each example a neuron, so that k can be asked.
func storing(t *testing.T, k *knowledgefile.Knowledge) func(*Set, error) *Set {
	return func(s *Set, err error) *Set {
		t.Helper()
		if err != nil {
			t.Fatal(err)
		}
		for row := range s.Len() {
			r := registers.Record{NCR: s.Context.NCR, AIF: 10, CAT: s.Label(row).Category}
			copy(r.Memory[:], s.Vector(row))
			k.Records = append(k.Records, r)
		}
		if err := k.Validate(); err != nil {
			t.Fatal(err)
		}
		return s
	}
}

func zipped(content string) string {
	var file bytes.Buffer
	w := gzip.NewWriter(&file)
	_, _ = w.Write([]byte(content))
	_ = w.Close()
	return file.String()
}

// ImageMagick and ExifTool wrote one picture in all these ways.
func TestPicturesAsPeopleHaveThem(t *testing.T) {
	s, err := LoadExamples("../../testdata/pictures", knowledgefile.New(), Options{NoLabel: true, Size: knowledgefile.Size{Width: 3, Height: 2}})
	if err != nil || s.Len() != 15 {
		t.Fatal(listing(s, err))
	}
	want := []byte{0, 50, 100, 150, 200, 255}
	for row := range s.Len() {
		if !slices.EqualFunc(s.Vector(row), want, func(a, b byte) bool { return max(a, b)-min(a, b) <= 1 }) {
			t.Errorf("%s gave %d", s.File(row), s.Vector(row))
		}
	}
}

func TestAveragingWeighsEachPixelByItsArea(t *testing.T) {
	img := &image.Gray{Pix: []byte{0, 90, 255, 30, 30, 30}, Stride: 3, Rect: image.Rect(0, 0, 3, 2)}
	for size, want := range map[[2]int][]byte{
		{1, 1}: {73}, {2, 2}: {30, 200, 30, 30}, {3, 2}: img.Pix, {1, 3}: {115, 73, 30}, {6, 1}: {15, 15, 60, 60, 143, 143},
	} {
		if got := (shrinker{{size: knowledgefile.Size{Width: size[0], Height: size[1]}}}).vectors(img); !bytes.Equal(got, want) {
			t.Errorf("%d: got %d, want %d", size, got, want)
		}
	}
}

// Split into as many parts as the new picture has pixels, an old pixel gives each part to just one new pixel.
func TestAveragingAgreesWithCountingParts(t *testing.T) {
	rng := rand.New(rand.NewPCG(1, 1))
	for range 30 {
		size := knowledgefile.Size{Width: 1 + rng.IntN(16), Height: 1 + rng.IntN(16)}
		shrink := shrinker{{size: size}}
		for range 6 {
			width, height := 1+13*rng.IntN(3), 1+rng.IntN(40)
			img := image.NewGray(image.Rect(0, 0, width, height))
			for i := range img.Pix {
				img.Pix[i] = byte(min(rng.IntN(400), 255))
			}
			sums, want := make([]int, size.Width*size.Height), []byte{}
			for y := range height * size.Height {
				for x := range width * size.Width {
					sums[y/height*size.Width+x/width] += int(img.GrayAt(x/size.Width, y/size.Height).Y)
				}
			}
			for _, sum := range sums {
				want = append(want, byte((sum+width*height/2)/(width*height)))
			}
			if got := shrink.vectors(img); !bytes.Equal(got, want) {
				t.Fatalf("%dx%d to %v: got %d, want %d", width, height, size, got, want)
			}
		}
	}
}

func TestAnIDXFileOfManyBatches(t *testing.T) {
	const count, side = 250, 40
	file := []byte{0, 0, idxBytes, 3, 0, 0, 0, count, 0, 0, 0, side, 0, 0, 0, side}
	for i := range count {
		file = append(file, bytes.Repeat([]byte{byte(i)}, side*side)...)
	}
	read := func(file []byte) (*Set, error) {
		return ReadExamples("idx", bytes.NewReader(file), knowledgefile.New(), Options{NoLabel: true, Size: onePixel})
	}
	s, err := read(file)
	if err != nil || s.Len() != count || len(file) < 3*idxBatchBytes {
		t.Fatal(listing(s, err))
	}
	for i := range count {
		if got := s.Vector(i); got[0] != byte(i) {
			t.Fatalf("picture %d is %d", i, got)
		}
	}
	if got := listing(read(file[:len(file)-60*side*side-1])); !strings.Contains(got, "cut off after 189 of its 250") {
		t.Error(got)
	}
}

func TestDirectoriesOfPictures(t *testing.T) {
	grey := func(level uint8) string { return string(plain(t, 3, color.Gray{Y: level}, "png")) }
	inFiles(t, map[string]string{
		"set/b/1.PNG": grey(3), "set/a/1.png": grey(1), "set/a/monday/2.jpg": grey(2), "set/cover.png": grey(9),
		"set/.DS_Store": "x", "set/a/._1.png": "x", "set/a/Thumbs.db": "x", "set/__MACOSX/a/1.png": "x", "set/.git/HEAD": "x", "set/b/2.heic": "x",
		"flat/1.png": grey(4), "days/monday/1.png": grey(5), "white/a/1.png": string(plain(t, 3, color.Transparent, "png")),
		"empty/a/1.png": grey(1), "empty/b/": "", "other/a/1.png": grey(1), "other/b/1.gif": "GIF89a", "nothing/": "",
		"bad/a/1.png": grey(1), "bad/a/2.png": "", "bad/a/3.png": "text", "huge/a/1.png": string(plain(t, maxSide+1, color.Black, "png")),
		"split/train/a/1.png": grey(1), "split/test/a/1.png": grey(1), "table.csv": "x,kind\n1,a\n",
	})
	for _, c := range []struct {
		path    string
		options Options
		want    string
	}{
		{"set", Options{Size: onePixel}, "[1]a [3]b [2]a set: skipped 1 picture in no label's directory, such as set/cover.png set: skipped 1 file not named as a PNG or JPEG picture, such as set/b/2.heic"},
		{"flat", Options{Size: onePixel, NoLabel: true}, "[4]normal"},
		{"white", Options{Size: onePixel}, "[255]a white: 1 picture came out all white, such as white/a/1.png"},
		{"flat", Options{}, "flat: it has no directories"},
		{"flat/1.png", Options{}, "flat/1.png: one picture has no label"},
		{"empty", Options{}, "empty/b: the directory holds no PNG or JPEG picture"},
		{"other", Options{}, "other/b: the directory holds no PNG or JPEG picture, only other files such as 1.gif"},
		{"nothing", Options{}, "nothing: the directory holds no PNG"},
		{"bad", Options{}, "bad/a/2.png: it is not a PNG or JPEG"},
		{"huge", Options{}, "huge/a/1.png: it is 16385x2"},
		{"split", Options{}, "split: its directories seem to divide"},
		{"set", Options{Size: knowledgefile.Size{Width: 12, Height: 12}, Part: registers.Curie}, "set: a picture of 12x12 has 144 pixels, and a curie neuron holds 1 to 128; choose a --size such as 11x11"},
		{"set", Options{Window: knowledgefile.Window{Rows: 2}}, "set: it holds pictures, and --window"},
		{"table.csv", Options{Size: onePixel}, "table.csv: it is a table, and --size"},
	} {
		if got := listing(LoadExamples(c.path, knowledgefile.New(), c.options)); !strings.HasPrefix(got, c.want) {
			t.Errorf("%s with %+v:\ngot  %s\nwant %s", c.path, c.options, got, c.want)
		}
	}

	k := knowledgefile.New()
	storing(t, k)(LoadExamples("set", k, Options{Size: onePixel}))
	for path, want := range map[string]string{
		"set": "[1]a [2]a [3]b [9] ", "empty": "[1]a", "flat": "[4]", "flat/1.png": "[4]", "days": "[5] days: none of its directories",
		"bad/a/3.png": "bad/a/3.png: it is not a PNG or JPEG",
	} {
		if got := listing(LoadQueries(path, k, Options{})); !strings.HasPrefix(got, want) {
			t.Errorf("queries from %s:\ngot  %s\nwant %s", path, got, want)
		}
	}
	if got := listing(LoadExamples("days", k, Options{})); got != "[5]monday" {
		t.Errorf("more examples gave %s", got)
	}

	storing(t, k)(LoadExamples("set", k, Options{GCR: 2, Size: knowledgefile.Size{Width: 2, Height: 1}}))
	if s, err := LoadQueries("flat", k, Options{GCR: 1, SecondGCR: 2}); err != nil || listing(s, nil)+listing(s.Second, nil) != "[4][4 4]" {
		t.Errorf("two contexts gave %s", listing(s, err))
	}
	storing(t, k)(LoadExamples("table.csv", k, Options{GCR: 3}))
	if got := listing(LoadQueries("flat", k, Options{GCR: 3})); !strings.Contains(got, "learned a table, not pictures") {
		t.Errorf("got %s", got)
	}
}

func TestInputOfAnotherKindIsNamed(t *testing.T) {
	inFiles(t, map[string]string{
		"set/a/1.png": string(plain(t, 3, color.Black, "png")),
		"bmp":         "BMf\x00\x00\x00\x00\x00\x00\x006\x00\x00\x00\xF0", "gif": "GIF89a\x01\x00\x01\x00\x80", "tiff": "II*\x00\x08\x00",
		"heic": "\x00\x00\x00\x18ftypheic", "webp": "RIFF\x10\x00\x00\x00WEBP", "xlsx": "PK\x03\x04\xF0",
		"pixels": "BMI,GIF8,kind\n1,2,a\n", "narrow": "x\n1\n", "wide": "1,2,3,4,a\n",
	})
	k := knowledgefile.New()
	storing(t, k)(LoadExamples("set", k, Options{Size: knowledgefile.Size{Width: 2, Height: 1}}))
	const foreign = "it is not a PNG or JPEG"
	for path, want := range map[string]string{
		"bmp": foreign, "gif": foreign, "tiff": foreign, "heic": foreign, "webp": foreign, "xlsx": "a workbook",
		"pixels": "[1 2]a pixels: the neurons of context 1, L1 learned pictures", "wide": "they learned pictures, not a table",
	} {
		if got := listing(LoadQueries(path, k, Options{})); !strings.Contains(got, want) {
			t.Errorf("%s gave %s", path, got)
		}
	}
	if got := listing(LoadExamples("pixels", k, Options{})); !strings.Contains(got, "learned pictures, so each row") {
		t.Errorf("a table was added to pictures with %s", got)
	}
	k.Contexts, k.Records[0].Memory[1] = nil, 1
	for _, path := range []string{"set", "narrow"} {
		if got := listing(LoadQueries(path, k, Options{})); !strings.Contains(got, useOwnFormat) {
			t.Errorf("%s, for a knowledge with no recipe, gave %s", path, got)
		}
	}
}

func TestLinksAreFollowedButNotInCircles(t *testing.T) {
	if runtime.GOOS == "windows" {
		t.Skip("links need a privilege")
	}
	inFiles(t, map[string]string{"set/": "", "elsewhere/1.png": string(plain(t, 3, color.Gray{Y: 7}, "png"))})
	for link, target := range map[string]string{"set/a": "../elsewhere", "elsewhere/again": "../set"} {
		if err := os.Symlink(target, link); err != nil {
			t.Fatal(err)
		}
	}
	if got := listing(LoadExamples("set", knowledgefile.New(), Options{Size: onePixel})); got != "[7]a" {
		t.Errorf("got %s", got)
	}
}

// Two pictures, each 1 high and 2 wide.
const (
	idxPictures = "\x00\x00\x08\x03\x00\x00\x00\x02\x00\x00\x00\x01\x00\x00\x00\x02\x0A\x14\x1E\x28"
	idxLabels   = "\x00\x00\x08\x01\x00\x00\x00\x02\x07\x00"
)

func TestIDXAndGzip(t *testing.T) {
	table, damaged := zipped("x,kind\n1,a\n2,a\n"), []byte(zipped(idxPictures))
	damaged[len(damaged)-8] ^= 1 // its checksum
	inFiles(t, map[string]string{
		"a-images-idx3-ubyte": idxPictures, "a-labels-idx1-ubyte.gz": zipped(idxLabels),
		"b-images.idx3-ubyte.gz": zipped(idxPictures), "b-labels.idx1-ubyte": idxLabels,
		"c-images.idx3-ubyte": idxPictures, "c-labels-idx1-ubyte": idxLabels,
		"alone": idxPictures, "cut": idxPictures[:19], "long": idxPictures + "x", "damaged": string(damaged),
		"floats": "\x00\x00\x0D\x03", "one-label": "\x00\x00\x08\x01\x00\x00\x00\x01\x07",
		"huge":     "\x00\x00\x08\x03\x00\x00\x00\x02\xFF\xFF\xFF\xFF\xFF\xFF\xFF\xFF",
		"t.csv.gz": table, "cut.csv.gz": table[:len(table)-4],
	})
	const both, labels = "[10 20]7 [30 40]0", "b-labels.idx1-ubyte"
	for _, c := range [][3]string{
		{"a-images-idx3-ubyte", "", both}, {"b-images.idx3-ubyte.gz", "", both}, {"c-images.idx3-ubyte", "", both}, {"alone", labels, both},
		{"alone", "", "alone: no file beside it"},
		{"alone", "one-label", "one-label: it has 1 labels for 2 pictures"},
		{"alone", "t.csv.gz", "t.csv.gz: it is not an IDX file"},
		{labels, "", labels + ": it is not an IDX file of pictures"},
		{"cut", labels, "cut: it is cut off after 1 of its 2"},
		{"long", labels, "long: it goes on after"},
		{"damaged", labels, "damaged: the gzip file is damaged"},
		{"floats", labels, "floats: its IDX values are of type 0x0D"},
		{"huge", labels, "huge: each picture in it is 4294967295x"},
	} {
		got := listing(LoadExamples(c[0], knowledgefile.New(), Options{Label: c[1], Size: knowledgefile.Size{Width: 2, Height: 1}}))
		if !strings.HasPrefix(got, c[2]) {
			t.Errorf("%q gave %s", c, got)
		}
	}
	for path, want := range map[string]string{"t.csv.gz": "[1]a [2]a", "cut.csv.gz": "cut.csv.gz: the gzip file is damaged or cut off"} {
		if got := listing(LoadExamples(path, knowledgefile.New(), Options{})); !strings.HasPrefix(got, want) {
			t.Errorf("%s gave %s", path, got)
		}
	}
}

func FuzzPictures(f *testing.F) {
	f.Add([]byte(idxPictures))
	f.Add([]byte(zipped(idxPictures)))
	for _, name := range []string{"orientation-6.jpg", "orientation-6.png", "cmyk.jpg", "progressive.JPEG"} {
		file, err := os.ReadFile("../../testdata/pictures/" + name)
		if err != nil {
			f.Fatal(err)
		}
		f.Add(file)
	}
	f.Fuzz(func(t *testing.T, file []byte) {
		k := knowledgefile.New()
		if s, err := ReadExamples("a", bytes.NewReader(file), k, Options{NoLabel: true}); err == nil {
			storing(t, k)(s, nil)
		}
	})
}
