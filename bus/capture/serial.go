package capture

import (
	"cmp"
	"fmt"
	"math"

	"github.com/nmsim/nmsim/bus"
	"github.com/nmsim/nmsim/bus/capture/samples"
	"github.com/nmsim/nmsim/bus/vcd"
	"github.com/nmsim/nmsim/registers"
)

// serial follows a capture of SPI, of I2C, or of both. It decodes frames, and plays them into
// a bridge or a slave of its own, behind which each reply is compared with the model's.
type serial struct {
	*Check
	replies
	links []link
	// modules is what the bridge and the slave reach. Their bits' time goes to unusedClock, since the capture has its own.
	modules     *bus.Map
	unusedClock *bus.Clock

	isExact      bool    // a simulation wrote the file, so no analyser's sampling blurs it
	samplePeriod float64 // in ticks; 0 unless the file gives it
	closest      uint64  // the least step in time so far
	linkTicks    uint64
	wasCut       bool
	mayBeCoarse  bool
	sawOddBits   bool // that made no whole bytes
}

// A link is one serial bus of a capture.
type link interface {
	// join takes the first levels of the capture, or the first after a gap.
	join(now bus.Levels)
	step(before, now bus.Levels)
	// flush replays what has ended, and is only held back in case a glitch follows.
	flush()
	// leave takes the last levels of the capture, or the last before a gap.
	leave(last bus.Levels, how string)
	// finish returns the link's name and speed, or "" if the chip had no traffic on it.
	finish() string
}

func (c *Check) runSerial(source samples.Source) error {
	h := source.Declared()
	s := &serial{Check: c, closest: math.MaxUint64, isExact: isOurs(h) || simulators.MatchString(h.Version)}
	if c.TickPerClock || isOnChipAnalyser(h) {
		c.tick = 0
	}
	if c.tick > 0 {
		s.samplePeriod = float64(h.SamplePeriod / c.tick)
	} else {
		c.remark("the file gives no times or sample rate, so the link's speed was not judged")
	}
	c.result.IsSerial, c.Board = true, cmp.Or(c.Board, Board(h, c.Map))
	s.unusedClock = bus.NewClock(c.Model.Frequency(), c.Model.Clock)
	s.connect()
	if c.wiring.present.High(bus.SCK) {
		s.links = append(s.links, newSPILink(s))
	}
	if c.wiring.present.High(bus.SCL) {
		s.links = append(s.links, newI2CLink(s))
	}
	return s.follow(source, h)
}

func (s *serial) follow(source samples.Source, h *vcd.Header) error {
	var before bus.Levels
	first, watching := true, false
	for sample, more := source.Next(); more; sample, more = source.Next() {
		levels, off := s.wiring.levels(sample), source.Off()
		now := bus.Levels{Time: levels.time, Lines: levels.lines, Unknown: levels.unknown}
		if first {
			s.began = now.Time
		}
		switch {
		case off && (watching || first):
			s.leave(before, "dumping stops")
			s.at = now.Time
			s.noteGap()
		case off:
		case watching:
			s.step(before, now)
		default:
			s.join(now, first && now.Time == 0 && !h.Sampled && (isOurs(h) || s.Model.Committed() == 0))
		}
		before, first, watching = now, false, !off
	}
	if source.Err() != nil {
		return source.Err()
	}
	if watching {
		s.leave(before, "the capture ends")
	}
	s.at = before.Time
	s.finish(source.Unclosed())
	s.result.EndsProgram = !s.wasCut && isProgram(h)
	return nil
}

func (s *serial) join(now bus.Levels, seenFromStart bool) {
	s.at = now.Time
	s.endGap()
	s.track.late = !seenFromStart
	if !now.Lines.High(bus.ResetN) {
		s.reset()
	}
	for _, l := range s.links {
		l.join(now)
	}
}

func (s *serial) step(before, now bus.Levels) {
	s.closest = min(s.closest, now.Time-before.Time)
	for _, l := range s.links {
		l.step(before, now)
	}
	if (before.Lines &^ now.Lines).High(bus.ResetN) {
		for _, l := range s.links {
			l.flush()
		}
		s.at = now.Time
		s.reset()
	}
}

func (s *serial) leave(last bus.Levels, how string) {
	for _, l := range s.links {
		l.leave(last, how)
	}
}

func (s *serial) finish(unclosed bool) {
	var used []string
	for _, l := range s.links {
		if name := l.finish(); name != "" {
			used = append(used, name)
		}
	}
	s.judgeCoverage(used)
	s.endTrack(s.at)
	if s.wasCut {
		// What the host had begun is not its mistake.
		s.loseTrack(nextVector)
	}
	if s.mayBeCoarse && s.result.WrongResults > 0 {
		s.remark("the file gives no sample rate, and its clock is uneven; if it has under 4 samples a bit, a reply may have been misread")
	}
	if unclosed {
		s.remark("the file's last line has no ending, so it may be cut off")
	}
	if s.result.Commands == 0 && s.sawOddBits && !s.isExact {
		s.Report.Missed("the bits did not make whole bytes, so the capture may be sampled too slowly, or a signal may be the wrong one")
	}
	if s.result.Commands == 0 {
		s.Report.Missed("the signals were %s", s.wiring.summary())
	}
	if s.tick > 0 {
		s.result.Frequency, s.result.LinkSeconds = s.Model.Frequency(), registers.Seconds(s.linkTicks)*s.tick
	}
	s.setClock(s.at)
}

// cut reports traffic that the capture lacks the end of.
func (s *serial) cut(how, format string, args ...any) {
	s.wasCut = true
	s.Report.About(how).Reportf("capture-cut", "%s %s", how, fmt.Sprintf(format, args...))
}

// missStart is for traffic that the capture lacks the start of. It may have been part of a vector.
func (s *serial) missStart(what string) {
	s.Report.About("first frame").Reportf("capture-cut", "the capture begins inside %s, which was not checked", what)
	s.loseTrack(nextVector)
	s.mayBeInVector = true
}

// missTraffic is for traffic to the chip that could not be read, and so may have changed anything.
func (s *serial) missTraffic() {
	s.loseTrack(freshChip)
	s.track.normalMode, s.missedTraffic = false, true
}

func (s *serial) countOther(name string, bytes int) {
	if s.OnOther != nil && bytes > 0 {
		s.OnOther(name, bytes)
	}
}

// hasStalled reports whether a simulation went on so long after the last edge that its host, and not the file, must have stopped.
func (s *serial) hasStalled(since, until uint64, period float64) bool {
	const bits = 16
	return s.isExact && period > 0 && float64(until-since) > bits*period
}
