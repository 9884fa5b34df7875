package knowledgefile

import (
	"cmp"
	"fmt"
	"iter"
	"maps"
	"slices"

	"github.com/nmsim/nmsim/registers"
)

// A Difference is one value in which two knowledges differ.
type Difference struct {
	What   string `json:"what"` // such as "MAXIF" or "neuron 3 AIF"
	First  any    `json:"first"`
	Second any    `json:"second"`
}

// Diff reports each difference between two knowledges: first in their settings, names and
// scaling, and then in their neurons.
func Diff(a, b *Knowledge, report func(Difference)) {
	reporter(report).compareDescriptions(&a.Description, &b.Description)
	DiffNeurons(a, b, report)
}

// DiffNeurons is like [Diff], but compares only the neurons, which is all that some formats keep.
func DiffNeurons(a, b *Knowledge, report func(Difference)) {
	reporter(report).compare("neurons", a.Len(), b.Len())
	next, stop := iter.Pull2(b.All())
	defer stop()
	for id, first := range a.All() {
		if _, second, ok := next(); ok && *first != *second {
			reporter(report).compareNeurons(fmt.Sprintf("neuron %d ", id), first, second)
		}
	}
	// A stream is checked at its end.
	for more := true; more; {
		_, _, more = next()
	}
}

type reporter func(Difference)

// compare reports two values of one comparable type if they differ.
func (report reporter) compare(what string, first, second any) {
	if first != second {
		report(Difference{what, first, second})
	}
}

func (report reporter) compareDescriptions(a, b *Description) {
	if a.Part != "" && b.Part != "" {
		report.compare("part", a.Part, b.Part)
	}
	report.compare("GCR", a.GCR, b.GCR)
	report.compare("MINIF", a.MINIF, b.MINIF)
	report.compare("MAXIF", a.MAXIF, b.MAXIF)
	report.compare("CogniSight project", a.DescribeProject(), b.DescribeProject())
	named := slices.AppendSeq(slices.Collect(maps.Keys(a.Names)), maps.Keys(b.Names))
	slices.Sort(named)
	for _, category := range slices.Compact(named) {
		report.compare(fmt.Sprintf("name of category %d", category), a.Names[category], b.Names[category])
	}
	var none Context
	for ncr := range 256 {
		first, second := cmp.Or(a.Context(uint8(ncr)), &none), cmp.Or(b.Context(uint8(ncr)), &none)
		context := registers.DescribeContext(uint8(ncr))
		report.compare(context+", features", first.Length, second.Length)
		report.compare(context+", label column", first.Label, second.Label)
		report.compare(context+", recipe", first.Recipe.String(), second.Recipe.String())
		for i := range min(first.Length, second.Length) {
			report.compare(fmt.Sprintf("%s, feature %d", context, i+1), describeFeature(first, i), describeFeature(second, i))
		}
	}
}

func describeFeature(c *Context, i int) string {
	text := "unscaled"
	if len(c.Scaling) > 0 {
		text = fmt.Sprintf("from %v to %v", c.Scaling[i].Min, c.Scaling[i].Max)
	}
	if len(c.Features) > 0 {
		return fmt.Sprintf("%q %s", c.Features[i], text)
	}
	return text
}

func (report reporter) compareNeurons(neuron string, a, b *registers.Record) {
	report.compare(neuron+"NCR", a.NCR, b.NCR)
	report.compare(neuron+"category", a.Category(), b.Category())
	report.compare(neuron+"degenerated", a.Degenerated(), b.Degenerated())
	report.compare(neuron+"AIF", a.AIF, b.AIF)
	report.compare(neuron+"MINIF", a.MINIF, b.MINIF)
	var differing []int
	for i := range a.Memory {
		if a.Memory[i] != b.Memory[i] {
			differing = append(differing, i)
		}
	}
	if len(differing) == 0 {
		return
	}
	what := fmt.Sprintf("%scomponent %d", neuron, differing[0]+1)
	if len(differing) > 1 {
		what += fmt.Sprintf(" (and %d more)", len(differing)-1)
	}
	report.compare(what, a.Memory[differing[0]], b.Memory[differing[0]])
}
