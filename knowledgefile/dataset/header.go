package dataset

import "slices"

// fewestBelow is how many rows it takes to show that the one above them is unlike them.
const fewestBelow = 10

// couldBeHeader reports whether a first row with numbers in it may yet be the columns' names.
func (t *table) couldBeHeader() bool {
	return len(t.sample) > 1 && (t.hasLoneWord() || t.hasNumberedColumns() || t.hasRisingNames())
}

// hasLoneWord looks in the first row for a word that no row below repeats: one
// that is usual for the labels' column, or the last cell above a column of numbers.
func (t *table) hasLoneWord() bool {
	first := t.sample[0].cells
	for column, cell := range first {
		if !suggestsLabels(cell) {
			continue
		}
		if below := t.sampled(column)[1:]; !slices.Contains(below, cell) && (namesLabels(cell) || len(below) >= fewestBelow) {
			return true
		}
	}
	last := len(first) - 1
	below := t.sampled(last)[1:]
	return len(below) >= fewestBelow && !numeric(first[last]) && count(below, numeric) == len(below)
}

// hasNumberedColumns looks for names in even steps, such as the 0,1,2,3 that pandas
// writes. The labels' column, at either end, may have any name.
func (t *table) hasNumberedColumns() bool {
	width := len(t.sample[0].cells)
	return t.isNumbered(0, width-1) || t.isNumbered(1, width) || t.isNumbered(1, width-1)
}

// isNumbered is hasNumberedColumns for the columns from one up to another.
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
		return fromZero && slices.Contains(repeated, false) && (fractions || len(below) >= fewestBelow)
	}
	wholeAboveFractions := fractions && !slices.ContainsFunc(t.sample[0].cells[from:to], hasFraction)
	return alike <= len(below)/2 && (fromZero || len(below) >= fewestBelow) || fromZero && wholeAboveFractions
}

// hasRisingNames looks for names such as wavelengths: they rise, as not all rows
// below do, and the last cell is like none below it.
func (t *table) hasRisingNames() bool {
	const fewestNames = 3
	first := &t.sample[0]
	last := len(first.cells) - 1
	below := t.sampled(last)[1:]
	return last >= fewestNames && len(below) >= fewestBelow && !slices.Contains(below, first.cell(last)) &&
		rising(first.numbers(0, last)) && slices.ContainsFunc(t.sample[1:], func(r row) bool { return !rising(r.numbers(0, last)) })
}

// numbers gives the values of the cells from one column up to another, or nil if any is no number.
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
