package registers

import (
	"fmt"
	"math"
	"math/bits"
	"strconv"
	"strings"
)

// A Frequency is in hertz. Time is counted in cycles and converted once, because the period of 27 MHz is
// not a whole number of picoseconds.
type Frequency uint64

// Units of frequency.
const (
	KHz Frequency = 1000
	MHz           = 1000 * KHz
	GHz           = 1000 * MHz
)

// ParseFrequency reads "27MHz", "400 kHz", "27M" or "27e6". A bare number is in
// hertz, and is refused below 1 kHz, where it more likely means megahertz.
func ParseFrequency(text string) (Frequency, error) {
	lower := strings.ToLower(strings.TrimSpace(text))
	number, unit := strings.TrimSuffix(lower, "hz"), Frequency(1)
	for prefix, size := range map[string]Frequency{"k": KHz, "m": MHz, "g": GHz} {
		if rest, ok := strings.CutSuffix(number, prefix); ok {
			number, unit = rest, size
			break
		}
	}
	value, err := strconv.ParseFloat(strings.TrimSpace(number), 64)
	hertz := math.Round(value * float64(unit))
	if err != nil || !(hertz >= 1 && hertz <= float64(10*GHz)) {
		return 0, fmt.Errorf("%q is not a frequency from 1Hz to 10GHz, such as 27MHz", text)
	}
	if number == lower && hertz < float64(KHz) {
		return 0, fmt.Errorf("%q needs a unit, as in %sMHz", text, lower)
	}
	return Frequency(hertz), nil
}

func (f Frequency) String() string {
	switch {
	case f >= MHz:
		return strconv.FormatFloat(float64(f)/float64(MHz), 'f', -1, 64) + " MHz"
	case f >= KHz:
		return strconv.FormatFloat(float64(f)/float64(KHz), 'f', -1, 64) + " kHz"
	}
	return strconv.FormatUint(uint64(f), 10) + " Hz"
}

// Seconds is how long that many cycles take.
func (f Frequency) Seconds(cycles uint64) Seconds { return Seconds(float64(cycles) / float64(f)) }

// Convert returns the whole cycles of another clock that pass during cycles of
// f. It saturates rather than wraps.
func (f Frequency) Convert(cycles uint64, to Frequency) uint64 {
	high, low := bits.Mul64(cycles, uint64(to))
	if high >= uint64(f) {
		return math.MaxUint64
	}
	converted, _ := bits.Div64(high, low, uint64(f))
	return converted
}

// Seconds is a span of simulated time, for reports.
type Seconds float64

func (s Seconds) String() string {
	switch {
	case s == 0:
		return "0 s"
	case s < 1e-6:
		return fmt.Sprintf("%.1f ns", s*1e9)
	case s < 1e-3:
		return fmt.Sprintf("%.2f µs", s*1e6)
	case s < 1:
		return fmt.Sprintf("%.2f ms", s*1e3)
	}
	return fmt.Sprintf("%.2f s", float64(s))
}
