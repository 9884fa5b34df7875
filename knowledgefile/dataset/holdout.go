package dataset

import (
	"fmt"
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
// Both parts keep their order. Rows and pictures are drawn at random, by the seed.
//
// Windows are held out in stretches, evenly spread, and one that overlaps a stretch is in neither
// part. So no row of a signal is in both.
func (s *Set) Split(fraction float64, seed uint64) (taught, held *Set, err error) {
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
			for _, i := range random.Perm(len(rows))[:count] {
				roles[rows[i]] = toHold
			}
		}
	}
	if !slices.Contains(roles, toHold) {
		return nil, nil, fmt.Errorf("there are too few examples to hold out %v of each label: %s", fraction, phrase.Plural(s.rows, s.Noun()))
	}
	return s.part(roles, toTeach), s.part(roles, toHold), nil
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
