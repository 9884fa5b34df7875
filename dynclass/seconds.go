package dynclass

import (
	"fmt"
	"math"
)

// Log10Seconds is a time as its logarithm, because a settling time may be far beyond the range of a float64.
// A time of zero is -Inf.
type Log10Seconds float64

func (t Log10Seconds) String() string {
	exponent := math.Floor(float64(t))
	switch {
	case math.IsInf(exponent, -1):
		return "0 s"
	case exponent >= -3 && exponent < 2:
		return fmt.Sprintf("%.3g s", math.Pow(10, float64(t)))
	case exponent >= 2 && exponent < 6:
		return fmt.Sprintf("%.0f s", math.Pow(10, float64(t)))
	case exponent > 1e9:
		return fmt.Sprintf("10^%.3g s", float64(t))
	}
	mantissa := math.Pow(10, float64(t)-exponent)
	if mantissa >= 9.95 {
		mantissa, exponent = 1, exponent+1
	}
	return fmt.Sprintf("%.1fe%.0f s", mantissa, exponent)
}

// MarshalJSON returns the logarithm, or null for no time.
func (t Log10Seconds) MarshalJSON() ([]byte, error) {
	if math.IsInf(float64(t), -1) {
		return []byte("null"), nil
	}
	return fmt.Append(nil, float64(t)), nil
}
