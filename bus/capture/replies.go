package capture

import (
	"encoding/binary"
	"strings"

	"github.com/nmsim/nmsim/bus"
	"github.com/nmsim/nmsim/bus/parallel"
	"github.com/nmsim/nmsim/chip/coprocessor/dyn"
	"github.com/nmsim/nmsim/registers"
	"github.com/nmsim/nmsim/registers/phrase"
)

// A Coprocessor is the model's, which an SPI capture may address.
type Coprocessor interface {
	registers.Port
	BusyUntil() uint64
}

// replies is the state of the comparison of a serial capture's replies with the model's.
type replies struct {
	// captured holds the bytes that the next reads gave. It is empty if the capture does not show them.
	captured []byte
	// mayBeInVector is set after a late start, until the components that may belong to a longer vector are past.
	mayBeInVector bool
	missedTraffic bool

	// The replies that were not compared, by the reason.
	unwired, beforeStart, stateUnknown uint64
}

// A modelPort is what a capture's bridge or slave has in place of the chip.
type modelPort struct {
	do func(op registers.Op, a registers.Address, value uint16) uint16
}

func (p modelPort) Read(a registers.Address) uint16            { return p.do(registers.Read, a, 0) }
func (p modelPort) Write(a registers.Address, value uint16)    { p.do(registers.Write, a, value) }
func (p modelPort) ReadBytes(a registers.Address, into []byte) { registers.ReadEach(p, a, into) }
func (p modelPort) WriteBytes(a registers.Address, values []byte) {
	registers.WriteEach(p, a, values)
}

func (s *serial) connect() {
	s.modules = bus.NewMap(modelPort{s.doCommand})
	if s.Coprocessor != nil {
		s.modules = s.modules.With(dyn.Module, modelPort{s.doCoprocessor})
	}
}

func (s *serial) reset() {
	s.setClock(s.at)
	s.resetModel()
	s.noteFresh()
}

// noteFresh is for a reset or a FORGET, after which the neurons that the board began with no longer matter.
func (s *serial) noteFresh() {
	s.mayBeInVector = false
	s.result.ClearedInTime = s.result.ClearedInTime || s.result.WrongResults == 0
}

// doCommand runs a command on the model, and returns the model's value.
func (s *serial) doCommand(op registers.Op, a registers.Address, value uint16) uint16 {
	seen := outcome{Command: parallel.Command{Op: op, Address: a, Value: value}, clocks: 1}
	if (s.track.lost != notLost || s.track.late) && (!s.mayBeInVector || !seen.IsComponent()) {
		s.seekTrack(seen.Command)
	}
	s.mayBeInVector = s.mayBeInVector && seen.Is(registers.Write, registers.COMP)
	s.setClock(s.at)
	e := s.Model.Do(op, a, value)
	s.command.expected = e
	s.noteCategory(e)
	s.result.Commands++
	if seen.Is(registers.Write, registers.FORGET) && !e.Facts.Has(registers.Ignored) {
		s.noteFresh()
		if s.track.lost == nextVector {
			s.regainTrack()
		}
	}
	if op == registers.Read {
		reply, shown := s.takeReply(e.Value)
		value, seen.lines = reply, bus.Pins(reply)
		if shown {
			s.compare(&seen)
		}
	}
	e = s.command.expected
	s.history.add(s.Model, seen, e.Assumed)
	s.tell(op, a, value)
	return e.Value
}

// takeReply gives the next word that the capture shows, or else the model's.
func (s *serial) takeReply(model uint16) (word uint16, shown bool) {
	s.result.Replies++
	if len(s.captured) < 2 {
		return model, false
	}
	word, s.captured = binary.BigEndian.Uint16(s.captured), s.captured[2:]
	return word, true
}

func (s *serial) compare(seen *outcome) {
	e, wrongBefore := s.command.expected, s.result.WrongResults
	if s.track.lost == freshChip {
		s.stateUnknown++
		return
	}
	seen.judged = data
	if s.track.lost == notLost && s.track.late {
		s.excuseLateStart(seen)
	}
	if seen.judged == 0 || s.track.lost != notLost {
		seen.judged = 0
		s.beforeStart++
		return
	}
	if differ := seen.differences(e); differ != 0 {
		seen.impossible = !s.isPossible(e, seen.lines.Data())
		s.judge(seen, differ)
	}
	if seen.lines.Data() == s.command.expected.Value || s.result.WrongResults > wrongBefore {
		s.result.Compared++
	}
}

// doCoprocessor does not judge when a run ends, since a capture does not show the instant at which a register was read.
func (s *serial) doCoprocessor(op registers.Op, a registers.Address, value uint16) uint16 {
	s.setClock(s.at)
	s.result.Commands++
	// Another model that replays the history counts the command, and ignores it.
	defer s.history.add(s.Model, outcome{Command: parallel.Command{Op: op, Address: a}}, 0)
	if op == registers.Write {
		s.Coprocessor.Write(a, value)
		s.tell(op, a, value)
		return value
	}
	wasBusy := s.Clock != nil && s.Clock.Now() < s.Coprocessor.BusyUntil()
	value = s.Coprocessor.Read(a)
	reply, shown := s.takeReply(value)
	showsBusy := a == dyn.STATUS && reply == uint16(dyn.Busy)
	switch {
	case !shown, reply != value && (wasBusy || showsBusy):
	case s.track.lost != notLost:
		s.stateUnknown++
	default:
		s.compareExactly(a, reply, value)
	}
	s.tell(op, a, reply)
	return value
}

// compareExactly is for a register outside the chip, which no assumption excuses.
func (s *serial) compareExactly(a registers.Address, reply, expected uint16) {
	s.result.Compared++
	if reply != expected {
		s.result.WrongResults++
		s.fail("%s", s.describeRead(a, reply, expected))
	}
}

// judgeCoverage keeps a capture whose replies were not all compared from passing as if they had been.
func (s *serial) judgeCoverage(links []string) {
	const rule = "replies-unchecked"
	r := &s.result
	if r.Commands == 0 && r.Replies == 0 {
		return
	}
	s.remark("%s; replies compared with the model: %d of %d", strings.Join(links, " and "), r.Compared, r.Replies)
	switch skipped := s.stateUnknown + s.beforeStart; {
	case s.unwired > 0:
		s.Report.Reportf(rule, "the capture has no MISO, so the replies to %s were not compared with the model; --map MISO=SIGNAL can name it",
			phrase.Plural(s.unwired, "read"))
	case r.Replies == 0:
		s.Report.ReportAs(registers.Warning, rule, "the capture has no read, so no reply was compared with the model")
	case r.Compared == 0:
		s.Report.Reportf(rule, "no reply could be compared with the model, of %d", r.Replies)
	case skipped > 0:
		level := registers.Warning
		wasAskedFor := s.UnknownState && !s.missedTraffic && !s.track.hadGap
		if !wasAskedFor && (s.stateUnknown > 0 || skipped > r.Compared) {
			level = registers.Error
		}
		s.Report.ReportAs(level, rule, "%d of the %d replies could not be compared, since the capture lacks what decided them", skipped, r.Replies)
	}
}
