package capture

import (
	"cmp"
	"slices"

	"github.com/nmsim/nmsim/bus"
	"github.com/nmsim/nmsim/bus/i2c"
	"github.com/nmsim/nmsim/registers"
	"github.com/nmsim/nmsim/registers/phrase"
)

// i2cLink takes glitches out of SCL and SDA, and plays each message into a slave.
type i2cLink struct {
	*serial
	slave   *i2c.Slave
	decoder i2c.Decoder
	pace    pace

	// A burst is a run of changes with no more than a glitch's time between them. The decoder gets only its outcome,
	// which takes out glitches and ringing, and puts a change of SDA that comes with an edge of SCL into the low phase.
	decoded, burst bus.Levels
	moved, bounced bus.Pins // in the burst: once, and more than once
	lastEdge       uint64

	joined                  uint64
	sawMessage, sawRegister bool // since the start or a gap
	chipAnswered            bool
	unclocked               int // changes of SDA since SCL last moved
	scratch                 []byte
}

func newI2CLink(s *serial) *i2cLink {
	l := &i2cLink{serial: s, slave: i2c.NewSlave(s.Model.Part(), s.modules, s.unusedClock)}
	l.slave.Report, l.decoder.OnMessage = s.Report, l.take
	return l
}

func (l *i2cLink) join(now bus.Levels) {
	l.decoder = i2c.Decoder{OnMessage: l.take}
	l.decoded, l.joined, l.sawMessage, l.sawRegister = now, now.Time, false, false
	if now.Lines&bus.I2CLines == bus.SCL {
		// An analyser that triggers on SDA's fall begins here. If that was no start, the bits will not add up.
		l.decoder.Step(bus.Levels{Lines: bus.I2CLines}, now)
	}
}

// longestGlitch is far below the 600 ns that the shortest pulse lasts at 400 kHz, however slow the analyser.
const longestGlitch = registers.Seconds(200e-9)

func (l *i2cLink) step(before, now bus.Levels) {
	if l.moved != 0 && (l.tick == 0 || float64(now.Time-l.lastEdge) > min(l.glitch(), float64(longestGlitch/l.tick))) {
		l.flush()
	}
	changed := (before.Lines ^ now.Lines | before.Unknown ^ now.Unknown) & bus.I2CLines
	if changed == 0 {
		return
	}
	if l.moved == 0 || (changed &^ l.moved).High(bus.SCL) {
		l.burst.Time = now.Time
	}
	l.burst.Lines, l.burst.Unknown, l.lastEdge = now.Lines, now.Unknown, now.Time
	l.moved, l.bounced = l.moved|changed, l.bounced|l.moved&changed
}

func (l *i2cLink) flush() {
	if l.moved == 0 {
		return
	}
	// While SCL is low, SDA may rightly flicker as one device hands it to another.
	if l.bounced.High(bus.SCL) {
		l.reportGlitch(bus.SCL, l.burst.Time)
	} else if l.bounced.High(bus.SDA) && (l.decoded.Lines & l.burst.Lines).High(bus.SCL) {
		l.reportGlitch(bus.SDA, l.burst.Time)
	}
	l.countUnclocked(l.burst)
	l.decoder.Step(l.decoded, l.burst)
	l.decoded, l.moved, l.bounced = l.burst, 0, 0
}

// countUnclocked finds SDA moving without SCL, as it seems to where there is about one sample a bit, or fewer.
func (l *i2cLink) countUnclocked(now bus.Levels) {
	// An acknowledge, a stop, a start, and a host that hands the line over, take fewer.
	const tooMany = 5
	switch changed := l.decoded.Lines ^ now.Lines; {
	case changed.High(bus.SCL):
		l.unclocked = 0
	case changed.High(bus.SDA):
		l.unclocked++
		if l.unclocked == tooMany && !l.isExact && l.Model.Part().I2C {
			l.at = now.Time
			l.reportTooSlow(bus.SCL)
		}
	}
}

// noteStrayBits is for clocks outside any message. SCL rises once as the bus powers up, and a host sends up to 9 to free it.
func (l *i2cLink) noteStrayBits() {
	const recovery = 9
	switch bits := l.decoder.StrayBits; {
	case bits <= 1 || !l.Model.Part().I2C:
	case !l.sawMessage && l.track.late, !l.sawMessage && bits > recovery+1:
		l.at = l.joined
		l.missStart("a message")
	case bits > recovery+1 && !l.isExact:
		l.reportTooSlow(bus.SCL)
	}
	l.sawOddBits, l.decoder.StrayBits = l.sawOddBits || l.decoder.StrayBits > 0, 0
}

func (l *i2cLink) take(m *i2c.Decoded) {
	l.at = m.Began
	l.noteStrayBits()
	l.at = m.Began
	mayBeLate := m.Began == l.joined
	l.sawMessage, l.sawOddBits = true, l.sawOddBits || m.SpareBits > 0
	isChips := len(m.Bytes) > 0 && m.Bytes[0]>>1 == i2c.Address
	switch {
	case len(m.Bytes) == 0 && m.SpareBits == 0:
	case mayBeLate && (!isChips || m.SpareBits > 0):
		if l.Model.Part().I2C {
			l.missStart("a message")
		}
	case l.Model.Part().I2C && isFlawed(m, isChips) && l.mayHaveLostClocks(m.ShortestPhase, m.Times):
		l.reportTooSlow(bus.SCL)
	case len(m.Bytes) == 0:
	case !isChips || !l.Model.Part().I2C && m.Acknowledged[0]:
		l.passOver(m, isChips)
	default:
		l.replay(m)
		if m.SpareBits > 0 {
			l.Report.About("bits").Reportf("i2c-cut", "a message to the chip ended %s into a byte", phrase.Plural(m.SpareBits, "bit"))
		}
	}
}

// isFlawed reports whether a message has stray bits or, if it is the chip's, an acknowledge out of place.
func isFlawed(m *i2c.Decoded, isChips bool) bool {
	refused := -1
	if isChips && m.Bytes[0]&1 != 0 && len(m.Bytes) > 1 {
		refused = len(m.Bytes) - 1
	}
	return m.SpareBits > 0 || isChips && slices.Index(m.Acknowledged, false) != refused
}

// passOver counts another device's message. The slave is told too, since it follows a scan of the bus.
func (l *i2cLink) passOver(m *i2c.Decoded, atChipsAddress bool) {
	address := uint16(m.Bytes[0] >> 1)
	l.countOther(i2c.Name(address), len(m.Bytes)-1)
	if atChipsAddress {
		l.Report.Missed("a device answered at I2C address 0x%02X, and if that is a cm1k, --board %s says so", address, bus.CM1KI2C.Name)
		return
	}
	l.deliver(m, m.Bytes[1:])
}

func (l *i2cLink) deliver(m *i2c.Decoded, data []byte) {
	// The capture shows the acknowledges, so the slave's own are not needed.
	if address := uint16(m.Bytes[0] >> 1); m.Bytes[0]&1 == 0 {
		_ = l.slave.Send(address, data)
	} else {
		l.scratch = append(l.scratch[:0], data...)
		_ = l.slave.Receive(address, l.scratch)
	}
}

func (l *i2cLink) replay(m *i2c.Decoded) {
	if !l.Model.Part().I2C {
		// The slave reports that this part has none.
		l.deliver(m, []byte{0, 0})
		return
	}
	l.result.Frames++
	l.linkTicks += m.Times[len(m.Times)-1].Last - m.Began
	l.replyLine = "SDA"
	l.noteCoarse(bus.SCL, m.ShortestPhase, m.Times)
	_ = l.slave.SetClock(cmp.Or(l.excessSpeed(&l.pace, m.Times, i2c.FastSpeed), i2c.FastSpeed)) // It is never 0.
	if m.HadUnknown {
		l.fail("SCL or SDA held x in a message to the chip")
	}
	data, isRead := m.Bytes[1:], m.Bytes[0]&1 != 0
	refused := slices.Index(m.Acknowledged, false)
	switch {
	case m.TooLong:
		l.Report.About("length").ReportAs(registers.Error, "capture-cut", "a message had more than the limit of %d bytes, so it was not checked", i2c.MaxDecoded)
		l.missTraffic()
		return
	case refused == 0:
		l.reportNoAnswer()
		return
	case isRead && !l.sawRegister && l.track.late && len(data) > 1:
		l.missStart("a read")
		return
	case isRead && refused < 0 && len(data) > 0:
		l.Report.About("last byte").ReportAs(registers.Warning, "i2c-nack", "the host acknowledged the last byte of a read, so the chip may have held SDA low through the stop")
	case refused > 0 && isRead:
		data = data[:refused]
	case refused > 0:
		l.Report.About("data").Reportf("i2c-nack", "the chip did not acknowledge byte %d of a write", refused)
		data = data[:refused-1]
	}
	l.chipAnswered, l.sawRegister = true, l.sawRegister || !isRead && len(data) > 0
	l.captured = data
	l.deliver(m, data)
}

func (l *i2cLink) reportNoAnswer() {
	level := registers.Error
	if !l.chipAnswered {
		level = registers.Warning
		l.Report.Missed("nothing acknowledged I2C address 0x%02X", i2c.Address)
	}
	l.Report.About("address").ReportAs(level, "i2c-nack", "the chip did not acknowledge its address, 0x%02X", i2c.Address)
}

func (l *i2cLink) leave(last bus.Levels, how string) {
	l.flush()
	l.noteStrayBits()
	switch m := l.decoder.Open(); {
	case !l.Model.Part().I2C:
	case m != nil && (len(m.Bytes) == 0 || m.Bytes[0]>>1 == i2c.Address):
		l.at = m.Began
		l.cut(how, "inside a message, which was not checked")
	case !l.slave.AwaitsRead():
	case l.hasStalled(l.lastEdge, last.Time, l.pace.period()):
		l.slave.Finish()
	default:
		l.cut(how, "between a register's address and its read")
	}
}

func (l *i2cLink) finish() string {
	l.result.FoundByScan = l.slave.FoundByScan()
	return l.pace.describe("I2C", l.tick)
}
