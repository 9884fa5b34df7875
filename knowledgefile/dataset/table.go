package dataset

import (
	"bufio"
	"bytes"
	"encoding/csv"
	"errors"
	"fmt"
	"io"
	"slices"
	"strings"
)

// A table is a CSV file whose layout is known, and whose rows are still to be read.
type table struct {
	*origin
	// decimalAdvice says how to settle a number such as 1.234.
	decimalAdvice string

	separator    rune
	decimal      mark
	width        int
	header       []string // nil if there is none
	columns      []int    // the columns that hold data, from 0
	margins      []int    // the columns with no name that have been empty so far
	rowNames     bool     // the first column was left out, as the numbers or names of the rows
	labelGuessed bool     // neither the options nor the knowledge said which column has the labels

	lastLine int // of the last row that was read

	reader *csv.Reader
	sample []row // the first rows of data, already read
}

// A row's cells have no spaces around them, and no empty ones at the end.
type row struct {
	line    int
	cells   []string
	written int   // the number of cells, including the empty ones at the end
	err     error // the row is not valid CSV, which is allowed in a title
}

func (r *row) cell(column int) string {
	if column < len(r.cells) {
		return r.cells[column]
	}
	return ""
}

const (
	sampleRows     = 200
	maxSampleCells = 1 << 20 // ends the sample of a very wide table early
	sniffRows      = 30
	sniffedText    = 1 << 16
)

// openTable reads the start of a file and finds its layout.
func openTable(from *origin, r io.Reader) (*table, error) {
	t := &table{origin: from, decimal: mark(from.options.Decimal), decimalAdvice: "say which with --decimal point or --decimal comma"}
	text := bufio.NewReaderSize(newLines(r), sniffedText)
	start, err := text.Peek(sniffedText)
	if err != nil && !errors.Is(err, io.EOF) {
		return nil, t.errorf("%w", err)
	}
	t.separator = findSeparator(start)
	if t.isSignal() && t.separator == ',' && isOneColumnOfDecimalCommas(start, t.decimal) {
		t.separator, t.decimal = ';', comma
	}
	t.reader = newReader(text, t.separator)
	t.sample, err = readSample(t.reader, sampleRows)
	if err != nil {
		return nil, t.errorf("%w", err)
	}
	if err := t.findHeader(); err != nil {
		return nil, err
	}
	return t, t.findColumns()
}

func newReader(text io.Reader, separator rune) *csv.Reader {
	reader := csv.NewReader(text)
	reader.Comma, reader.FieldsPerRecord, reader.ReuseRecord = separator, -1, true
	// Trimming would take an empty cell's tab for a space.
	reader.TrimLeadingSpace = separator != '\t'
	return reader
}

// readRow returns the next row that is not empty. Its cells last until the next call.
func readRow(reader *csv.Reader) (row, error) {
	for {
		cells, err := reader.Read()
		if wrong, ok := errors.AsType[*csv.ParseError](err); ok {
			return row{line: wrong.StartLine, cells: cells, err: fmt.Errorf(
				"column %d: a quote is not closed, or stands inside a cell that is not in quotes", len(cells)+1)}, nil
		} else if err != nil {
			return row{}, err
		}
		width := 0
		for i, cell := range cells {
			cells[i] = strings.TrimSpace(cell)
			if cells[i] != "" {
				width = i + 1
			}
		}
		if width > 0 {
			line, _ := reader.FieldPos(0)
			return row{line: line, cells: cells[:width], written: len(cells)}, nil
		}
	}
}

func readSample(reader *csv.Reader, most int) (sample []row, err error) {
	for cells := 0; len(sample) < most && cells < maxSampleCells; {
		r, err := readRow(reader)
		if errors.Is(err, io.EOF) {
			break
		} else if err != nil {
			return nil, err
		}
		r.cells = slices.Clone(r.cells)
		sample = append(sample, r)
		cells += r.written
	}
	return sample, nil
}

// findSeparator picks the separator that yields the most numbers. A comma may be a decimal mark,
// and a space may be accidental, so the other separators win a tie.
func findSeparator(start []byte) rune {
	best, most := ',', 0
	for _, separator := range "\t;|, " {
		sample, _ := readSample(newReader(bytes.NewReader(start), separator), sniffRows)
		numbers, alone := 0, 0
		for _, r := range sample {
			if len(r.cells) > 1 {
				numbers += count(r.cells, numeric)
			} else {
				alone += count(r.cells, numeric)
			}
		}
		// Titles and labels have spaces too, with a number here and there.
		if numbers > most && (separator != ' ' || numbers >= alone && (most < len(sample)/2 || most == 0)) {
			best, most = separator, numbers
		}
	}
	return best
}

func count(cells []string, is func(string) bool) (n int) {
	for _, cell := range cells {
		if is(cell) {
			n++
		}
	}
	return n
}

// eachRow visits the rows of data, once it has checked their shape.
func (t *table) eachRow(visit func(*row) error) error {
	if err := t.visitRows(t.sample, visit); err != nil {
		return err
	}
	for b := range readAhead(t.reader) {
		if err := t.visitRows(b.rows, visit); err != nil {
			return err
		}
		if b.err != nil && !errors.Is(b.err, io.EOF) {
			return t.errorf("%w", b.err)
		}
	}
	return nil
}

func (t *table) visitRows(rows []row, visit func(*row) error) error {
	for i := range rows {
		if err := t.checkShape(&rows[i]); err != nil {
			return err
		}
		if err := visit(&rows[i]); err != nil {
			return err
		}
	}
	return nil
}

func (t *table) checkShape(r *row) error {
	switch {
	case r.err != nil:
		return t.errorf("row %d, %w", r.line, r.err)
	case r.written < t.width:
		return t.cellError(r, r.written, fmt.Errorf("the row ends after %d of the table's %d cells", r.written, t.width))
	case len(r.cells) <= t.width:
		for _, column := range t.margins {
			if r.cell(column) != "" {
				return t.cellError(r, column, errors.New("the cell is not empty, though all above it are"))
			}
		}
		return nil
	case t.separator == ',':
		return t.cellError(r, t.width, fmt.Errorf("the row has %d cells and the table %d; a cell with a comma in it, such as a decimal comma, needs quotes", len(r.cells), t.width))
	}
	return t.cellError(r, t.width, fmt.Errorf("the row has %d cells and the table %d", len(r.cells), t.width))
}

func (t *table) cellError(r *row, column int, err error) error {
	return t.errorf("row %d, %s: %w", r.line, t.describeColumn(column), err)
}

// columnName returns a column's name, or "" if it has none.
func (t *table) columnName(column int) string {
	if column >= 0 && column < len(t.header) {
		return t.header[column]
	}
	return ""
}

func (t *table) describeColumn(column int) string {
	if name := t.columnName(column); name != "" {
		return fmt.Sprintf("column %d (%s)", column+1, quote(name))
	}
	return fmt.Sprintf("column %d", column+1)
}

// sampleCells returns a column's cells in the first rows of data.
func (t *table) sampleCells(column int) []string {
	cells := make([]string, len(t.sample))
	for i := range t.sample {
		cells[i] = t.sample[i].cell(column)
	}
	return cells
}

// distinctCells counts the distinct cells of a column in the first rows of data.
func (t *table) distinctCells(column int) int {
	return len(slices.Compact(slices.Sorted(slices.Values(t.sampleCells(column)))))
}
