package capture

import (
	"encoding/binary"
	"slices"

	"github.com/nmsim/nmsim/bus"
	"github.com/nmsim/nmsim/bus/spi"
	"github.com/nmsim/nmsim/registers"
	"github.com/nmsim/nmsim/registers/phrase"
)

// MaxFrameChanges is the limit on the changes of the wires in one SPI frame. It holds 60 KiB or more.
const MaxFrameChanges = 1 << 21

// spiLink gathers the levels of each frame, so that one that is damaged can be read another way, or be kept from the model.
type spiLink struct {
	*serial
	bridge  *spi.Bridge
	decoder spi.Decoder
	pace    pace

	levels     []bus.Levels // of the open frame, from just before CS fell
	risen      int          // the length of levels when CS rose, or 0 while it is low
	beganEarly bool         // before the capture
	overflowed bool
	glitches   int

	// Clocks while CS is high are another device's. The first few since a select moved are kept, in case they are a header.
	otherBits, strayBits int
	stray                uint64
	strayBegan           uint64

	// MOSI that changes on the rising edge means mode 1, unless other frames show a host that sets it just before.
	onEdgeFrames   int
	firstOnEdge    uint64
	setsJustBefore bool
}

func newSPILink(s *serial) *spiLink {
	l := &spiLink{serial: s, bridge: spi.NewBridge(s.Board, s.modules, s.unusedClock, s.reset)}
	l.bridge.Report = s.Report
	return l
}

func (l *spiLink) join(now bus.Levels) {
	l.levels, l.strayBits = l.levels[:0], 0
	if !now.Lines.High(bus.CS) {
		l.open(now, now)
		l.beganEarly = true
	}
}

func (l *spiLink) open(before, now bus.Levels) {
	l.levels = append(l.levels[:0], before, now)
	l.risen, l.beganEarly, l.overflowed, l.glitches, l.strayBits = 0, false, false, 0, 0
}

func (l *spiLink) step(before, now bus.Levels) {
	selected := !now.Lines.High(bus.CS)
	if l.risen > 0 {
		l.afterRise(now)
	}
	switch {
	case len(l.levels) == 0 && selected:
		l.open(before, now)
	case len(l.levels) == 0:
		l.watchOthers(before, now)
	case !(before.Lines ^ now.Lines | before.Unknown ^ now.Unknown).High(bus.SPILines | bus.OtherCS):
	case len(l.levels) < MaxFrameChanges || !selected && l.risen == 0:
		l.levels = append(l.levels, now)
		if !selected && l.risen == 0 {
			l.risen = len(l.levels)
		}
	default:
		l.overflowed = true
	}
}

// afterRise ends the frame, unless CS has only glitched.
func (l *spiLink) afterRise(now bus.Levels) {
	// Each glitch costs a decoding of the frame so far.
	const mostGlitches = 8
	rose := l.levels[l.risen-1].Time
	pulse := float64(now.Time - rose)
	switch {
	case pulse > l.glitch() || l.glitches == mostGlitches:
	case now.Lines.High(bus.CS):
		return
	default:
		if f := l.decoder.Decode(l.levels[:l.risen], l.isCoarse); !f.IsWhole() && !l.beganEarly && pulse <= l.glitchIn(f) {
			l.reportGlitch(bus.CS, rose)
			l.risen, l.glitches = 0, l.glitches+1
			return
		}
	}
	l.flush()
}

// period is that of a frame's clock, in ticks. For a frame of less than a byte it is that of the frames before.
func (l *spiLink) period(f *spi.Frame) float64 {
	if all, _ := paceOf(f.Times); all.bytes > 0 {
		return all.period()
	}
	return l.pace.period()
}

func (l *spiLink) glitchIn(f *spi.Frame) float64 {
	if period := l.period(f); period > 0 {
		return min(l.glitch(), period/3)
	}
	// Before the first clock, the steps so far say nothing of the time between samples.
	if f.IsEmpty() && l.samplePeriod == 0 && l.tick > 0 {
		return float64(Spike / l.tick)
	}
	return min(l.glitch(), float64(f.ShortestPhase)/2)
}

func (l *spiLink) flush() {
	if l.risen == 0 {
		return
	}
	levels := l.levels[:l.risen]
	l.levels, l.risen, l.at = l.levels[:0], 0, levels[1].Time
	if f := l.read(levels); f != nil {
		l.replay(f, levels)
		if f.SpareBits > 0 {
			l.sawOddBits = true
			l.Report.About("bits").Reportf("spi-cut", "a frame had %s, which is not a whole number of bytes", phrase.Plural(8*len(f.MOSI)+f.SpareBits, "clock"))
			l.bridge.Abandon()
		}
		l.bridge.Deselect()
	}
}

// read decodes a frame. It gives nil for one that is empty, or that the capture has spoilt.
func (l *spiLink) read(levels []bus.Levels) *spi.Frame {
	f := l.decoder.Decode(levels, l.isCoarse)
	if !f.IsWhole() && float64(f.ShortestPhase) <= l.glitchIn(f) {
		f = l.readWithoutGlitches(levels, l.glitchIn(f))
	}
	lacksClocks := !l.isExact && f.ChangesUnclocked > max(3, len(f.MOSI)/4)
	switch {
	case l.overflowed:
		l.Report.About("length").ReportAs(registers.Error, "capture-cut", "CS stayed low for more than the limit of %d changes, so that frame was not checked", MaxFrameChanges)
		l.missTraffic()
	case f.IsWhole() && (!l.beganEarly || f.Mode == 0): // A frame that lacks its first edge can look whole in another mode.
		l.noteCoarse(bus.SCK, f.ShortestPhase, f.Times)
		return f
	case f.IsEmpty() && (!lacksClocks || l.beganEarly): // Lines may float while a board powers up.
	case l.beganEarly:
		l.missStart("a frame")
	case lacksClocks, l.mayHaveLostClocks(f.ShortestPhase, f.Times):
		l.reportTooSlow(bus.SCK)
	case len(f.MOSI) == 0 && float64(levels[len(levels)-1].Time-levels[1].Time) <= l.glitch():
		l.reportGlitch(bus.CS, levels[1].Time)
	default:
		return f
	}
	return nil
}

// readWithoutGlitches leaves short pulses of SCK out, if that makes the frame whole.
func (l *spiLink) readWithoutGlitches(levels []bus.Levels, width float64) *spi.Frame {
	smooth, edge := slices.Clone(levels), 0
	var pulses []uint64
	for i := 1; i < len(smooth); i++ {
		switch {
		case !(levels[i-1].Lines ^ levels[i].Lines).High(bus.SCK):
		case edge > 0 && float64(levels[i].Time-levels[edge].Time) <= width:
			invert(smooth[edge:i], bus.SCK)
			pulses, edge = append(pulses, levels[edge].Time), 0
		default:
			edge = i
		}
	}
	f := l.decoder.Decode(smooth, l.isCoarse)
	if !f.IsWhole() {
		return l.decoder.Decode(levels, l.isCoarse)
	}
	for _, time := range pulses {
		l.reportGlitch(bus.SCK, time)
	}
	return f
}

func invert(levels []bus.Levels, line bus.Pins) {
	for i := range levels {
		levels[i].Lines ^= line
	}
}

// replay gives a frame to the bridge, and leaves it selected.
func (l *spiLink) replay(f *spi.Frame, levels []bus.Levels) {
	l.result.Frames++
	l.linkTicks += levels[len(levels)-1].Time - levels[1].Time
	l.judgeWires(f, levels)
	var out [spi.HeaderBytes]byte
	header := f.MOSI[:min(len(f.MOSI), spi.HeaderBytes)]
	l.bridge.Select()
	l.bridge.Transfer(header, out[:len(header)])
	if len(header) < spi.HeaderBytes {
		return
	}
	op, address := spi.Access(header)
	silent := f.MISO
	if op == registers.Read {
		silent = silent[:spi.HeaderBytes]
	}
	if i := slices.IndexFunc(silent, func(b byte) bool { return b != 0 }); i >= 0 {
		l.unpromised(registers.MISOLow, "MISO gave 0x%02X in byte %d of a frame to %v %s", silent[i], i, op, bus.Name(address, op))
	}
	began := l.at
	for i := spi.HeaderBytes; i < len(f.MOSI); i += 2 {
		end := min(i+2, len(f.MOSI))
		l.at, l.captured = f.Times[i].First, nil
		if op == registers.Read && end == i+2 {
			l.captured = l.reply(f, i, address)
		}
		l.bridge.Transfer(f.MOSI[i:end], out[:end-i])
		if len(l.captured) > 0 && address == l.bridge.VersionRegister() {
			l.compareVersion(address, binary.BigEndian.Uint16(out[:]))
		}
	}
	l.at = began
}

// reply gives the word on MISO at a byte of a read, if the capture shows it.
func (l *spiLink) reply(f *spi.Frame, at int, address registers.Address) []byte {
	switch {
	case !l.wiring.present.High(bus.MISO):
		l.unwired++
	case (f.Unknown[at] | f.Unknown[at+1]).High(bus.MISO):
		l.fail("read %s: MISO held x or z", bus.Name(address, registers.Read))
	default:
		return f.MISO[at : at+2]
	}
	return nil
}

func (l *spiLink) compareVersion(address registers.Address, expected uint16) {
	reply, _ := l.takeReply(expected)
	if l.Board.NoFPGA && reply != expected {
		l.unpromised(registers.BrainCardVersion, "the bridge gave its version as %d, expected %d", reply, expected)
		return
	}
	l.compareExactly(address, reply, expected)
}

func (l *spiLink) judgeWires(f *spi.Frame, levels []bus.Levels) {
	l.replyLine = "MISO"
	l.bridge.CheckSettings(spi.Settings{Speed: l.excessSpeed(&l.pace, f.Times, l.Board.SPISpeed), Mode: f.Mode, Bits: 8})
	l.setsJustBefore = l.setsJustBefore || f.ChangesJustBefore > 0
	if f.Mode&spi.IdleHigh == 0 && f.ChangesOnEdge > 0 && f.ChangesOnEdge >= f.Changes-1 && spi.BeginsFrame(f.MOSI) &&
		(l.samplePeriod == 0 || !l.isCoarse(f.ShortestPhase)) {
		if l.onEdgeFrames == 0 {
			l.firstOnEdge = l.at
		}
		l.onEdgeFrames++
	}
	if i := slices.IndexFunc(f.Unknown, func(p bus.Pins) bool { return p.High(bus.SCK | bus.MOSI) }); i >= 0 {
		l.fail("%s held x or z in byte %d of a frame", l.wiring.nameOf(f.Unknown[i]&^bus.MISO), i)
	}
	if !l.wiring.present.High(bus.OtherCS) {
		return
	}
	for i := 1; i < len(levels); i++ {
		if (levels[i].Lines &^ levels[i-1].Lines).High(bus.SCK) && !levels[i].Lines.High(bus.OtherCS|bus.CS) {
			l.Report.Reportf("two-selects", "OTHER_CS was low together with CS, so two devices took the same bytes and drove MISO")
			return
		}
	}
}

func (l *spiLink) watchOthers(before, now bus.Levels) {
	const headerBits = 8 * spi.HeaderBytes
	if (before.Lines ^ now.Lines).High(bus.OtherCS) {
		l.strayBits = 0
	}
	if !(now.Lines &^ before.Lines).High(bus.SCK) {
		return
	}
	if l.strayBits == 0 {
		l.strayBegan = now.Time
	}
	l.otherBits, l.strayBits, l.stray = l.otherBits+1, l.strayBits+1, l.stray<<1
	if now.Lines.High(bus.MOSI) {
		l.stray |= 1
	}
	if l.strayBits == headerBits && now.Lines.High(bus.OtherCS) && spi.BeginsFrame(binary.BigEndian.AppendUint64(nil, l.stray)) {
		l.at = l.strayBegan
		l.Report.Reportf("spi-unselected", "a frame for the chip was sent while CS was high; if another board took it, name that board's select with --map OTHER_CS=SIGNAL")
	}
}

func (l *spiLink) leave(last bus.Levels, how string) {
	l.flush()
	levels := l.levels
	if len(levels) == 0 {
		return
	}
	l.levels, l.at = l.levels[:0], levels[1].Time
	f := l.decoder.Decode(levels, l.isCoarse)
	switch {
	case f.IsEmpty():
	case l.beganEarly && !spi.BeginsFrame(f.MOSI), l.overflowed:
		l.Report.Missed("CS never rose")
		l.cut(how, "with CS low, as it has been since %s, so that traffic was not checked", l.moment(l.at))
	case l.hasStalled(levels[len(levels)-1].Time, last.Time, l.period(f)):
		l.replay(f, levels)
		l.bridge.Finish()
	default:
		if spi.BeginsFrame(f.MOSI) {
			f.MOSI = f.MOSI[:len(f.MOSI)&^1]
			l.replay(f, levels)
			if f.IsJoined() {
				// That is a mistake however the frame would have ended.
				l.bridge.Deselect()
			}
			l.bridge.Abandon()
		}
		l.cut(how, "inside a frame, after %s; the rest was not checked", phrase.Plural(len(f.MISO), "byte"))
	}
}

func (l *spiLink) finish() string {
	if l.onEdgeFrames > 0 && !l.setsJustBefore {
		end := l.at
		l.at = l.firstOnEdge
		l.Report.About("clock mode").Reportf("spi-mode", "in %s, MOSI changed on the rising edge of SCK, as it does in mode 1; in mode 0 it changes on the falling edge",
			phrase.Plural(l.onEdgeFrames, "frame"))
		l.at = end
	}
	if l.otherBits >= 8 {
		l.countOther("SPI with CS high", l.otherBits/8)
		l.Report.Missed("SPI bytes were sent with CS high")
	}
	return l.pace.describe("SPI", l.tick)
}
