package dataset

import (
	"bytes"
	"errors"
	"fmt"
	"image"
	"image/color"
	"image/draw"
	_ "image/jpeg" // for image.Decode
	_ "image/png"
	"io"
	"math"

	"github.com/bep/imagemeta"
)

// These limits admit any camera's image, and refuse a damaged header before memory is allocated.
const (
	maxSide       = 16384
	maxPixels     = 64 << 20
	maxImageBytes = 256 << 20
)

// ReadImage reads a PNG or JPEG file as grey levels, on white where it is transparent,
// and turned upright if its EXIF data say that the camera was not.
func ReadImage(r io.Reader) (*image.Gray, error) {
	data, err := io.ReadAll(io.LimitReader(r, maxImageBytes+1))
	if err != nil {
		return nil, err
	}
	if len(data) > maxImageBytes {
		return nil, fmt.Errorf("it is over the limit of %d MiB", maxImageBytes>>20)
	}
	header, format, err := image.DecodeConfig(bytes.NewReader(data))
	switch {
	case errors.Is(err, image.ErrFormat):
		return nil, errors.New("it is not a PNG or JPEG image")
	case err != nil:
		return nil, fmt.Errorf("the image cannot be read: %w", err)
	}
	if err := checkPictureSize(header.Width, header.Height); err != nil {
		return nil, err
	}
	img, _, err := image.Decode(bytes.NewReader(data))
	if err != nil {
		return nil, fmt.Errorf("the image cannot be read: %w", err)
	}
	return upright(greyOf(img), orientation(data, format)), nil
}

func checkPictureSize(width, height int) error {
	if min(width, height) < 1 || max(width, height) > maxSide || width*height > maxPixels {
		return fmt.Errorf("it is %dx%d; an image may have 1 to %d pixels a side, and %d in all", width, height, maxSide, maxPixels)
	}
	return nil
}

func greyOf(img image.Image) *image.Gray {
	if grey, ok := img.(*image.Gray); ok {
		return grey
	}
	grey := image.NewGray(img.Bounds())
	switch img := img.(type) {
	case *image.YCbCr:
		// A JPEG already holds the grey levels, and converting its colours would take longer than decoding it.
		for y := range grey.Rect.Dy() {
			copy(grey.Pix[y*grey.Stride:][:grey.Stride], img.Y[y*img.YStride:])
		}
	// Package draw would take as long over these common kinds of PNG as decoding them does.
	case *image.RGBA:
		fillGrey(grey, img.RGBA64At)
	case *image.NRGBA:
		fillGrey(grey, img.RGBA64At)
	default:
		draw.Draw(grey, grey.Rect, image.White, image.Point{}, draw.Src)
		draw.Draw(grey, grey.Rect, img, grey.Rect.Min, draw.Over)
	}
	return grey
}

// fillGrey lays each colour over white.
func fillGrey(grey *image.Gray, at func(x, y int) color.RGBA64) {
	for y := range grey.Rect.Dy() {
		row := grey.Pix[y*grey.Stride:][:grey.Rect.Dx()]
		for x := range row {
			c := at(x, y)
			white := math.MaxUint16 - uint32(c.A)
			// These are 0.299, 0.587 and 0.114 in 16 bits, which add up to 1.
			row[x] = byte((19595*uint32(c.R) + 38470*uint32(c.G) + 7471*uint32(c.B) + white<<16 + 1<<15) >> 24)
		}
	}
}

// orientation returns a file's EXIF orientation. Like a viewer, it takes missing or damaged data to mean upright, which is 1.
func orientation(file []byte, format string) uint16 {
	found := uint16(1)
	_, _ = imagemeta.Decode(imagemeta.Options{
		R: bytes.NewReader(file), Sources: imagemeta.EXIF,
		ImageFormat: map[string]imagemeta.ImageFormat{"jpeg": imagemeta.JPEG, "png": imagemeta.PNG}[format],
		// The thumbnail, in IFD1, has an orientation of its own.
		ShouldHandleTag: func(tag imagemeta.TagInfo) bool { return tag.Tag == "Orientation" && tag.Namespace == "IFD0" },
		HandleTag: func(tag imagemeta.TagInfo) error {
			found, _ = tag.Value.(uint16)
			return imagemeta.ErrStopWalking
		},
	})
	return found
}

// upright undoes an EXIF orientation.
func upright(stored *image.Gray, orientation uint16) *image.Gray {
	width, height := stored.Rect.Dx(), stored.Rect.Dy()
	right, bottom := width-1, (height-1)*width
	// Where the upright picture begins among the stored pixels, and the steps to its next column and row.
	walk, turned := map[uint16]struct{ first, across, down int }{
		2: {right, -1, width}, 3: {bottom + right, -1, -width}, 4: {bottom, 1, -width},
		5: {0, width, 1}, 6: {bottom, -width, 1}, 7: {bottom + right, -width, -1}, 8: {right, width, -1},
	}[orientation]
	if !turned {
		return stored
	}
	if orientation >= 5 {
		width, height = height, width
	}
	img := image.NewGray(image.Rect(0, 0, width, height))
	for y := range height {
		for x := range width {
			img.Pix[y*width+x] = stored.Pix[walk.first+x*walk.across+y*walk.down]
		}
	}
	return img
}
