package fit

import (
	"bytes"
	"math"

	"github.com/nmsim/nmsim/neuron"
)

// A network is prototypes that answer as neurons do in KNN mode.
type network struct {
	samples
	prototypes []point
	categoryOf []uint16 // the prototypes' categories again, close together for the search
	memory     *neuron.Table
}

func newNetwork(s samples, prototypes []point) *network {
	n := &network{samples: s}
	n.add(prototypes)
	return n
}

func (n *network) add(prototypes []point) {
	for _, p := range prototypes {
		n.prototypes = append(n.prototypes, point{bytes.Clone(p.vector), p.category})
		n.categoryOf = append(n.categoryOf, p.category)
	}
	n.memory = n.table(n.prototypes)
}

// A match is the nearest prototype of an example's own category, and the nearest of any other.
// One that does not exist is at a distance that no vector reaches.
type match struct {
	own, rival                 int32
	ownDistance, rivalDistance uint16
}

// right reports whether the nearest prototype has the example's category. A tie is not right.
func (m match) right() bool { return m.ownDistance < m.rivalDistance }

// margin runs from -1 to 1, and is positive if the match is right.
func (m match) margin() float64 {
	own, rival := float64(m.ownDistance), float64(m.rivalDistance)
	return (rival - own) / max(1, rival+own)
}

func countWrong(matches []match) (wrong int) {
	for _, m := range matches {
		if !m.right() {
			wrong++
		}
	}
	return wrong
}

// matchAll returns the match of each point.
func (n *network) matchAll(points []point) []match {
	matches := make([]match, len(points))
	n.matchInto(matches, points)
	return matches
}

func (n *network) matchInto(matches []match, points []point) {
	inParts(len(points), n.cost(len(n.prototypes)), func(from, to int) {
		var distances []uint16
		for i := from; i < to; i++ {
			distances = n.memory.Measure(points[i].vector, distances)
			matches[i] = nearest(distances, n.categoryOf, points[i].category)
		}
	})
}

func nearest(distances, categories []uint16, category uint16) match {
	m := match{ownDistance: math.MaxUint16, rivalDistance: math.MaxUint16}
	bound := uint16(math.MaxUint16)
	for i, distance := range distances {
		if distance >= bound {
			continue
		}
		switch {
		case categories[i] == category && distance < m.ownDistance:
			m.own, m.ownDistance = int32(i), distance
		case categories[i] != category && distance < m.rivalDistance:
			m.rival, m.rivalDistance = int32(i), distance
		}
		bound = max(m.ownDistance, m.rivalDistance)
	}
	return m
}
