package spi

import (
	"math"
	"math/bits"

	"github.com/nmsim/nmsim/bus"
)

// A Frame is what the wires carried while chip select was low.
type Frame struct {
	MOSI, MISO []byte
	// Times and Unknown have an entry for each byte. Unknown has the lines that held x or z at one of its bits.
	Times   []bus.ByteTime
	Unknown []bus.Pins
	// SpareBits came after the last whole byte.
	SpareBits int
	// Mode has the clock's mode and LSBFirst, as in [Settings].
	Mode uint8

	// ShortestPhase is the least time between two edges of SCK.
	ShortestPhase uint64
	// MOSI's changes are counted in all, and by where they fall: on a rising edge that samples it, in the
	// last half of the phase before one, and after another change with no sampling edge between them.
	Changes, ChangesOnEdge, ChangesJustBefore, ChangesUnclocked int
}

// IsEmpty reports whether no bit was clocked.
func (f *Frame) IsEmpty() bool { return len(f.MOSI) == 0 && f.SpareBits == 0 }

// IsWhole reports whether the frame has a plausible header and all its words, and no more. Only components may
// exceed the header's count, since the makers' drivers announce too few of those.
func (f *Frame) IsWhole() bool {
	if f.SpareBits != 0 || len(f.MOSI)%2 != 0 || !BeginsFrame(f.MOSI) {
		return false
	}
	h := header(f.MOSI)
	excess := len(f.MOSI) - headerBytes - 2*h.words()
	return excess == 0 || excess > 0 && h.carriesComponents() && !f.IsJoined()
}

// IsJoined reports whether another header follows the frame's words. The frame must have a header of its own.
func (f *Frame) IsJoined() bool {
	h := header(f.MOSI)
	return h.isFollowedByHeader(f.MOSI[min(len(f.MOSI), headerBytes+2*h.words()):])
}

// A Decoder reads frames from the levels of the wires. It drives nothing. The zero value is ready to use.
type Decoder struct {
	frame Frame
	last  reading // of the last frame that had a plausible header
}

// A reading is a way to take bytes from the wires.
type reading struct{ onFall, lsbFirst bool }

// Decode reads a frame in the mode that gives it a plausible header, or else in that of the frame before. The levels
// run from just before chip select falls until it has risen. The frame is valid until the next call.
//
// isCoarse tells whether a phase of SCK lasted only one of an analyser's samples.
func (d *Decoder) Decode(levels []bus.Levels, isCoarse func(ticks uint64) bool) *Frame {
	startsHigh := levels[0].Lines.High(bus.SCK)
	// Where both edges give the same bytes, the mode is the one that samples on the first.
	for _, r := range [...]reading{{startsHigh, false}, {!startsHigh, false}, {startsHigh, true}, {!startsHigh, true}} {
		d.read(levels, r, isCoarse)
		// A host in mode 1 changes MOSI just after a rising edge, and sampling can merge the two in some frames.
		mayBeLate := d.last.onFall && !r.onFall && d.frame.ChangesOnEdge > 0
		if BeginsFrame(d.frame.MOSI) && !mayBeLate {
			d.last = r
			return &d.frame
		}
	}
	d.read(levels, d.last, isCoarse)
	return &d.frame
}

func (d *Decoder) read(levels []bus.Levels, r reading, isCoarse func(uint64) bool) {
	f := &d.frame
	*f = Frame{MOSI: f.MOSI[:0], MISO: f.MISO[:0], Times: f.Times[:0], Unknown: f.Unknown[:0], Mode: r.mode(levels), ShortestPhase: math.MaxUint64}
	var (
		mosi, miso          byte
		unknown             bus.Pins
		first, edge, change uint64 // the times of the byte's first bit, SCK's last edge and MOSI's last change
		hasEdge, hasChanged bool
	)
	for i := 1; i < len(levels); i++ {
		before, now := &levels[i-1], &levels[i]
		changed := before.Lines ^ now.Lines
		unknown |= now.Unknown & bus.SCK
		if changed.High(bus.MOSI) {
			if hasChanged {
				f.ChangesUnclocked++
			}
			change, hasChanged = now.Time, true
			f.Changes++
		}
		if !changed.High(bus.SCK) {
			continue
		}
		phase := now.Time - edge
		if hasEdge {
			f.ShortestPhase = min(f.ShortestPhase, phase)
		}
		edge, hasEdge = now.Time, true
		// An edge that comes with the rise of chip select may end a byte, but begins none.
		if now.Lines.High(bus.SCK) == r.onFall || f.SpareBits == 0 && i == len(levels)-1 && now.Lines.High(bus.CS) {
			continue
		}

		// A change that the capture shows on the edge itself came just before it or just after. A host sets MOSI up
		// before a rising edge. The bridge changes MISO after an edge, unless the whole phase before fell into one sample.
		out, in := before, before
		switch {
		case r.onFall || !hasChanged:
		case change == now.Time:
			out = now
			f.ChangesOnEdge++
		case 2*(now.Time-change) < phase && len(f.MOSI)+f.SpareBits > 0:
			f.ChangesJustBefore++
		}
		if changed.High(bus.MISO) && !r.onFall && isCoarse(phase) {
			in = now
		}
		hasChanged = r.onFall && change == now.Time
		if f.SpareBits == 0 {
			first = now.Time
		}
		mosi, miso = mosi<<1|bit(out.Lines, bus.MOSI), miso<<1|bit(in.Lines, bus.MISO)
		unknown |= out.Unknown&bus.MOSI | in.Unknown&bus.MISO
		f.SpareBits++
		if f.SpareBits < 8 {
			continue
		}
		if r.lsbFirst {
			mosi, miso = bits.Reverse8(mosi), bits.Reverse8(miso)
		}
		f.MOSI, f.MISO = append(f.MOSI, mosi), append(f.MISO, miso)
		f.Times, f.Unknown = append(f.Times, bus.ByteTime{First: first, Last: now.Time}), append(f.Unknown, unknown)
		f.SpareBits, unknown = 0, 0
	}
}

func bit(levels, line bus.Pins) byte {
	if levels.High(line) {
		return 1
	}
	return 0
}

// mode takes SCK to idle high only if it is high at both ends, since a host may set its mode after it has lowered chip select.
func (r reading) mode(levels []bus.Levels) (mode uint8) {
	idlesHigh := (levels[0].Lines & levels[len(levels)-1].Lines).High(bus.SCK)
	if idlesHigh {
		mode |= IdleHigh
	}
	if idlesHigh != r.onFall {
		mode |= SecondEdge
	}
	if r.lsbFirst {
		mode |= LSBFirst
	}
	return mode
}
