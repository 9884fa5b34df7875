package dataset

import (
	"github.com/nmsim/nmsim/knowledgefile"
	"github.com/nmsim/nmsim/registers"
)

// A Set is the rows, windows or pictures of an input, as vectors for one context.
// Its methods call each of them a row, and index them from 0.
type Set struct {
	// Context describes the vectors: their NCR, length, feature names and scaling.
	Context knowledgefile.Context
	// Labels lists each label once, in order of first appearance. It is nil if the rows have none.
	Labels []Label
	// Clipped counts the values that lay beyond the learned range.
	Clipped int
	// Notes tell the user what was left out of the file, or looks wrong in it.
	Notes []string
	// Second holds the same rows as vectors for [Options].SecondGCR, or is nil.
	Second *Set

	rows        int
	blocks      [][]byte // the vectors, blockRows to a block
	vectors     [][]byte // in place of blocks, for windows, pictures and parts of a set
	pictures    bool
	files       []string                  // the file of each picture, unless they share one
	starts      []int                     // the first row of each window, from 0
	labelOfRow  []uint16                  // an index into Labels, or unlabelled
	excess      []uint16                  // by row, up to the last that was clipped
	widestField map[uint16]uint16         // by category
	description knowledgefile.Description // of the knowledge that the rows were read for

	// The rest is used only while the file is read.
	columns []int
	rule    rule
	rounded int // the number of fractions among values that are not scaled
	// values holds the raw rows, from the first that is not all bytes, until their ranges are known.
	values [][]float64
	// farLine and farFeature locate the first value that lay over a whole range outside. With none, farLine is 0.
	farLine, farFeature int
}

// A Label is a label as the file spells it, and the category that stands for it on the chip.
// The label of counter-examples has category 0.
type Label struct {
	Text     string
	Category uint16
}

// Unlearned is the category of a label that a knowledge does not have.
const Unlearned = registers.Undriven

// Len returns the number of rows.
func (s *Set) Len() int { return s.rows }

// Vector returns a row's components.
func (s *Set) Vector(row int) []byte {
	if s.vectors != nil {
		return s.vectors[row]
	}
	return s.blocks[row/blockRows][row%blockRows*len(s.columns):][:len(s.columns)]
}

// Label returns a row's label, or the zero Label if it has none. Among labelled queries,
// a window that spans a change of label has none, nor has a picture beside the labels' directories.
func (s *Set) Label(row int) Label {
	if s.Labels == nil || s.labelOfRow[row] == unlabelled {
		return Label{}
	}
	return s.Labels[s.labelOfRow[row]]
}

// At returns a row's vector and category, as package firmware takes them for training.
func (s *Set) At(row int) (vector []byte, category uint16) {
	return s.Vector(row), s.Label(row).Category
}

// CategoryName returns a category's name, or else its number, in the knowledge that the rows were read for.
func (s *Set) CategoryName(category uint16) string { return s.description.Name(category) }

// Noun returns what the set holds: "row", "window" or "picture".
func (s *Set) Noun() string {
	switch {
	case s.starts != nil:
		return "window"
	case s.pictures:
		return "picture"
	}
	return "row"
}

// File returns the path of a picture. It is empty for a row, a window, and a picture of an IDX file.
func (s *Set) File(row int) string {
	if s.files == nil {
		return ""
	}
	return s.files[row]
}

// Span returns the first and last rows of a window, counted from 1 below the header. For anything else both are 0.
func (s *Set) Span(row int) (first, last int) {
	if s.starts == nil {
		return 0, 0
	}
	return s.starts[row] + 1, s.starts[row] + s.Context.Recipe.Window.Rows
}

// AnswerWith makes the set one of queries for k, as [ReadQueries] does. It is for examples that were held out.
func (s *Set) AnswerWith(k *knowledgefile.Knowledge) {
	s.widestField, s.description = widestFields(k, s.Context.NCR), k.Description
}
