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

// NoColumn stands for the label's column in a table that has none.
const NoColumn = -1

// A Choice is what the user said of the columns, each by name or by number from 1.
type Choice struct {
	Label    string
	NoLabel  bool
	Features []string
	Ignore   []string
}

// named gives the columns with a name: as it is spelt if there are any, and else in any letter case.
func (t *Table) named(name string) (columns []int) {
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

func (t *Table) findName(name string) (int, error) {
	switch columns := t.named(name); len(columns) {
	case 0:
		return 0, t.errorf("%w", phrase.UnknownName("column", name, t.header))
	case 1:
		return columns[0], nil
	default:
		return 0, t.errorf("columns %d and %d are both named %s", columns[0]+1, columns[1]+1, quote(name))
	}
}

// find gives the column that the user means by a name or a number.
func (t *Table) find(text string) (int, error) {
	text = strings.TrimSpace(text)
	number, err := strconv.Atoi(text)
	switch {
	case err == nil && t.named(text) == nil && (number < 1 || number > t.width):
		return 0, t.errorf("it has columns 1 to %d, and no column %d", t.width, number)
	case err == nil && t.named(text) == nil:
		return number - 1, nil
	case t.header == nil:
		return 0, t.errorf("it has no header, so give column %s by its number", quote(text))
	case err == nil && number >= 1 && number <= t.width && !slices.Contains(t.named(text), number-1):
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

// offered gives the columns that the user has not said to ignore.
func (t *Table) offered(c Choice) ([]int, error) {
	ignored, err := findEach(c.Ignore, t.find)
	columns := without(t.columns, ignored...)
	if err == nil && len(columns) == 0 {
		err = t.errorf("no column is left to read")
	}
	return columns, err
}

// VectorLength is that of a context's vectors. If k does not describe them, it
// is the least that they can have: as far as any of its neurons holds data.
func VectorLength(k *knowledgefile.Knowledge, ncr uint8) int {
	if context := k.Context(ncr); context != nil {
		return context.Length
	}
	length := 1
	for i := range k.Records {
		if k.Records[i].NCR == ncr {
			length = max(length, len(knowledgefile.Used(&k.Records[i])))
		}
	}
	return length
}

func (t *Table) matchesByName(context *knowledgefile.Context) bool {
	return t.header != nil && context != nil && len(context.Features) > 0
}

// Features picks the columns of the vectors for k's context with that NCR, and
// how they become components: as before if it has neurons, and else to fit the data.
func (t *Table) Features(c Choice, label int, k *knowledgefile.Knowledge, ncr uint8, part registers.Part) (*Vectors, error) {
	v := &Vectors{Context: knowledgefile.Context{NCR: ncr, Label: t.Name(label)}}
	taught := slices.Contains(k.NCRs(), ncr)
	var learned *knowledgefile.Context
	if taught {
		learned = k.Context(ncr)
	}
	var err error
	if v.columns, err = t.featureColumns(c, label, learned); err != nil {
		return nil, err
	}
	if err := t.checkFeatures(v.columns, label, part); err != nil {
		return nil, err
	}
	v.Context.Length = len(v.columns)
	v.Context.Features = t.names(v.columns)
	switch length := VectorLength(k, ncr); {
	case !taught:
		v.rule, v.Context.Recipe = fit, t.recipe(v.columns, label)
	case learned != nil && length == len(v.columns):
		v.rule, v.Context = reuse, *learned
	// Neurons do not show the zeros at the end of their vectors, so the table may be wider by those.
	case learned == nil && (len(c.Features) > 0 || length == len(v.columns) || length < len(v.columns) && t.mostlyZero(v.columns[len(v.columns)-1])):
		v.rule, v.Context.Recipe = bytesOnly, t.recipe(v.columns, label)
	default:
		return nil, t.errorf("it has %d features, and the neurons of %s hold %d; choose the columns with --features and --label",
			len(v.columns), registers.DescribeContext(ncr), length)
	}
	return v, nil
}

func (t *Table) featureColumns(c Choice, label int, learned *knowledgefile.Context) ([]int, error) {
	switch {
	case len(c.Features) > 0:
		return findEach(c.Features, t.find)
	case t.matchesByName(learned):
		return findEach(learned.Features, t.findName)
	}
	columns, err := t.offered(c)
	if err != nil {
		return nil, err
	}
	columns = without(columns, label)
	if learned != nil {
		return t.featuresByPlace(c, label, columns, learned)
	}
	for _, column := range columns {
		switch {
		case suggestsIdentifiers(t.Name(column)), t.header != nil && column == 0 && t.Name(column) == "":
			return nil, t.errorf("%s may only identify the rows; leave it out with --ignore, or name it in --features or --label", t.describe(column))
		case t.countsRows(column):
			t.notef("%s seems only to count the rows, yet it is a feature; leave it out with --ignore", t.describe(column))
		}
	}
	return columns, nil
}

// mostlyZero reports whether at least half of a column's first rows are 0.
func (t *Table) mostlyZero(column int) bool {
	zeros := count(t.sampled(column), func(cell string) bool {
		value, ok := anyNumber(cell)
		return ok && value == 0
	})
	return 2*zeros >= len(t.sample)
}

func (t *Table) countsRows(column int) bool {
	const fewestRows = 20
	first, _ := shortWhole(t.sample[0].cell(column))
	for i := range t.sample {
		if value, ok := shortWhole(t.sample[i].cell(column)); !ok || value != first+float64(i) {
			return false
		}
	}
	return len(t.sample) >= fewestRows
}

func (t *Table) checkFeatures(columns []int, label int, part registers.Part) error {
	if len(columns) == 0 {
		return t.errorf("it needs a column of numbers beside the labels, parted by commas, semicolons or tabs")
	}
	if len(columns) > part.Length {
		return t.errorf("row %d, %s: there are %d features, and a %s neuron holds %d; choose some with --features",
			t.sample[0].line, t.describe(columns[part.Length]), len(columns), part.Name, part.Length)
	}
	for i, column := range columns {
		if column == label || slices.Contains(columns[:i], column) {
			return t.errorf("%s is used twice", t.describe(column))
		}
	}
	return nil
}

// names gives the columns' names, or nil unless each has one of its own by which it can be found again.
func (t *Table) names(columns []int) []string {
	var names []string
	for _, column := range columns {
		name := t.Name(column)
		if name == "" || slices.Contains(t.header[:column], name) || slices.Contains(t.header[column+1:], name) {
			if t.header != nil {
				t.notef("%s has no name of its own, so the features will be matched by position", t.describe(column))
			}
			return nil
		}
		names = append(names, name)
	}
	return names
}
