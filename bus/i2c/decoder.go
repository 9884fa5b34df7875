package i2c

import (
	"math"

	"github.com/nmsim/nmsim/bus"
)

// MaxDecoded is the most bytes that a [Decoder] keeps of one message.
const MaxDecoded = 1 << 17

// A Decoded message is what the wires carried from a start until the next start or stop.
type Decoded struct {
	Began uint64
	// Bytes begins with the address and its read bit. Acknowledged and Times have an entry for each.
	Bytes        []byte
	Acknowledged []bool
	Times        []bus.ByteTime
	// SpareBits were clocked after the last acknowledge.
	SpareBits int
	// TooLong is set if there were more bytes than MaxDecoded.
	TooLong bool
	// HadUnknown is set if a line held x.
	HadUnknown bool
	// ShortestPhase is the least time between two edges of SCL.
	ShortestPhase uint64
}

// A Decoder reads messages from the levels of the wires. It drives nothing, and goes by the
// edges alone, so a stretched clock makes no difference.
type Decoder struct {
	// OnMessage is told of each message, which is valid until it returns.
	OnMessage func(*Decoded)
	// StrayBits counts the bits that were clocked outside any message.
	StrayBits uint64

	message     Decoded
	open        bool
	stopped     bool // the last thing on the bus was a stop
	value       byte
	time        bus.ByteTime
	edge        uint64 // of SCL
	clockedHigh bool   // SCL is high for a bit, unless a start or a stop follows
}

// Open returns the message that is under way, or nil.
func (d *Decoder) Open() *Decoded {
	if !d.open {
		return nil
	}
	return &d.message
}

// Step takes one time's changes. Where SDA changes together with SCL, it is taken to change while SCL is low.
func (d *Decoder) Step(before, now bus.Levels) {
	changed, m := before.Lines^now.Lines, &d.message
	m.HadUnknown = m.HadUnknown || now.Unknown.High(bus.I2CLines)
	switch {
	case d.stopped && changed&before.Lines&bus.I2CLines == bus.I2CLines:
		// An idle bus can only go on with a start, whose two edges fell into one sample.
		d.start(now.Time)
	case changed.High(bus.SCL):
		m.ShortestPhase = min(m.ShortestPhase, now.Time-d.edge)
		d.edge, d.stopped, d.clockedHigh = now.Time, false, now.Lines.High(bus.SCL)
		if d.clockedHigh {
			d.clock(now)
		}
	case !changed.High(bus.SDA) || !now.Lines.High(bus.SCL):
	case now.Lines.High(bus.SDA):
		d.end()
		d.stopped = true
	default:
		d.end()
		d.start(now.Time)
	}
}

func (d *Decoder) start(time uint64) {
	m := &d.message
	*m = Decoded{Began: time, Bytes: m.Bytes[:0], Acknowledged: m.Acknowledged[:0], Times: m.Times[:0], ShortestPhase: math.MaxUint64}
	d.open, d.stopped, d.clockedHigh = true, false, false
}

func (d *Decoder) end() {
	if !d.open {
		return
	}
	if d.clockedHigh && d.message.SpareBits > 0 {
		d.message.SpareBits--
	}
	d.open = false
	d.OnMessage(&d.message)
}

func (d *Decoder) clock(now bus.Levels) {
	m, high := &d.message, now.Lines.High(bus.SDA)
	switch {
	case !d.open:
		d.StrayBits++
	case m.SpareBits < 8:
		if m.SpareBits == 0 {
			d.time.First = now.Time
		}
		d.value <<= 1
		if high {
			d.value |= 1
		}
		d.time.Last = now.Time
		m.SpareBits++
	case len(m.Bytes) == MaxDecoded:
		m.TooLong, m.SpareBits = true, 0
	default:
		m.Bytes, m.Acknowledged, m.Times, m.SpareBits = append(m.Bytes, d.value), append(m.Acknowledged, !high), append(m.Times, d.time), 0
	}
}
