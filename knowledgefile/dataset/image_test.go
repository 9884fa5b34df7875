package dataset

import (
	"bytes"
	"image"
	"image/color"
	"image/draw"
	"image/jpeg"
	"image/png"
	"math/rand/v2"
	"strings"
	"testing"
)

// plain encodes an image of one colour.
func plain(t testing.TB, width int, c color.Color, format string) []byte {
	t.Helper()
	img := image.NewNRGBA(image.Rect(0, 0, width, 2))
	draw.Draw(img, img.Rect, image.NewUniform(c), image.Point{}, draw.Src)
	var file bytes.Buffer
	var err error
	if format == "jpeg" {
		err = jpeg.Encode(&file, img, &jpeg.Options{Quality: 100})
	} else {
		err = png.Encode(&file, img)
	}
	if err != nil {
		t.Fatal(err)
	}
	return file.Bytes()
}

func TestImages(t *testing.T) {
	for _, c := range []struct {
		colour color.Color
		format string
		want   uint8
	}{
		{color.Gray{Y: 77}, "png", 77}, {color.Gray{Y: 77}, "jpeg", 77},
		{color.RGBA{G: 255, A: 255}, "png", 150}, {color.Transparent, "png", 255},
	} {
		img, err := ReadImage(bytes.NewReader(plain(t, 3, c.colour, c.format)))
		if err != nil || !bytes.Equal(img.Pix, bytes.Repeat([]byte{c.want}, 6)) {
			t.Errorf("%+v: got %v, %v", c, img, err)
		}
	}
	whole := plain(t, 3, color.Black, "png")
	for want, data := range map[string][]byte{
		"not a PNG or JPEG": []byte("GIF89a"), "cannot be read": whole[:len(whole)-20], "16385x2": plain(t, maxSide+1, color.Black, "png"),
	} {
		if _, err := ReadImage(bytes.NewReader(data)); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("got error %v, want %q", err, want)
		}
	}
}

func FuzzReadImage(f *testing.F) {
	f.Add(plain(f, 3, color.Black, "png"))
	f.Add(plain(f, 3, color.Black, "jpeg"))
	f.Fuzz(func(t *testing.T, data []byte) {
		if img, err := ReadImage(bytes.NewReader(data)); err == nil && img.Rect.Empty() {
			t.Error("an image with no pixels")
		}
	})
}

func TestGreysAreThoseOfPackageDraw(t *testing.T) {
	bounds := image.Rect(0, 0, 301, 200)
	straight, premultiplied := image.NewNRGBA(bounds), image.NewRGBA(bounds)
	_, _ = rand.NewChaCha8([32]byte{}).Read(straight.Pix)
	draw.Draw(premultiplied, bounds, straight, image.Point{}, draw.Src)
	for _, img := range []image.Image{straight, premultiplied} {
		if hidden := (struct{ image.Image }{img}); !bytes.Equal(greyOf(img).Pix, greyOf(hidden).Pix) {
			t.Errorf("the greys of an %T differ", img)
		}
	}
}
