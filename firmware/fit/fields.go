package fit

import (
	"math"
	"slices"

	"github.com/nmsim/nmsim/registers"
)

// What an example's outcome in RBF mode is worth. An unknown one is worth nothing, unless it is a
// counter-example, and so is an uncertain one whose nearest neuron is wrong.
const (
	worthIdentified = 4
	worthUncertain  = 3
	worthMistaken   = -4 // only neurons of other categories fire
)

const (
	fieldSweeps  = 3
	firstPercent = 80 // a field starts by covering this much of the examples that its neuron wins
)

func (s samples) sweepCost(neurons int) float64 {
	const scoringCost = 500
	return s.passCost(neurons) + float64(len(s.points))*float64(neurons)*scoringCost
}

// An outcome counts the neurons that fire on an example.
type outcome struct {
	own, rivals  int32
	category     uint16
	nearestIsOwn bool
}

// with returns the outcome if that many more neurons of a category fire.
func (o outcome) with(category uint16, neurons int32) outcome {
	if category == o.category {
		o.own += neurons
	} else {
		o.rivals += neurons
	}
	return o
}

func (o outcome) worth() int {
	switch {
	case o.own == 0 && o.rivals > 0:
		return worthMistaken
	case o.rivals == 0 && (o.own > 0 || isCounterExample(point{category: o.category})):
		return worthIdentified
	case o.own > 0 && o.nearestIsOwn:
		return worthUncertain
	}
	return 0
}

type outcomes []outcome

// fire counts a neuron in, or with -1 out, on the examples at those distances from it.
func (all outcomes) fire(r *registers.Record, distances []uint16, neurons int32) {
	for i, distance := range distances {
		if distance < r.AIF {
			all[i] = all[i].with(r.Category(), neurons)
		}
	}
}

// withFields makes neurons of the prototypes. Each in turn gets the field that makes the examples'
// outcomes worth most, given the others' fields. NCR is left 0.
func withFields(s samples, prototypes []point, minif, maxif uint16, progress *meter) []registers.Record {
	matches := newNetwork(s, prototypes).matchAll(s.points)
	all := make(outcomes, len(s.points))
	won := make([][]uint16, len(prototypes))
	for i, m := range matches {
		all[i] = outcome{category: s.points[i].category, nearestIsOwn: m.right()}
		if m.right() {
			won[m.own] = append(won[m.own], m.ownDistance)
		}
	}
	examples := s.table(s.points)
	var distances []uint16
	records := make([]registers.Record, len(prototypes))
	for n, p := range prototypes {
		r := &records[n]
		copy(r.Memory[:], p.vector)
		r.CAT, r.MINIF, r.AIF = p.category, minif, minif
		if len(won[n]) > 0 {
			slices.Sort(won[n])
			r.AIF = min(maxif, max(minif, 1+won[n][(len(won[n])-1)*firstPercent/100]))
		}
		distances = examples.Measure(p.vector, distances)
		all.fire(r, distances, 1)
	}
	gains := make([]int, math.MaxUint16)
	for range fieldSweeps {
		for n, p := range prototypes {
			r := &records[n]
			distances = examples.Measure(p.vector, distances)
			all.fire(r, distances, -1)
			all.setField(r, distances, maxif, gains)
			all.fire(r, distances, 1)
			progress.add(s.sweepCost(1))
		}
	}
	return records
}

// setField chooses the field of a neuron that is counted out. Like the chip, it widens the field
// until that would do harm, and marks the neuron degenerated if even MINIF reaches another
// category. gains is scratch memory, with room for any distance.
func (all outcomes) setField(r *registers.Record, distances []uint16, maxif uint16, gains []int) {
	category, nearestRival := r.Category(), uint16(math.MaxUint16)
	gains = gains[:int(slices.Max(distances))+1]
	clear(gains)
	for i, distance := range distances {
		gains[distance] += all[i].with(category, 1).worth() - all[i].worth()
		if all[i].category != category {
			nearestRival = min(nearestRival, distance)
		}
	}
	// A field of f takes in the examples at distances below f.
	total, best := 0, math.MinInt
	var narrowest, widest int // of the first run of best fields
	for distance, gain := range gains[:min(len(gains), int(maxif))] {
		total += gain
		switch field := distance + 1; {
		case field < int(r.MINIF):
		case total > best:
			best, narrowest, widest = total, field, field
		case total == best && widest == field-1:
			widest = field
		}
	}
	r.AIF, r.CAT = uint16(max(narrowest, widest-widest*all.clearance()/100)), category
	if widest == 0 || widest == len(gains) || widest == int(maxif) {
		r.AIF = maxif // No example stands in the way.
	}
	if r.AIF == r.MINIF && nearestRival <= r.MINIF {
		r.CAT |= registers.Degenerated
	}
}

// clearance is the percentage by which a field stops short of an example that it must not take in,
// because new examples like that one will lie a little nearer.
func (all outcomes) clearance() int {
	if isCounterExample(point{category: all[0].category}) { // They come first.
		return 10
	}
	return 4
}
