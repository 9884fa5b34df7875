package main

import (
	"fmt"
	"slices"
	"strconv"

	"github.com/nmsim/nmsim/cmd/nmsim/internal/console"
	"github.com/nmsim/nmsim/firmware"
	"github.com/nmsim/nmsim/registers"
	"github.com/nmsim/nmsim/registers/phrase"
)

type classifySummary struct {
	Type string `json:"type"`
	*firmware.Tally
	chipTime
	PerSecond float64               `json:"recognitions_per_second"`
	Dyn       *firmware.RecallTally `json:"dyn,omitempty"`
}

func (c *classifyRun) printSummary(tally *firmware.Tally) {
	s := &classifySummary{Type: "summary", Tally: tally, chipTime: timeOn(c.rig, tally.Clocks), Dyn: tally.Recall}
	s.PerSecond = float64(s.Rows) / float64(s.Seconds)
	if c.json {
		c.out.JSON(s)
		return
	}
	if !c.onlySummary {
		c.out.Printf("\n")
	}
	const largestMatrix = 40 // A larger one is too wide to read.
	switch {
	case s.Score == nil:
	case max(len(s.Decided), len(c.rows.Labels)) > largestMatrix:
		c.printMistakes(s.Mistakes())
	default:
		c.printConfusion(s.Score)
	}
	c.printCounts(s)
}

func (c *classifyRun) answerName(category uint16) string {
	if category == 0 {
		return "(unknown)"
	}
	return console.Safe(c.rows.CategoryName(category))
}

func (c *classifyRun) printConfusion(s *firmware.Score) {
	rows := [][]string{append([]string{`label \ answer`}, namesOf(s.Decided, c.answerName)...)}
	for i, cell := range s.Confusion {
		if i == 0 || cell.Label != s.Confusion[i-1].Label {
			rows = append(rows, append([]string{console.Safe(cell.Label)}, slices.Repeat([]string{"."}, len(s.Decided))...))
		}
		style := console.Red
		if cell.Correct {
			style = console.Green
		}
		rows[len(rows)-1][1+slices.Index(s.Decided, cell.Category)] = c.out.Paint(style, strconv.Itoa(cell.Rows))
	}
	c.out.Table("l", rows)
	c.out.Printf("\n")
}

func (c *classifyRun) printMistakes(mistakes []firmware.Cell) {
	if len(mistakes) == 0 {
		return
	}
	rows := [][]string{{"label", "taken for", "rows"}}
	for _, cell := range mistakes[:min(len(mistakes), shownRows)] {
		rows = append(rows, []string{console.Safe(cell.Label), c.answerName(cell.Category), strconv.Itoa(cell.Rows)})
	}
	c.out.Table("ll", rows)
	c.out.Printf("These are the commonest mistakes; --json has the whole matrix.\n\n")
}

func (c *classifyRun) printCounts(s *classifySummary) {
	c.out.Printf("%s: %d identified, %d uncertain, %d unknown; %d exact, %d degenerated\n",
		phrase.Plural(s.Rows, c.rows.Noun()), s.Identified, s.Uncertain, s.Unknown, s.Exact, s.Degenerated)
	if s.ClippedRows > 0 {
		c.out.Printf("%s clipped to the learned range\n", phrase.Plural(s.ClippedRows, c.rows.Noun()))
	}
	if c.secondGCR != 0 {
		c.out.Printf("%d of the uncertain settled by %s\n", s.Settled, registers.DescribeContext(c.secondGCR))
	}
	correct := func(rows int) string { return countAndShare(rows, "correct", s.Scored) }
	if s.Score != nil && s.Scored < s.Rows {
		c.out.Printf("%s with no single label, and so not scored\n", phrase.Plural(s.Rows-s.Scored, c.rows.Noun()))
	}
	if s.Score != nil {
		line := c.out.Paint(console.Bold, correct(s.CorrectDecisions))
		if c.how.Dominant || c.secondGCR != 0 {
			line += "; by the best match alone, " + correct(s.Correct)
		}
		c.out.Printf("%s\n", line)
	}
	c.out.Printf("%s: %.0f recognitions a second\n", s.sentence(), s.PerSecond)
	if s.Dyn != nil {
		c.out.Printf("co-processor: ")
		if s.Score != nil {
			c.out.Printf("%s, ", correct(*s.Dyn.Correct))
		}
		c.out.Printf("%d as the neurons, %d unsure; busy for %s, %v\n",
			s.Dyn.Agree, s.Dyn.Unsure, phrase.Plural(s.Dyn.Clocks, "clock"), s.Frequency.Seconds(s.Dyn.Clocks))
	}
}

func countAndShare(count int, what string, total int) string {
	return fmt.Sprintf("%d %s (%.1f%%)", count, what, 100*float64(count)/float64(max(1, total)))
}
