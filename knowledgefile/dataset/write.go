package dataset

import (
	"cmp"
	"encoding/csv"
	"fmt"
	"io"
	"regexp"
	"strconv"
	"strings"
	"sync"
	"unicode"
)

// A spreadsheet that is set to semicolons or tabs starts a cell after each of
// those, and after a line end, whatever our quotes say.
const cellStart = `((?:^|[;\t\n])[\s"]*)`

var (
	formula       = sync.OnceValue(func() *regexp.Regexp { return regexp.MustCompile(cellStart + `('*[-=+@])`) })
	quotedFormula = sync.OnceValue(func() *regexp.Regexp { return regexp.MustCompile(cellStart + `'('*[-=+@])`) })
)

// textCell makes text safe to write to a CSV file. It puts an apostrophe before
// whatever a spreadsheet would run as a formula, and spells out terminal controls.
func textCell(text string) string {
	if numeric(text) {
		return text
	}
	var shown strings.Builder
	for _, r := range text {
		if unicode.IsControl(r) && r != '\t' && r != '\n' {
			fmt.Fprintf(&shown, `\x%02x`, r)
		} else {
			shown.WriteRune(r)
		}
	}
	return formula().ReplaceAllString(shown.String(), "$1'$2")
}

// withoutApostrophes removes those that textCell added.
func withoutApostrophes(cell string) string {
	if !strings.Contains(cell, "'") {
		return cell
	}
	return quotedFormula().ReplaceAllString(cell, "$1$2")
}

// A Writer writes a table that [ReadExamples] can read back. Its text cannot run as a formula in a spreadsheet.
type Writer struct {
	table *csv.Writer
	rows  *Set
	cells []string
}

// NewWriter begins a table of new features for the rows of a set. If the rows have labels, those form the last column.
func NewWriter(w io.Writer, rows *Set, features []string) *Writer {
	var header []string
	for _, name := range features {
		header = append(header, textCell(name))
	}
	if rows.Labels != nil {
		header = append(header, textCell(cmp.Or(rows.Context.Label, "label")))
	}
	table := csv.NewWriter(w)
	_ = table.Write(header) // Flush returns the first error.
	return &Writer{table: table, rows: rows}
}

// Write writes the new features of one of the set's rows.
func (w *Writer) Write(row int, values []uint16) {
	w.cells = w.cells[:0]
	for _, value := range values {
		w.cells = append(w.cells, strconv.Itoa(int(value)))
	}
	if w.rows.Labels != nil {
		w.cells = append(w.cells, textCell(w.rows.Label(row).Text))
	}
	_ = w.table.Write(w.cells)
}

// Flush writes what is buffered, and returns the first error of any write.
func (w *Writer) Flush() error {
	w.table.Flush()
	return w.table.Error()
}
