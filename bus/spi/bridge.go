// Package spi implements the boards' SPI bridge, and a host's master for it. Both use
// periph.io's interfaces: a Go driver can take a [Port] in place of a real one, and
// a [Master] can take a real port.
//
// Chip select frames a transfer:
//
//	byte 0     ignored
//	byte 1     bit 7: write; bits 6:0: module
//	bytes 2-4  register
//	bytes 5-7  length in words
//	then       16-bit words, high byte first: one command each
package spi

import (
	"math"

	"github.com/nmsim/nmsim/bus"
	"github.com/nmsim/nmsim/registers"
)

// Version is what a bridge's version register reads.
const Version = 0x0003

// The registers of the NeuroShield's FPGA.
var (
	FPGAVersion = registers.At(registers.ModuleFPGA, 1)
	FPGAReset   = registers.At(registers.ModuleFPGA, 2)
)

// A Bridge is a board's side of the link.
type Bridge struct {
	// Report receives the link's findings. It may be nil.
	Report registers.Reporter
	// Absent leaves MISO undriven, as with no board.
	Absent bool
	// Probe watches the wires. It may be nil.
	Probe Probe

	board   bus.Board
	modules *bus.Map
	clock   *bus.Clock
	reset   func()

	frames   uint64
	selected bool
	header   header
	excess   header // the first bytes past the announced words
	received int    // bytes of this frame
	op       registers.Op
	address  registers.Address
	port     registers.Port // where this frame's words go
	word     uint16         // the word being transferred
	burst    [registers.MaxLength]byte
	shown    []byte // a copy of MOSI, for the probe
	// cannotRead is set in a frame that reads what can only be written.
	cannotRead bool

	settings        Settings
	settingsChecked bool // in this frame, since they last changed
	subjects        bus.Subjects
}

// NewBridge returns a board's bridge. The bridge calls reset to pulse G_RESET_.
func NewBridge(board bus.Board, modules *bus.Map, clock *bus.Clock, reset func()) *Bridge {
	b := &Bridge{board: board, modules: modules, clock: clock, reset: reset}
	b.Apply(Settings{Bits: 8})
	return b
}

// Frames counts the frames begun.
func (b *Bridge) Frames() uint64 { return b.frames }

// Selected reports whether a frame is open.
func (b *Bridge) Selected() bool { return b.selected }

// FrameIsComplete reports whether a frame is open, and has carried all the words that it announced.
func (b *Bridge) FrameIsComplete() bool {
	return b.selected && b.received >= headerBytes+2*b.header.words() && b.received >= headerBytes
}

// Abandon ends an open frame without judging it, for a host that was stopped from outside.
func (b *Bridge) Abandon() { b.selected = false }

// Select lowers chip select, unless it is low.
func (b *Bridge) Select() {
	if !b.selected {
		b.selected, b.received, b.settingsChecked, b.cannotRead = true, 0, false, false
		b.frames++
		if b.Probe != nil {
			b.Probe.Select(true)
		}
	}
}

// Deselect raises chip select, which ends the frame.
func (b *Bridge) Deselect() {
	if !b.selected {
		return
	}
	b.selected = false
	if b.Probe != nil {
		b.Probe.Select(false)
	}
	words, announced := (b.received-headerBytes)/2, b.header.words()
	switch {
	case b.received == 0:
	case b.received < headerBytes:
		b.Report.About("header").Reportf("spi-cut", "the frame ended after %d of its header's %d bytes", b.received, headerBytes)
	case b.received >= 2*headerBytes+2*announced && b.header.isFollowedByHeader(b.excess[:]):
		b.Report.Reportf("spi-joined", "the frame to %v %s was followed by another header, with no rise of chip select between them", b.op, bus.Name(b.address, b.op))
	case b.received%2 != 0:
		b.aboutFrame("cut").Reportf("spi-cut", "a frame to %v %s ended inside word %d", b.op, bus.Name(b.address, b.op), words+1)
	case words == 0 && announced > 0 && b.op == registers.Write:
		b.aboutFrame("cut").Reportf("spi-cut", "a frame to write %s ended before its first word", bus.Name(b.address, b.op))
	case words != announced:
		b.reportLength(announced, words)
	}
}

func (b *Bridge) reportLength(announced, carried int) {
	level, how := registers.Warning, "too long"
	if carried > 0 && (carried-announced)%256 == 0 {
		level = registers.Note
	}
	if carried < announced {
		how = "too short"
	}
	b.aboutFrame(how).ReportAs(level, "spi-length", "a frame to %v %s announced a length of %d and carried %d",
		b.op, bus.Name(b.address, b.op), announced, carried)
}

// aboutFrame tells findings apart by the frame's command, and by how it went wrong.
func (b *Bridge) aboutFrame(how string) registers.Reporter {
	return b.subjects.About(b.Report, b.op.String()+" "+bus.Name(b.address, b.op)+", "+how)
}

// Finish ends and reports a frame that was left open. Call it when the host has finished.
func (b *Bridge) Finish() {
	if b.selected && b.received > 0 {
		b.Report.Reportf("spi-left-selected", "chip select was still low at the end, after %d bytes of a frame", b.received)
		if b.Probe != nil {
			b.Probe.LeftSelected()
		}
	}
	b.Deselect()
}

// Frame is Select, Transfer and Deselect.
func (b *Bridge) Frame(mosi, miso []byte) {
	b.Select()
	b.Transfer(mosi, miso)
	b.Deselect()
}

// Transfer clocks mosi out and miso in. They must have the same length, and may be the same slice.
func (b *Bridge) Transfer(mosi, miso []byte) {
	switch {
	case len(mosi) == 0:
	case b.Probe != nil:
		b.Show(b.settings, mosi, miso, b.transfer)
	default:
		b.transfer(mosi, miso)
	}
}

func (b *Bridge) transfer(mosi, miso []byte) {
	isWired := b.selected && b.board.SPISpeed != 0
	if isWired && !b.settingsChecked {
		b.settingsChecked = true
		b.CheckSettings(b.settings)
	}
	if !isWired || b.Absent {
		b.unanswered(miso)
		return
	}
	b.keepExcess(mosi)
	for len(mosi) > 0 {
		if b.cannotRead {
			b.seekWrittenData(mosi)
		}
		done, level := b.Forecast()
		if done == 0 {
			done = b.read(miso)
		} else {
			done = b.take(mosi[:min(done, len(mosi))])
			fill(miso[:done], level)
		}
		b.received += done
		mosi, miso = mosi[done:], miso[done:]
	}
}

// Forecast returns the value that MISO will carry whatever is sent, and for how many bytes. A count of 0
// means that the next byte needs a register read. Between frames, it describes the next frame.
func (b *Bridge) Forecast() (bytes int, miso byte) {
	const untilItEnds = math.MaxInt32
	switch {
	case b.Absent || b.board.SPISpeed == 0:
		return untilItEnds, undriven
	case !b.selected:
		return headerBytes, 0
	case b.received < headerBytes:
		return headerBytes - b.received, 0
	case b.op == registers.Write:
		return untilItEnds, 0
	}
	return b.received % 2, byte(b.word)
}

const undriven = 0xFF

func fill(miso []byte, level byte) {
	for i := range miso {
		miso[i] = level
	}
}

func (b *Bridge) carry(bytes int) { b.clock.Carry(8*bytes, b.settings.Speed) }

func (b *Bridge) unanswered(miso []byte) {
	switch {
	case b.board.SPISpeed == 0:
		b.Report.Missed("SPI was used, and the %s board's chip is not on it", b.board.Name)
		b.Report.About("SPI").Reportf("unknown-module", "nothing answers on SPI: the %s board has no bridge", b.board.Name)
	case !b.selected:
		b.Report.Missed("SPI bytes were sent with chip select high")
		b.Report.Reportf("spi-unselected", "bytes were sent with chip select high, and the board ignored them")
	default:
		b.Report.Missed("SPI was used, and the fault no-board has taken the board away")
	}
	b.carry(len(miso))
	fill(miso, undriven)
}

// keepExcess copies whatever of mosi lies just past the frame's announced end.
func (b *Bridge) keepExcess(mosi []byte) {
	h := b.header
	if b.received < headerBytes {
		copy(h[b.received:], mosi)
	}
	switch end := headerBytes + 2*h.words() - b.received; {
	case end >= len(mosi), end <= -headerBytes:
	case end >= 0:
		copy(b.excess[:], mosi[end:])
	default:
		copy(b.excess[-end:], mosi)
	}
}

// take consumes some bytes for which MISO is already known, and returns how many.
func (b *Bridge) take(mosi []byte) int {
	if b.received < headerBytes {
		copy(b.header[b.received:], mosi)
		b.carry(len(mosi))
		if b.received+len(mosi) == headerBytes {
			b.route()
		}
		return len(mosi)
	}
	if b.op == registers.Write && b.address == registers.COMP && b.received%2 == 0 {
		burst := b.burst[:0]
		for ; len(burst) < cap(burst) && len(mosi) >= 2 && mosi[0] == 0; mosi = mosi[2:] {
			burst = append(burst, mosi[1])
		}
		if len(burst) > 0 {
			b.port.WriteBytes(b.address, burst)
			b.carry(2 * len(burst))
			return 2 * len(burst)
		}
	}
	b.carry(1)
	if b.op == registers.Write {
		b.word = b.word<<8 | uint16(mosi[0])
		if b.received%2 == 1 {
			b.port.Write(b.address, b.word)
		}
	}
	return 1
}

// read reads a word as its first byte is clocked, and never ahead, since reads have
// side effects. Whole components go as one burst. It gives the bytes of miso that it filled.
func (b *Bridge) read(miso []byte) int {
	// The first word shows whether the register answers with bytes.
	if b.address != registers.COMP || b.received == headerBytes || b.word > 0xFF || len(miso) < 2 {
		b.word = b.port.Read(b.address)
		miso[0] = byte(b.word >> 8)
		b.carry(1)
		return 1
	}
	burst := b.burst[:min(len(b.burst), len(miso)/2)]
	b.port.ReadBytes(b.address, burst)
	for i, component := range burst {
		miso[2*i], miso[2*i+1] = 0, component
	}
	b.carry(2 * len(burst))
	return 2 * len(burst)
}
