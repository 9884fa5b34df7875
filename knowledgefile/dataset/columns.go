package dataset

import (
	"slices"
	"strconv"
	"strings"

	"golang.org/x/text/unicode/norm"

	"github.com/nmsim/nmsim/knowledgefile"
	"github.com/nmsim/nmsim/registers"
	"github.com/nmsim/nmsim/registers/phrase"
)

// noColumn is the column of labels in a table that has no labels.
const noColumn = -1

// columnsNamed returns the columns with exactly that name or, if there are none, with that name in any letter case.
func (t *table) columnsNamed(name string) (columns []int) {
	for _, key := range []func(string) string{norm.NFC.String, nameKey} {
		want := key(name)
		for column, heading := range t.header {
			if heading != "" && key(heading) == want {
				columns = append(columns, column)
			}
		}
		if columns != nil {
			break
		}
	}
	return columns
}

func (t *table) findName(name string) (int, error) {
	switch columns := t.columnsNamed(name); len(columns) {
	case 0:
		return 0, t.errorf("%w", phrase.UnknownName("column", name, t.header))
	case 1:
		return columns[0], nil
	default:
		return 0, t.errorf("columns %d and %d are both named %s", columns[0]+1, columns[1]+1, quote(name))
	}
}

// find returns the column that the user means by a name or a number.
func (t *table) find(text string) (int, error) {
	text = strings.TrimSpace(text)
	number, err := strconv.Atoi(text)
	switch {
	case err == nil && t.columnsNamed(text) == nil && (number < 1 || number > t.width):
		return 0, t.errorf("it has columns 1 to %d, and no column %d", t.width, number)
	case err == nil && t.columnsNamed(text) == nil:
		return number - 1, nil
	case t.header == nil:
		return 0, t.errorf("it has no header, so give column %s by its number", quote(text))
	case err == nil && number >= 1 && number <= t.width && !slices.Contains(t.columnsNamed(text), number-1):
		t.notef("%s is taken for a column's name, not its number", text)
	}
	return t.findName(text)
}

func findEach(texts []string, find func(string) (int, error)) ([]int, error) {
	columns := make([]int, len(texts))
	for i, text := range texts {
		column, err := find(text)
		if err != nil {
			return nil, err
		}
		columns[i] = column
	}
	return columns, nil
}

func without(columns []int, unwanted ...int) []int {
	return slices.DeleteFunc(slices.Clone(columns), func(column int) bool { return slices.Contains(unwanted, column) })
}

// notIgnored returns the columns of data that the options do not ignore.
func (t *table) notIgnored() ([]int, error) {
	ignored, err := findEach(t.options.Ignore, t.find)
	columns := without(t.columns, ignored...)
	if err == nil && len(columns) == 0 {
		err = t.errorf("no column is left to read")
	}
	return columns, err
}

func (t *table) matchesByName(context *knowledgefile.Context) bool {
	return t.header != nil && context != nil && len(context.Features) > 0
}

// newSet chooses the feature columns for k's context with that NCR, and how their values become
// components. A context that has neurons keeps its scaling, and a new one is scaled to fit the data.
func (t *table) newSet(label int, k *knowledgefile.Knowledge, ncr uint8) (*Set, error) {
	s := &Set{Context: knowledgefile.Context{NCR: ncr, Label: t.columnName(label)}}
	hasNeurons := slices.Contains(k.NCRs(), ncr)
	learned := learnedContext(k, ncr)
	var err error
	s.columns, err = t.featureColumns(label, learned)
	if err != nil {
		return nil, err
	}
	if err := t.checkFeatures(s.columns, label, t.options.Part); err != nil {
		return nil, err
	}
	s.Context.Length = len(s.columns)
	s.Context.Features = t.names(s.columns)
	switch length := k.VectorLength(ncr); {
	case !hasNeurons:
		s.Context.Recipe = t.recipe(s.columns, label)
		t.options.Scale.begin(s)
	case learned != nil && length == len(s.columns):
		s.rule, s.Context = reuse, *learned
		if size := learned.Recipe.Picture; size != (knowledgefile.Size{}) {
			t.notef("the neurons of %s learned pictures, so each row is taken as the greys of one of %v, line by line", registers.DescribeContext(ncr), size)
		}
	// Trailing zeros cannot be told from unused memory in a neuron, so the table may be wider.
	case learned == nil && (len(t.options.Features) > 0 || length == len(s.columns) || length < len(s.columns) && t.mostlyZero(s.columns[len(s.columns)-1])):
		s.rule, s.Context.Recipe = bytesOnly, t.recipe(s.columns, label)
	default:
		advice := "choose the columns with --features and --label"
		switch {
		case learned == nil && length > len(s.columns):
			advice = "they may have learned windows of a signal, or pictures; " + useOwnFormat
		case learned != nil && learned.Recipe.Picture != knowledgefile.Size{}:
			advice = "they learned pictures, not a table"
		}
		return nil, t.errorf("it has %d features, and the neurons of %s hold %d; %s", len(s.columns), registers.DescribeContext(ncr), length, advice)
	}
	return s, nil
}

func (t *table) featureColumns(label int, learned *knowledgefile.Context) ([]int, error) {
	switch {
	case len(t.options.Features) > 0:
		return findEach(t.options.Features, t.find)
	case t.matchesByName(learned):
		return findEach(learned.Features, t.findName)
	}
	columns, err := t.notIgnored()
	if err != nil {
		return nil, err
	}
	columns = without(columns, label)
	if learned != nil {
		return t.featuresByPlace(label, columns, learned)
	}
	return t.withoutCounters(columns)
}

// mostlyZero reports whether at least half of a column's first rows are 0.
func (t *table) mostlyZero(column int) bool {
	zeros := count(t.sampleCells(column), func(cell string) bool {
		value, ok := anyNumber(cell)
		return ok && value == 0
	})
	return 2*zeros >= len(t.sample)
}

func (t *table) checkFeatures(columns []int, label int, part registers.Part) error {
	if len(columns) == 0 {
		return t.errorf("it needs a column of numbers beside the labels, parted by commas, semicolons or tabs; if it has no labels, say so with --no-label")
	}
	if window := t.options.Window.Rows; window*len(columns) > part.Length && len(columns) <= part.Length {
		return t.errorf("a window of %d rows of %s has %d values, and a %s neuron holds %d; the longest --window is %d",
			window, phrase.Plural(len(columns), "column"), window*len(columns), part.Name, part.Length, part.Length/len(columns))
	}
	if len(columns) > part.Length {
		return t.errorf("row %d, %s: there are %d features, and a %s neuron holds %d; choose some with --features",
			t.sample[0].line, t.describeColumn(columns[part.Length]), len(columns), part.Name, part.Length)
	}
	for i, column := range columns {
		if column == label || slices.Contains(columns[:i], column) {
			return t.errorf("%s is used twice", t.describeColumn(column))
		}
	}
	return nil
}

// names returns the columns' names. It returns nil if any name is empty or repeated, because that
// column could not be found again by name.
func (t *table) names(columns []int) []string {
	var names []string
	for _, column := range columns {
		name := t.columnName(column)
		if name == "" || slices.Contains(t.header[:column], name) || slices.Contains(t.header[column+1:], name) {
			if t.header != nil {
				t.notef("%s has no name of its own, so the features will be matched by position", t.describeColumn(column))
			}
			return nil
		}
		names = append(names, name)
	}
	return names
}
