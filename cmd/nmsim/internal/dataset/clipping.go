package dataset

import (
	"math"

	"github.com/nmsim/nmsim/knowledgefile"
	"github.com/nmsim/nmsim/registers"
)

// wholeRange is the width of a feature's learned range, in components.
const wholeRange = math.MaxUint8

// excess gives how far a value lies beyond a feature's range, in components, rounded up.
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
func (v *Vectors) noteExcess(excess uint16) {
	v.excess = append(v.excess, make([]uint16, v.rows-len(v.excess))...)
	v.excess[v.rows-1] = max(v.excess[v.rows-1], excess)
}

// Excess gives how far a row's worst value lay beyond the learned range, in
// components. It is 0 if nothing in the row was clipped.
func (v *Vectors) Excess(row int) int {
	if row < len(v.excess) {
		return int(v.excess[row])
	}
	return 0
}

// A Reach holds the widest influence field of each category in one context.
// The chip only sees a row after clipping, so it cannot tell how far away the row was.
type Reach map[uint16]uint16

// ReachOf measures k's neurons with that NCR.
func ReachOf(k *knowledgefile.Knowledge, ncr uint8) Reach {
	reach := Reach{}
	for i := range k.Records {
		if r := &k.Records[i]; r.NCR == ncr {
			reach[r.Category()] = max(reach[r.Category()], r.AIF)
		}
	}
	return reach
}

// Status corrects the chip's status for a row with that excess, whose best match is
// of that category. A row that lay beyond the category's fields, or outside the range
// by more than its whole width, is unknown. KNN always answers, so there it is uncertain.
func (r Reach) Status(status registers.Status, category uint16, excess int, knn bool) registers.Status {
	switch {
	case excess == 0:
	case knn && excess > wholeRange:
		return registers.Uncertain
	case !knn && (excess > wholeRange || excess >= int(r[category])):
		return registers.Unknown
	}
	return status
}

// CheckLearnable refuses rows so far outside the learned range that clipping would teach the neurons something else.
func (t *Table) CheckLearnable(v *Vectors) error {
	if v.farLine == 0 {
		return nil
	}
	r := v.Context.Range(v.farFeature)
	return t.errorf("row %d, %s: the value lies far outside the range that was learned, %v to %v; learn all the rows afresh, without --load",
		v.farLine, t.describe(v.columns[v.farFeature]), r.Min, r.Max)
}
