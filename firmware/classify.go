package firmware

import (
	"cmp"
	"encoding/csv"
	"io"

	"github.com/nmsim/nmsim/knowledgefile"
	"github.com/nmsim/nmsim/knowledgefile/dataset"
	"github.com/nmsim/nmsim/registers"
)

// ClassifyOptions say how [Driver.Classify] decides. The zero value takes the best match in RBF mode.
type ClassifyOptions struct {
	KNN      bool // every neuron in the context answers, whatever its influence field
	K        int  // the number of answers to read; by default 1, or 5 with Dominant or Responses
	Dominant bool // decide by the category with the most answers
	Recall   bool // also run the co-processor on each row

	// Responses, if set, receives a CSV table with each row's response vector: the categories
	// of its K answers, with 0 where there were fewer, and its label.
	Responses io.Writer
	// ResponseContext, if set, is a context that learned such a table; see [ResponseContext].
	// It is asked about the response vector of each uncertain row, and decides if it identifies it.
	ResponseContext *knowledgefile.Context
	// Watch, if set, is called with each verdict in order, on the caller's goroutine. It is valid only during the call.
	Watch func(*Verdict)
}

// Answers returns the number of answers that are read for a row: K, or its default.
func (o ClassifyOptions) Answers() int {
	const defaultVotes = 5
	switch {
	case o.K > 0:
		return o.K
	case o.Dominant || o.Responses != nil:
		return defaultVotes
	}
	return 1
}

// A Verdict is the result of classifying one row.
type Verdict struct {
	Row      int // from 0
	Status   registers.Status
	Answers  []Answer // nearest first
	Decision Answer   // its category is 0 if the row is unknown
	Settled  bool     // the decision came from the second context
	Clipped  bool     // a value lay beyond the range that the deciding context learned
	Clocks   uint64   // without those spent on the co-processor

	Recall   Recall // the co-processor's answer, if it was asked
	Recalled []byte // the pattern that it recalled

	byResponses bool // the deciding neuron holds a response vector, not a row
}

// Exact reports whether a neuron holds the row itself. A row that was clipped is never exact.
func (v *Verdict) Exact() bool { return v.Decision.Exact() && !v.Clipped && !v.byResponses }

// Best returns the nearest answer. Its category is 0 if the row is unknown.
func (v *Verdict) Best() Answer {
	if len(v.Answers) == 0 {
		return Answer{}
	}
	return v.Answers[0]
}

// Classify classifies each row in order, on a chain that holds the knowledge for which the rows
// were read. If they were also read for a second context, that context is asked about each
// uncertain row, and decides if it identifies it. Classify leaves GCR and the KNN mode as it set them.
func (d *Driver) Classify(rows *dataset.Set, o ClassifyOptions) (*Tally, error) {
	if err := cmp.Or(d.SetGCR(rows.Context.NCR), d.SetKNN(o.KNN)); err != nil {
		return nil, err
	}
	o.K = o.Answers()
	var responses *csv.Writer
	cells := responseHeader(rows, o.K)
	if o.Responses != nil {
		responses = csv.NewWriter(o.Responses)
		_ = responses.Write(cells) // The writer keeps its first error.
	}
	tally := newTally(rows, o.Recall)
	judge := func(d *Driver, v *Verdict) error { return d.classifyRow(rows, &o, v) }
	err := d.eachVerdict(rows.Len(), judge, func(v *Verdict) {
		row := v.Row
		tally.add(v, rows.Label(row))
		if o.Watch != nil {
			o.Watch(v)
		}
		// A window that spans a change of label has none to learn.
		if first, _ := rows.Span(row); responses != nil && (first == 0 || rows.Labels == nil || rows.Label(row).Text != "") {
			fillResponse(cells, v, rows.Label(row), o.K)
			_ = responses.Write(cells)
		}
	})
	if err != nil {
		return nil, err
	}
	tally.finish(rows)
	if responses != nil {
		responses.Flush()
		return tally, responses.Error()
	}
	return tally, nil
}

func (d *Driver) classifyRow(rows *dataset.Set, o *ClassifyOptions, v *Verdict) (err error) {
	start := d.clock()
	v.Status, v.Answers, err = d.TopK(rows.Vector(v.Row), o.K, v.Answers[:0])
	if err != nil {
		return err
	}
	v.Status = rows.CorrectStatus(v.Row, v.Status, v.Best().Category, o.KNN)
	if v.Status == registers.Unknown {
		v.Answers = v.Answers[:0]
	}
	v.Decision, v.Clipped = v.Best(), rows.Excess(v.Row) > 0
	v.Settled, v.byResponses = false, false
	if o.Dominant {
		v.Decision = Dominant(v.Answers)
	}
	if o.Recall {
		before := d.clock()
		v.Recalled = append(v.Recalled[:0], make([]byte, rows.Context.Length)...)
		v.Recall, err = d.Recall(v.Recalled)
		if err != nil {
			return err
		}
		start += d.clock() - before // The co-processor's clocks are counted separately.
	}
	switch {
	case v.Status != registers.Uncertain:
	case rows.Second != nil:
		err = cmp.Or(d.settle(rows.Second, v), d.SetGCR(rows.Context.NCR))
	// Under KNN a row far outside the learned range is uncertain too, but its answers say nothing about it.
	case o.ResponseContext != nil && rows.CorrectStatus(v.Row, registers.Identified, v.Best().Category, o.KNN) == registers.Identified:
		err = cmp.Or(d.settleByResponses(o.ResponseContext, o.K, v), d.SetGCR(rows.Context.NCR))
	}
	v.Clocks = d.clock() - start
	return err
}

// settle asks the second context about a row, and takes its answer if it identifies the row.
func (d *Driver) settle(second *dataset.Set, v *Verdict) error {
	answer, err := d.identify(second.Context.NCR, second.Vector(v.Row))
	if answer.Category != 0 && second.CorrectStatus(v.Row, registers.Identified, answer.Category, false) == registers.Identified {
		v.Decision, v.Settled, v.Clipped = answer, true, second.Excess(v.Row) > 0
	}
	return err
}
