package dataset

import (
	"cmp"
	"io"
	"os"

	"github.com/nmsim/nmsim/knowledgefile"
	"github.com/nmsim/nmsim/registers"
)

// Options settle what a file leaves open. The zero value finds everything from the file and the knowledge.
// A column is given by its name, or by its number from 1.
type Options struct {
	Label    string   // the column of labels; by default the one learned before, or else the last
	NoLabel  bool     // the queries have no labels
	Features []string // the columns of the features; by default those learned before, or else all others
	Ignore   []string // columns to leave out

	Header, NoHeader bool // whether the first row names the columns
	Decimal          byte // the decimal mark: '.' or ','

	ExactLabels    bool   // accept labels that look like mistakes, such as NA, or Red beside red
	CounterExample string // the label of the examples that are taught as category 0

	GCR       uint8          // the context and norm of the vectors; by default the knowledge's
	SecondGCR uint8          // a context for which queries are also read, into [Set].Second
	Part      registers.Part // the chip, which limits the number of features; by default the knowledge's
}

// LoadExamples is [ReadExamples] for the file at path.
func LoadExamples(path string, k *knowledgefile.Knowledge, o Options) (*Set, error) {
	return load(ReadExamples, path, k, o)
}

// LoadQueries is [ReadQueries] for the file at path.
func LoadQueries(path string, k *knowledgefile.Knowledge, o Options) (*Set, error) {
	return load(ReadQueries, path, k, o)
}

func load(read func(string, io.Reader, *knowledgefile.Knowledge, Options) (*Set, error), path string, k *knowledgefile.Knowledge, o Options) (*Set, error) {
	file, err := os.Open(path)
	if err != nil {
		return nil, err
	}
	defer file.Close() //nolint:errcheck // It was only read.
	return read(path, file, k, o)
}

// ReadExamples reads labelled rows to teach to k, which may be new. It records their features,
// scaling and category names in k. If the context already has neurons, the rows are scaled as
// before. The name is used in messages.
func ReadExamples(name string, r io.Reader, k *knowledgefile.Knowledge, o Options) (*Set, error) {
	gcr := cmp.Or(o.GCR, k.GCRFor(0))
	t, err := openTable(name, r, o)
	if err != nil {
		return nil, err
	}
	column, err := t.labelToLearn(k.Context(gcr))
	if err != nil {
		return nil, err
	}
	s, err := t.newSet(column, k, gcr)
	if err != nil {
		return nil, err
	}
	labels, err := t.read(column, s)
	if err != nil {
		return nil, err
	}
	if err := cmp.Or(t.checkLearnable(s), labels.nameCounterExamples(k, o.CounterExample), t.checkLabels(labels, k)); err != nil {
		return nil, err
	}
	s.Labels, err = labels.assign(k)
	if err != nil {
		return nil, err
	}
	if described := k.Context(gcr); described != nil {
		*described = s.Context
	} else {
		k.Contexts = append(k.Contexts, s.Context)
	}
	if len(k.Records) == 0 {
		k.GCR = gcr
	}
	s.labelOfRow, s.Notes, s.description = labels.rows, t.notes, k.Description
	return s, nil
}

// ReadQueries reads rows to classify with k. It finds the columns that k learned, scales them as
// they were scaled then, and reads the labels if the rows have any. The name is used in messages.
func ReadQueries(name string, r io.Reader, k *knowledgefile.Knowledge, o Options) (*Set, error) {
	gcrs := []uint8{cmp.Or(o.GCR, k.QueryGCR())}
	if o.SecondGCR != 0 {
		gcrs = append(gcrs, o.SecondGCR)
	}
	t, err := openTable(name, r, o)
	if err != nil {
		return nil, err
	}
	column, err := t.labelToCheck(k, gcrs[0])
	if err != nil {
		return nil, err
	}
	var sets []*Set
	for _, gcr := range gcrs {
		if err := k.CheckContext("the knowledge", gcr); err != nil {
			return nil, err
		}
		s, err := t.newSet(column, k, gcr)
		if err != nil {
			return nil, err
		}
		s.widestField, s.description = widestFields(k, gcr), k.Description
		sets = append(sets, s)
		t.options.Features = nil // The option names only the first context's features.
	}
	labels, err := t.read(column, sets...)
	if err != nil {
		return nil, err
	}
	s := sets[0]
	s.Notes = t.notes
	if len(sets) > 1 {
		s.Second = sets[1]
	}
	if labels != nil {
		if err := t.checkLabels(labels, k); err != nil {
			return nil, err
		}
		s.Labels, s.labelOfRow = labels.withCategories(knownLabels(k)), labels.rows
	}
	return s, nil
}
