package main

import (
	"cmp"
	"fmt"
	"maps"
	"slices"

	"github.com/nmsim/nmsim/cmd/nmsim/internal/console"
	"github.com/nmsim/nmsim/knowledgefile"
	"github.com/nmsim/nmsim/registers"
	"github.com/nmsim/nmsim/registers/phrase"
	"github.com/spf13/cobra"
)

type diffOptions struct {
	*app
	neuronsOnly, json bool
	differences       int
}

func (a *app) diffCommand() *cobra.Command {
	o := &diffOptions{app: a}
	c := &cobra.Command{
		Use:   "diff [flags] FILE FILE",
		Short: "Compare two knowledge files, of any formats",
		Long: `Compare two knowledge files, of any formats: settings, names, scaling, and neuron
by neuron. The exit status is 1 if they differ, or if neither has a neuron.`,
		Example: "  nmsim knowledge diff before.nmk after.nmk\n  nmsim knowledge diff --neurons iris.nmk NEURONS.KNF",
		Args:    needs(2, 2, "two knowledge files"),
		RunE:    func(_ *cobra.Command, args []string) error { return o.run(args[0], args[1]) },
	}
	c.Flags().BoolVar(&o.neuronsOnly, "neurons", false, "compare only the neurons, which is all that some formats keep")
	c.Flags().BoolVar(&o.json, "json", false, "print JSON Lines")
	return c
}

func (o *diffOptions) run(firstPath, secondPath string) error {
	first, err := o.loadKnowledge(firstPath)
	if err != nil {
		return err
	}
	second, err := o.loadKnowledge(secondPath)
	if err != nil {
		return err
	}
	if !o.neuronsOnly {
		o.compareDescriptions(&first.Description, &second.Description)
	}
	o.compare("neurons", len(first.Records), len(second.Records))
	for i := range min(len(first.Records), len(second.Records)) {
		if a, b := &first.Records[i], &second.Records[i]; *a != *b {
			o.compareNeurons(fmt.Sprintf("neuron %d ", i+1), a, b)
		}
	}
	nothingChecked := len(first.Records)+len(second.Records) == 0
	if o.differences > 0 || nothingChecked {
		o.raise(statusFailed)
	}
	if nothingChecked {
		o.remark("nothing-checked: neither %s nor %s has a neuron", firstPath, secondPath)
	}
	switch {
	case o.json:
		return o.out.JSON(struct {
			Type        string `json:"type"`
			Differences int    `json:"differences"`
			Passed      bool   `json:"passed"`
		}{"summary", o.differences, o.differences == 0 && !nothingChecked})
	case nothingChecked && o.differences == 0:
	case o.differences == 0:
		o.out.Printf("no differences in %s\n", phrase.Plural(len(first.Records), "neuron"))
	default:
		o.out.Printf("%s\n", phrase.Plural(o.differences, "difference"))
	}
	return nil
}

// compare reports two values of one comparable type, if they differ.
func (o *diffOptions) compare(what string, first, second any) {
	if first == second {
		return
	}
	o.differences++
	if o.json {
		_ = o.out.JSON(struct {
			Type   string `json:"type"`
			What   string `json:"what"`
			First  any    `json:"first"`
			Second any    `json:"second"`
		}{"difference", what, first, second})
		return
	}
	shown := func(value any) string { return console.Safe(cmp.Or(fmt.Sprint(value), "(none)")) }
	o.out.Printf("%s: %s -> %s\n", what, shown(first), shown(second))
}

func (o *diffOptions) compareDescriptions(a, b *knowledgefile.Description) {
	if a.Part != "" && b.Part != "" {
		o.compare("part", a.Part, b.Part)
	}
	o.compare("GCR", a.GCR, b.GCR)
	o.compare("MINIF", a.MINIF, b.MINIF)
	o.compare("MAXIF", a.MAXIF, b.MAXIF)
	o.compare("CogniSight project", describeProject(a.Project), describeProject(b.Project))
	named := slices.AppendSeq(slices.Collect(maps.Keys(a.Names)), maps.Keys(b.Names))
	slices.Sort(named)
	for _, category := range slices.Compact(named) {
		o.compare(fmt.Sprintf("name of category %d", category), a.Names[category], b.Names[category])
	}
	var none knowledgefile.Context
	for ncr := range 256 {
		first, second := cmp.Or(a.Context(uint8(ncr)), &none), cmp.Or(b.Context(uint8(ncr)), &none)
		context := registers.DescribeContext(uint8(ncr))
		o.compare(context+", features", first.Length, second.Length)
		o.compare(context+", label column", first.Label, second.Label)
		o.compare(context+", recipe", first.Recipe.String(), second.Recipe.String())
		for i := range min(first.Length, second.Length) {
			o.compare(fmt.Sprintf("%s, feature %d", context, i+1), describeFeature(first, i), describeFeature(second, i))
		}
	}
}

func describeFeature(c *knowledgefile.Context, i int) string {
	text := "unscaled"
	if len(c.Scaling) > 0 {
		text = fmt.Sprintf("from %v to %v", c.Scaling[i].Min, c.Scaling[i].Max)
	}
	if len(c.Features) > 0 {
		return fmt.Sprintf("%q %s", c.Features[i], text)
	}
	return text
}

func (o *diffOptions) compareNeurons(neuron string, a, b *registers.Record) {
	o.compare(neuron+"NCR", a.NCR, b.NCR)
	o.compare(neuron+"category", a.Category(), b.Category())
	o.compare(neuron+"degenerated", a.Degenerated(), b.Degenerated())
	o.compare(neuron+"AIF", a.AIF, b.AIF)
	o.compare(neuron+"MINIF", a.MINIF, b.MINIF)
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
	o.compare(what, a.Memory[differing[0]], b.Memory[differing[0]])
}
