package dataset

import (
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

// blockRows keeps a growing set from being copied as it grows.
const blockRows = 1024

// Vectors are the features of every row, as components.
type Vectors struct {
	// Context describes them, once they are read.
	Context knowledgefile.Context
	// Clipped counts the values beyond the scaling's range, and Rounded the
	// fractions among values that go in unscaled.
	Clipped, Rounded int

	columns []int
	rule    rule
	rows    int
	blocks  [][]byte
	// values holds the rows from the first that is not all bytes, until their ranges are known.
	values [][]float64

	excess              []uint16 // by row, as far as the last that was clipped
	farLine, farFeature int      // of the first value that lay over a whole range outside; the line is 0 with none
}

// Len is the number of rows.
func (v *Vectors) Len() int { return v.rows }

// At gives a row's vector, from 0.
func (v *Vectors) At(i int) []byte {
	return v.blocks[i/blockRows][i%blockRows*len(v.columns):][:len(v.columns)]
}

func isByte(value float64) bool {
	return value >= 0 && value <= math.MaxUint8 && value == math.Trunc(value)
}

// Read reads the rest of the table into each of the sets, and gives the labels,
// or nil for NoColumn.
func (t *Table) Read(label int, sets ...*Vectors) (*Labels, error) {
	var labels *Labels
	if label != NoColumn {
		labels = newLabels(t.name)
	}
	for _, v := range sets {
		t.findDecimal(v.columns)
	}
	values := make([]float64, 0, registers.MaxLength)
	err := t.eachRow(func(r *row) error {
		for _, v := range sets {
			if err := t.readVector(r, v, values[:len(v.columns)]); err != nil {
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
	for _, v := range sets {
		t.scaleToFit(v)
		if v.Clipped > 0 {
			t.notef("%d of %d values lay beyond the range that was learned, and were clipped to it", v.Clipped, v.rows*len(v.columns))
		}
		if v.Rounded > 0 {
			t.notef("%d of %d values were rounded, because the neurons learned whole numbers", v.Rounded, v.rows*len(v.columns))
		}
	}
	if t.guess != nil {
		return labels, t.checkGuess(label, labels, sets[0])
	}
	return labels, nil
}

func (t *Table) readVector(r *row, v *Vectors, values []float64) error {
	if v.rows == registers.MaxNeurons {
		return t.errorf("it has more than %d rows", registers.MaxNeurons)
	}
	allBytes := true
	for i, column := range v.columns {
		value, err := t.number(r.cell(column))
		if err != nil {
			return t.cellError(r, column, t.advise(err, r, column))
		}
		if !isByte(value) {
			allBytes = false
			if v.rule == bytesOnly {
				return t.cellError(r, column, fmt.Errorf("%s is not a whole number from 0 to 255, and the knowledge holds no scaling; only .nmk and .json keep it", quote(r.cell(column))))
			}
		}
		values[i] = value
	}
	v.add(values, allBytes, r.line)
	return nil
}

// advise adds the likely reason for a word among numbers.
func (t *Table) advise(err error, r *row, column int) error {
	switch {
	case !errors.Is(err, errNoNumber):
	case count(t.sampled(column), numeric) == 0:
		return fmt.Errorf("%w; if the column holds the labels, name it with --label, or else leave it out with --ignore", err)
	case r.line == t.sample[0].line && t.header == nil:
		return fmt.Errorf("%w; if the row holds the columns' names, say so with --header", err)
	case r.line == t.sample[0].line && !r.hasNumbers():
		return fmt.Errorf("%w; the header may have only one row, with no units below it", err)
	}
	return err
}

func (v *Vectors) add(values []float64, allBytes bool, line int) {
	if v.rows%blockRows == 0 {
		v.blocks = append(v.blocks, make([]byte, blockRows*len(values)))
	}
	vector := v.At(v.rows)
	v.rows++
	switch {
	case v.rule == fit && (!allBytes || v.values != nil):
		if last := len(v.values) - 1; last < 0 || len(v.values[last]) == cap(v.values[last]) {
			v.values = append(v.values, make([]float64, 0, blockRows*len(values)))
		}
		last := &v.values[len(v.values)-1]
		*last = append(*last, values...)
	case allBytes && len(v.Context.Scaling) == 0:
		for i, value := range values {
			vector[i] = byte(value)
		}
	default:
		v.rescale(vector, values, line)
	}
}

// rescale makes the newest row's components by a scaling that was learned before.
func (v *Vectors) rescale(vector []byte, values []float64, line int) {
	for i, value := range values {
		component, clipped := v.Context.Range(i).Component(value)
		vector[i] = component
		switch {
		case clipped:
			v.Clipped++
			beyond := excess(&v.Context, i, value)
			v.noteExcess(beyond)
			if beyond > wholeRange && v.farLine == 0 {
				v.farLine, v.farFeature = line, i
			}
		case len(v.Context.Scaling) == 0 && !isByte(value):
			v.Rounded++
		}
	}
}

var emptyRange = knowledgefile.Range{Min: math.Inf(1), Max: math.Inf(-1)}

func widened(r knowledgefile.Range, value float64) knowledgefile.Range {
	return knowledgefile.Range{Min: min(r.Min, value), Max: max(r.Max, value)}
}

// scaleToFit finds each feature's range, if the rows were not all bytes, and scales them to it.
func (t *Table) scaleToFit(v *Vectors) {
	if v.values == nil {
		return
	}
	ranges := slices.Repeat([]knowledgefile.Range{emptyRange}, len(v.columns))
	inner := slices.Clone(ranges) // without the two extreme values
	v.eachRaw(func(_ int, values []float64) {
		for i, value := range values {
			ranges[i] = widened(ranges[i], value)
		}
	})
	v.eachRaw(func(row int, values []float64) {
		vector := v.At(row)
		for i, value := range values {
			vector[i], _ = ranges[i].Component(value)
			if value > ranges[i].Min && value < ranges[i].Max {
				inner[i] = widened(inner[i], value)
			}
		}
	})
	v.Context.Scaling, v.values = ranges, nil
	for i, r := range ranges {
		const fewestSteps = 4
		if spread := inner[i].Max - inner[i].Min; spread > 0 && spread/fewestSteps < (r.Max-r.Min)/wholeRange {
			t.notef("%s runs from %v to %v, but all its other values lie from %v to %v, which scaling leaves almost alike; is an extreme one a mistake?",
				t.describe(v.columns[i]), r.Min, r.Max, inner[i].Min, inner[i].Max)
		}
	}
}

// eachRaw visits the rows' values as they were read.
func (v *Vectors) eachRaw(visit func(row int, values []float64)) {
	row := v.rows
	for _, block := range slices.Backward(v.values) {
		for end := len(block); end > 0; end -= len(v.columns) {
			row--
			visit(row, block[end-len(v.columns):end])
		}
	}
	values := make([]float64, len(v.columns))
	for row--; row >= 0; row-- {
		for i, component := range v.At(row) {
			values[i] = float64(component)
		}
		visit(row, values)
	}
}

// Examples pairs vectors with their categories, for training.
type Examples struct {
	Vectors    *Vectors
	Categories []uint16
}

// Len is the number of examples.
func (e Examples) Len() int { return len(e.Categories) }

// At gives an example, from 0.
func (e Examples) At(i int) ([]byte, uint16) { return e.Vectors.At(i), e.Categories[i] }
