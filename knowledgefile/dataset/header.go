package dataset

import (
	"math"
	"slices"
)

// minRowsBelow is the number of rows needed to show that the first row is unlike the rest.
const minRowsBelow = 10

// headerIsInDoubt reports whether the first row could be either the columns' names or an example.
func (t *table) headerIsInDoubt() bool {
	if first := &t.sample[0]; !first.hasNumbers() {
		// It could be an example that has only its label. One such word may be a name: Na is sodium.
		missing := count(first.cells, func(cell string) bool { return filled(cell) && slices.Contains(missingValues, lookalikeKey(cell)) })
		return missing > 1
	}
	return len(t.sample) > 1 && (t.hasLoneWord() || t.hasNumberedColumns() || t.hasRisingNames())
}

// hasLoneWord reports whether the first row has a word that no later row repeats, and that is either
// a usual name for a column of labels or the last cell above a column of numbers.
func (t *table) hasLoneWord() bool {
	first := t.sample[0].cells
	for column, cell := range first {
		if !suggestsLabels(cell) {
			continue
		}
		if below := t.sampleCells(column)[1:]; !slices.Contains(below, cell) && (namesLabels(cell) || len(below) >= minRowsBelow) {
			return true
		}
	}
	last := len(first) - 1
	below := t.sampleCells(last)[1:]
	return len(below) >= minRowsBelow && !numeric(first[last]) && count(below, numeric) == len(below)
}

// hasNumberedColumns reports whether the first row is numbers in even steps, such as the 0,1,2,3
// that pandas writes. The column of labels, at either end, may have any name.
func (t *table) hasNumberedColumns() bool {
	width := len(t.sample[0].cells)
	return t.isNumbered(0, width-1) || t.isNumbered(1, width) || t.isNumbered(1, width-1)
}

// isNumbered makes that test on the columns in the range [from, to).
func (t *table) isNumbered(from, to int) bool {
	names, below := t.sample[0].numbers(from, to), t.sample[1:]
	if !evenlySpaced(names) {
		return false
	}
	alike, fractions, repeated := 0, false, make([]bool, len(names))
	for _, r := range below {
		values := r.numbers(from, to)
		if evenlySpaced(values) {
			alike++
		}
		for i, value := range values {
			fractions = fractions || hasFraction(r.cell(from+i))
			repeated[i] = repeated[i] || value == names[i]
		}
	}
	fromZero := names[0] == 0 && names[1] == 1
	if len(names) == 2 {
		// Any two numbers are evenly spaced, and 0,1 is usual in a table of bits.
		return fromZero && slices.Contains(repeated, false) && (fractions || len(below) >= minRowsBelow)
	}
	wholeAboveFractions := fractions && !slices.ContainsFunc(t.sample[0].cells[from:to], hasFraction)
	return alike <= len(below)/2 && (fromZero || len(below) >= minRowsBelow) || fromZero && wholeAboveFractions
}

// hasRisingNames reports whether the first row looks like names such as wavelengths or years: its
// numbers rise, and its last cell appears in no later row. Also, either they are far larger than
// every number below, or there are enough rows to show that numbers do not always rise.
func (t *table) hasRisingNames() bool {
	const minNames, farLarger = 3, 10
	first := &t.sample[0]
	last := len(first.cells) - 1
	below := t.sampleCells(last)[1:]
	names := first.numbers(0, last)
	if !rising(names) || slices.Contains(below, first.cell(last)) {
		return false
	}
	isNear := func(value float64) bool { return farLarger*math.Abs(value) >= names[0] }
	return len(below) > 2 && !slices.ContainsFunc(t.sample[1:], func(r row) bool { return slices.ContainsFunc(r.numbers(0, last), isNear) }) ||
		last >= minNames && len(below) >= minRowsBelow && slices.ContainsFunc(t.sample[1:], func(r row) bool { return !rising(r.numbers(0, last)) })
}

// numbers returns the values of the cells in the range [from, to), or nil if any is not a number.
func (r *row) numbers(from, to int) (values []float64) {
	for column := from; column < to; column++ {
		value, ok := anyNumber(r.cell(column))
		if !ok {
			return nil
		}
		values = append(values, value)
	}
	return values
}

// rising reports whether there are two or more values, each above the one before.
func rising(values []float64) bool {
	for i := 1; i < len(values); i++ {
		if values[i] <= values[i-1] {
			return false
		}
	}
	return len(values) > 1
}

func evenlySpaced(values []float64) bool {
	for i := 2; i < len(values); i++ {
		if values[i]-values[i-1] != values[1]-values[0] {
			return false
		}
	}
	return rising(values)
}
