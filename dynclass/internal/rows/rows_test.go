package rows

import (
	"math"
	"math/rand/v2"
	"slices"
	"testing"
)

// Small whole numbers keep every sum exact, so the order of additions cannot matter.
func TestKernelsMatchTheDefinition(t *testing.T) {
	rng := rand.New(rand.NewPCG(1, 2))
	draw := func(n int) []float64 {
		v := make([]float64, n)
		for i := range v {
			v[i] = float64(rng.IntN(200) - 100)
		}
		return v
	}
	pick := []int32{6, 0, 3, 3}
	for n := 4; n <= 72; n += 4 {
		x, table, weights := draw(n), draw(7*n), draw(len(pick))
		wantDist, wantBlend := make([]float64, len(pick)), make([]float64, n)
		for k, i := range pick {
			for j := range n {
				v := table[int(i)*n+j]
				wantDist[k] += (x[j] - v) * (x[j] - v)
				wantBlend[j] += weights[k] * v
			}
		}
		check := func(name string, kernel func(dst, a, table []float64, pick []int32), a, want []float64) {
			got := draw(len(want))
			if kernel(got, a, table, pick); !slices.Equal(got, want) {
				t.Errorf("%s, %d columns: got %v, want %v", name, n, got, want)
			}
		}
		check("distances", distances, x, wantDist)
		check("portable distances", distancesPortable, x, wantDist)
		check("blend", blend, weights, wantBlend)
		check("portable blend", blendPortable, weights, wantBlend)
	}
}

func TestExp(t *testing.T) {
	for _, kernel := range []func([]float64){Exp, expPortable} {
		v := make([]float64, 7001, Stride(7001))
		for i := range v {
			v[i] = -float64(i) / 10
		}
		kernel(v)
		for i, got := range v {
			if want := math.Exp(-float64(i) / 10); !(math.Abs(got/want-1) < 1e-13) || i == 0 && got != 1 {
				t.Fatalf("exp(%v) = %v, want %v", -float64(i)/10, got, want)
			}
		}
	}
}

//go:noinline
func multiplyAdd(a, b, c float64) float64 { return a*b + c }

// The two agree to the bit, unless the compiler fuses the portable one's products and sums.
func TestRisesAndStepMatchTheirPortableTwins(t *testing.T) {
	rng := rand.New(rand.NewPCG(3, 4))
	draw := func(n int, size float64) []float64 {
		v := make([]float64, n)
		for i := range v {
			v[i] = size * (2*rng.Float64() - 1)
		}
		return v
	}
	tolerance := 0.0
	if multiplyAdd(1+0x1p-30, 1-0x1p-30, -1) != 0 {
		tolerance = 1e-11
	}
	compare := func(name string, got, want []float64) {
		t.Helper()
		for j := range want {
			if !(math.Abs(got[j]-want[j]) <= tolerance*(1+math.Abs(want[j]))+1e-290) {
				t.Fatalf("%s: value %d of %d is %v, want %v", name, j, len(want), got[j], want[j])
			}
		}
	}
	for trial := range 3000 {
		n := 4 + trial%10*4
		x, got, want := draw(n, 1.1), draw(n, 1), draw(n, 1)
		var r Rise
		for k := range r {
			v := draw(4, math.Pow10(trial%5-1))
			r[k] = Tanh{Slope: v[0], Bias: v[1], Growth: math.Abs(v[2]), Scale: v[3]}
		}
		for k := range trial % 3 { // as in the closed form, where a pair of units has one exponential
			r[k+2].Slope, r[k+2].Bias = r[k].Slope, r[k].Bias
		}
		Rises(got, x, &r)
		risesPortable(want, x, &r)
		compare("Rises", got, want)

		w, k := [6]float64(draw(6, 10)), [6][]float64{draw(n, 1), draw(n, 1), draw(n, 1), draw(n, 1), draw(n, 1), draw(n, 1)}
		Step(got, x, 0.3, &w, &k)
		stepPortable(want, x, 0.3, &w, &k)
		compare("Step", got, want)
	}
}

func TestACompactTableGivesTheSameBits(t *testing.T) {
	rng := rand.New(rand.NewPCG(5, 6))
	pick := []int32{6, 0, 3, 3}
	for _, n := range []int{1, 4, 15, 16, 37, 256, 301} {
		plain, compact := NewTable(Stride(n), nil), NewTable(Stride(n), nil)
		add := func(row []float64) { plain.Append(row); compact.Append(row) }
		check := func(when string) {
			t.Helper()
			x, weights := make([]float64, Stride(n)), []float64{rng.Float64(), rng.Float64(), 1, rng.Float64()}
			for j := range n {
				x[j] = rng.Float64()
			}
			results := func(table *Table) []float64 {
				dist, blended := make([]float64, len(pick)), slices.Clone(x)
				table.Distances(dist, x, pick)
				table.Blend(blended, weights, pick)
				return slices.Concat(dist, blended, table.Row(6, nil))
			}
			if got, want := results(compact), results(plain); !slices.Equal(got, want) {
				t.Errorf("%d values, %s: got %v, want %v", n, when, got, want)
			}
		}
		for i := range 8 {
			row := make([]float64, n)
			for j, b := range rng.Perm(max(n, 256))[:n] {
				row[j] = float64(byte(b)) / 255
			}
			add(row)
			if i == 2 {
				compact.Compact()
			}
		}
		plain.Delete(1)
		compact.Delete(1)
		if len(compact.levels) != 7*Stride(n) {
			t.Fatalf("the table has %d bytes", len(compact.levels))
		}
		check("in bytes")
		dist := make([]float64, len(pick))
		compact.Distances(dist, compact.Row(2, nil), pick)
		for i, d := range dist {
			if !slices.Contains(compact.DropFar(slices.Clone(pick), 2, d), pick[i]) {
				t.Errorf("%d values: row %d is dropped at its own distance", n, pick[i])
			}
			if n == 256 && slices.Contains(compact.DropFar(slices.Clone(pick), 2, d-1e-5), pick[i]) {
				t.Errorf("row %d is kept below its distance", pick[i])
			}
		}
		plain.Delete(6)
		compact.Delete(6)
		add(append(make([]float64, n-1), 0.5))
		compact.Compact()
		check("after a value that is no level")
	}
}

func TestWithin(t *testing.T) {
	rng := rand.New(rand.NewPCG(7, 8))
	for trial := range 200 {
		var sheet Sheet
		var x Sketch
		var distances [SheetSize]int64
		draw := func() (s Sketch) {
			for j := range s {
				s[j] = int16(rng.IntN(2*SketchRange+1) - SketchRange)
			}
			return s
		}
		x = draw()
		for i := range SheetSize {
			s := draw()
			for j := range s {
				if trial == 0 { // as far apart as can be
					x[j], s[j] = SketchRange, -SketchRange
				}
				distances[i] += int64(s[j]-x[j]) * int64(s[j]-x[j])
			}
			if sheet.Set(i, &s); sheet.At(i) != s {
				t.Fatalf("sketch %d came back as %v", i, sheet.At(i))
			}
		}
		bar, want := distances[trial%SheetSize]+int64(trial%2), uint32(0)
		for i, d := range distances {
			if d < bar {
				want |= 1 << i
			}
		}
		if got, portable := sheet.Within(&x, int32(bar)), withinPortable(&sheet, &x, int32(bar)); got != want || portable != want {
			t.Fatalf("got %b and %b, want %b", got, portable, want)
		}
	}
}
