package dataset

import (
	"slices"

	"github.com/nmsim/nmsim/knowledgefile"
)

// labelToCheck gives the column of labels to check k's answers against, or noColumn.
// It is the chosen one, or the one that was learned, or else one that is no feature.
func (t *table) labelToCheck(k *knowledgefile.Knowledge, ncr uint8) (int, error) {
	context := k.Context(ncr)
	switch {
	case t.options.NoLabel:
		return noColumn, nil
	case t.options.Label != "":
		return t.find(t.options.Label)
	}
	columns, err := t.offered()
	if err != nil {
		return 0, err
	}
	spare, err := t.unchosen(columns)
	if err != nil {
		return 0, err
	}
	column, found, err := t.learnedLabel(context)
	switch {
	case err != nil:
		return 0, err
	case found && slices.Contains(spare, column) && slices.ContainsFunc(t.sampled(column), filled):
		// A place alone proves little: the file could have serial numbers in front, and no labels.
		if cells := t.sampled(column); t.columnName(column) == "" && count(cells, numeric) > 0 && !knownLabels(k).knowsAny(cells) {
			return 0, t.errorf("%s holds none of the labels that were learned; name the labels' column with --label, or the features with --features and --no-label", t.describe(column))
		}
		return column, nil
	case found && t.columnName(column) != "":
		return noColumn, nil
	case len(t.options.Features) > 0 || t.matchesByName(context):
		return t.spareLabel(slices.DeleteFunc(spare, func(column int) bool { return t.isFeature(column, k) }), k)
	case found:
		return noColumn, t.errorf("%s is empty where the labels were; leave it out with --ignore", t.describe(column))
	case len(columns) <= k.VectorLength(ncr):
		return noColumn, nil
	}
	return t.labelByPosition(columns, k, context)
}

// spareLabel looks for labels among the columns that are no features. Those may
// also hold anything else, such as serial numbers.
func (t *table) spareLabel(spare []int, k *knowledgefile.Knowledge) (int, error) {
	known := knownLabels(k)
	likely := slices.DeleteFunc(spare, func(column int) bool { return !known.knowsAny(t.sampled(column)) })
	named := slices.DeleteFunc(slices.Clone(likely), func(column int) bool { return !suggestsLabels(t.columnName(column)) })
	switch {
	case len(likely) == 0:
		return noColumn, nil
	case len(named) == 1:
		return named[0], nil
	case len(likely) == 1 && !t.isWhole(likely[0]), t.header == nil && slices.Equal(likely, t.columns[len(t.columns)-1:]):
		return likely[0], nil
	}
	return 0, t.askIfLabels(likely[len(likely)-1])
}

// labelByPosition decides about the last column of a table that is wider than the vectors.
func (t *table) labelByPosition(columns []int, k *knowledgefile.Knowledge, context *knowledgefile.Context) (int, error) {
	last := columns[len(columns)-1]
	cells, known := t.sampled(last), knownLabels(k)
	if rival := t.rivalByName(columns); rival != noColumn {
		return 0, t.askBetween(rival, last)
	}
	switch {
	case count(cells, numeric) == 0 || suggestsLabels(t.columnName(last)):
		return last, nil
	case context == nil:
		// Neurons do not show the zeros at the end of their vectors, so this could be a feature.
		if count(cells, known.knows) <= len(cells)/2 {
			return 0, t.askIfLabels(last)
		}
	case len(columns) == layoutOf(context).Count-1 && len(columns) == context.Length+1:
		// The file lacks either the labels or the one column that was left out.
		return 0, t.askIfLabels(last)
	case len(columns) == layoutOf(context).Count-1:
		return noColumn, nil
	}
	return last, nil
}

func (t *table) askIfLabels(column int) error {
	return t.errorf("%s may or may not hold labels; say which with --label or --no-label", t.describe(column))
}

func (t *table) isFeature(column int, k *knowledgefile.Knowledge) bool {
	key := nameKey(t.columnName(column))
	return key != "" && slices.ContainsFunc(k.Contexts, func(c knowledgefile.Context) bool {
		return slices.ContainsFunc(c.Features, func(name string) bool { return nameKey(name) == key })
	})
}
