package dataset

import (
	"bytes"
	"errors"
	"fmt"
	"image"
	"image/draw"
	_ "image/jpeg" // for image.Decode
	_ "image/png"
	"io"
)

// These limits admit any camera's image, and refuse a damaged header before memory is allocated.
const (
	maxSide       = 16384
	maxPixels     = 64 << 20
	maxImageBytes = 256 << 20
)

// ReadImage reads a PNG or JPEG file as grey levels, on white where it is transparent.
func ReadImage(r io.Reader) (*image.Gray, error) {
	data, err := io.ReadAll(io.LimitReader(r, maxImageBytes+1))
	if err != nil {
		return nil, err
	}
	if len(data) > maxImageBytes {
		return nil, fmt.Errorf("it is over the limit of %d MiB", maxImageBytes>>20)
	}
	header, _, err := image.DecodeConfig(bytes.NewReader(data))
	switch {
	case errors.Is(err, image.ErrFormat):
		return nil, errors.New("it is not a PNG or JPEG image")
	case err != nil:
		return nil, fmt.Errorf("the image cannot be read: %w", err)
	case min(header.Width, header.Height) < 1 || max(header.Width, header.Height) > maxSide || header.Width*header.Height > maxPixels:
		return nil, fmt.Errorf("it is %dx%d; an image may have 1 to %d pixels a side, and %d in all", header.Width, header.Height, maxSide, maxPixels)
	}
	img, _, err := image.Decode(bytes.NewReader(data))
	if err != nil {
		return nil, fmt.Errorf("the image cannot be read: %w", err)
	}
	grey := image.NewGray(img.Bounds())
	draw.Draw(grey, grey.Rect, image.White, image.Point{}, draw.Src)
	draw.Draw(grey, grey.Rect, img, grey.Rect.Min, draw.Over)
	return grey, nil
}
