package knowledgefile

import (
	"fmt"
	"slices"
)

// A Recipe says how a context's vectors are made from an input file, so that
// later files are read as the first one was. It has a field for each step.
type Recipe struct {
	// Columns is nil if the table had its features in order, and then its labels.
	Columns *Columns `json:"columns,omitempty"`
}

// Columns is the layout of the table that was learned. Columns are counted from
// 1, without empty margins and row numbers.
type Columns struct {
	Count    int   `json:"count"`
	Features []int `json:"features"`
	Label    int   `json:"label"`
}

func (r Recipe) String() string {
	if r.Columns == nil {
		return ""
	}
	return fmt.Sprintf("features from columns %d and labels from column %d of %d", r.Columns.Features, r.Columns.Label, r.Columns.Count)
}

func (r Recipe) clone() Recipe {
	if r.Columns != nil {
		r.Columns = &Columns{r.Columns.Count, slices.Clone(r.Columns.Features), r.Columns.Label}
	}
	return r
}

func (r Recipe) validate(length int) error {
	c := r.Columns
	if c == nil {
		return nil
	}
	if len(c.Features) != length {
		return fmt.Errorf("its recipe has %d features for a length of %d", len(c.Features), length)
	}
	used := append(slices.Clone(c.Features), c.Label)
	for i, column := range used {
		if column < 1 || column > c.Count || slices.Contains(used[:i], column) {
			return fmt.Errorf("column %d of its recipe is used twice, or is not from 1 to %d", column, c.Count)
		}
	}
	return nil
}

func (d *Description) hasRecipe() bool {
	return slices.ContainsFunc(d.Contexts, func(c Context) bool { return c.Recipe != Recipe{} })
}
