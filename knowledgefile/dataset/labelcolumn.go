package dataset

import (
	"math"
	"slices"

	"github.com/nmsim/nmsim/knowledgefile"
)

// labelToLearn gives the column of labels: the chosen one, or the one that a
// context was learned from before, or the last. The context may be nil. If the
// last is in doubt it gives an error, and table.read does if the later rows raise one.
func (t *table) labelToLearn(learned *knowledgefile.Context) (int, error) {
	if t.options.Label != "" {
		return t.find(t.options.Label)
	}
	if column, found, err := t.learnedLabel(learned); found || err != nil {
		return column, err
	}
	columns, err := t.offered()
	if err != nil {
		return 0, err
	}
	candidates, err := t.unchosen(columns)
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
	for i, cell := range t.sampled(last) {
		if err := t.checkNoMeasurement(cell, t.sample[i].line, last); err != nil {
			return 0, err
		}
	}
	if rival := t.rivalByName(candidates); rival != noColumn {
		return 0, t.askBetween(rival, last)
	}
	if len(candidates) > 1 && t.inSeries(last) && t.isWhole(last) {
		return 0, t.errorf("the last, %s, is named like the features before it; name the labels' column with --label", t.describe(last))
	}
	if rival := t.rivalAmongSpare(candidates); len(t.options.Features) > 0 && rival != noColumn {
		return 0, t.askBetween(rival, last)
	}
	t.labelGuessed = true
	return last, nil
}

// learnedLabel finds the column that held a context's labels, by its name or its place.
func (t *table) learnedLabel(learned *knowledgefile.Context) (column int, found bool, err error) {
	switch {
	case learned == nil:
		return 0, false, nil
	case len(t.named(learned.Label)) == 1, t.named(learned.Label) != nil && t.matchesByName(learned):
		column, err = t.findName(learned.Label)
		return column, true, err
	case t.matchesByName(learned) || !t.hasLayoutOf(learned):
		return 0, false, nil
	}
	column = t.columns[layoutOf(learned).Label-1]
	if i := slices.IndexFunc(t.header, namesLabels); i >= 0 && i != column && !suggestsLabels(t.columnName(column)) && t.columnName(column) != learned.Label {
		return 0, false, t.errorf("the labels could be in %s or in %s, where they were for learning; say which with --label", t.describe(i), t.describe(column))
	}
	return column, true, nil
}

// onlyPossibleLabel gives the one column that is named like labels, if it holds
// words and so can be no feature, while the last holds measurements and so can be no label.
func (t *table) onlyPossibleLabel(columns []int) int {
	named := slices.DeleteFunc(slices.Clone(columns), func(column int) bool { return !suggestsLabels(t.columnName(column)) })
	if len(named) == 1 && count(t.sampled(named[0]), numeric) == 0 && slices.ContainsFunc(t.sampled(columns[len(columns)-1]), hasFraction) {
		return named[0]
	}
	return noColumn
}

// unchosen gives those of the columns that the user has not named as features.
func (t *table) unchosen(columns []int) ([]int, error) {
	chosen, err := findEach(t.options.Features, t.find)
	return without(columns, chosen...), err
}

func (t *table) checkNoMeasurement(cell string, line, column int) error {
	if hasFraction(cell) {
		return t.errorf("row %d, %s: %s looks like a measurement, not a label; name the labels' column with --label", line, t.describe(column), quote(cell))
	}
	return nil
}

func (t *table) askBetween(rival, last int) error {
	return t.errorf("the labels could be in %s or in the last, %s; say which with --label", t.describe(rival), t.describe(last))
}

// rivalByName gives a column that is named as much like the labels as the last
// one is, or that stands alone beside a series such as p0, p1, p2.
func (t *table) rivalByName(columns []int) int {
	last, others := columns[len(columns)-1], columns[:len(columns)-1]
	isRival := suggestsLabels
	if suggestsLabels(t.columnName(last)) {
		isRival = namesLabels
	}
	if i := slices.IndexFunc(others, func(column int) bool { return isRival(t.columnName(column)) }); i >= 0 {
		return others[i]
	}
	apart := slices.DeleteFunc(slices.Clone(others), t.inSeries)
	if len(apart) == 1 && t.inSeries(last) && t.isWhole(last) {
		return apart[0]
	}
	return noColumn
}

func (t *table) inSeries(column int) bool {
	series := seriesOf(t.columnName(column))
	return series != "" && count(t.header, func(name string) bool { return seriesOf(name) == series }) > 1
}

// isWhole reports whether a column's first rows are all whole numbers.
func (t *table) isWhole(column int) bool {
	return !slices.ContainsFunc(t.sampled(column), func(cell string) bool { return !numeric(cell) || hasFraction(cell) })
}

// checkGuess holds all the rows against the guess that a column has the labels.
func (t *table) checkGuess(column int, labels *labelColumn, s *Set) error {
	const fewestRows = 10
	for i, text := range labels.texts {
		if err := t.checkNoMeasurement(text, labels.lines[i], column); err != nil {
			return err
		}
	}
	rows, different := len(labels.rows), len(labels.texts)
	named, numbers := suggestsLabels(t.columnName(column)), count(labels.texts, numeric) == different
	switch {
	case rows == 1:
	case different == rows, !named && rows >= fewestRows && different > rows/2:
		return t.errorf("%s has %d different values in %d rows, so it may not hold the labels; name their column with --label", t.describe(column), different, rows)
	case named:
	case different == 1 && numbers:
		return t.errorf("%s is %s in every row, so it may not hold the labels; name their column with --label", t.describe(column), labels.texts[0])
	case different == 1:
		t.notef("every row has the label %s, from %s; --label names another column", quote(labels.texts[0]), t.describe(column))
	case numbers && len(t.options.Features) == 0:
		if rival := t.rivalByValues(s, different); rival != noColumn {
			return t.askBetween(rival, column)
		}
	}
	return nil
}

// couldHoldLabels leaves out measurements. With no header, only the first column is a usual place for labels.
func (t *table) couldHoldLabels(column int) bool {
	return (t.header != nil || column == t.columns[0]) && !t.inSeries(column) && !slices.ContainsFunc(t.sampled(column), hasFraction)
}

// rivalAmongSpare is rivalByValues for columns that will not be read, so it goes by the first rows.
func (t *table) rivalAmongSpare(spare []int) int {
	last := spare[len(spare)-1]
	if suggestsLabels(t.columnName(last)) || !t.isWhole(last) {
		return noColumn
	}
	for _, column := range spare {
		if different := t.different(column); t.couldHoldLabels(column) && different > 1 && different < t.different(last) {
			return column
		}
	}
	return noColumn
}

// rivalByValues gives a feature of whole numbers that varies, but takes fewer values
// than the labels do.
func (t *table) rivalByValues(s *Set, labels int) int {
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
