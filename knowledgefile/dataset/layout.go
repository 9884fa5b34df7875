package dataset

import (
	"slices"
	"strings"

	"golang.org/x/text/unicode/norm"
)

func filled(cell string) bool { return cell != "" }

func (r *row) hasNumbers() bool { return slices.ContainsFunc(r.cells, numeric) }

func (r *row) couldBeTitle() bool { return count(r.cells, filled) < 2 && !r.hasNumbers() }

// usualWidth returns the commonest width of the rows that hold numbers, or else the greatest width.
func usualWidth(sample []row) int {
	rows, usual, widest := map[int]int{}, 0, 0
	for i := range sample {
		width := len(sample[i].cells)
		widest = max(widest, width)
		if !sample[i].hasNumbers() {
			continue
		}
		rows[width]++
		if rows[width] > rows[usual] || rows[width] == rows[usual] && width > usual {
			usual = width
		}
	}
	if usual == 0 {
		return widest
	}
	return usual
}

// findHeader removes the titles and the header from the sample. A header has no numbers, and a
// title is any row above it that is narrower than the table.
func (t *table) findHeader() error {
	if len(t.sample) == 0 {
		return t.errorf("the file is empty")
	}
	t.width = usualWidth(t.sample)
	top := slices.IndexFunc(t.sample, func(r row) bool { return len(r.cells) >= t.width })
	// A header or a first row that is too short is to be reported, not skipped as a title.
	for !t.options.Header && top > 0 && t.sample[top].hasNumbers() && !t.sample[top-1].couldBeTitle() {
		top--
	}
	if t.width == 1 {
		top = topOfOneColumn(t.sample)
	}
	if err := t.checkTitles(t.sample[:top]); err != nil {
		return err
	}
	t.sample = t.sample[top:]
	first := t.sample[0]
	switch {
	case first.err != nil:
		return t.checkShape(&first)
	case t.options.NoHeader:
	case !t.options.Header && t.headerIsInDoubt():
		return t.errorf("row %d could be the columns' names or an example; say which with --header or --no-header", first.line)
	case t.options.Header || !first.hasNumbers():
		t.takeHeader()
	}
	if len(t.sample) == 0 {
		return t.errorf("it has no rows of numbers below row %d", first.line)
	}
	return nil
}

// topOfOneColumn skips the titles of a table that is no wider than they are. They are comments, or have an empty row below them.
func topOfOneColumn(sample []row) (top int) {
	for i := 1; i < len(sample) && !sample[i-1].hasNumbers() && !sample[i].hasNumbers(); i++ {
		if above := &sample[i-1]; sample[i].line > above.line+1 || strings.HasPrefix(above.cell(0), "#") {
			top = i
		}
	}
	return top
}

// checkTitles refuses to skip several rows that each hold several numbers.
func (t *table) checkTitles(titles []row) error {
	const minRows = 3
	examples := slices.DeleteFunc(slices.Clone(titles), func(r row) bool { return count(r.cells, numeric) < 2 })
	if len(examples) >= minRows {
		return t.errorf("rows %d to %d look like another table, with fewer columns; a file must hold one table", examples[0].line, examples[len(examples)-1].line)
	}
	return nil
}

func (t *table) takeHeader() {
	t.header, t.sample = t.sample[0].cells, t.sample[1:]
	// NumPy writes its header as a comment.
	if t.header[0] == "#" && t.separator == ' ' {
		t.header = t.header[1:]
	}
	for i, name := range t.header {
		if i == 0 {
			name = strings.TrimPrefix(name, "# ")
		}
		t.header[i] = withoutApostrophes(norm.NFC.String(name))
	}
	t.width = len(t.header)
}

// findColumns lists the columns that hold data, leaving out empty margins and row numbers.
func (t *table) findColumns() error {
	for i := range t.sample {
		if err := t.checkShape(&t.sample[i]); err != nil {
			return err
		}
	}
	for column := range t.width {
		switch {
		case t.columnName(column) != "":
		case !slices.ContainsFunc(t.sample, func(r row) bool { return r.cell(column) != "" }):
			t.margins = append(t.margins, column)
			continue
		case t.header != nil && column == 0 && t.identifiesRows(column):
			// pandas and R write the rows' numbers there.
			t.notef("column 1 has no name, so it is taken for row numbers and left out")
			t.rowNames = true
			continue
		}
		t.columns = append(t.columns, column)
	}
	return nil
}

// identifiesRows reports whether a column has no fractions, and seldom repeats a value.
func (t *table) identifiesRows(column int) bool {
	return !slices.ContainsFunc(t.sampleCells(column), hasFraction) && t.distinctCells(column) > len(t.sample)/2
}

// findDecimal looks ahead in the sample for a number that shows the decimal mark, so that earlier numbers are not ambiguous.
func (t *table) findDecimal(columns []int) {
	for i := 0; i < len(t.sample) && t.decimal == 0; i++ {
		for _, column := range columns {
			if cell := t.sample[i].cell(column); t.decimal == 0 && strings.ContainsAny(cell, ".,") {
				t.decimal = shownMark(cell)
			}
		}
	}
}
