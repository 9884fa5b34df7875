package rows

import (
	"math"
	"slices"
)

// A Table holds rows of one Stride. A compact one keeps each value as a byte, for as long as
// all are whole 255ths from 0 to 1. That takes an eighth of the memory, and changes no result.
type Table struct {
	stride  int
	values  []float64
	levels  []byte // in place of values, if compact
	compact bool
}

// NewTable returns a table of the values, which it keeps.
func NewTable(stride int, values []float64) *Table { return &Table{stride: stride, values: values} }

// level holds the value of each byte.
var level = func() (values [256]float64) {
	for b := range values {
		values[b] = float64(b) / 255
	}
	return values
}()

// AppendLevels maps bytes into the unit cube.
func AppendLevels(x []float64, bytes []byte) []float64 {
	x = slices.Grow(x, len(bytes))
	added := x[len(x):][:len(bytes)]
	for j, b := range bytes {
		added[j] = level[b]
	}
	return x[:len(x)+len(bytes)]
}

// appendBytes is the reverse of AppendLevels. It reports false at a value that is no level.
func appendBytes(bytes []byte, x []float64) ([]byte, bool) {
	for _, v := range x {
		b := byte(int(v*255 + 0.5))
		if math.Float64bits(level[b]) != math.Float64bits(v) {
			return nil, false
		}
		bytes = append(bytes, b)
	}
	return bytes, true
}

// Compact makes the table compact if its values allow that.
func (t *Table) Compact() {
	if levels, ok := appendBytes(t.levels, t.values); ok {
		t.values, t.levels, t.compact = nil, levels, true
	}
}

// Grow makes room for that many more rows.
func (t *Table) Grow(rows int) {
	if t.compact {
		t.levels = slices.Grow(t.levels, rows*t.stride)
	} else {
		t.values = slices.Grow(t.values, rows*t.stride)
	}
}

// Append adds a row, and pads it with zeros.
func (t *Table) Append(row []float64) {
	padding := t.stride - len(row)
	if t.compact {
		if levels, ok := appendBytes(t.levels, row); ok {
			levels = append(levels, make([]byte, padding)...)
			t.levels = levels
			return
		}
		t.values, t.levels, t.compact = AppendLevels(make([]float64, 0, cap(t.levels)), t.levels), nil, false
	}
	t.values = append(append(t.values, row...), make([]float64, padding)...)
}

// Delete removes row k.
func (t *Table) Delete(k int32) {
	from := int(k) * t.stride
	if t.compact {
		t.levels = slices.Delete(t.levels, from, from+t.stride)
	} else {
		t.values = slices.Delete(t.values, from, from+t.stride)
	}
}

// Row returns row k, which must not be changed. A compact table writes it into the memory of spare, which may be nil.
func (t *Table) Row(k int32, spare []float64) []float64 {
	if t.compact {
		return AppendLevels(spare[:0], t.levels[int(k)*t.stride:][:t.stride])
	}
	return t.values[int(k)*t.stride:][:t.stride]
}

// Distances sets dst[k] to the squared distance from x to row pick[k]. x must be as long as a row.
func (t *Table) Distances(dst, x []float64, pick []int32) {
	switch {
	case len(pick) == 0:
	case t.compact:
		levelDistances(dst[:len(pick)], x[:t.stride], t.levels, pick)
	default:
		distances(dst[:len(pick)], x[:t.stride], t.values, pick)
	}
}

// DropFar removes picks, in place, that lie over a squared distance from row k. It may keep
// some of those, since it only does what whole numbers make much cheaper than Distances.
func (t *Table) DropFar(pick []int32, k int32, distance float64) []int32 {
	// The sum over these first columns fits an int32.
	columns := min(t.stride, 1<<15) &^ 31
	if !t.compact || columns == 0 {
		return pick
	}
	row, limit := t.levels[int(k)*t.stride:][:columns], distance*(255*255)*(1+1e-9)
	kept := pick[:0]
	for _, i := range pick {
		if float64(byteDistance(row, t.levels[int(i)*t.stride:][:columns])) <= limit {
			kept = append(kept, i)
		}
	}
	return kept
}

// Blend sets dst to the sum of weights[k] times row pick[k]. It needs at least one pick.
func (t *Table) Blend(dst, weights []float64, pick []int32) {
	if t.compact {
		levelBlend(dst[:t.stride], weights[:len(pick)], t.levels, pick)
	} else {
		blend(dst[:t.stride], weights[:len(pick)], t.values, pick)
	}
}

func levelDistancesPortable(dst, x []float64, levels []byte, pick []int32) {
	row := make([]float64, 0, 256)
	for k, i := range pick {
		row = AppendLevels(row[:0], levels[int(i)*len(x):][:len(x)])
		distancesPortable(dst[k:], x, row, []int32{0})
	}
}

func byteDistancePortable(a, b []byte) (sum int32) {
	for j, v := range a {
		difference := int32(v) - int32(b[j])
		sum += difference * difference
	}
	return sum
}

func levelBlendPortable(dst, weights []float64, levels []byte, pick []int32) {
	clear(dst)
	for k, i := range pick {
		for j, b := range levels[int(i)*len(dst):][:len(dst)] {
			dst[j] += weights[k] * level[b]
		}
	}
}
