package main

import (
	"errors"
	"fmt"
	"io"
	"os"
	"slices"
	"strings"

	"github.com/nmsim/nmsim/chip/coprocessor/dyn"
	"github.com/nmsim/nmsim/cmd/nmsim/internal/console"
	"github.com/nmsim/nmsim/firmware"
	"github.com/nmsim/nmsim/firmware/rig"
	"github.com/nmsim/nmsim/knowledgefile"
	"github.com/nmsim/nmsim/knowledgefile/dataset"
	"github.com/nmsim/nmsim/registers"
	"github.com/nmsim/nmsim/registers/phrase"
	"github.com/spf13/cobra"
)

type classifyOptions struct {
	*app
	verdictFlags
	hardware          hardwareFlags
	data              dataFlags
	context, second   contextFlags
	secondGCR         uint8 // 0 with no second context
	how               firmware.ClassifyOptions
	responses         string
	dynWidth          float64 // 0 unless given
	dynMultiplier     *uint16 // nil unless given
	onlySummary, json bool
}

func (a *app) classifyCommand() *cobra.Command {
	o := &classifyOptions{app: a}
	c := &cobra.Command{
		Use:   "classify [flags] FILE.nmk DATA",
		Short: "Ask the neurons about rows, windows or pictures",
		Long: `Ask the neurons about each example, and print its status, answer and distance. DATA is
a table, a directory of pictures, one picture or an IDX file. The knowledge says to what
size pictures are averaged, and into what windows a signal is cut.

Columns are found by the names or positions that they had in the file that was learned,
and are scaled in the same way. A row with a value beyond the learned range is marked as
clipped, and a row far outside it is never identified. If the rows have labels, the
summary includes the accuracy and a confusion matrix.`,
		Example: `  nmsim classify iris.nmk new.csv
  nmsim classify shapes.nmk photo.jpg
  nmsim classify --summary --knn --k 5 --dominant digits.nmk test.csv
  nmsim classify --second-context 2 iris.nmk new.csv
  nmsim classify --k 3 --responses responses.csv digits.nmk test.csv`,
		Args: needs(2, 2, "a knowledge file and a file or directory to classify"),
		RunE: func(_ *cobra.Command, args []string) error { return o.run(args[0], args[1]) },
	}
	flags := c.Flags()
	flags.SortFlags = false
	flags.BoolVar(&o.how.KNN, "knn", false, "ignore the influence fields, so that the nearest neurons always answer")
	parsedFlag(c, &o.how.K, "k", "the `number` of answers to read for a row (default 1; 5 with --dominant or --responses)", upTo(registers.MaxLength))
	flags.BoolVar(&o.how.Dominant, "dominant", false, "decide by the category with the most answers, not by the best match")
	o.context.add(c)
	parsedFlag(c, &o.second.context, "second-context", "the `context` to ask about uncertain rows, or about their responses if it learned those; its answer is taken if it identifies the row", upTo(registers.ContextMask))
	flags.StringVar(&o.responses, "responses", "", "write each row's K categories to a CSV `file` that learn can read")
	flags.BoolVar(&o.how.Recall, "dyn", false, "also give the co-processor's answer, recalled pattern and clocks")
	parsedFlag(c, &o.dynWidth, "width", "with --dyn, the RBFs' width as a `fraction` of g_sup (default 0.0078125)", positiveReal)
	multipliers := []string{dyn.ClosedForm: "closed", dyn.Table1: "table1", dyn.Exact: "exact"}
	parsedFlag(c, &o.dynMultiplier, "multiplier", "with --dyn, the `kind` of products: closed, table1 or exact (default closed)", func(text string) (*uint16, error) {
		name, err := phrase.Choose("multiplier", text, multipliers, func(name string) string { return name })
		return new(uint16(slices.Index(multipliers, name))), err
	}, multipliers...)
	flags.BoolVar(&o.onlySummary, "summary", false, "print only the summary, not each row")
	flags.BoolVar(&o.json, "json", false, "print JSON Lines")
	o.data.addForQueries(c)
	o.hardware.add(c)
	o.addAllowFlag(c)
	return c
}

// A classifyRun is the command once its inputs have been read.
type classifyRun struct {
	*classifyOptions
	names  map[uint16]string // of the knowledge's categories
	rig    *rig.Rig
	driver *firmware.Driver
	rows   *dataset.Set
}

func (o *classifyOptions) run(knowledgePath, dataPath string) error {
	if !o.how.Recall && (o.dynWidth != 0 || o.dynMultiplier != nil) {
		return errors.New("--width and --multiplier set the co-processor, so they need --dyn")
	}
	o.files.protect(knowledgePath)
	o.protectData(dataPath)
	responses, err := o.files.createAs(o.responses, responsesKind)
	if err != nil {
		return err
	}
	c, err := o.prepare(knowledgePath, dataPath)
	if err != nil {
		return err
	}
	var tally *firmware.Tally
	classify := func(w io.Writer) (err error) {
		o.how.Responses = w
		tally, err = c.classify()
		return err
	}
	if responses == nil {
		err = classify(nil)
	} else {
		err = responses.Fill(classify)
	}
	if err != nil {
		return err
	}
	c.printSummary(tally)
	return o.judgeClock(o.app, o.json, c.rig.Chip.Frequency(), c.rig.Chip.Chips(), c.rig.Chip.Part())
}

func (o *classifyOptions) prepare(knowledgePath, dataPath string) (*classifyRun, error) {
	k, err := o.openKnowledge(knowledgePath)
	if err != nil {
		return nil, err
	}
	if err := o.chooseContexts(knowledgePath, k); err != nil {
		return nil, err
	}
	c := &classifyRun{classifyOptions: o, names: k.Names}
	c.rig, c.driver, err = drive(o.hardware.chainFor(k))
	if err != nil {
		return nil, fmt.Errorf("%s: %w", knowledgePath, err)
	}
	if err := c.setCoprocessor(); err != nil {
		return nil, err
	}
	o.data.Part = c.driver.Part()
	c.rows, err = o.readRows(dataset.ReadQueries, dataPath, k, o.data.Options)
	if err != nil {
		return nil, err
	}
	c.remarkUnlearned(knowledgePath)
	if o.how.KNN && c.rows.Context.Recipe.Novelty {
		o.remark("%s learned what is normal, and under --knn nothing is unknown; only the distances show what is new", knowledgePath)
	}
	return c, nil
}

func (o *classifyOptions) chooseContexts(path string, k *knowledgefile.Knowledge) (err error) {
	o.data.GCR, err = o.context.queryGCR(path, k)
	if err != nil || o.second.context == 0 {
		return err
	}
	o.secondGCR, err = o.second.queryGCR(path, k)
	if err != nil {
		return err
	}
	if o.secondGCR == o.data.GCR {
		return fmt.Errorf("the second context is the first, %s; choose that with --context", registers.DescribeContext(o.data.GCR))
	}
	o.how.ResponseContext = firmware.ResponseContext(k, o.data.GCR, o.secondGCR)
	if o.how.ResponseContext != nil {
		return nil
	}
	if o.how.KNN {
		return errors.New("--second-context settles what influence fields leave uncertain, so it does not go with --knn, unless it learned a file from --responses")
	}
	o.data.SecondGCR = o.secondGCR
	return nil
}

func (c *classifyRun) setCoprocessor() error {
	if c.dynWidth != 0 {
		if err := c.driver.SetDynWidth(c.dynWidth); err != nil {
			return fmt.Errorf("--width: %w", err)
		}
	}
	if c.dynMultiplier != nil {
		return c.driver.SetDynMultiplier(*c.dynMultiplier)
	}
	return nil
}

func (c *classifyRun) remarkUnlearned(path string) {
	const listed = 5
	var unlearned []string
	for _, label := range c.rows.Labels {
		if label.Category == dataset.Unlearned {
			unlearned = append(unlearned, fmt.Sprintf("%.40q", label.Text))
		}
	}
	if len(unlearned) == 0 {
		return
	}
	if len(unlearned) > listed {
		unlearned = append(unlearned[:listed], fmt.Sprintf("and %d more", len(unlearned)-listed))
	}
	c.remark("%s has no category for %s, so such rows count as wrong", path, strings.Join(unlearned, ", "))
	if len(c.names) == 0 {
		c.remark("its categories go by their numbers, which need not be the labels that were learned; .nmk and .json keep those")
	}
}

// classify classifies the rows, and prints them or a progress bar as it goes.
func (c *classifyRun) classify() (*firmware.Tally, error) {
	printRow := c.rowPrinter()
	display := c.stderr
	if !c.onlySummary && console.IsTerminal(os.Stdout) {
		display = io.Discard // The rows themselves show the progress.
	}
	bar := newProgress(display, "classifying")
	defer bar.finish()
	c.how.Watch = func(v *firmware.Verdict) {
		bar.showRow(v.Row, c.rows.Len())
		printRow(v)
	}
	defer c.rig.Coprocessor.Hold()()
	return c.driver.Classify(c.rows, c.how)
}
