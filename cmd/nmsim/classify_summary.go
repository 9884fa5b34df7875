package main

import (
	"cmp"
	"fmt"
	"maps"
	"slices"
	"strconv"

	"github.com/nmsim/nmsim/cmd/nmsim/internal/console"
	"github.com/nmsim/nmsim/cmd/nmsim/internal/dataset"
	"github.com/nmsim/nmsim/registers"
	"github.com/nmsim/nmsim/registers/phrase"
)

type classifySummary struct {
	Type        string `json:"type"`
	Rows        int    `json:"rows"`
	Identified  int    `json:"identified"`
	Uncertain   int    `json:"uncertain"`
	Unknown     int    `json:"unknown"`
	Exact       int    `json:"exact"`
	Degenerated int    `json:"degenerated"`
	Settled     int    `json:"settled"`
	Clipped     int    `json:"clipped"` // values
	ClippedRows int    `json:"clipped_rows"`
	*score             // nil without labels
	chipTime
	PerSecond float64     `json:"recognitions_per_second"`
	Dyn       *dynSummary `json:"dyn,omitempty"`
}

type score struct {
	// Correct goes by the best match, and the others by the decision.
	Correct          int         `json:"correct"`
	CorrectDecisions int         `json:"correct_decisions"`
	Accuracy         float64     `json:"accuracy"`
	Confusion        []confusion `json:"confusion"`
}

// A confusion is a cell of the matrix that is not 0.
type confusion struct {
	Label  string  `json:"label"`
	Answer *string `json:"answer"` // nil for unknown
	Rows   int     `json:"rows"`

	category uint16
	right    bool
}

type dynSummary struct {
	Agree   int    `json:"agree"` // with the neurons' decision
	Unsure  int    `json:"unsure"`
	Correct *int   `json:"correct,omitempty"`
	Clocks  uint64 `json:"clocks"`
}

// A tally adds verdicts up.
type tally struct {
	*classifier
	summary classifySummary
	cells   map[[2]uint16]int // by the label's index and the decision
}

func newTally(c *classifier) *tally {
	t := &tally{classifier: c, summary: classifySummary{Type: "summary"}, cells: map[[2]uint16]int{}}
	if c.dyn {
		t.summary.Dyn = &dynSummary{}
	}
	if c.labels != nil {
		t.summary.score = &score{}
		if c.dyn {
			t.summary.Dyn.Correct = new(int)
		}
	}
	for _, v := range c.vectors {
		t.summary.Clipped += v.Clipped
	}
	return t
}

func countIf(count *int, holds bool) {
	if holds {
		*count++
	}
}

func (t *tally) add(v *verdict) {
	s := &t.summary
	s.Rows++
	s.Clocks += v.clocks
	countIf(&s.Identified, v.status == registers.Identified)
	countIf(&s.Uncertain, v.status == registers.Uncertain)
	countIf(&s.Unknown, v.status == registers.Unknown)
	countIf(&s.Exact, v.exact())
	countIf(&s.Degenerated, v.decision.Degenerated)
	countIf(&s.ClippedRows, v.clipped)
	countIf(&s.Settled, v.settled)
	if t.dyn {
		s.Dyn.Clocks += uint64(v.recall.Clocks)
		countIf(&s.Dyn.Agree, v.recall.Category == v.decision.Category)
		countIf(&s.Dyn.Unsure, !v.recall.Sure())
	}
	if t.labels == nil {
		return
	}
	// A counter-example's category is 0, as is that of no answer.
	_, expected := t.label(v.row)
	countIf(&s.Correct, v.best().Category == expected)
	countIf(&s.CorrectDecisions, v.decision.Category == expected)
	if t.dyn {
		countIf(s.Dyn.Correct, v.recall.Category == expected)
	}
	t.cells[[2]uint16{t.labels.Rows[v.row], v.decision.Category}]++
}

func (t *tally) report() error {
	s := &t.summary
	s.chipTime = timeOn(t.rig, s.Clocks)
	s.PerSecond = float64(s.Rows) / float64(s.Seconds)
	if t.labels != nil {
		s.Accuracy, s.Confusion = float64(s.CorrectDecisions)/float64(s.Rows), t.confusions()
	}
	if t.json {
		return t.out.JSON(s)
	}
	if !t.onlySummary {
		t.out.Printf("\n")
	}
	if t.labels != nil {
		t.printConfusion()
	}
	t.printCounts()
	return nil
}

func (t *tally) confusions() (all []confusion) {
	for cell, rows := range t.cells {
		c := confusion{Label: t.labels.Texts[cell[0]], Rows: rows, category: cell[1], right: t.expected[cell[0]] == cell[1]}
		if c.category != 0 {
			c.Answer = new(t.knowledge.Name(c.category))
		}
		all = append(all, c)
	}
	slices.SortFunc(all, func(a, b confusion) int {
		return cmp.Or(dataset.CompareLabels(a.Label, b.Label), t.compareAnswers(a.category, b.category))
	})
	return all
}

// compareAnswers orders categories as their labels are ordered, with unknown last.
func (t *tally) compareAnswers(a, b uint16) int {
	if a == 0 || b == 0 {
		return cmp.Compare(b, a)
	}
	return cmp.Or(dataset.CompareLabels(t.knowledge.Name(a), t.knowledge.Name(b)), cmp.Compare(a, b))
}

func (t *tally) answerName(category uint16) string {
	if category == 0 {
		return "(unknown)"
	}
	return console.Safe(t.knowledge.Name(category))
}

// printConfusion prints the matrix or, if it would be too large to read, the commonest mistakes.
func (t *tally) printConfusion() {
	const largestMatrix = 40
	given := map[uint16]bool{}
	for _, c := range t.summary.Confusion {
		given[c.category] = true
	}
	if len(given) > largestMatrix || len(t.labels.Texts) > largestMatrix {
		t.printMistakes()
		return
	}
	answers := slices.SortedFunc(maps.Keys(given), t.compareAnswers)
	rows := [][]string{append([]string{`label \ answer`}, namesOf(answers, t.answerName)...)}
	for i, c := range t.summary.Confusion {
		if i == 0 || c.Label != t.summary.Confusion[i-1].Label {
			rows = append(rows, append([]string{console.Safe(c.Label)}, slices.Repeat([]string{"."}, len(answers))...))
		}
		style := console.Red
		if c.right {
			style = console.Green
		}
		rows[len(rows)-1][1+slices.Index(answers, c.category)] = t.out.Paint(style, strconv.Itoa(c.Rows))
	}
	t.out.Table("l", rows)
	t.out.Printf("\n")
}

func (t *tally) printMistakes() {
	mistakes := slices.DeleteFunc(slices.Clone(t.summary.Confusion), func(c confusion) bool { return c.right })
	if len(mistakes) == 0 {
		return
	}
	slices.SortStableFunc(mistakes, func(a, b confusion) int { return cmp.Compare(b.Rows, a.Rows) })
	rows := [][]string{{"label", "taken for", "rows"}}
	for _, c := range mistakes[:min(len(mistakes), shownRows)] {
		rows = append(rows, []string{console.Safe(c.Label), t.answerName(c.category), strconv.Itoa(c.Rows)})
	}
	t.out.Table("ll", rows)
	t.out.Printf("These are the commonest mistakes; --json has the whole matrix.\n\n")
}

func (t *tally) printCounts() {
	s := &t.summary
	t.out.Printf("%s: %d identified, %d uncertain, %d unknown; %d exact, %d degenerated\n",
		phrase.Plural(s.Rows, "row"), s.Identified, s.Uncertain, s.Unknown, s.Exact, s.Degenerated)
	if s.ClippedRows > 0 {
		t.out.Printf("%s clipped to the learned range\n", phrase.Plural(s.ClippedRows, "row"))
	}
	if len(t.gcrs) > 1 {
		t.out.Printf("%d of the uncertain settled by %s\n", s.Settled, registers.DescribeContext(t.gcrs[1]))
	}
	correct := func(rows int) string {
		return fmt.Sprintf("%d correct (%.1f%%)", rows, 100*float64(rows)/float64(s.Rows))
	}
	if t.labels != nil {
		line := t.out.Paint(console.Bold, correct(s.CorrectDecisions))
		if t.dominant || len(t.gcrs) > 1 {
			line += "; by the best match alone, " + correct(s.Correct)
		}
		t.out.Printf("%s\n", line)
	}
	t.out.Printf("%s: %.0f recognitions a second\n", s.sentence(), s.PerSecond)
	if t.dyn {
		t.out.Printf("co-processor: ")
		if t.labels != nil {
			t.out.Printf("%s, ", correct(*s.Dyn.Correct))
		}
		t.out.Printf("%d as the neurons, %d unsure; busy for %s, %v\n",
			s.Dyn.Agree, s.Dyn.Unsure, phrase.Plural(s.Dyn.Clocks, "clock"), s.Frequency.Seconds(s.Dyn.Clocks))
	}
}
