package dataset

import (
	"slices"

	"github.com/nmsim/nmsim/knowledgefile"
)

// withoutCounters chooses a new context's features among the columns, when the user has not. It leaves out
// a column that plainly holds the rows' numbers or a signal's times, and asks about one that may.
func (t *table) withoutCounters(columns []int) (features []int, err error) {
	for _, column := range columns {
		name, described := t.columnName(column), t.describeColumn(column)
		leads := column == t.columns[0] && len(columns) > 1
		// With no name to go by, only its values show what the first column is.
		bare := leads && t.header == nil && t.isWhole(column)
		switch {
		case t.isSignal() && (t.holdsTimes(column) || leads && name == "" && t.alwaysRises(column)):
			t.notef("%s is taken for the time and left out; --features can name it", described)
			continue
		case bare && t.countsRows(column) && t.alwaysRises(column):
			t.notef("%s is taken for row numbers and left out; --features can name it", described)
			continue
		case suggestsIdentifiers(name), t.header != nil && column == 0 && name == "",
			bare && t.countsRows(column), (bare || leads && t.isSignal()) && t.alwaysRises(column):
			return nil, t.errorf("%s may only identify the rows; leave it out with --ignore, or name it in --features or --label", described)
		case t.options.NoLabel && namesLabels(name):
			return nil, t.errorf("%s seems to hold labels; leave it out with --ignore, or name it in --features", described)
		case len(t.sample) >= minRowsToRise && (t.countsRows(column) || bare && t.distinctCells(column) == len(t.sample)):
			t.notef("%s seems only to count the rows, yet it is a feature; leave it out with --ignore", described)
		}
		features = append(features, column)
	}
	return features, nil
}

// minRowsToRise is the number of rows over which a measurement is unlikely to rise at every one.
const minRowsToRise = 20

// sampleValues returns a column's numbers in the first rows of data, or nil if a cell is no number.
func (t *table) sampleValues(column int) []float64 {
	return (&row{cells: t.sampleCells(column)}).numbers(0, len(t.sample))
}

func (t *table) alwaysRises(column int) bool {
	return len(t.sample) >= minRowsToRise && rising(t.sampleValues(column))
}

// holdsTimes reports whether a column is named like a time, and is text, such as 12:00:01, or numbers that
// seldom fall. A clock may be too coarse to tick in every row, and may start again with each recording.
// A name such as T may also be a slow measurement's, so that column must rise in every row.
func (t *table) holdsTimes(column int) bool {
	name, values, falls := t.columnName(column), t.sampleValues(column), 0
	for i := 1; i < len(values); i++ {
		if values[i] < values[i-1] {
			falls++
		}
	}
	if values == nil {
		return (namesTime(name) || suggestsTime(name)) && count(t.sampleCells(column), numeric) == 0
	}
	return namesTime(name) && falls <= len(values)/minRowsToRise || suggestsTime(name) && rising(values)
}

// countsRows reports whether a column goes up by 1 in each row. In a short table it must start at 0 or 1.
func (t *table) countsRows(column int) bool {
	const minRowsFromOne = 5
	values := t.sampleValues(column)
	if !evenlySpaced(values) || values[1]-values[0] != 1 || !t.isWhole(column) {
		return false
	}
	return len(values) >= minRowsToRise || len(values) >= minRowsFromOne && slices.Contains([]float64{0, 1}, values[0])
}

// checkNoClock refuses a signal's column that only ever rises, whatever its name. Every later value would be new.
func (t *table) checkNoClock(s *Set) error {
	const leastRises = 8
	for i, column := range s.columns {
		rises, falls := 0, false
		for row := 1; row < s.rows && !falls; row++ {
			before, now := s.Vector(row - 1)[i], s.Vector(row)[i]
			rises, falls = rises+int(min(1, now-before)), now < before
		}
		if !falls && rises >= leastRises && s.rows >= minRowsToRise && len(s.columns) > 1 && len(t.options.Features) == 0 {
			return t.errorf("%s never falls, so it may be the time; leave it out with --ignore, or name it in --features", t.describeColumn(column))
		}
	}
	return nil
}

// checkAllNormal refuses a labelled table for a context that takes every example for normal.
func (t *table) checkAllNormal(s *Set, learned knowledgefile.Recipe) error {
	columns, err := t.notIgnored()
	for _, column := range columns {
		if learned.Novelty && !slices.Contains(s.columns, column) && namesLabels(t.columnName(column)) {
			return t.errorf("%s seems to hold labels, and every row would be learned as normal; keep only the normal rows, and leave it out with --ignore", t.describeColumn(column))
		}
	}
	return err
}
