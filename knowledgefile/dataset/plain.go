package dataset

import (
	"io"
	"math"
)

// A Column checks the values in one column of a table of numbers, and takes them.
// An empty cell gives NaN.
type Column func(value float64) error

// ReadNumbers reads a table that has a header and only numbers below it. It calls columnNamed for
// each name in the header, in order, and then gives each row's values to those columns.
// The name is used in messages.
func ReadNumbers(name string, r io.Reader, columnNamed func(name string) (Column, error)) error {
	t, err := openTable(&origin{name: name, options: Options{Header: true}}, r)
	if err != nil {
		return err
	}
	if t.rowNames {
		t.columns = append([]int{0}, t.columns...)
	}
	columns := make([]Column, len(t.columns))
	for i, column := range t.columns {
		columns[i], err = columnNamed(t.columnName(column))
		if err != nil {
			return t.errorf("column %d: %w", column+1, err)
		}
	}
	t.decimalAdvice = "write it with more or fewer decimals"
	t.findDecimal(t.columns)
	return t.eachRow(func(r *row) (err error) {
		for i, column := range t.columns {
			value := math.NaN()
			if cell := r.cell(column); cell != "" {
				value, err = t.number(cell)
			}
			if err == nil {
				err = columns[i](value)
			}
			if err != nil {
				return t.cellError(r, column, err)
			}
		}
		return nil
	})
}
