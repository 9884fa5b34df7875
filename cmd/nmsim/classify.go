package main

import (
	"cmp"
	"errors"
	"fmt"
	"io"
	"os"
	"slices"
	"strings"

	"github.com/nmsim/nmsim/cmd/nmsim/internal/console"
	"github.com/nmsim/nmsim/cmd/nmsim/internal/dataset"
	"github.com/nmsim/nmsim/firmware"
	"github.com/nmsim/nmsim/firmware/rig"
	"github.com/nmsim/nmsim/knowledgefile"
	"github.com/nmsim/nmsim/registers"
	"github.com/spf13/cobra"
)

// defaultK is how many answers are read where one would not do.
const defaultK = 5

type classifyOptions struct {
	*app
	verdictFlags
	hardware           hardwareFlags
	data               dataFlags
	context, second    contextFlags
	k                  int
	responses          string
	knn, dominant, dyn bool
	onlySummary, json  bool
}

func (a *app) classifyCommand() *cobra.Command {
	o := &classifyOptions{app: a}
	c := &cobra.Command{
		Use:   "classify [flags] FILE.nmk DATA.csv",
		Short: "Ask the neurons about each row of a CSV file",
		Long: `Ask the neurons about each row of a CSV file, and print its status, answer and distance.

Columns are found by the names or the places that they had for learning, and scaled as
they were then. A row with a value beyond the learned range is marked as clipped, and one
far outside is never identified. If the rows have labels, it adds the accuracy and a
confusion matrix.`,
		Example: `  nmsim classify iris.nmk new.csv
  nmsim classify --summary --knn --k 5 --dominant digits.nmk test.csv
  nmsim classify --second-context 2 iris.nmk new.csv
  nmsim classify --k 3 --responses responses.csv digits.nmk test.csv`,
		Args: needs(2, 2, "a knowledge file and a CSV file"),
		RunE: func(_ *cobra.Command, args []string) error { return o.run(args[0], args[1]) },
	}
	flags := c.Flags()
	flags.SortFlags = false
	flags.BoolVar(&o.knn, "knn", false, "ignore the influence fields, so that the nearest neurons always answer")
	parsedFlag(c, &o.k, "k", "the `number` of answers to read for a row (default 1; 5 with --dominant or --responses)", upTo(registers.MaxLength))
	flags.BoolVar(&o.dominant, "dominant", false, "decide by the category with the most answers, not by the best match")
	o.context.add(c)
	parsedFlag(c, &o.second.context, "second-context", "the `context` to ask about an uncertain row, which decides if it identifies it", upTo(registers.ContextMask))
	flags.StringVar(&o.responses, "responses", "", "write each row's K categories to a CSV `file` that learn takes")
	flags.BoolVar(&o.dyn, "dyn", false, "also give the co-processor's answer, recalled pattern and clocks")
	flags.BoolVar(&o.onlySummary, "summary", false, "print only the summary, not each row")
	flags.BoolVar(&o.json, "json", false, "print JSON Lines")
	o.data.addForQueries(c)
	o.hardware.add(c)
	o.addAllowFlag(c)
	return c
}

// A classifier is a chain that holds a knowledge, and the rows to ask it about.
type classifier struct {
	*classifyOptions
	knowledge *knowledgefile.Description
	rig       *rig.Rig
	driver    *firmware.Driver
	gcrs      []uint8            // of the context, and perhaps the second
	vectors   []*dataset.Vectors // for each of them
	reaches   []dataset.Reach    // for each of them
	labels    *dataset.Labels    // nil if the rows have none
	expected  []uint16           // the category of each label
}

// A verdict is all that is said of one row.
type verdict struct {
	row      int // from 0
	status   registers.Status
	answers  []firmware.Answer // nearest first
	decision firmware.Answer   // category 0 if unknown
	settled  bool              // the decision is the second context's
	clipped  bool              // a value lay beyond the range that the deciding context learned
	clocks   uint64

	recall   firmware.Recall
	recalled []byte
}

// exact reports whether a neuron holds the row itself, and not only what clipping made of it.
func (v *verdict) exact() bool { return v.decision.Exact() && !v.clipped }

func (v *verdict) best() firmware.Answer {
	if len(v.answers) == 0 {
		return firmware.Answer{}
	}
	return v.answers[0]
}

func (o *classifyOptions) run(knowledgePath, dataPath string) error {
	if o.knn && o.second.context != 0 {
		return errors.New("--second-context settles what influence fields leave uncertain, so it does not go with --knn")
	}
	if o.k == 0 && (o.dominant || o.responses != "") {
		o.k = defaultK
	}
	o.k = cmp.Or(o.k, 1)
	o.files.protect(knowledgePath, dataPath)
	responses, err := o.files.createAs(o.responses, responsesKind)
	if err != nil {
		return err
	}
	c, err := o.prepare(knowledgePath, dataPath)
	if err != nil {
		return err
	}
	tally := newTally(c)
	visitors := []func(*verdict){tally.add}
	if !o.onlySummary {
		visitors = append(visitors, c.rowPrinter())
	}
	if responses == nil {
		err = c.each(visitors...)
	} else {
		err = responses.Fill(func(w io.Writer) error { return c.eachWithResponses(w, visitors) })
	}
	if err != nil {
		return err
	}
	if err := tally.report(); err != nil {
		return err
	}
	return o.judgeClock(o.app, o.json, c.rig.Chip.Frequency(), c.rig.Chip.Chips(), c.rig.Chip.Part())
}

func (o *classifyOptions) prepare(knowledgePath, dataPath string) (*classifier, error) {
	k, err := o.loadKnowledge(knowledgePath)
	if err != nil {
		return nil, err
	}
	description := k.Description
	c := &classifier{classifyOptions: o, knowledge: &description}
	contexts := []contextFlags{o.context}
	if o.second.context != 0 {
		contexts = append(contexts, o.second)
	}
	for _, context := range contexts {
		gcr, err := context.taught(knowledgePath, k)
		if err != nil {
			return nil, err
		}
		if slices.Contains(c.gcrs, gcr) {
			return nil, fmt.Errorf("the second context is the first, %s; choose that with --context", registers.DescribeContext(gcr))
		}
		c.gcrs, c.reaches = append(c.gcrs, gcr), append(c.reaches, dataset.ReachOf(k, gcr))
	}
	if c.rig, c.driver, err = drive(o.hardware.chainFor(k)); err != nil {
		return nil, fmt.Errorf("%s: %w", knowledgePath, err)
	}
	if c.vectors, c.labels, err = o.readQueries(dataPath, &o.data, k, c.driver.Part(), c.gcrs...); err != nil {
		return nil, err
	}
	if c.labels != nil {
		c.expected = c.labels.Categories(k)
		c.remarkUnlearned(knowledgePath)
	}
	return c, errors.Join(c.driver.SetGCR(c.gcrs[0]), c.driver.SetKNN(o.knn))
}

func (c *classifier) remarkUnlearned(path string) {
	const listed = 5
	var unlearned []string
	for i, category := range c.expected {
		if category == dataset.Unlearned {
			unlearned = append(unlearned, fmt.Sprintf("%.40q", c.labels.Texts[i]))
		}
	}
	if len(unlearned) == 0 {
		return
	}
	if len(unlearned) > listed {
		unlearned = append(unlearned[:listed], fmt.Sprintf("and %d more", len(unlearned)-listed))
	}
	c.remark("%s has no category for %s, so such rows count as wrong", path, strings.Join(unlearned, ", "))
	if len(c.knowledge.Names) == 0 {
		c.remark("its categories go by their numbers, which need not be the labels that were learned; .nmk and .json keep those")
	}
}

// each classifies the rows in order. A verdict lasts until the next.
func (c *classifier) each(visitors ...func(*verdict)) error {
	rows := c.vectors[0].Len()
	display := c.stderr
	if !c.onlySummary && console.IsTerminal(os.Stdout) {
		display = io.Discard // The rows themselves show the progress.
	}
	bar := console.Progress(display, "classifying", int64(rows))
	defer bar.Finish() //nolint:errcheck // only a display
	v := &verdict{recalled: make([]byte, c.vectors[0].Context.Length)}
	for v.row = 0; v.row < rows; v.row++ {
		if v.row%progressStride == 0 {
			_ = bar.Set(v.row)
		}
		if err := c.ask(v); err != nil {
			return err
		}
		for _, visit := range visitors {
			visit(v)
		}
	}
	return nil
}

func (c *classifier) ask(v *verdict) (err error) {
	clock := c.rig.Chip.Clock
	start := clock()
	if v.status, v.answers, err = c.driver.TopK(c.vectors[0].At(v.row), c.k, v.answers[:0]); err != nil {
		return err
	}
	excess := c.vectors[0].Excess(v.row)
	v.status = c.reaches[0].Status(v.status, v.best().Category, excess, c.knn)
	if v.status == registers.Unknown {
		v.answers = v.answers[:0]
	}
	v.decision, v.settled, v.clipped = v.best(), false, excess > 0
	if c.dominant {
		v.decision = firmware.Dominant(v.answers)
	}
	if c.dyn {
		before := clock()
		if v.recall, err = c.driver.Recall(v.recalled); err != nil {
			return err
		}
		start += clock() - before // The co-processor's clocks are counted apart.
	}
	if v.status == registers.Uncertain && len(c.gcrs) > 1 {
		err = c.askSecond(v)
	}
	v.clocks = clock() - start
	return err
}

func (c *classifier) askSecond(v *verdict) error {
	if err := c.driver.SetGCR(c.gcrs[1]); err != nil {
		return err
	}
	status, err := c.driver.Broadcast(c.vectors[1].At(v.row))
	if status == registers.Identified {
		var answer firmware.Answer
		answer, err = c.driver.Next()
		excess := c.vectors[1].Excess(v.row)
		if c.reaches[1].Status(status, answer.Category, excess, false) == registers.Identified {
			v.decision, v.settled, v.clipped = answer, true, excess > 0
		}
	}
	return errors.Join(err, c.driver.SetGCR(c.gcrs[0]))
}

// label gives a row's label and its category.
func (c *classifier) label(row int) (string, uint16) {
	index := c.labels.Rows[row]
	return c.labels.Texts[index], c.expected[index]
}
