package dataset

import (
	"image"
	"math/bits"

	"github.com/nmsim/nmsim/knowledgefile"
)

// An averager stretches pictures to a size. Each new pixel is the rounded mean of the area that it covers.
// It keeps its tables for as long as the pictures are alike in size, so each goroutine needs its own.
type averager struct {
	size         knowledgefile.Size
	from         image.Point
	across, down []overlap
	columns      []uint32 // for one new row, the weighted sum of each old column
	sums         []uint64 // of that row's new pixels
}

// An overlap is the share of a new pixel that an old one covers, along one side.
type overlap struct{ from, to, share uint32 }

// overlaps lays a side of so many old pixels over one of so many new. The shares of each new pixel add up to from.
func overlaps(from, to int) []overlap {
	all := make([]overlap, 0, from+to)
	for at := 0; at < from*to; {
		end := min((at/to+1)*to, (at/from+1)*from)
		all = append(all, overlap{uint32(at / to), uint32(at / from), uint32(end - at)})
		at = end
	}
	return all
}

// appendAverage appends the new pixels, row by row.
func (a *averager) appendAverage(vector []byte, img *image.Gray) []byte {
	if from := img.Rect.Size(); from != a.from {
		a.from, a.across, a.down = from, overlaps(from.X, a.size.Width), overlaps(from.Y, a.size.Height)
		a.columns, a.sums = make([]uint32, from.X), make([]uint64, a.size.Width)
	}
	area, columns, sums := uint64(a.from.X*a.from.Y), a.columns, a.sums
	// A product with this reciprocal is the exact quotient, since a sum times the area stays below 2^63.
	reciprocal := 1<<63/area + 1
	for i, down := range a.down {
		for x, pixel := range img.Pix[int(down.from)*img.Stride:][:len(columns)] {
			columns[x] += uint32(pixel) * down.share
		}
		if i+1 < len(a.down) && a.down[i+1].to == down.to {
			continue
		}
		var sum uint64
		for _, o := range a.across {
			sum += uint64(columns[o.from]) * uint64(o.share)
			sums[o.to] = sum
		}
		var before uint64
		for _, through := range sums {
			mean, _ := bits.Mul64(2*(through-before+area/2), reciprocal)
			vector, before = append(vector, byte(mean)), through
		}
		clear(columns)
	}
	return vector
}
