package dataset

import (
	"math"

	"github.com/nmsim/nmsim/knowledgefile"
	"github.com/nmsim/nmsim/registers"
)

// wholeRange is the width of a feature's learned range, in components.
const wholeRange = math.MaxUint8

// excess returns how far a value lies beyond a feature's range, in components, rounded up.
func excess(c *knowledgefile.Context, feature int, value float64) uint16 {
	r := c.Range(feature)
	span := r.Max - r.Min
	if span == 0 {
		// A feature that never varied has no scale of its own, so it borrows the widest.
		for _, other := range c.Scaling {
			span = max(span, other.Max-other.Min)
		}
	}
	beyond := max(r.Min-value, value-r.Max) / span * wholeRange
	if !(beyond < math.MaxUint16) {
		return math.MaxUint16
	}
	return uint16(max(1, math.Ceil(beyond)))
}

// noteExcess records that a value of the newest row was clipped by that much.
func (s *Set) noteExcess(excess uint16) {
	s.excess = append(s.excess, make([]uint16, s.rows-len(s.excess))...)
	s.excess[s.rows-1] = max(s.excess[s.rows-1], excess)
}

// Excess returns how far a row's worst value lay beyond the learned range, in
// components. It is 0 if nothing in the row was clipped.
func (s *Set) Excess(row int) int {
	if row < len(s.excess) {
		return int(s.excess[row])
	}
	return 0
}

// checkLearnable refuses rows that lie so far outside the learned range that clipping would change their meaning.
func (t *table) checkLearnable(s *Set) error {
	if s.farLine == 0 {
		return nil
	}
	r := s.Context.Range(s.farFeature)
	return t.errorf("row %d, %s: the value lies far outside the range that was learned, %v to %v; learn all the rows afresh, without --load",
		s.farLine, t.describeColumn(s.columns[s.farFeature]), r.Min, r.Max)
}

// CorrectStatus adjusts the chip's status for a row that was clipped, because the chip cannot
// know how far away the row really was. The category is that of the row's best match.
//
// The row is unknown if its excess reaches the category's widest influence field, or is more than
// the whole learned range. KNN always answers, so there only the second rule holds, and gives uncertain.
func (s *Set) CorrectStatus(row int, status registers.Status, category uint16, knn bool) registers.Status {
	switch excess := s.Excess(row); {
	case excess == 0:
	case knn && excess > wholeRange:
		return registers.Uncertain
	case !knn && (excess > wholeRange || excess >= int(s.widestField[category])):
		return registers.Unknown
	}
	return status
}

func widestFields(k *knowledgefile.Knowledge, ncr uint8) map[uint16]uint16 {
	widest := map[uint16]uint16{}
	for _, r := range k.InContext(ncr) {
		widest[r.Category()] = max(widest[r.Category()], r.AIF)
	}
	return widest
}
