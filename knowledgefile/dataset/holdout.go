package dataset

import (
	"bytes"
	"fmt"
	"hash/maphash"
	"math"
	"math/rand/v2"
	"slices"

	"github.com/nmsim/nmsim/registers/phrase"
)

// A role is what becomes of an example when a set is split.
type role uint8

const (
	toTeach role = iota
	toHold
	toDrop // a window that shares rows with one that is held out
)

// Split holds out a fraction of each label's examples, and keeps at least one of each to teach.
// Both parts keep their order. Rows and pictures are drawn at random, by the seed. The notes of
// the part that is held out say if it repeats examples of the other.
//
// Windows are held out in stretches, evenly spread, and one that overlaps a stretch is in neither
// part. So no row of a signal is in both.
func (s *Set) Split(fraction float64, seed uint64) (taught, held *Set, err error) {
	taught, held, err = s.Divide(fraction, seed)
	if err != nil {
		return nil, nil, err
	}
	if repeats := held.countAmong(taught); repeats > 0 {
		held.Notes = []string{fmt.Sprintf("%d of the %s held out are the same as one that is taught, which flatters the result",
			repeats, phrase.Plural(held.rows, s.Noun()))}
	}
	return taught, held, nil
}

// Divide is [Set.Split] without the search for repeated examples, for a trial whose result is not reported.
func (s *Set) Divide(fraction float64, seed uint64) (taught, held *Set, err error) {
	if !(fraction > 0 && fraction < 1) {
		return nil, nil, fmt.Errorf("the fraction to hold out must lie between 0 and 1, not %v", fraction)
	}
	byLabel := make([][]int, max(1, len(s.Labels)))
	for row := range s.rows {
		label := uint16(0)
		if s.Labels != nil && s.labelOfRow[row] != unlabelled {
			label = s.labelOfRow[row]
		}
		byLabel[label] = append(byLabel[label], row)
	}
	roles, random := make([]role, s.rows), rand.New(rand.NewPCG(seed, 0))
	for _, rows := range byLabel {
		count := min(len(rows)-1, int(math.Round(fraction*float64(len(rows)))))
		switch {
		case count < 1:
		case s.starts != nil:
			s.holdStretches(roles, rows, count)
		default:
			s.holdAtRandom(roles, rows, count, random)
		}
	}
	if !slices.Contains(roles, toHold) {
		return nil, nil, fmt.Errorf("there are too few examples to hold out %v of each label: %s", fraction, phrase.Plural(s.rows, s.Noun()))
	}
	return s.part(roles, toTeach), s.part(roles, toHold), nil
}

// holdAtRandom holds out count of one label's rows. Equal rows that follow each other are one
// reading, from a logger that is faster than its sensor, and stay together unless the count ends among them.
func (s *Set) holdAtRandom(roles []role, rows []int, count int, random *rand.Rand) {
	var readings [][]int
	for start, end := 0, 1; end <= len(rows); end++ {
		if end == len(rows) || !bytes.Equal(s.Vector(rows[start]), s.Vector(rows[end])) {
			readings, start = append(readings, rows[start:end]), end
		}
	}
	for _, i := range random.Perm(len(readings)) {
		for _, row := range readings[i][:min(count, len(readings[i]))] {
			roles[row] = toHold
			count--
		}
	}
}

// countAmong counts the vectors that another set also has.
func (s *Set) countAmong(other *Set) (count int) {
	seed, ours := maphash.MakeSeed(), make(map[uint64]int32, s.rows)
	for row := range s.rows {
		ours[maphash.Bytes(seed, s.Vector(row))]++
	}
	for row := range other.rows {
		hash := maphash.Bytes(seed, other.Vector(row))
		if equal := ours[hash]; equal > 0 {
			count, ours[hash] = count+int(equal), 0
		}
	}
	return count
}

// holdStretches holds out count of one label's windows, unless that would leave it none to teach.
func (s *Set) holdStretches(roles []role, windows []int, count int) {
	// Several stretches sample a signal that drifts, but each costs the windows that overlap its two ends.
	const mostStretches, heldPerOverlap = 10, 4
	w := s.Context.Recipe.Window
	stretches := max(1, min(mostStretches, count/(heldPerOverlap*((w.Rows-1)/w.Step+1))))
	for i := range stretches {
		end := (i + 1) * len(windows) / stretches
		begin := end - ((i+1)*count/stretches - i*count/stretches)
		for _, window := range windows[begin:end] {
			roles[window] = toHold
		}
		for _, edge := range []struct{ at, away int }{{begin, -1}, {end - 1, 1}} {
			edgeRow := s.starts[windows[edge.at]]
			for j := edge.at + edge.away; j >= 0 && j < len(windows) && (s.starts[windows[j]]-edgeRow)*edge.away < w.Rows; j += edge.away {
				if roles[windows[j]] == toTeach {
					roles[windows[j]] = toDrop
				}
			}
		}
	}
	if !slices.ContainsFunc(windows, func(window int) bool { return roles[window] == toTeach }) {
		for _, window := range windows {
			roles[window] = toTeach
		}
	}
}

// part returns the examples that have a role. It shares their vectors.
func (s *Set) part(roles []role, wanted role) *Set {
	p := &Set{Context: s.Context, Labels: s.Labels, pictures: s.pictures, widestField: s.widestField, description: s.description}
	size := 0
	for _, r := range roles {
		if r == wanted {
			size++
		}
	}
	p.vectors, p.excess = make([][]byte, 0, size), make([]uint16, 0, size)
	for row := range s.rows {
		if roles[row] != wanted {
			continue
		}
		p.rows++
		p.vectors, p.excess = append(p.vectors, s.Vector(row)), append(p.excess, uint16(s.Excess(row)))
		if s.Labels != nil {
			p.labelOfRow = append(p.labelOfRow, s.labelOfRow[row])
		}
		if s.files != nil {
			p.files = append(p.files, s.files[row])
		}
		if s.starts != nil {
			p.starts = append(p.starts, s.starts[row])
		}
	}
	return p
}
