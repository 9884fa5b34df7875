package main

import (
	"cmp"
	"errors"
	"fmt"
	"io"

	"github.com/nmsim/nmsim/cmd/nmsim/internal/console"
	"github.com/nmsim/nmsim/cmd/nmsim/internal/figures"
	"github.com/nmsim/nmsim/cmd/nmsim/internal/picture"
	"github.com/nmsim/nmsim/firmware"
	"github.com/nmsim/nmsim/firmware/rig"
	"github.com/nmsim/nmsim/knowledgefile"
	"github.com/nmsim/nmsim/knowledgefile/atomicfile"
	"github.com/nmsim/nmsim/knowledgefile/dataset"
	"github.com/nmsim/nmsim/registers"
	"github.com/nmsim/nmsim/registers/phrase"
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
	storeAll, json                 bool
}

func (a *app) learnCommand() *cobra.Command {
	o := &learnOptions{app: a}
	c := &cobra.Command{
		Use:   "learn [flags] DATA.csv -o FILE.nmk",
		Short: "Teach the neurons from a CSV file",
		Long: `Teach the neurons from a CSV file. Each row is an example, with its label in the last
column. If the header, the labels or a number could be read in two ways, the command
stops and names the flag that settles it.

If every value is a whole number from 0 to 255, the values are used unchanged. Otherwise
each feature is scaled to that range, and the scaling is kept with the neurons.
The rows are taught in order, repeatedly, until a pass changes no neuron.`,
		Example: `  nmsim learn iris.csv -o iris.nmk
  nmsim learn iris.csv --maxif 40 --norm lsup --curve curve.png -o iris.nmk
  nmsim learn more.csv --load iris.nmk -o iris.nmk
  nmsim learn digits.csv --store-all --chips 3 -o knn.nmk`,
		Args: needs(1, 1, "one CSV file, or - for standard input"),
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
	o.data.addRecipe(c)
	o.data.add(c)
	o.hardware.add(c)
	o.addAllowFlag(c)
	wordSizeFlag(c, &o.wordSize)
	flags.BoolVar(&o.json, "json", false, "print JSON Lines")
	return c
}

func (o *learnOptions) run(path string) (err error) {
	o.protectData(path)
	k := knowledgefile.New()
	if o.load != "" {
		k, err = o.loadKnowledge(o.load)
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
	lesson := firmware.Lesson{Knowledge: k, Examples: rows, MaxPasses: o.passes, StoreAll: o.storeAll}
	var curve figures.Curve
	learned, summary, err := o.teach(config, lesson, rows, &curve)
	if err != nil {
		return o.explainFullChain(err, path, config, lesson)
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
	case o.status != 0 && len(head(o.output)) > 0:
		o.remark("%s stays as it was, since the run failed", o.output)
	default:
		err = out.save(learned, knowledgefile.WordSize(o.wordSize))
	}
	if err != nil {
		return err
	}
	if curveFile != nil {
		if err := curveFile.Fill(func(w io.Writer) error { return curve.Picture(learned).Write(w, o.curve) }); err != nil {
			return err
		}
	}
	o.report(summary)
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
	if len(k.Records) > 0 {
		o.remarkChange("MINIF", k.MINIF, minif)
		o.remarkChange("MAXIF", k.MAXIF, maxif)
	}
	k.MINIF, k.MAXIF = minif, maxif
	return nil
}

func (o *learnOptions) readExamples(path string, k *knowledgefile.Knowledge, part registers.Part) (*dataset.Set, error) {
	unnamed := len(k.Records) > 0 && len(k.Names) == 0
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

type learnSummary struct {
	Type        string `json:"type"`
	Output      string `json:"output,omitempty"`
	Rows        int    `json:"rows"`
	Features    int    `json:"features"`
	Labels      int    `json:"labels"`
	LabelColumn string `json:"label_column,omitempty"`
	Scaled      bool   `json:"scaled"`
	Clipped     int    `json:"clipped"`
	Neurons     int    `json:"neurons"`
	Added       int    `json:"added"`
	Degenerated int    `json:"degenerated"`
	Passes      int    `json:"passes"`
	Stable      bool   `json:"stable"`
	chipTime
}

// progress starts a progress bar. It returns a function that shows a step, and one that clears the bar.
func (o *learnOptions) progress(what string, examples int) (show func(firmware.Step), finish func()) {
	bar := console.Progress(o.stderr, what, int64(examples))
	show = func(step firmware.Step) {
		if step.Example == 0 {
			bar.Describe(fmt.Sprintf("%s, pass %d", what, step.Pass))
		}
		if step.Example%progressStride == 0 {
			_ = bar.Set(step.Example)
		}
	}
	return show, func() { _ = bar.Finish() }
}

// teach builds a chain, teaches it, and returns its knowledge.
func (o *learnOptions) teach(config rig.Config, lesson firmware.Lesson, rows *dataset.Set, curve *figures.Curve) (*knowledgefile.Knowledge, *learnSummary, error) {
	r, driver, err := drive(config)
	if err != nil {
		return nil, nil, err
	}
	show, finish := o.progress("learning", rows.Len())
	defer finish()
	lesson.Watch = func(step firmware.Step) {
		show(step)
		if o.curve != "" {
			curve.Step(step)
		}
	}
	learned, err := driver.Teach(lesson)
	if err != nil {
		return nil, nil, err
	}
	return learned.Knowledge, &learnSummary{
		Type: "summary", Output: o.output, Rows: rows.Len(), Features: rows.Context.Length, Labels: len(rows.Labels),
		LabelColumn: rows.Context.Label, Scaled: len(rows.Context.Scaling) > 0, Clipped: rows.Clipped,
		Neurons: learned.Neurons, Added: learned.Neurons - len(lesson.Knowledge.Records), Degenerated: learned.Degenerated,
		Passes: learned.Passes, Stable: learned.Stable, chipTime: timeOn(r, learned.Clocks),
	}, nil
}

// explainFullChain replaces the error of a full chain with one that says how many chips are needed.
func (o *learnOptions) explainFullChain(err error, path string, config rig.Config, lesson firmware.Lesson) error {
	if _, tooShort := errors.AsType[*knowledgefile.CapacityError](err); !tooShort && !errors.Is(err, firmware.ErrChainFull) {
		return err
	}
	if !lesson.StoreAll {
		show, finish := o.progress("sizing the chain", lesson.Examples.Len())
		defer finish()
		lesson.Watch = show
	}
	part := config.Part
	need, err := lesson.Size(part)
	if err != nil {
		return err
	}
	capacity := &knowledgefile.CapacityError{Part: part, Needed: need.Room}
	advice := capacity.Advice()
	if capacity.Chips() > 0 {
		advice += fmt.Sprintf(" (--chips %d)", capacity.Chips())
	}
	if !need.Exact {
		advice = "fewer may do, but going by the number of rows, " + advice
	}
	return fmt.Errorf("%s: the chain of %d neurons is full, and these examples need %v: %s", path, config.Chips*part.Neurons, need, advice)
}

func (o *learnOptions) report(s *learnSummary) {
	if o.json {
		o.out.JSON(s)
		return
	}
	scaling := "as they are"
	if s.Scaled {
		scaling = "scaled to 0-255"
	}
	labels := phrase.Plural(s.Labels, "label")
	if s.LabelColumn != "" {
		labels += fmt.Sprintf(" from %q", s.LabelColumn)
	}
	o.out.Printf("%s, %s %s, %s\n", phrase.Plural(s.Rows, "row"), phrase.Plural(s.Features, "feature"), scaling, labels)
	outcome := phrase.Plural(s.Neurons, "neuron")
	if o.load != "" {
		outcome += fmt.Sprintf(" (%d new)", s.Added)
	}
	switch {
	case o.storeAll:
		outcome += ", one for each row; classify them with --knn"
	case s.Passes == 1:
		outcome += " after 1 pass"
	default:
		outcome += fmt.Sprintf(" after %d passes", s.Passes)
	}
	if !s.Stable {
		outcome += ", and still changing"
	}
	if s.Degenerated > 0 {
		outcome += fmt.Sprintf("; %d degenerated", s.Degenerated)
	}
	o.out.Printf("%s\n%s\n", o.out.Paint(console.Bold, outcome), s.sentence())
}
