package dataset

import (
	"slices"

	"github.com/nmsim/nmsim/knowledgefile"
)

// labelToCheck returns the column of labels in a table of queries, or noColumn. It is the one in
// the options, or the one that was learned, or else one that is not a feature.
func (t *table) labelToCheck(k *knowledgefile.Knowledge, ncr uint8) (int, error) {
	context := k.Context(ncr)
	switch {
	case t.options.NoLabel:
		return noColumn, nil
	case t.options.Label != "":
		return t.find(t.options.Label)
	}
	columns, spare, err := t.labelCandidates()
	if err != nil {
		return 0, err
	}
	column, found, err := t.learnedLabel(context)
	switch {
	case err != nil:
		return 0, err
	case found && slices.Contains(spare, column) && slices.ContainsFunc(t.sampleCells(column), filled):
		// The position alone proves little: the file could have serial numbers in front, and no labels.
		if cells := t.sampleCells(column); t.columnName(column) == "" && count(cells, numeric) > 0 && !knownLabels(k).knowsAny(cells) {
			return 0, t.errorf("%s holds none of the labels that were learned; name the labels' column with --label, or the features with --features and --no-label", t.describeColumn(column))
		}
		return column, nil
	case found && t.columnName(column) != "":
		return noColumn, nil
	case len(t.options.Features) > 0 || t.matchesByName(context):
		return t.labelAmongUnread(slices.DeleteFunc(spare, func(column int) bool { return t.isFeature(column, k) }), k, recipeOf(k, ncr).Novelty)
	case found:
		return noColumn, t.errorf("%s is empty where the labels were; leave it out with --ignore", t.describeColumn(column))
	case len(columns) <= k.VectorLength(ncr), context != nil && layoutOf(context).Label == 0 && t.hasLayoutOf(context) && !suggestsLabels(t.columnName(columns[len(columns)-1])):
		return noColumn, nil
	}
	return t.labelByPosition(columns, k, context)
}

// labelAmongUnread looks for labels among the columns that are not features. These may also hold
// other things, such as serial numbers.
func (t *table) labelAmongUnread(spare []int, k *knowledgefile.Knowledge, novelty bool) (int, error) {
	known := knownLabels(k)
	likely := slices.DeleteFunc(spare, func(column int) bool {
		// A recording to be checked for novelty may begin with a long fault.
		return !known.knowsAny(t.sampleCells(column)) && (!novelty || !namesLabels(t.columnName(column)))
	})
	named := slices.DeleteFunc(slices.Clone(likely), func(column int) bool { return !suggestsLabels(t.columnName(column)) })
	switch {
	case len(likely) == 0:
		return noColumn, nil
	case len(named) == 1:
		return named[0], nil
	case len(likely) == 1 && !t.isWhole(likely[0]), t.header == nil && slices.Equal(likely, t.columns[len(t.columns)-1:]):
		return likely[0], nil
	}
	return 0, t.maybeLabelsError(likely[len(likely)-1])
}

// labelByPosition decides whether the last column holds labels, in a table that is wider than the vectors.
func (t *table) labelByPosition(columns []int, k *knowledgefile.Knowledge, context *knowledgefile.Context) (int, error) {
	last := columns[len(columns)-1]
	cells, known := t.sampleCells(last), knownLabels(k)
	if rival := t.otherLabelByName(columns); rival != noColumn {
		return 0, t.ambiguousLabelError(rival, last)
	}
	switch {
	case count(cells, numeric) == 0 || suggestsLabels(t.columnName(last)):
		return last, nil
	case context == nil:
		// Trailing zeros cannot be told from unused memory in a neuron, so this could be a feature.
		if count(cells, known.knows) <= len(cells)/2 {
			return 0, t.maybeLabelsError(last)
		}
	case len(columns) == layoutOf(context).Count-1 && len(columns) == context.Length+1:
		// The file lacks either the labels or the one column that was left out.
		return 0, t.maybeLabelsError(last)
	case len(columns) == layoutOf(context).Count-1:
		return noColumn, nil
	}
	return last, nil
}

func (t *table) maybeLabelsError(column int) error {
	return t.errorf("%s may or may not hold labels; say which with --label or --no-label", t.describeColumn(column))
}

func (t *table) isFeature(column int, k *knowledgefile.Knowledge) bool {
	key := nameKey(t.columnName(column))
	return key != "" && slices.ContainsFunc(k.Contexts, func(c knowledgefile.Context) bool {
		return slices.ContainsFunc(c.Features, func(name string) bool { return nameKey(name) == key })
	})
}
