package knowledgefile

import (
	"errors"
	"fmt"
	"slices"
	"strings"

	"github.com/nmsim/nmsim/registers/phrase"
)

// A Recipe says how a context's vectors are made from an input file, so that
// later files are read as the first one was. It has a field for each step.
type Recipe struct {
	// Columns is nil if the table had its features in order, and then its labels.
	Columns *Columns `json:"columns,omitempty"`
	// Window is zero if each row of the table was one vector.
	Window Window `json:"window,omitzero"`
	// Picture is zero unless the vectors are pictures.
	Picture Size `json:"picture,omitzero"`
	// Novelty is set if the examples had no labels, and were all learned as normal.
	Novelty bool `json:"novelty,omitempty"`
	// Saturates is set if the user chose the scaling's range, so that a value beyond it simply counts as its end.
	Saturates bool `json:"saturates,omitempty"`
}

// Columns is the layout of the table that was learned. Columns are counted from
// 1, without empty margins and row numbers.
type Columns struct {
	Count    int   `json:"count"`
	Features []int `json:"features"`
	Label    int   `json:"label,omitempty"` // 0 if there were no labels
}

// A Window cuts a signal into vectors. A vector holds the features of its first row, then those of the next, and so on.
type Window struct {
	Rows int `json:"rows"`
	Step int `json:"step"` // the rows from the start of one window to the start of the next
}

// A Size is that to which pictures are averaged. A vector holds the grey levels row by row from the top left, with 0 for black.
type Size struct {
	Width  int `json:"width"`
	Height int `json:"height"`
}

func (s Size) String() string { return fmt.Sprintf("%dx%d", s.Width, s.Height) }

func (c *Columns) String() string {
	if c.Label == 0 {
		return fmt.Sprintf("features from columns %d of %d", c.Features, c.Count)
	}
	return fmt.Sprintf("features from columns %d and labels from column %d of %d", c.Features, c.Label, c.Count)
}

func (r Recipe) String() string {
	var steps []string
	if r.Columns != nil {
		steps = append(steps, r.Columns.String())
	}
	if r.Window != (Window{}) {
		steps = append(steps, fmt.Sprintf("windows of %s, in steps of %d", phrase.Plural(r.Window.Rows, "row"), r.Window.Step))
	}
	if r.Picture != (Size{}) {
		steps = append(steps, fmt.Sprintf("pictures averaged to %v in grey", r.Picture))
	}
	if r.Saturates {
		steps = append(steps, "values beyond the range taken for its ends")
	}
	if r.Novelty {
		steps = append(steps, "every example taken for normal")
	}
	return strings.Join(steps, "; ")
}

// Row describes one row of a context's windows: its features are the table's columns.
// A context with no windows is returned as it is.
func (c Context) Row() Context {
	if c.Recipe.Window.Rows == 0 {
		return c
	}
	c.Length /= c.Recipe.Window.Rows
	c.Scaling = c.Scaling[:min(c.Length, len(c.Scaling))]
	c.Features = slices.Clone(c.Features[:min(c.Length, len(c.Features))])
	for i, name := range c.Features {
		c.Features[i] = strings.TrimSuffix(name, "[0]")
	}
	c.Recipe.Window = Window{}
	return c
}

// Windowed is the inverse of [Context.Row]. A column named x gives the features x[0], x[1] and so on, all with its scaling.
func (c Context) Windowed(w Window) Context {
	var features []string
	for row := range w.Rows {
		for _, name := range c.Features {
			features = append(features, fmt.Sprintf("%s[%d]", name, row))
		}
	}
	if len(c.Scaling) > 0 {
		c.Scaling = slices.Repeat(c.Scaling, w.Rows)
	}
	c.Length, c.Features, c.Recipe.Window = c.Length*w.Rows, features, w
	return c
}

func (r Recipe) clone() Recipe {
	if r.Columns != nil {
		r.Columns = &Columns{r.Columns.Count, slices.Clone(r.Columns.Features), r.Columns.Label}
	}
	return r
}

func (c *Context) validateRecipe() error {
	r := c.Recipe
	if size := r.Picture; size != (Size{}) {
		if min(size.Width, size.Height) < 1 || size.Width*size.Height != c.Length {
			return fmt.Errorf("its recipe has pictures of %v for a length of %d", size, c.Length)
		}
		if r.Columns != nil || r.Window != (Window{}) || len(c.Scaling) > 0 {
			return errors.New("its recipe has pictures, which take no columns, window or scaling")
		}
	}
	if w := r.Window; w != (Window{}) {
		if min(w.Rows, w.Step) < 1 || c.Length%w.Rows != 0 {
			return fmt.Errorf("its recipe has windows of %d rows in steps of %d, for a length of %d", w.Rows, w.Step, c.Length)
		}
		if !slices.Equal(c.Row().Windowed(w).Scaling, c.Scaling) {
			return errors.New("the rows of its window are not all scaled alike")
		}
	}
	if r.Columns == nil {
		return nil
	}
	return r.Columns.validate(c.Row().Length, r.Novelty)
}

func (c *Columns) validate(length int, unlabelled bool) error {
	if len(c.Features) != length {
		return fmt.Errorf("its recipe has %d features for a length of %d", len(c.Features), length)
	}
	used := slices.Clone(c.Features)
	if c.Label != 0 || !unlabelled {
		used = append(used, c.Label)
	}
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
