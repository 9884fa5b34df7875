package dataset

import (
	"github.com/nmsim/nmsim/knowledgefile"
	"github.com/nmsim/nmsim/registers"
)

// A Set is the rows of a file, as vectors for one context. Rows are indexed from 0.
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
	blocks      [][]byte                  // the vectors, blockRows to a block
	labelOfRow  []uint16                  // an index into Labels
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
	return s.blocks[row/blockRows][row%blockRows*len(s.columns):][:len(s.columns)]
}

// Label returns a row's label, or the zero Label if the rows have none.
func (s *Set) Label(row int) Label {
	if s.Labels == nil {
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
