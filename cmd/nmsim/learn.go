package main

import (
	"cmp"
	"fmt"
	"io"
	"strconv"

	"github.com/nmsim/nmsim/cmd/nmsim/internal/picture"
	"github.com/nmsim/nmsim/knowledgefile"
	"github.com/nmsim/nmsim/knowledgefile/atomicfile"
	"github.com/nmsim/nmsim/knowledgefile/dataset"
	"github.com/nmsim/nmsim/registers"
	"github.com/spf13/cobra"
)

type learnOptions struct {
	*app
	verdictFlags
	hardware                       hardwareFlags
	data                           dataFlags
	context                        contextFlags
	output, load, curve            string
	minif, maxif, passes, wordSize int
	neurons                        int      // 0 unless given
	holdout                        *float64 // nil unless given
	seed                           uint64
	storeAll, fit, json            bool
}

func (a *app) learnCommand() *cobra.Command {
	o := &learnOptions{app: a}
	c := &cobra.Command{
		Use:   "learn [flags] DATA -o FILE.nmk",
		Short: "Teach the neurons from a table, a signal or pictures",
		Long: `Teach the neurons from examples. DATA is one of these, and a file may be gzipped:

  a CSV file     Each row is an example, with its label in the last column. With
                 --window the rows are a signal, and each window is an example.
  a directory    It holds a directory of PNG or JPEG pictures for each label.
  an IDX file    It holds pictures, as MNIST's do, and its labels lie beside it.

If the header, the labels or a number could be read in two ways, the command stops and
names the flag that settles it. The size, window and scaling are kept with the neurons,
so that classify needs no flags.

The chip is taught the examples in order, repeatedly, until a pass changes no neuron.
With --fit, better neurons are computed off the chip and restored into it.`,
		Example: `  nmsim learn iris.csv -o iris.nmk
  nmsim learn iris.csv --maxif 40 --norm lsup --curve curve.png -o iris.nmk
  nmsim learn more.csv --load iris.nmk -o iris.nmk
  nmsim learn photos --size 12x12 --fit --holdout 0.2 -o photos.nmk
  nmsim learn pump.csv --window 32 --no-label -o pump.nmk`,
		Args: needs(1, 1, "one file or directory of examples, or - for standard input"),
		RunE: func(_ *cobra.Command, args []string) error { return o.run(args[0]) },
	}
	flags := c.Flags()
	flags.SortFlags = false
	flags.StringVarP(&o.output, "output", "o", "", "the knowledge `file` to write")
	flags.StringVar(&o.load, "load", "", "add to the neurons of a knowledge `file`, with its scaling and settings")
	parsedFlag(c, &o.maxif, "maxif", "the largest influence `field` of a new neuron (default 16384)", upTo(0xFFFF))
	parsedFlag(c, &o.minif, "minif", "the smallest `field` to which it can shrink (default 2)", upTo(0xFFFF))
	o.context.add(c)
	parsedFlag(c, &o.passes, "passes", "stop after this `number` of passes", positive)
	flags.StringVar(&o.data.CounterExample, "counter-example", "", "the `label` of rows that only shrink the neurons that fire")
	flags.BoolVar(&o.storeAll, "store-all", false, "store every row in a neuron of its own, for classify --knn")
	c.MarkFlagsMutuallyExclusive("store-all", "counter-example")
	flags.StringVar(&o.curve, "curve", "", "draw the learning curve to a PNG or SVG `file`")
	c.MarkFlagsMutuallyExclusive("store-all", "curve")
	flags.BoolVar(&o.fit, "fit", false, "compute the best neurons that fit the chain, in place of the chip's own learning")
	parsedFlag(c, &o.neurons, "neurons", "with --fit or --no-label, use at most this `number` of neurons, with the loaded ones (default: the whole chain)", positive)
	parsedFlag(c, &o.holdout, "holdout", "keep this `fraction` of the examples untaught, and report the accuracy on them", parseFraction)
	flags.Uint64Var(&o.seed, "seed", 0, "the `number` that seeds the random choices of --fit and --holdout")
	o.data.addRecipe(c)
	o.data.add(c)
	o.data.addNoLabel(c, "learn every example as normal, and choose MAXIF so that anything else is unknown")
	for _, flag := range []string{"store-all", "passes", "curve", "no-label"} {
		c.MarkFlagsMutuallyExclusive("fit", flag)
	}
	for _, flag := range []string{"store-all", "counter-example"} {
		c.MarkFlagsMutuallyExclusive("no-label", flag)
	}
	o.hardware.add(c)
	o.addAllowFlag(c)
	wordSizeFlag(c, &o.wordSize)
	flags.BoolVar(&o.json, "json", false, "print JSON Lines")
	return c
}

func parseFraction(text string) (*float64, error) {
	fraction, err := strconv.ParseFloat(text, 64)
	if err != nil || !(fraction >= 0 && fraction < 1) {
		return nil, fmt.Errorf("%q is not a fraction from 0 to below 1, such as 0.2", text)
	}
	return &fraction, nil
}

func (o *learnOptions) run(path string) (err error) {
	o.protectData(path)
	k := knowledgefile.New()
	if o.load != "" {
		k, err = o.openKnowledge(o.load)
		if err != nil {
			return err
		}
	}
	var out *knowledgeOutput
	if o.output != "" {
		out, err = o.createKnowledge(o.output, o.load)
		if err != nil {
			return err
		}
	}
	var curveFile *atomicfile.File
	if o.curve != "" {
		curveFile, err = o.createPlot(o.curve)
		if err != nil {
			return err
		}
	}
	config := o.hardware.chainFor(k)
	if err := o.setFields(k); err != nil {
		return err
	}
	rows, err := o.readExamples(path, k, config.Part)
	if err != nil {
		return err
	}
	run := &learnRun{learnOptions: o, path: path, config: config, k: k, rows: rows}
	learned, summary, err := run.learn()
	if err != nil {
		return err
	}
	if summary.Neurons == 0 {
		return fmt.Errorf("%s: every row is a counter-example, so no neuron was learned", path)
	}
	if err := o.judgeClock(o.app, o.json, summary.Frequency, summary.Chips, config.Part); err != nil {
		return err
	}
	switch {
	case out == nil:
		o.remark("nothing was saved; name a file with -o")
	case o.status != 0 && len(atomicfile.Head(o.output)) > 0:
		o.remark("%s stays as it was, since the run failed", o.output)
	default:
		err = out.save(learned, knowledgefile.WordSize(o.wordSize))
	}
	if err != nil {
		return err
	}
	if curveFile != nil {
		if err := curveFile.Fill(func(w io.Writer) error { return run.steps.Picture(learned).Write(w, o.curve) }); err != nil {
			return err
		}
	}
	run.report(summary)
	return nil
}

// createPlot creates a picture's file early, so that a bad path is refused before the work.
func (a *app) createPlot(path string) (*atomicfile.File, error) {
	if err := picture.CheckName(path); err != nil {
		return nil, err
	}
	return a.files.create(path)
}

// setFields puts --minif and --maxif into k.
func (o *learnOptions) setFields(k *knowledgefile.Knowledge) error {
	minif, maxif := cmp.Or(uint16(o.minif), k.MINIF), cmp.Or(uint16(o.maxif), k.MAXIF)
	if minif < 1 || minif > maxif {
		return fmt.Errorf("MINIF is %d and MAXIF is %d; --minif must be from 1 to --maxif", minif, maxif)
	}
	if k.Len() > 0 {
		o.remarkChange("MINIF", k.MINIF, minif)
		o.remarkChange("MAXIF", k.MAXIF, maxif)
	}
	k.MINIF, k.MAXIF = minif, maxif
	return nil
}

func (o *learnOptions) readExamples(path string, k *knowledgefile.Knowledge, part registers.Part) (*dataset.Set, error) {
	unnamed := k.Len() > 0 && len(k.Names) == 0
	o.data.GCR, o.data.Part = o.context.gcr(k), part
	rows, err := o.readRows(dataset.ReadExamples, path, k, o.data.Options)
	if err == nil && unnamed && len(k.Names) > 0 {
		o.remark("the categories of %s go by their numbers, which need not be the labels that were learned; .nmk and .json keep those", o.load)
	}
	return rows, err
}

// remarkChange passes on the warning in section 4.1.2 of General Vision's RBF manual.
func (o *learnOptions) remarkChange(register string, loaded, now uint16) {
	if now != loaded {
		o.remark("%s changes from %d to %d for new neurons only; those of %s keep their fields, which can make the knowledge inconsistent, so learning all the rows afresh is safer",
			register, loaded, now, o.load)
	}
}
