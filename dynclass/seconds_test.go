package dynclass

import (
	"math"
	"testing"
)

func TestLog10Seconds(t *testing.T) {
	for log, want := range map[float64]string{
		math.Inf(-1): "0 s", -7.08: "8.3e-8 s", -5.001: "1.0e-5 s", 0.41: "2.57 s", 2.9999: "1000 s", 4.79306: "62095 s",
		899.3127: "2.1e899 s", 2.5e90: "10^2.5e+90 s",
	} {
		if got := Log10Seconds(log).String(); got != want {
			t.Errorf("10^%v s reads %q, want %q", log, got, want)
		}
	}
}
