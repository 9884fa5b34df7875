package bus_test

import (
	"math"
	"testing"
	"time"

	"github.com/nmsim/nmsim/bus"
	"github.com/nmsim/nmsim/registers"
)

func TestDelayNeverTurnsTheClockBack(t *testing.T) {
	clock := bus.NewClock(registers.MHz, func() uint64 { return 0 })
	for _, d := range []time.Duration{time.Second, -time.Millisecond, math.MaxInt64, math.MaxInt64} {
		before := clock.Elapsed()
		if clock.Delay(d); clock.Elapsed() < before {
			t.Errorf("a delay of %v took the time from %v to %v", d, before, clock.Elapsed())
		}
	}
}
