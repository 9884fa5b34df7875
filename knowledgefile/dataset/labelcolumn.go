package dataset

import (
	"cmp"
	"math"
	"slices"

	"github.com/nmsim/nmsim/knowledgefile"
)

// labelToLearn returns the column of labels: the one in the options, or the one that the context
// learned before, or else the last. The context may be nil. If the first rows make the last column
// doubtful, it returns an error. checkGuess later makes further tests on all the rows.
func (t *table) labelToLearn(learned *knowledgefile.Context) (int, error) {
	switch {
	case t.options.NoLabel:
		return noColumn, nil
	case t.options.Label != "":
		return t.find(t.options.Label)
	}
	if column, found, err := t.learnedLabel(learned); found || err != nil {
		return column, err
	}
	columns, candidates, err := t.labelCandidates()
	if err != nil {
		return 0, err
	}
	if len(candidates) == 0 {
		return 0, t.errorf("every column is a feature, so none is left for the labels")
	}
	last := candidates[len(candidates)-1]
	if len(candidates) > 1 && last != columns[len(columns)-1] {
		return 0, t.errorf("the last column is a feature; name the labels' column with --label")
	}
	if column := t.onlyPossibleLabel(candidates); column != noColumn {
		t.labelGuessed = true
		return column, nil
	}
	for i, cell := range t.sampleCells(last) {
		if err := t.checkNoMeasurement(cell, t.sample[i].line, last); err != nil {
			return 0, err
		}
	}
	if rival := t.otherLabelByName(candidates); rival != noColumn {
		return 0, t.ambiguousLabelError(rival, last)
	}
	if namesPartition(t.columnName(last)) {
		return 0, t.errorf("the last, %s, seems to divide the rows for testing; name the labels' column with --label", t.describeColumn(last))
	}
	if len(candidates) > 1 && t.isInSeries(last) && t.isWhole(last) {
		return 0, t.errorf("the last, %s, is named like the features before it; name the labels' column with --label", t.describeColumn(last))
	}
	if rival := t.otherLabelAmongUnread(candidates); len(t.options.Features) > 0 && rival != noColumn {
		return 0, t.ambiguousLabelError(rival, last)
	}
	t.labelGuessed = true
	return last, nil
}

// learnedLabel finds the column that held a context's labels, by its name or its place.
func (t *table) learnedLabel(learned *knowledgefile.Context) (column int, found bool, err error) {
	switch {
	case learned == nil || layoutOf(learned).Label == 0:
		return 0, false, nil
	case len(t.columnsNamed(learned.Label)) == 1, t.columnsNamed(learned.Label) != nil && t.matchesByName(learned):
		column, err = t.findName(learned.Label)
		return column, true, err
	case t.matchesByName(learned) || !t.hasLayoutOf(learned):
		return 0, false, nil
	}
	column = t.labelAt(layoutOf(learned))
	if i := slices.IndexFunc(t.header, namesLabels); i >= 0 && i != column && !suggestsLabels(t.columnName(column)) && t.columnName(column) != learned.Label {
		return 0, false, t.errorf("the labels could be in %s or in %s, where they were for learning; say which with --label", t.describeColumn(i), t.describeColumn(column))
	}
	return column, true, nil
}

// onlyPossibleLabel returns the only column that is named like labels, provided that it holds words
// and the last column holds fractions. Words cannot be features, and fractions cannot be labels.
func (t *table) onlyPossibleLabel(columns []int) int {
	named := slices.DeleteFunc(slices.Clone(columns), func(column int) bool { return !suggestsLabels(t.columnName(column)) })
	if len(named) == 1 && count(t.sampleCells(named[0]), numeric) == 0 && slices.ContainsFunc(t.sampleCells(columns[len(columns)-1]), hasFraction) {
		return named[0]
	}
	return noColumn
}

// labelCandidates returns the columns that are not ignored, and those of them that are not named as features.
func (t *table) labelCandidates() (columns, candidates []int, err error) {
	columns, err = t.notIgnored()
	features, featuresErr := findEach(t.options.Features, t.find)
	return columns, without(columns, features...), cmp.Or(err, featuresErr)
}

func (t *table) checkNoMeasurement(cell string, line, column int) error {
	if hasFraction(cell) {
		return t.errorf("row %d, %s: %s looks like a measurement, not a label; name the labels' column with --label, or say that there is none with --no-label", line, t.describeColumn(column), quote(cell))
	}
	return nil
}

func (t *table) ambiguousLabelError(rival, last int) error {
	return t.errorf("the labels could be in %s or in the last, %s; say which with --label", t.describeColumn(rival), t.describeColumn(last))
}

// otherLabelByName returns a column whose name suggests labels at least as much as the last column's
// does, or the only column outside a series such as p0, p1, p2.
func (t *table) otherLabelByName(columns []int) int {
	last, others := columns[len(columns)-1], columns[:len(columns)-1]
	isRival := suggestsLabels
	if suggestsLabels(t.columnName(last)) {
		isRival = namesLabels
	}
	if i := slices.IndexFunc(others, func(column int) bool { return isRival(t.columnName(column)) }); i >= 0 {
		return others[i]
	}
	apart := slices.DeleteFunc(slices.Clone(others), t.isInSeries)
	if len(apart) == 1 && t.isInSeries(last) && t.isWhole(last) {
		return apart[0]
	}
	return noColumn
}

func (t *table) isInSeries(column int) bool {
	series := seriesOf(t.columnName(column))
	return series != "" && count(t.header, func(name string) bool { return seriesOf(name) == series }) > 1
}

// isWhole reports whether a column's first rows are all whole numbers.
func (t *table) isWhole(column int) bool {
	return !slices.ContainsFunc(t.sampleCells(column), func(cell string) bool { return !numeric(cell) || hasFraction(cell) })
}

// checkGuess tests, on all the rows, the guess that a column holds the labels.
func (t *table) checkGuess(column int, labels *labelColumn, s *Set) error {
	const minRows = 10
	for i, text := range labels.texts {
		if err := t.checkNoMeasurement(text, labels.lines[i], column); err != nil {
			return err
		}
	}
	rows, different := len(labels.rows), len(labels.texts)
	named, numbers := suggestsLabels(t.columnName(column)), count(labels.texts, numeric) == different
	switch {
	case rows == 1:
	case different == rows, !named && rows >= minRows && different > rows/2:
		return t.errorf("%s has %d different values in %d rows, so it may not hold the labels; name their column with --label, or say that there is none with --no-label", t.describeColumn(column), different, rows)
	case named:
	case different == 1 && numbers:
		return t.errorf("%s is %s in every row, so it may not hold the labels; name their column with --label", t.describeColumn(column), labels.texts[0])
	case different == 1:
		t.notef("every row has the label %s, from %s; --label names another column", quote(labels.texts[0]), t.describeColumn(column))
	case numbers && len(t.options.Features) == 0:
		if rival := t.otherLabelByValues(s, different); rival != noColumn {
			return t.ambiguousLabelError(rival, column)
		}
	}
	return nil
}

// couldHoldLabels reports whether a column is neither fractions nor part of a series. In a table with
// no header, only the first column qualifies.
func (t *table) couldHoldLabels(column int) bool {
	return (t.header != nil || column == t.columns[0]) && !t.isInSeries(column) && !slices.ContainsFunc(t.sampleCells(column), hasFraction)
}

// otherLabelAmongUnread is like otherLabelByValues for the columns that will not be read. It sees only the first rows.
func (t *table) otherLabelAmongUnread(spare []int) int {
	last := spare[len(spare)-1]
	if suggestsLabels(t.columnName(last)) || !t.isWhole(last) {
		return noColumn
	}
	for _, column := range spare {
		if different := t.distinctCells(column); t.couldHoldLabels(column) && different > 1 && different < t.distinctCells(last) {
			return column
		}
	}
	return noColumn
}

// otherLabelByValues returns a feature of whole numbers that varies, but has fewer distinct values than the labels.
func (t *table) otherLabelByValues(s *Set, labels int) int {
	for i, column := range s.columns {
		if !t.couldHoldLabels(column) {
			continue
		}
		var seen [math.MaxUint8 + 1]bool
		different := 0
		for row := 0; row < s.Len() && different < labels; row++ {
			if component := s.Vector(row)[i]; !seen[component] {
				seen[component] = true
				different++
			}
		}
		if different > 1 && different < labels {
			return column
		}
	}
	return noColumn
}
