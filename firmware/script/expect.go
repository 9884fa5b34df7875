package script

import (
	"fmt"

	"github.com/nmsim/nmsim/bus"
	"github.com/nmsim/nmsim/registers"
)

// A verdict gathers the mismatches of the running statement.
type verdict struct {
	message     string // describes the first mismatch
	corrections []correction
	limitBroken bool // no change of an expected value would fix it
}

func (r *Runner) read(s *statement) {
	port := r.target.Port
	if len(s.values) == 0 {
		if value := port.Read(s.address) & s.mask; r.OnRead != nil && registers.Err(port) == nil {
			r.OnRead(s.address, value)
		}
		return
	}
	position := uint64(0)
	for _, v := range s.values {
		var seen valueList
		wrong := false
		for ; v.count > 0 && !r.Interrupt.Load(); v.count, v.first = v.count-1, v.first+v.step {
			got := port.Read(s.address) & s.mask
			if got == registers.Undriven&s.mask && registers.Err(port) != nil {
				return
			}
			position++
			if v.any {
				continue
			}
			if want := v.first & s.mask; got != want && !wrong {
				wrong = true
				r.misread(s, position, want, got)
			}
			if r.Edits != nil && len(seen.text) <= MaxLine {
				seen.Add(got, spellLike(s.text[v.from:v.to], s.address))
			}
		}
		if wrong && r.Edits != nil {
			r.verdict.corrections = append(r.verdict.corrections, correction{v.extent, seen.String()})
		}
	}
}

func (r *Runner) misread(s *statement, position uint64, want, got uint16) {
	var which, mask string
	if len(s.values) > 1 || s.values[0].count > 1 {
		which = fmt.Sprintf("value %d: ", position)
	}
	if s.mask != 0xFFFF {
		mask = fmt.Sprintf(" under mask 0x%X", s.mask)
	}
	r.noteMismatch(s, "%sexpected %s, got %s%s", which, describe(s.address, want), describe(s.address, got), mask)
}

func describe(a registers.Address, value uint16) string {
	text := bus.Format(a, value)
	if meaning := bus.Decode(registers.Read, a, value); meaning != "" && meaning != "category "+text {
		return fmt.Sprintf("%s (%s)", text, meaning)
	}
	return text
}

func (r *Runner) expect(s *statement) {
	t := &r.target
	if t.Checker != nil {
		t.Checker.MarkChecked()
	}
	switch s.verb {
	case expectClocks:
		switch took := t.Timeline.Clock() - *t.Mark; {
		case s.atMost && took > s.clocks.value:
			r.fails(s, "expected at most %d since the mark, got %d", s.clocks.value, took)
		case !s.atMost && took != s.clocks.value:
			r.differs(s, s.clocks.extent, took, "expected %d since the mark, got %d", s.clocks.value, took)
		}
	case expectStatus:
		r.check(s, s.claims[0], "", uint16(t.Inspector.Status()/registers.Uncertain))
	case expectNeuron:
		n, _ := t.Inspector.Neuron(int(s.count))
		for _, c := range s.claims {
			r.check(s, c, c.field.name+" ", c.field.of(&n))
		}
	}
	r.conclude(s)
}

func (r *Runner) check(s *statement, c claim, label string, got uint16) {
	switch words := c.field.words; {
	case uint64(got) == c.value:
	case words == nil:
		spell := spellLike(s.text[c.from:c.to], registers.AIF)
		r.differs(s, c.extent, uint64(got), "expected %s%s, got %s", label, spell(uint16(c.value)), spell(got))
	default:
		r.noteMismatch(s, "expected %s%s, got %s", label, words[c.value], words[got])
		r.verdict.corrections = append(r.verdict.corrections, correction{c.extent, words[got]})
	}
}

// differs records a mismatch that an update can fix, by writing got at that place in the line.
func (r *Runner) differs(s *statement, at extent, got uint64, format string, args ...any) {
	if got > MaxCount {
		r.fails(s, format, args...)
		return
	}
	r.noteMismatch(s, format, args...)
	r.verdict.corrections = append(r.verdict.corrections, correction{at, fmt.Sprintf(radixOf(s.text[at.from:at.to]), got)})
}

// fails records that a limit was exceeded. An update never changes a limit.
func (r *Runner) fails(s *statement, format string, args ...any) {
	r.noteMismatch(s, format, args...)
	r.verdict.limitBroken = true
}

func (r *Runner) noteMismatch(s *statement, format string, args ...any) {
	if r.verdict.message == "" {
		r.verdict.message = s.subject() + ": " + fmt.Sprintf(format, args...)
	}
}

func (s *statement) subject() string {
	switch s.verb {
	case write:
		return "write " + bus.Name(s.address, registers.Write)
	case read, poll:
		return verbs[s.verb] + " " + bus.Name(s.address, registers.Read)
	case expectClocks:
		return "clocks"
	case expectStatus:
		return "status"
	case expectNeuron:
		return fmt.Sprintf("neuron %d", s.count)
	}
	return "vector"
}

// conclude reports the statement's first mismatch, or passes its corrections to Edits.
func (r *Runner) conclude(s *statement) {
	if r.verdict.message == "" && r.Edits == nil {
		return
	}
	v := r.verdict
	r.verdict = verdict{}
	if r.Edits != nil && !v.limitBroken {
		v.message = r.Edits.take(s, v, r.looping > 0)
	}
	if v.message != "" && r.OnFailure != nil {
		r.OnFailure(v.message)
	}
}
