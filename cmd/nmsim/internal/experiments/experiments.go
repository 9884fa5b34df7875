// Package experiments lays out the results of package paper: tables with the
// paper's figures beside ours, and pictures.
package experiments

import (
	"fmt"
	"io"

	"github.com/nmsim/nmsim/cmd/nmsim/internal/console"
	"github.com/nmsim/nmsim/dynclass/paper"
)

// An Experiment is one that `nmsim dyn paper` can run.
type Experiment struct {
	Name, Summary string
	Run           func(paper.Lab) (Report, error)
}

// All lists the experiments in the paper's order, and then our own.
func All() []Experiment {
	return []Experiment{
		{"fig1", "the locus of the maxima as the width grows", laidOut(paper.Lab.Fig1, fig1)},
		{"fig2", "two RBFs on a line, and where their maxima merge", fig2},
		{"conjecture", "whether 0.8 g_sup keeps every prototype (section 2.6)", conjecture},
		{"fig3", "the slow example, and its settling times", laidOut(paper.Lab.Fig3, fig3)},
		{"table1", "the multiplier: as printed, in closed form, trained afresh, and in the loop", table1},
		{"table2", "accuracy, distortion and settling time on random instances", laidOut(paper.Lab.Table2, table2)},
		{"fig7", "the basins of attraction, with the ideal borders", laidOut(paper.Lab.Fig7, fig7)},
		{"glyphs", "63 glyphs with 20% of their bits flipped", laidOut(paper.Lab.Glyphs, glyphs)},
		{"images", "four 64-level images under 40% salt-and-pepper noise", images},
		{"sweep", "accuracy against analog mismatch, noise and output resolution", laidOut(paper.Lab.Sweep, sweep)},
	}
}

// laidOut joins an experiment to the function that lays out its result.
func laidOut[T any](run func(paper.Lab) (T, error), layOut func(T) Report) func(paper.Lab) (Report, error) {
	return func(lab paper.Lab) (Report, error) {
		result, err := run(lab)
		if err != nil {
			return Report{}, err
		}
		return layOut(result), nil
	}
}

// A Report is an experiment's outcome.
type Report struct {
	Tables []Table
	PNG    func(io.Writer) error
}

// A Table prints in columns, or as a JSON object a row.
type Table struct {
	Type    string // of its JSON objects
	Columns []Column
	Rows    [][]any
	Note    string
}

// A Column has a heading and a format for people, and a key for JSON.
type Column struct{ Heading, Key, Format string }

// Add appends a row. A nil value is one that does not exist.
func (t *Table) Add(values ...any) { t.Rows = append(t.Rows, values) }

// Print prints the table for people.
func (t *Table) Print(out *console.Printer) {
	var align string
	cells := make([][]string, 1+len(t.Rows))
	for c, column := range t.Columns {
		cells[0] = append(cells[0], column.Heading)
		for r, row := range t.Rows {
			cells[1+r] = append(cells[1+r], column.text(row[c]))
		}
		if column.Format == "%s" {
			align += "l"
		} else {
			align += "r"
		}
	}
	out.Table(align, cells)
	if t.Note != "" {
		out.Paragraph("", t.Note)
	}
}

func (c Column) text(value any) string {
	switch value {
	case nil:
		return "-"
	case true:
		return "on"
	case false:
		return "off"
	}
	return console.Safe(fmt.Sprintf(c.Format, value))
}

// PrintJSON prints the table as JSON Lines.
func (t *Table) PrintJSON(out *console.Printer) {
	for _, row := range t.Rows {
		object := map[string]any{"type": t.Type}
		for c, column := range t.Columns {
			object[column.Key] = row[c]
		}
		out.JSON(object)
	}
}
