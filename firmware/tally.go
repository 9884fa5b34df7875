package firmware

import (
	"cmp"
	"maps"
	"slices"

	"github.com/nmsim/nmsim/knowledgefile/dataset"
	"github.com/nmsim/nmsim/registers"
)

// A Tally counts the verdicts on a set of rows.
type Tally struct {
	Rows        int `json:"rows"`
	Identified  int `json:"identified"`
	Uncertain   int `json:"uncertain"`
	Unknown     int `json:"unknown"`
	Exact       int `json:"exact"`
	Degenerated int `json:"degenerated"`
	Settled     int `json:"settled"`
	Clipped     int `json:"clipped"` // values, in both contexts
	ClippedRows int `json:"clipped_rows"`
	*Score          // nil if the rows have no labels

	Clocks uint64       `json:"-"`
	Recall *RecallTally `json:"-"` // nil unless the co-processor was asked
}

// A Score compares the verdicts with the rows' labels. A counter-example is correct if it is unknown.
type Score struct {
	Scored           int     `json:"scored"`  // the rows that have a label
	Correct          int     `json:"correct"` // going by the best match alone
	CorrectDecisions int     `json:"correct_decisions"`
	Accuracy         float64 `json:"accuracy"` // the share of correct decisions among the scored rows
	// Confusion lists the cells of the confusion matrix that are not 0, by label and then by answer.
	Confusion []Cell `json:"confusion"`
	// Decided lists the categories that were decided, in the order of the matrix's columns. Unknown, 0, is last.
	Decided []uint16 `json:"-"`

	cells map[cellKey]int
}

// A Cell of the confusion matrix counts the rows that have one label and got one decision.
type Cell struct {
	Label    string  `json:"label"`
	Answer   *string `json:"answer"` // the name of Category, or nil for unknown
	Rows     int     `json:"rows"`
	Category uint16  `json:"-"`
	Correct  bool    `json:"-"`
}

type cellKey struct {
	label             string
	expected, decided uint16
}

// A RecallTally counts the co-processor's answers.
type RecallTally struct {
	Agree   int    `json:"agree"` // with the neurons' decision
	Unsure  int    `json:"unsure"`
	Correct *int   `json:"correct,omitempty"` // nil if the rows have no labels
	Clocks  uint64 `json:"clocks"`
}

func newTally(rows *dataset.Set, recall bool) *Tally {
	t := &Tally{Rows: rows.Len(), Clipped: rows.Clipped}
	if rows.Second != nil {
		t.Clipped += rows.Second.Clipped
	}
	if recall {
		t.Recall = &RecallTally{}
	}
	if rows.Labels != nil {
		t.Score = &Score{cells: map[cellKey]int{}}
		if recall {
			t.Recall.Correct = new(int)
		}
	}
	return t
}

func countIf(count *int, holds bool) {
	if holds {
		*count++
	}
}

func (t *Tally) add(v *Verdict, label dataset.Label) {
	scored := t.Score != nil && label != dataset.Label{}
	t.Clocks += v.Clocks
	countIf(&t.Identified, v.Status == registers.Identified)
	countIf(&t.Uncertain, v.Status == registers.Uncertain)
	countIf(&t.Unknown, v.Status == registers.Unknown)
	countIf(&t.Exact, v.Exact())
	countIf(&t.Degenerated, v.Decision.Degenerated)
	countIf(&t.ClippedRows, v.Clipped)
	countIf(&t.Settled, v.Settled)
	if t.Recall != nil {
		t.Recall.Clocks += uint64(v.Recall.Clocks)
		countIf(&t.Recall.Agree, v.Recall.Category == v.Decision.Category)
		countIf(&t.Recall.Unsure, !v.Recall.Sure())
		countIf(t.Recall.Correct, scored && v.Recall.Category == label.Category)
	}
	if scored {
		t.Scored++
		countIf(&t.Correct, v.Best().Category == label.Category)
		countIf(&t.CorrectDecisions, v.Decision.Category == label.Category)
		t.cells[cellKey{label.Text, label.Category, v.Decision.Category}]++
	}
}

// finish computes the accuracy and sorts the confusion matrix.
func (t *Tally) finish(rows *dataset.Set) {
	if t.Score == nil {
		return
	}
	t.Accuracy = float64(t.CorrectDecisions) / float64(max(1, t.Scored))
	decided := map[uint16]bool{}
	for key, count := range t.cells {
		cell := Cell{Label: key.label, Rows: count, Category: key.decided, Correct: key.decided == key.expected}
		if key.decided != 0 {
			cell.Answer = new(rows.CategoryName(key.decided))
		}
		t.Confusion = append(t.Confusion, cell)
		decided[key.decided] = true
	}
	byName := func(a, b uint16) int {
		if a == 0 || b == 0 {
			return cmp.Compare(b, a)
		}
		return cmp.Or(dataset.CompareLabels(rows.CategoryName(a), rows.CategoryName(b)), cmp.Compare(a, b))
	}
	t.Decided = slices.SortedFunc(maps.Keys(decided), byName)
	slices.SortFunc(t.Confusion, func(a, b Cell) int {
		return cmp.Or(dataset.CompareLabels(a.Label, b.Label), byName(a.Category, b.Category))
	})
}

// Mistakes returns the cells of the confusion matrix that are wrong, the largest first.
func (s *Score) Mistakes() []Cell {
	mistakes := slices.DeleteFunc(slices.Clone(s.Confusion), func(c Cell) bool { return c.Correct })
	slices.SortStableFunc(mistakes, func(a, b Cell) int { return cmp.Compare(b.Rows, a.Rows) })
	return mistakes
}
