package timing

import (
	"fmt"
	"math"
	"regexp"
	"strconv"
	"strings"
)

// A lower-case m is left out, since it could mean milli or mega.
var rateForm = regexp.MustCompile(`^([0-9.]+(?:[eE]\+?[0-9]+)?) *([kKM]?)(?i:hz|/s)?$`)

// ParseRate reads a number of recognitions a second, such as "500", "29.97Hz", "2kHz" or "2k/s".
func ParseRate(text string) (float64, error) {
	if parts := rateForm.FindStringSubmatch(strings.TrimSpace(text)); parts != nil {
		number, err := strconv.ParseFloat(parts[1], 64)
		rate := number * map[string]float64{"": 1, "k": 1e3, "K": 1e3, "M": 1e6}[parts[2]]
		if err == nil && rate > 0 && !math.IsInf(rate, 0) {
			return rate, nil
		}
	}
	return 0, fmt.Errorf("%q is not a rate above 0, such as 500, 30Hz or 2kHz", text)
}

// FormatRate rounds a possible rate down, so that what it shows is possible too.
func FormatRate(rate float64) string {
	scale := 1.0
	for rate*scale < 100 {
		scale *= 10
	}
	return strconv.FormatFloat(math.Floor(rate*scale)/scale, 'f', -1, 64)
}
