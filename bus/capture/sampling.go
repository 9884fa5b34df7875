package capture

import (
	"fmt"
	"math"
	"slices"

	"github.com/nmsim/nmsim/bus"
	"github.com/nmsim/nmsim/registers"
)

// Spike is the longest pulse that can count as a glitch even in a finely sampled capture. It is what I2C's inputs must suppress.
const Spike = registers.Seconds(50e-9)

// sample is the analyser's period in ticks, or the most that it can be. It is 0 for a simulation.
func (s *serial) sample() float64 {
	switch {
	case s.isExact:
		return 0
	case s.samplePeriod > 0:
		return s.samplePeriod
	}
	return float64(s.closest)
}

// oneSample lies between one sample and two, since a file's ticks round them.
func (s *serial) oneSample() float64 { return 1.5 * s.sample() }

// isCoarse reports whether a clock's phase lasted a single sample.
func (s *serial) isCoarse(phase uint64) bool { return float64(phase) < s.oneSample() }

// mayHaveLostClocks reports whether sampling could explain a flaw in a frame. In a file that gives no rate, an
// ideal waveform also has phases of one step, but its bytes are perfectly even.
func (s *serial) mayHaveLostClocks(shortestPhase uint64, times []bus.ByteTime) bool {
	isUneven := func(t bus.ByteTime) bool { return t.Last-t.First > (2*periodsInByte+1)*shortestPhase-shortestPhase/2 }
	return s.isCoarse(shortestPhase) && (s.samplePeriod > 0 || slices.ContainsFunc(times, isUneven))
}

// glitch is the longest pulse that may be one, in ticks.
func (s *serial) glitch() float64 {
	if s.tick == 0 {
		return s.oneSample()
	}
	return max(s.oneSample(), float64(Spike/s.tick))
}

func (s *serial) reportGlitch(line bus.Pins, time uint64) {
	name, at := s.wiring.nameOf(line), s.at
	s.at = time
	s.Report.About(name).Reportf("capture-glitch", "%s had a pulse far shorter than a bit, which was left out", name)
	s.at = at
}

func (s *serial) samplesApart() string {
	if s.samplePeriod == 0 {
		return "the samples are too far apart"
	}
	return fmt.Sprintf("samples %v apart are too few", registers.Seconds(s.samplePeriod)*s.tick)
}

// reportTooSlow is for traffic that sampling has made unreadable.
func (s *serial) reportTooSlow(clock bus.Pins) {
	s.Report.Missed("the capture is sampled too slowly")
	s.Report.Reportf("capture-slow", "the capture is sampled too slowly: %s for %s, so a frame could not be read", s.samplesApart(), s.wiring.nameOf(clock))
	s.missTraffic()
}

// noteCoarse is for traffic that came out whole. Only a file that gives its sample rate can show how
// narrowly. In any other, a doubt is kept in case a reply turns out wrong.
func (s *serial) noteCoarse(clock bus.Pins, shortestPhase uint64, times []bus.ByteTime) {
	switch {
	case !s.mayHaveLostClocks(shortestPhase, times):
	case s.samplePeriod > 0:
		s.Report.ReportAs(registers.Note, "capture-slow", "the capture is sampled slowly: %s kept a level for a single sample, so a bit may have been misread",
			s.wiring.nameOf(clock))
	default:
		s.mayBeCoarse = true
	}
}

// A pace measures a link's clock inside its bytes, since hosts pause between them.
type pace struct {
	ticks, bytes float64
}

// A byte's first and eighth bits are this many periods apart.
const periodsInByte = 7

func paceOf(times []bus.ByteTime) (all, fastest pace) {
	fastest = pace{math.MaxFloat64, 1}
	for _, t := range times {
		ticks := float64(t.Last - t.First)
		all.ticks, fastest.ticks = all.ticks+ticks, min(fastest.ticks, ticks)
	}
	all.bytes = float64(len(times))
	return all, fastest
}

// period is in ticks, and 0 before any byte.
func (p pace) period() float64 { return p.ticks / max(1, p.bytes) / periodsInByte }

func (p pace) frequency(tick registers.Seconds) registers.Frequency {
	if tick == 0 || p.ticks == 0 {
		return 0
	}
	return roundHertz(1/(p.period()*float64(tick)), 3)
}

func (p pace) describe(link string, tick registers.Seconds) string {
	switch {
	case p.bytes == 0:
		return ""
	case tick == 0:
		return link
	}
	return fmt.Sprintf("%s at %v", link, p.frequency(tick))
}

// excessSpeed adds a frame's bytes to a link's total. It gives their speed if that is above
// the limit by more than sampling or rounding can explain, and otherwise 0.
func (s *serial) excessSpeed(total *pace, times []bus.ByteTime, limit registers.Frequency) registers.Frequency {
	all, fastest := paceOf(times)
	total.ticks, total.bytes = total.ticks+all.ticks, total.bytes+all.bytes
	if s.tick == 0 || limit == 0 {
		return 0
	}
	shortest := clockTolerance * float64(limit.Seconds(periodsInByte)/s.tick)
	blur := max(1, s.sample())
	switch {
	case all.bytes > 0 && all.ticks/all.bytes+blur < shortest:
		return all.frequency(s.tick)
	case fastest.ticks+2*blur < shortest: // Noise can move one edge by a further sample.
		return fastest.frequency(s.tick)
	}
	return 0
}

func roundHertz(hertz, digits float64) registers.Frequency {
	step := math.Pow(10, max(0, math.Floor(math.Log10(hertz))+1-digits))
	return registers.Frequency(math.Round(hertz/step) * step)
}
