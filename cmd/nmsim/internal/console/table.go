package console

import (
	"bytes"
	"strings"
	"unicode/utf8"
)

// A Column of a table is at least as wide as its heading. A longer cell pushes the rest of its row to the right.
type Column struct {
	Heading string
	Width   int
	Right   bool // align the cells to the right
}

// A Table prints rows as they come, in columns of fixed widths. Cells may be painted.
type Table struct {
	out     *Printer
	columns []Column
	line    []byte
	cells   int // in line
}

// StartTable prints the headings of a table.
func (p *Printer) StartTable(columns []Column) *Table {
	t := &Table{out: p, columns: columns}
	for i, column := range columns {
		columns[i].Width = max(column.Width, width(column.Heading))
		t.Cell(column.Heading)
	}
	t.line = []byte(p.Paint(Bold, strings.TrimRight(string(t.line), " ")))
	t.EndRow()
	return t
}

// Cell adds the next cell of a row. Cells beyond the last column are not padded.
func (t *Table) Cell(text string) {
	var before, after int
	if t.cells < len(t.columns) {
		after = max(0, t.columns[t.cells].Width-width(text))
		if t.columns[t.cells].Right {
			before, after = after, 0
		}
	}
	t.cells++
	t.pad(before)
	t.line = append(t.line, text...)
	t.pad(after + 2)
}

func (t *Table) pad(spaces int) {
	for range spaces {
		t.line = append(t.line, ' ')
	}
}

// EndRow prints the row.
func (t *Table) EndRow() {
	t.line = append(bytes.TrimRight(t.line, " "), '\n')
	_, _ = t.out.Write(t.line) // The printer keeps its error.
	t.out.ShowNow()
	t.line, t.cells = t.line[:0], 0
}

// Table prints a whole table, whose first row is the headings, with columns as wide as their cells.
// align has an l or an r for each column. Columns beyond it are aligned to the right.
func (p *Printer) Table(align string, rows [][]string) {
	var columns []Column
	for _, row := range rows {
		for i, cell := range row {
			if i == len(columns) {
				columns = append(columns, Column{Right: i >= len(align) || align[i] != 'l'})
			}
			columns[i].Width = max(columns[i].Width, width(cell))
		}
	}
	for i, heading := range rows[0] {
		columns[i].Heading = heading
	}
	t := p.StartTable(columns)
	for _, row := range rows[1:] {
		for _, cell := range row {
			t.Cell(cell)
		}
		t.EndRow()
	}
}

// width returns the number of characters in text, without its colour codes.
func width(text string) int {
	shown, rest, painted := strings.Cut(text, "\x1b")
	if !painted {
		return utf8.RuneCountInString(text)
	}
	_, rest, _ = strings.Cut(rest, "m")
	return utf8.RuneCountInString(shown) + width(rest)
}
