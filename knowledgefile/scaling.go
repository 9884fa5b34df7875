package knowledgefile

import "math"

// A Range is the values of a feature that become components 0 and 255.
type Range struct {
	Min float64 `json:"min"`
	Max float64 `json:"max"`
}

// Range returns the scaling of a feature, from 0. An unscaled one's is 0 to 255.
func (c *Context) Range(feature int) Range {
	if len(c.Scaling) == 0 {
		return Range{0, math.MaxUint8}
	}
	return c.Scaling[feature]
}

// Component scales a value to the nearest byte. One beyond the range is clipped to its end.
func (r Range) Component(value float64) (component byte, clipped bool) {
	switch {
	case value <= r.Min:
		return 0, value < r.Min
	case value >= r.Max && r.Min == r.Max:
		// The feature never varied, so every neuron holds 0 for it.
		return 0, true
	case value >= r.Max:
		return math.MaxUint8, value > r.Max
	}
	offset, span := value-r.Min, r.Max-r.Min
	if span > math.MaxFloat64/256 {
		offset, span = value/1024-r.Min/1024, r.Max/1024-r.Min/1024
	}
	return byte(math.Round(offset * math.MaxUint8 / span)), false
}

// Value is the feature's value at a component, which need not be whole.
func (r Range) Value(component float64) float64 {
	share := component / math.MaxUint8
	return r.Min*(1-share) + r.Max*share
}
