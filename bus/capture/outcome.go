package capture

import (
	"github.com/nmsim/nmsim/bus"
	"github.com/nmsim/nmsim/bus/parallel"
	"github.com/nmsim/nmsim/chip"
	"github.com/nmsim/nmsim/registers"
)

const (
	statusLines = bus.IDN | bus.UNCN
	statusBits  = uint16(registers.Identified | registers.Uncertain) // of NSR
)

// An outcome is a command as the capture shows it.
type outcome struct {
	parallel.Command
	clocks uint16
	lines  bus.Pins // DATA, ID_ and UNC_ as RDY rose
	// judged are the aspects that the capture shows.
	judged aspects
	// impossible is set for a value that no chip could give.
	impossible bool
}

// aspects are parts of an outcome.
type aspects uint8

const (
	latency aspects = 1 << iota
	data
	identified
	uncertain
)

var aspectLines = map[aspects]bus.Pins{identified: bus.IDN, uncertain: bus.UNCN}

// differences gives the aspects in which the model's event is not the outcome.
func (o *outcome) differences(e *registers.Event) (differ aspects) {
	wrong := o.lines ^ parallel.Result(e)
	if uint64(o.clocks) == e.Clocks && !wrong.High(bus.DATA|statusLines) {
		return 0
	}
	if uint64(o.clocks) != e.Clocks {
		differ |= latency
	}
	identifies := o.Is(registers.Write, registers.LCOMP) && e.Status == registers.Identified
	// No source says whether the category after a vector carries the degenerated flag.
	if o.Op == registers.Read && wrong.High(bus.DATA) || identifies && wrong.High(registers.CategoryMask) {
		differ |= data
	}
	if wrong.High(bus.IDN) {
		differ |= identified
	}
	if wrong.High(bus.UNCN) {
		differ |= uncertain
	}
	if e.Facts.Has(registers.NotModelled) {
		return 0
	}
	return differ & o.judged
}

// leftOpen gives the assumptions under which a command might give any result.
// The deniable ones are not among them: each has one alternative, which history tries.
func leftOpen(e *registers.Event) registers.Assumptions {
	return e.Assumed &^ (registers.TimingAssumptions | chip.Deniable)
}

// excuse gives the assumptions that one differing aspect rests on, if any.
func (o *outcome) excuse(e *registers.Event, aspect aspects) registers.Assumptions {
	switch {
	case aspect == latency:
		return o.excuseLatency(e)
	case aspect != data:
		return e.StatusAssumed
	case o.impossible:
		return 0
	case o.Address == registers.NSR && (o.lines.Data()^e.Value)&^statusBits != 0:
		return e.Assumed & registers.NSRReadableInSR
	}
	return leftOpen(e)
}

func (o *outcome) excuseLatency(e *registers.Event) registers.Assumptions {
	switch {
	case o.clocks < 1 || o.clocks > parallel.LongestCommand || e.Mode&registers.ModeSR != 0:
	case o.Is(registers.Write, registers.LCOMP) && o.clocks <= 3:
		return leftOpen(e) | e.Assumed&registers.LcompLatency
	case o.Is(registers.Read, registers.DIST) && o.clocks < parallel.LongestCommand:
		return leftOpen(e) | e.Assumed&registers.EmptyDistLatency
	case o.Is(registers.Read, registers.CAT):
		return leftOpen(e) | e.StatusAssumed
	case o.Is(registers.Write, registers.CAT):
		return leftOpen(e)
	}
	return 0
}

// contradictions gives the aspects in which the outcome differs from an event in something that is not assumed.
func (o *outcome) contradictions(e *registers.Event) (wrong aspects) {
	for differ := o.differences(e); differ != 0; differ &= differ - 1 {
		if aspect := differ & -differ; o.excuse(e, aspect) == 0 {
			wrong |= aspect
		}
	}
	return wrong
}

func (o *outcome) contradicts(e *registers.Event) bool { return o.contradictions(e) != 0 }
