package dataset

import (
	"cmp"
	"errors"
	"fmt"
	"math"
	"slices"

	"github.com/nmsim/nmsim/knowledgefile"
	"github.com/nmsim/nmsim/registers"
)

// A rule is how values become components.
type rule uint8

const (
	fit       rule = iota // as they are if all are bytes, and else each feature scaled to its range
	reuse                 // by the context's scaling
	bytesOnly             // as they are: the neurons' scaling, if any, is not known
)

// Vectors are stored in blocks of blockRows, so that a growing set is never copied.
const blockRows = 1024

func isByte(value float64) bool {
	return value >= 0 && value <= math.MaxUint8 && value == math.Trunc(value)
}

// examples reads the table for learning.
func (t *table) examples(k *knowledgefile.Knowledge, ncr uint8) (*Set, *labelColumn, error) {
	if t.options.Size != (knowledgefile.Size{}) {
		return nil, nil, t.errorf("it is a table, and --size is for pictures")
	}
	recipe := recipeOf(k, ncr)
	k = byRows(k)
	column, err := t.labelToLearn(k.Context(ncr))
	if err != nil {
		return nil, nil, err
	}
	s, err := t.newSet(column, k, ncr)
	if err != nil {
		return nil, nil, err
	}
	if err := t.checkAllNormal(s, recipe); err != nil {
		return nil, nil, err
	}
	labels, err := t.read(column, s)
	if err == nil {
		err = t.checkLearnable(s)
	}
	if err == nil && t.isSignal() && learnedContext(k, ncr) == nil {
		err = t.checkNoClock(s)
	}
	if err != nil || !t.isSignal() {
		return s, labels, err
	}
	starts, err := t.windowsToLearn(s.rows, labels)
	if err != nil {
		return nil, nil, err
	}
	// The step of the first file stays the one for queries.
	s.cut(cmp.Or(recipe.Window, t.options.Window), starts)
	return s, labels, nil
}

// queries reads the table for each of the contexts.
func (t *table) queries(k *knowledgefile.Knowledge, ncrs []uint8) (sets []*Set, labels *labelColumn, err error) {
	if recipeOf(k, ncrs[len(ncrs)-1]).Window != t.options.Window {
		return nil, nil, t.errorf("the two contexts do not cut it into the same windows")
	}
	k = byRows(k)
	column, err := t.labelToCheck(k, ncrs[0])
	if err != nil {
		return nil, nil, err
	}
	for _, ncr := range ncrs {
		s, err := t.newSet(column, k, ncr)
		if err != nil {
			return nil, nil, err
		}
		sets = append(sets, s)
		t.options.Features = nil // The option names only the first context's features.
	}
	labels, err = t.read(column, sets...)
	if err != nil || !t.isSignal() {
		return sets, labels, err
	}
	starts, err := t.windows(sets[0].rows, labels)
	if err != nil {
		return nil, nil, err
	}
	for _, s := range sets {
		s.cut(t.options.Window, starts)
	}
	return sets, labels, nil
}

// read reads the remaining rows into each of the sets. It returns the labels, or nil for noColumn.
func (t *table) read(label int, sets ...*Set) (*labelColumn, error) {
	var labels *labelColumn
	if label != noColumn {
		labels = newLabelColumn(t.name)
	}
	for _, s := range sets {
		t.findDecimal(s.columns)
	}
	values := make([]float64, 0, registers.MaxLength)
	err := t.eachRow(func(r *row) error {
		if err := t.checkNoGap(r); err != nil {
			return err
		}
		for _, s := range sets {
			if err := t.readVector(r, s, values[:len(s.columns)]); err != nil {
				return err
			}
		}
		if labels != nil {
			if err := labels.add(r.cell(label), r.line); err != nil {
				return t.cellError(r, label, err)
			}
		}
		return nil
	})
	if err != nil {
		return nil, err
	}
	for _, s := range sets {
		t.scaleToFit(s)
		if s.Clipped > 0 {
			which := "that was learned"
			if s.Context.Recipe.Saturates {
				which = "of --scale"
			}
			t.notef("%d of %d values lay beyond the range %s, and were clipped to it", s.Clipped, s.rows*len(s.columns), which)
		}
		if s.rounded > 0 {
			t.notef("%d of %d values were rounded, because the neurons learned whole numbers", s.rounded, s.rows*len(s.columns))
		}
	}
	if t.labelGuessed {
		return labels, t.checkGuess(label, labels, sets[0])
	}
	return labels, nil
}

func (t *table) readVector(r *row, s *Set, values []float64) error {
	if s.rows == registers.MaxNeurons {
		return t.errorf("it has more than %d rows", registers.MaxNeurons)
	}
	allBytes := true
	for i, column := range s.columns {
		value, err := t.number(r.cell(column))
		if err != nil {
			return t.cellError(r, column, t.addHint(err, r, column))
		}
		if !isByte(value) {
			allBytes = false
			if s.rule == bytesOnly {
				why := "the knowledge holds no scaling; " + useOwnFormat
				if t.options.Scale.Kind == ScaleNone {
					why = "--scale is none"
				}
				return t.cellError(r, column, fmt.Errorf("%s is not a whole number from 0 to 255, and %s", quote(r.cell(column)), why))
			}
		}
		values[i] = value
	}
	s.add(values, allBytes, r.line)
	return nil
}

// addHint extends the error for a word among numbers with its likely cause.
func (t *table) addHint(err error, r *row, column int) error {
	switch {
	case !errors.Is(err, errNoNumber):
	case count(t.sampleCells(column), numeric) == 0:
		return fmt.Errorf("%w; if the column holds the labels, name it with --label, or else leave it out with --ignore", err)
	case r.line == t.sample[0].line && t.header == nil:
		return fmt.Errorf("%w; if the row holds the columns' names, say so with --header", err)
	case r.line == t.sample[0].line && !r.hasNumbers():
		return fmt.Errorf("%w; the header may have only one row, with no units below it", err)
	}
	return err
}

func (s *Set) add(values []float64, allBytes bool, line int) {
	if s.rows%blockRows == 0 {
		s.blocks = append(s.blocks, make([]byte, blockRows*len(values)))
	}
	vector := s.Vector(s.rows)
	s.rows++
	switch {
	case s.rule == fit && (!allBytes || s.values != nil):
		if last := len(s.values) - 1; last < 0 || len(s.values[last]) == cap(s.values[last]) {
			s.values = append(s.values, make([]float64, 0, blockRows*len(values)))
		}
		last := &s.values[len(s.values)-1]
		*last = append(*last, values...)
	case allBytes && len(s.Context.Scaling) == 0:
		for i, value := range values {
			vector[i] = byte(value)
		}
	default:
		s.rescale(vector, values, line)
	}
}

// rescale makes the newest row's components by a scaling that was learned before.
func (s *Set) rescale(vector []byte, values []float64, line int) {
	for i, value := range values {
		component, clipped := s.Context.Range(i).Component(value)
		vector[i] = component
		switch {
		case clipped:
			s.Clipped++
			if s.Context.Recipe.Saturates {
				continue
			}
			beyond := excess(&s.Context, i, value)
			s.noteExcess(beyond)
			if beyond > wholeRange && s.farLine == 0 {
				s.farLine, s.farFeature = line, i
			}
		case len(s.Context.Scaling) == 0 && !isByte(value):
			s.rounded++
		}
	}
}

var emptyRange = knowledgefile.Range{Min: math.Inf(1), Max: math.Inf(-1)}

func widened(r knowledgefile.Range, value float64) knowledgefile.Range {
	return knowledgefile.Range{Min: min(r.Min, value), Max: max(r.Max, value)}
}

// scaleToFit finds each feature's range, if the rows were not all bytes, and scales them to it.
func (t *table) scaleToFit(s *Set) {
	if s.values == nil {
		return
	}
	ranges := slices.Repeat([]knowledgefile.Range{emptyRange}, len(s.columns))
	inner := slices.Clone(ranges) // without the two extreme values
	s.eachUnscaled(func(_ int, values []float64) {
		for i, value := range values {
			ranges[i] = widened(ranges[i], value)
		}
	})
	scaling := t.scalingFor(ranges)
	s.eachUnscaled(func(row int, values []float64) {
		vector := s.Vector(row)
		for i, value := range values {
			vector[i], _ = scaling[i].Component(value)
			if value > ranges[i].Min && value < ranges[i].Max {
				inner[i] = widened(inner[i], value)
			}
		}
	})
	s.Context.Scaling, s.values = scaling, nil
	for i, r := range ranges {
		const minSteps = 4
		if spread := inner[i].Max - inner[i].Min; spread > 0 && spread/minSteps < (r.Max-r.Min)/wholeRange {
			t.notef("%s runs from %v to %v, but all its other values lie from %v to %v, which scaling leaves almost alike; is an extreme one a mistake?",
				t.describeColumn(s.columns[i]), r.Min, r.Max, inner[i].Min, inner[i].Max)
		}
	}
}

// eachUnscaled visits the rows' values as they were read.
func (s *Set) eachUnscaled(visit func(row int, values []float64)) {
	row := s.rows
	for _, block := range slices.Backward(s.values) {
		for end := len(block); end > 0; end -= len(s.columns) {
			row--
			visit(row, block[end-len(s.columns):end])
		}
	}
	values := make([]float64, len(s.columns))
	for row--; row >= 0; row-- {
		for i, component := range s.Vector(row) {
			values[i] = float64(component)
		}
		visit(row, values)
	}
}
