package bus

import (
	"math"
	"time"

	"github.com/nmsim/nmsim/registers"
)

// A Clock is the simulated time of one board.
//
// By default, time is the sum of the chip's cycles, the bits on its serial links, and the host's delays.
// A CPU or a capture keeps its own time, in which those overlap. It takes over the clock by calling
// [Clock.Set].
type Clock struct {
	frequency registers.Frequency
	cycles    func() uint64

	// The links' bits are converted only when the time is asked for, or their speed changes.
	speed        registers.Frequency
	bits         uint64
	earlierLinks time.Duration
	delayed      time.Duration

	owned bool
	set   registers.Seconds
}

// NewClock makes a clock for a chip at a frequency. cycles counts the periods that the chip has taken.
func NewClock(frequency registers.Frequency, cycles func() uint64) *Clock {
	return &Clock{frequency: frequency, cycles: cycles}
}

// Carry adds the time that a serial link takes to send that many bits.
func (c *Clock) Carry(bits int, speed registers.Frequency) {
	if speed != c.speed {
		c.speed, c.bits, c.earlierLinks = speed, 0, c.LinkTime()
	}
	c.bits += uint64(bits)
}

// Delay adds time in which the host waits.
func (c *Clock) Delay(d time.Duration) {
	const limit = math.MaxInt64 / 2 // 146 years
	c.delayed += max(0, min(d, limit-c.delayed))
}

// Set sets the time. After the first call only Set advances the clock, and it never moves it back.
func (c *Clock) Set(now registers.Seconds) { c.owned, c.set = true, max(c.set, now) }

// ChipTime returns the time spent in the chip's cycles.
func (c *Clock) ChipTime() registers.Seconds { return c.frequency.Seconds(c.cycles()) }

// LinkTime returns the time spent on the serial links.
func (c *Clock) LinkTime() time.Duration {
	if c.speed == 0 {
		return c.earlierLinks
	}
	return c.earlierLinks + time.Duration(c.speed.Convert(c.bits, registers.GHz))
}

// Delayed is the sum of the delays.
func (c *Clock) Delayed() time.Duration { return c.delayed }

// Seconds returns the current time.
func (c *Clock) Seconds() registers.Seconds {
	if c.owned {
		return c.set
	}
	return c.ChipTime() + registers.Seconds(c.LinkTime().Seconds()) + registers.Seconds(c.delayed.Seconds())
}

// Elapsed returns the current time in whole nanoseconds.
func (c *Clock) Elapsed() time.Duration {
	if c.owned {
		return time.Duration(math.Round(float64(c.set) * float64(time.Second)))
	}
	chip := c.frequency.Convert(c.cycles(), registers.GHz)
	return time.Duration(min(chip, math.MaxInt64/4)) + c.LinkTime() + c.delayed
}

// Now returns the current time in whole periods of the chip's clock.
func (c *Clock) Now() uint64 {
	if c.owned {
		return registers.GHz.Convert(uint64(c.Elapsed()), c.frequency)
	}
	return c.cycles() + registers.GHz.Convert(uint64(c.LinkTime()+c.delayed), c.frequency)
}
