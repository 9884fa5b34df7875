package dataset

import (
	"cmp"
	"io"
	"os"
	"slices"

	"github.com/nmsim/nmsim/knowledgefile"
	"github.com/nmsim/nmsim/registers"
)

// Options settle what a file leaves open. The zero value finds everything from the file and the knowledge.
// A column is given by its name, or by its number from 1.
type Options struct {
	Label    string   // the column of labels, by default the one learned before or else the last; for an IDX file, the file of labels
	NoLabel  bool     // there are no labels; examples are then all learned as [Normal]
	Features []string // the columns of the features; by default those learned before, or else all others
	Ignore   []string // columns to leave out

	Header, NoHeader bool // whether the first row names the columns
	Decimal          byte // the decimal mark: '.' or ','

	// These three are for examples. Queries, and examples for a context that has neurons, follow its recipe.
	Size   knowledgefile.Size   // that to which pictures are averaged; by default the largest square that a neuron holds
	Window knowledgefile.Window // cuts a table into windows; the step is 1 by default
	Scale  Scale                // how a table's values become components

	ExactLabels    bool   // accept labels that look like mistakes, such as NA, or Red beside red
	CounterExample string // the label of the examples that are taught as category 0

	GCR       uint8          // the context and norm of the vectors; by default the knowledge's
	SecondGCR uint8          // a context for which queries are also read, into [Set].Second
	Part      registers.Part // the chip, which limits the number of features; by default the knowledge's

	// Progress, if set, is told how much of the input has been read: pictures of a directory, or bytes of a file.
	// It may be called on another goroutine, but never twice at once.
	Progress func(done, total int64)
}

// Normal is the label of the examples that are learned with [Options].NoLabel.
const Normal = "normal"

// LoadExamples is [ReadExamples] for the file or directory at path.
func LoadExamples(path string, k *knowledgefile.Knowledge, o Options) (*Set, error) {
	return load(ReadExamples, path, k, o)
}

// LoadQueries is [ReadQueries] for the file or directory at path.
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

// ReadExamples reads examples to teach to k, which may be new. It records their recipe, features,
// scaling and category names in k. If the context already has neurons, they are read as before.
//
// r holds a table, an IDX file or a picture, any of which may be gzipped, or is an open directory
// of pictures. The name is used in messages, and to find a directory's files and an IDX file's labels.
func ReadExamples(name string, r io.Reader, k *knowledgefile.Knowledge, o Options) (*Set, error) {
	gcr := cmp.Or(o.GCR, k.GCRFor(0))
	from := newOrigin(name, k, o)
	if err := from.followRecipe(k, gcr); err != nil {
		return nil, err
	}
	in, err := from.open(r)
	if err != nil {
		return nil, err
	}
	s, labels, err := in.examples(k, gcr)
	if err != nil {
		return nil, err
	}
	if from.options.NoLabel {
		s.Context.Recipe.Novelty, labels = true, allNormal(name, s.rows)
	}
	if err := cmp.Or(labels.nameCounterExamples(k, o.CounterExample), in.checkLabels(labels, k)); err != nil {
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
	if k.Len() == 0 {
		k.GCR = gcr
	}
	s.labelOfRow, s.Notes, s.description = labels.rows, from.notes, k.Description
	return s, k.Err()
}

// ReadQueries reads what is to be classified with k, from the same kinds of input as [ReadExamples].
// It makes the vectors by the recipe that k learned, and reads the labels if there are any.
func ReadQueries(name string, r io.Reader, k *knowledgefile.Knowledge, o Options) (*Set, error) {
	gcrs := []uint8{cmp.Or(o.GCR, k.QueryGCR())}
	if o.SecondGCR != 0 {
		gcrs = append(gcrs, o.SecondGCR)
	}
	for _, gcr := range gcrs {
		if err := k.CheckContext("the knowledge", gcr); err != nil {
			return nil, err
		}
	}
	from := newOrigin(name, k, o)
	from.options.Window = recipeOf(k, gcrs[0]).Window
	in, err := from.open(r)
	if err != nil {
		return nil, err
	}
	sets, labels, err := in.queries(k, gcrs)
	if err != nil {
		return nil, err
	}
	for _, s := range sets {
		s.AnswerWith(k)
	}
	s := sets[0]
	if len(sets) > 1 {
		s.Second = sets[1]
	}
	switch {
	case labels == nil:
	case s.Context.Recipe.Novelty:
		s.Labels, s.labelOfRow = from.normalOrNovel(labels, k), labels.rows
	default:
		if err := in.checkLabels(labels, k); err != nil {
			return nil, err
		}
		s.Labels, s.labelOfRow = labels.withCategories(knownLabels(k)), labels.rows
	}
	s.Notes = from.notes
	return s, k.Err()
}

// learnedContext returns the description of a context that has neurons, or nil.
func learnedContext(k *knowledgefile.Knowledge, ncr uint8) *knowledgefile.Context {
	if !slices.Contains(k.NCRs(), ncr) {
		return nil
	}
	return k.Context(ncr)
}

func recipeOf(k *knowledgefile.Knowledge, ncr uint8) knowledgefile.Recipe {
	return cmp.Or(learnedContext(k, ncr), &knowledgefile.Context{}).Recipe
}
