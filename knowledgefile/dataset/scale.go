package dataset

import (
	"fmt"
	"math"
	"slices"
	"strconv"
	"strings"

	"github.com/nmsim/nmsim/knowledgefile"
)

// A Scale says how a table's values become components.
type Scale struct {
	Kind  ScaleKind
	Range knowledgefile.Range // for ScaleRange
}

// A ScaleKind is a way to choose the values that become components 0 and 255.
type ScaleKind uint8

// The kinds of scale.
const (
	ScaleAuto   ScaleKind = iota // ScaleNone if every value is a byte, and otherwise ScaleColumn
	ScaleColumn                  // each column by its own range
	ScaleShared                  // all columns by the range of the whole table
	ScaleNone                    // the values are the components, and must be bytes
	ScaleRange                   // all columns by a given range
)

// ScaleNames lists the names that [ParseScale] takes, by kind.
func ScaleNames() []string { return []string{"auto", "column", "shared", "none"} }

// ParseScale reads the name of a scale, or a range such as -2:2.
func ParseScale(text string) (Scale, error) {
	if kind := slices.Index(ScaleNames(), strings.ToLower(text)); kind >= 0 {
		return Scale{Kind: ScaleKind(kind)}, nil
	}
	lowText, highText, _ := strings.Cut(text, ":")
	low, lowIsNumber := point.parse(lowText)
	high, highIsNumber := point.parse(highText)
	if !lowIsNumber || !highIsNumber || low >= high || strings.Contains(text, ",") {
		return Scale{}, fmt.Errorf("%q is not %s, or a rising range such as -2:2.5", text, strings.Join(ScaleNames(), ", "))
	}
	return Scale{ScaleRange, knowledgefile.Range{Min: low, Max: high}}, nil
}

// begin sets the rule of a new context.
func (scale Scale) begin(s *Set) {
	switch scale.Kind {
	case ScaleAuto:
		s.rule = fit
	case ScaleColumn, ScaleShared:
		s.rule, s.values = fit, [][]float64{} // Even bytes wait for their ranges.
	case ScaleNone:
		s.rule = bytesOnly
	case ScaleRange:
		s.Context.Recipe.Saturates = true
		s.rule, s.Context.Scaling = reuse, slices.Repeat([]knowledgefile.Range{scale.Range}, len(s.columns))
	}
}

// couldGive reports whether a scaling that was learned is of this scale.
func (scale Scale) couldGive(scaling []knowledgefile.Range) bool {
	distinct := slices.Compact(slices.Clone(scaling))
	switch scale.Kind {
	case ScaleColumn:
		return len(distinct) > 0
	case ScaleShared:
		return len(distinct) == 1
	case ScaleNone:
		return len(distinct) == 0
	case ScaleRange:
		return slices.Equal(distinct, []knowledgefile.Range{scale.Range})
	}
	return true
}

// scalingFor returns the scaling of columns that have those ranges.
func (t *table) scalingFor(ranges []knowledgefile.Range) []knowledgefile.Range {
	whole := emptyRange
	for _, r := range ranges {
		whole = widened(widened(whole, r.Min), r.Max)
	}
	scaling := slices.Clone(ranges)
	for i := range scaling {
		if t.options.Scale.Kind == ScaleShared {
			scaling[i] = whole
		}
		if t.options.NoLabel {
			scaling[i] = withHeadroom(scaling[i])
		}
	}
	return scaling
}

// withHeadroom doubles a range of normal values. Without room on both sides, an abnormal
// value would be clipped to a normal one before the chip could see it.
func withHeadroom(r knowledgefile.Range) knowledgefile.Range {
	room := r.Max/2 - r.Min/2
	if room == 0 {
		room = max(1, math.Abs(r.Max)) / 2
	}
	return knowledgefile.Range{Min: min(r.Min, tidy(r.Min-room)), Max: max(r.Max, tidy(r.Max+room))}
}

// tidy turns 3.0949999999999998 into 3.095, and keeps a value finite.
func tidy(value float64) float64 {
	const largest, digits = 1e308, 14
	tidied, _ := strconv.ParseFloat(strconv.FormatFloat(max(-largest, min(largest, value)), 'g', digits, 64), 64)
	return tidied
}
