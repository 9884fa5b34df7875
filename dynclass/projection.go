package dynclass

import (
	"math"

	"gonum.org/v1/gonum/floats"
	"gonum.org/v1/gonum/mat"

	"github.com/nmsim/nmsim/dynclass/internal/rows"
)

// A projection sketches a point by its coordinates along a few orthonormal axes, and a distance along those
// is never more than the whole distance. The axes are those in which the centres vary most. That makes
// the bound tight on structured data; any other axes would give the same results, only later.
type projection struct {
	mean   []float64
	axes   *rows.Table // a row for each value of a point, and a column for each axis
	values []int32     // every row of axes
	scale  float64     // steps of the sketches' grid to a unit
}

const sketchAxes = len(rows.Sketch{})

// newProjection looks at a sample of the centres.
func newProjection(n *Network) *projection {
	const samples = 512
	p := &projection{mean: make([]float64, n.stride)}
	sample := mat.NewDense(samples, n.stride, nil)
	for i := range samples {
		sample.SetRow(i, n.centre(int32(i*len(n.all)/samples)))
		floats.AddScaled(p.mean, 1.0/samples, sample.RawRowView(i))
	}
	radius := 1 / maxMagnitude
	for i := range samples {
		floats.Sub(sample.RawRowView(i), p.mean)
		radius = max(radius, floats.Norm(sample.RawRowView(i), 2))
	}
	p.scale = rows.SketchRange / radius
	p.axes = rows.NewTable(sketchAxes, principalAxes(sample).RawMatrix().Data)
	for j := range int32(n.stride) {
		p.values = append(p.values, j)
	}
	return p
}

// principalAxes approximates them by subspace iteration, and returns one in each column. A column
// is zero where there is no axis to give, and then rules out no node.
func principalAxes(sample *mat.Dense) *mat.Dense {
	const iterations = 2
	_, dim := sample.Dims()
	var axes mat.Dense
	result, spanned := mat.NewDense(dim, sketchAxes, nil), mat.DenseCopyOf(sample.Slice(0, sketchAxes, 0, dim).T())
	for i := 0; ; i++ {
		var svd mat.SVD
		if !svd.Factorize(spanned, mat.SVDThinU) {
			return result
		}
		svd.UTo(&axes)
		if i == iterations {
			result.Copy(&axes)
			return result
		}
		spanned.Reset()
		spanned.Product(sample.T(), sample, &axes)
	}
}

// sketch clips each coordinate to the grid, which can only bring two points closer. scratch is as long as x.
func (p *projection) sketch(x, scratch []float64) (s rows.Sketch) {
	var coordinates [sketchAxes]float64
	p.axes.Blend(coordinates[:], floats.SubTo(scratch, x, p.mean), p.values)
	for j, v := range coordinates {
		s[j] = int16(math.RoundToEven(min(max(v*p.scale, -rows.SketchRange), rows.SketchRange)))
	}
	return s
}

// barFor returns a squared distance that exceeds the one between the sketches of two points, if those are within a squared distance.
func (p *projection) barFor(distance float64) int32 {
	// Rounding to the grid moves each of the two by up to half a step on every axis. One more step covers the sums' errors.
	slack := math.Sqrt(float64(sketchAxes)) + 1
	root := math.Sqrt(distance)*p.scale + slack
	return int32(min(root*root, math.MaxInt32))
}
