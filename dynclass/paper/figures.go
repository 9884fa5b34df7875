package paper

import (
	"math"
	"math/rand/v2"
	"slices"

	"github.com/nmsim/nmsim/dynclass"
)

// A Locus follows the energy's maxima as the width grows.
type Locus struct {
	Centres [][]float64
	Widths  []float64
	// Branches[i][w] is the maximum that centre i climbs to at Widths[w].
	Branches [][][]float64
	// Merge is the width at which the first two maxima become one, and MergePoint the place.
	Merge, PaperMerge float64
	MergePoint        []float64
	Bound             float64 // g_sup
}

// Fig1 traces the locus of the paper's three centres.
func (l Lab) Fig1() (Locus, error) {
	return l.locus([][]float64{{0.12, 0.45}, {0.27, 0.25}, {0.72, 0.89}}, 0.046)
}

// Fig2 does the same for two centres on a line.
func (l Lab) Fig2() (Locus, error) { return l.locus([][]float64{{0}, {1}}, 2) }

func (l Lab) locus(centres [][]float64, paperMerge float64) (Locus, error) {
	network, err := dynclass.New(centres)
	if err != nil {
		return Locus{}, err
	}
	locus := Locus{Centres: centres, PaperMerge: paperMerge, Bound: network.Width(1)}
	for step := range 600 {
		locus.Widths = append(locus.Widths, locus.Bound*math.Pow(10, float64(step)/150-1))
	}
	climb := func(centre int, width float64) ([]float64, error) {
		r, err := network.Run(centres[centre], dynclass.Config{Width: width, K: paperGain})
		return r.State, err
	}
	count := len(locus.Widths)
	peaks, err := collect(l, len(centres)*count, func(i int) ([]float64, error) { return climb(i/count, locus.Widths[i%count]) })
	if err != nil {
		return Locus{}, err
	}
	locus.Branches = slices.Collect(slices.Chunk(peaks, count))

	apart, merged := locus.Widths[0], locus.Widths[count-1]
	for merged > apart*(1+1e-5) {
		width := math.Sqrt(apart * merged)
		first, err := climb(0, width)
		if err != nil {
			return Locus{}, err
		}
		second, err := climb(1, width)
		if err != nil {
			return Locus{}, err
		}
		if among([][]float64{first}, second, network) {
			merged, locus.MergePoint = width, first
		} else {
			apart = width
		}
	}
	locus.Merge = merged
	return locus, nil
}

// A Crawl is the slow example of Fig. 3 under one setting.
type Crawl struct {
	Centres     [][]float64
	Width, K    float64
	GainControl bool
	Gradient    []float64 // at the start
	// What the paper gives, or zero. For the narrower width its time is an upper limit.
	PaperGradient []float64
	PaperSeconds  float64
	dynclass.Result
}

// Fig3 runs the example at the paper's two settings, and at the second with gain control.
func (l Lab) Fig3() ([]Crawl, error) {
	centres, start := [][]float64{{0, 0}, {0.2, 0.2}}, []float64{0.7, 0.9}
	network, err := dynclass.New(centres)
	if err != nil {
		return nil, err
	}
	crawls := []Crawl{
		{Width: 0.04, K: 1, PaperSeconds: 38, PaperGradient: []float64{-0.2e-6, -0.3e-6}},
		{Width: 0.01, K: 1e3, PaperSeconds: 0.15},
		{Width: 0.01, K: 1e3, GainControl: true},
	}
	return collect(l, len(crawls), func(i int) (c Crawl, err error) {
		c = crawls[i]
		c.Centres = centres
		c.Gradient, err = network.Gradient(start, c.Width)
		if err != nil {
			return c, err
		}
		c.Result, err = network.Run(start, dynclass.Config{Width: c.Width, K: c.K, NoGainControl: !c.GainControl, Trajectory: true, Tolerance: 1e-8})
		return c, err
	})
}

// BasinSide is the number of starts along each side of a map of [Basins].
const BasinSide = 200

// Basins maps where each start in the unit square ends.
type Basins struct {
	Centres  [][]float64
	Fraction float64
	// Winners[row][column] is for the start at the middle of that cell, with row 0 at y = 0.
	Winners [][]int
	Wrong   float64 // percent of the square that ends at another than the nearest centre
}

// Fig7 maps 3 and 5 random centres at the paper's two widths, and at the safe one.
func (l Lab) Fig7() ([]Basins, error) {
	var maps []Basins
	for _, m := range []int{3, 5} {
		centres := spread(l.random("basins", m), m)
		network, err := dynclass.New(centres)
		if err != nil {
			return nil, err
		}
		for _, fraction := range []float64{0.8, 0.5, dynclass.SafeFraction} {
			b, cfg := Basins{Centres: centres, Fraction: fraction}, exactAt(network, fraction)
			cfg.Tolerance = 1e-3
			start := func(row, column int) []float64 {
				return []float64{(float64(column) + 0.5) / BasinSide, (float64(row) + 0.5) / BasinSide}
			}
			b.Winners, err = collect(l, BasinSide, func(row int) ([]int, error) {
				winners := make([]int, BasinSide)
				for column := range winners {
					r, err := network.Run(start(row, column), cfg)
					if err != nil {
						return nil, err
					}
					winners[column] = r.Winner
				}
				return winners, nil
			})
			if err != nil {
				return nil, err
			}
			wrong := 0
			for row, winners := range b.Winners {
				for column, winner := range winners {
					if winner != nearest(centres, start(row, column)) {
						wrong++
					}
				}
			}
			b.Wrong = 100 * float64(wrong) / (BasinSide * BasinSide)
			maps = append(maps, b)
		}
	}
	return maps, nil
}

// spread returns the one of 50 random sets of centres whose closest pair is farthest
// apart. A close pair would make every width narrow, and the basins nearly ideal.
func spread(rng *rand.Rand, m int) (best [][]float64) {
	widest := -1.0
	for range 50 {
		centres, closest := uniform(rng, m, 2), math.Inf(1)
		for i, p := range centres {
			for _, q := range centres[:i] {
				closest = min(closest, squaredDistance(p, q))
			}
		}
		if closest > widest {
			best, widest = centres, closest
		}
	}
	return best
}

// Borders returns the ideal classifier's borders in the unit square (Eq. 7), each
// as its two ends.
func (b Basins) Borders() (borders [][2][2]float64) {
	for i, p := range b.Centres {
		for j, q := range b.Centres[:i] {
			// Cut the bisector, mid + t×along, down to where each limit a·x ≤ c holds.
			mid, along := [2]float64{(p[0] + q[0]) / 2, (p[1] + q[1]) / 2}, [2]float64{p[1] - q[1], q[0] - p[0]}
			limits := [][3]float64{{1, 0, 1}, {0, 1, 1}, {-1, 0, 0}, {0, -1, 0}}
			for k, r := range b.Centres {
				if k != i && k != j {
					limits = append(limits, [3]float64{r[0] - p[0], r[1] - p[1], (r[0]*r[0] + r[1]*r[1] - p[0]*p[0] - p[1]*p[1]) / 2})
				}
			}
			from, to := math.Inf(-1), math.Inf(1)
			for _, a := range limits {
				slope, room := a[0]*along[0]+a[1]*along[1], a[2]-a[0]*mid[0]-a[1]*mid[1]
				switch {
				case slope > 0:
					to = min(to, room/slope)
				case slope < 0:
					from = max(from, room/slope)
				case room < 0:
					to = math.Inf(-1)
				}
			}
			at := func(t float64) [2]float64 { return [2]float64{mid[0] + t*along[0], mid[1] + t*along[1]} }
			if from < to {
				borders = append(borders, [2][2]float64{at(from), at(to)})
			}
		}
	}
	return borders
}
