package main

import (
	"cmp"
	"fmt"

	"github.com/nmsim/nmsim/cmd/nmsim/internal/console"
	"github.com/nmsim/nmsim/knowledgefile"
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
	first, err := o.openKnowledge(firstPath)
	if err != nil {
		return err
	}
	second, err := o.openKnowledge(secondPath)
	if err != nil {
		return err
	}
	diff := knowledgefile.Diff
	if o.neuronsOnly {
		diff = knowledgefile.DiffNeurons
	}
	diff(first, second, o.print)
	if err := cmp.Or(first.Err(), second.Err()); err != nil {
		return err
	}
	nothingChecked := first.Len()+second.Len() == 0
	if o.differences > 0 || nothingChecked {
		o.raise(statusFailed)
	}
	if nothingChecked {
		o.remark("nothing-checked: neither %s nor %s has a neuron", firstPath, secondPath)
	}
	switch {
	case o.json:
		o.out.JSON(struct {
			Type        string `json:"type"`
			Differences int    `json:"differences"`
			Passed      bool   `json:"passed"`
		}{"summary", o.differences, o.differences == 0 && !nothingChecked})
	case nothingChecked && o.differences == 0:
	case o.differences == 0:
		o.out.Printf("no differences in %s\n", phrase.Plural(first.Len(), "neuron"))
	default:
		o.out.Printf("%s\n", phrase.Plural(o.differences, "difference"))
	}
	return nil
}

func (o *diffOptions) print(d knowledgefile.Difference) {
	o.differences++
	if o.json {
		o.out.JSON(struct {
			Type string `json:"type"`
			knowledgefile.Difference
		}{"difference", d})
		return
	}
	shown := func(value any) string { return console.Safe(cmp.Or(fmt.Sprint(value), "(none)")) }
	o.out.Printf("%s: %s -> %s\n", d.What, shown(d.First), shown(d.Second))
}
