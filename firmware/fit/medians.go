package fit

import (
	"bytes"
	"math"
	"math/rand/v2"
	"slices"
)

// place returns up to count prototypes for the points, and at least one for each category. Each
// category's share grows with the square root of its size, so that rare ones are not starved.
func (s samples) place(points []point, count int, random *rand.Rand) []point {
	categories := runs(points, sameCategory)
	left, weight := count-len(categories), 0.0
	for _, members := range categories {
		weight += math.Sqrt(float64(len(members)))
	}
	var prototypes []point
	for _, members := range categories {
		own := math.Sqrt(float64(len(members)))
		extra := max(0, min(left, len(members)-1, int(math.Round(float64(left)*own/weight))))
		left, weight = left-extra, weight-own
		prototypes = append(prototypes, s.medians(members, 1+extra, random)...)
	}
	return prototypes
}

// medianRounds is small because training moves the prototypes much farther than more rounds would.
const medianRounds = 2

// medians clusters the members of one category by k-medians.
func (s samples) medians(members []point, count int, random *rand.Rand) []point {
	centres := s.spreadOut(members, count, random)
	nearest := make([]int, len(members))
	for range medianRounds {
		table := s.table(centres)
		inParts(len(members), s.cost(len(centres)), func(from, to int) {
			var distances []uint16
			for i := from; i < to; i++ {
				distances = table.Measure(members[i].vector, distances)
				nearest[i] = slices.Index(distances, slices.Min(distances))
			}
		})
		clusters := make([][]point, len(centres))
		for i, n := range nearest {
			clusters[n] = append(clusters[n], members[i])
		}
		for n, cluster := range clusters {
			if len(cluster) > 0 {
				setToMedian(centres[n].vector, cluster)
			}
		}
	}
	return centres
}

// spreadOut draws up to count different members, each with a chance that grows with its distance from those drawn before.
func (s samples) spreadOut(members []point, count int, random *rand.Rand) (drawn []point) {
	table := s.table(members)
	gaps := slices.Repeat([]uint16{math.MaxUint16}, len(members))
	total := int64(len(members)) * math.MaxUint16
	var distances []uint16
	for len(drawn) < count && total > 0 {
		next := 0
		for ticket := random.Int64N(total); ticket >= int64(gaps[next]); next++ {
			ticket -= int64(gaps[next])
		}
		drawn = append(drawn, point{bytes.Clone(members[next].vector), members[next].category})
		distances, total = table.Measure(members[next].vector, distances), 0
		for i, distance := range distances {
			gaps[i] = min(gaps[i], distance)
			total += int64(gaps[i])
		}
	}
	return drawn
}

func setToMedian(centre []byte, cluster []point) {
	for c := range centre {
		var counts [256]int32
		for _, p := range cluster {
			counts[p.vector[c]]++
		}
		value := 0
		for below := counts[0]; int(below) <= len(cluster)/2; below += counts[value] {
			value++
		}
		centre[c] = byte(value)
	}
}
