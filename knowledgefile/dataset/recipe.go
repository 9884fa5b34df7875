package dataset

import (
	"slices"

	"github.com/nmsim/nmsim/knowledgefile"
	"github.com/nmsim/nmsim/registers"
	"github.com/nmsim/nmsim/registers/phrase"
)

// plainLayout returns the layout of a table that has its features in order and then its labels.
func plainLayout(length int) *knowledgefile.Columns {
	layout := &knowledgefile.Columns{Count: length + 1, Label: length + 1}
	for i := range length {
		layout.Features = append(layout.Features, i+1)
	}
	return layout
}

// layoutOf returns the layout of the table that a context was learned from.
func layoutOf(learned *knowledgefile.Context) *knowledgefile.Columns {
	if learned.Recipe.Columns == nil {
		return plainLayout(learned.Length)
	}
	return learned.Recipe.Columns
}

// recipe records the positions of the features and the labels. It is empty for the plain layout.
func (t *table) recipe(features []int, label int) knowledgefile.Recipe {
	// The user may have chosen a column that was taken for row numbers.
	columns := without(slices.Compact(slices.Sorted(slices.Values(slices.Concat(t.columns, features, []int{label})))), noColumn)
	layout := &knowledgefile.Columns{Count: len(columns), Label: slices.Index(columns, label) + 1}
	for _, column := range features {
		layout.Features = append(layout.Features, slices.Index(columns, column)+1)
	}
	if plain := plainLayout(len(features)); label != noColumn && layout.Count == plain.Count && slices.Equal(layout.Features, plain.Features) {
		return knowledgefile.Recipe{}
	}
	return knowledgefile.Recipe{Columns: layout}
}

// hasLayoutOf reports whether the table is as wide as the one that was learned,
// and the user has left out none of the columns that were used then.
func (t *table) hasLayoutOf(learned *knowledgefile.Context) bool {
	layout := layoutOf(learned)
	offered, err := t.notIgnored()
	if err != nil || len(t.columns) != layout.Count {
		return false
	}
	left := func(place int) bool { return !slices.Contains(offered, t.columns[place-1]) }
	return (layout.Label == 0 || !left(layout.Label)) && !slices.ContainsFunc(layout.Features, left)
}

// labelAt returns the column where a layout as wide as the table has its labels, or noColumn.
func (t *table) labelAt(layout *knowledgefile.Columns) int {
	if layout.Label == 0 {
		return noColumn
	}
	return t.columns[layout.Label-1]
}

// featuresByPlace finds a context's features at the positions in its recipe. others lists the
// columns that are neither ignored nor the labels.
func (t *table) featuresByPlace(label int, others []int, learned *knowledgefile.Context) ([]int, error) {
	layout := layoutOf(learned)
	var columns []int
	switch {
	case t.hasLayoutOf(learned) && label == t.labelAt(layout):
		columns = t.columns
	case layout.Label == 0 && len(others) == layout.Count:
		columns = others
	case layout.Label != 0 && len(others) == layout.Count-1:
		columns = slices.Insert(slices.Clone(others), layout.Label-1, noColumn)
	case learned.Recipe.Columns == nil:
		return others, nil
	// The file has just the features, unless one of them was the column of row numbers.
	case len(others) == learned.Length && slices.IsSorted(layout.Features) && !t.rowNames:
		return others, nil
	default:
		return nil, t.errorf("it has %s, and %s learned %v; choose the columns with --features and --label",
			phrase.Plural(len(t.columns), "column"), registers.DescribeContext(learned.NCR), layout)
	}
	features := make([]int, len(layout.Features))
	for i, place := range layout.Features {
		features[i] = columns[place-1]
	}
	return features, nil
}
