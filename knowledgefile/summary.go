package knowledgefile

import (
	"cmp"
	"fmt"
	"maps"
	"slices"
	"strings"
)

// A CategoryCount is the number of neurons that a category has, in all contexts.
type CategoryCount struct {
	Category             uint16
	Neurons, Degenerated int
}

// Categories lists the categories that have a name or a neuron, in rising order.
func (k *Knowledge) Categories() []CategoryCount {
	counts := map[uint16]CategoryCount{}
	for category := range k.Names {
		counts[category] = CategoryCount{Category: category}
	}
	for _, r := range k.All() {
		count := counts[r.Category()]
		count.Category = r.Category()
		count.Neurons++
		if r.Degenerated() {
			count.Degenerated++
		}
		counts[count.Category] = count
	}
	return slices.SortedFunc(maps.Values(counts), func(a, b CategoryCount) int { return cmp.Compare(a.Category, b.Category) })
}

// MeanVector returns the rounded mean of the memories in a context, and the number of its neurons.
func (k *Knowledge) MeanVector(context *Context) (mean []byte, neurons int) {
	sums := make([]int, context.Length)
	for _, r := range k.InContext(context.NCR) {
		neurons++
		for i := range sums {
			sums[i] += int(r.Memory[i])
		}
	}
	for _, sum := range sums {
		mean = append(mean, byte((sum+neurons/2)/max(1, neurons)))
	}
	return mean, neurons
}

// DescribeProject lists the CogniSight settings on one line.
func (d *Description) DescribeProject() string {
	settings := make([]string, len(d.Project))
	for i, s := range d.Project {
		settings[i] = fmt.Sprintf("%s %d", s.Name(), s.Value)
	}
	return strings.Join(settings, ", ")
}
