package spi

import (
	"cmp"

	"github.com/nmsim/nmsim/registers"
)

// The bits of a mode as Linux's spidev gives it.
const (
	// SecondEdge is CPHA: bits are sampled on the second edge of their clock.
	SecondEdge = 0x01
	// IdleHigh is CPOL: the clock rests high.
	IdleHigh   = 0x02
	clockMode  = IdleHigh | SecondEdge // the mode's number, from 0 to 3
	selectHigh = 0x04
	// LSBFirst reverses the bits of each byte.
	LSBFirst  = 0x08
	threeWire = 0x10
	loopback  = 0x20
	// NoSelect leaves chip select to the program.
	NoSelect  = 0x40
	readyLine = 0x80
)

// wrongModeBits describes each bit that keeps the bridge from reading what was sent.
var wrongModeBits = []struct {
	bit           uint8
	subject, text string
}{
	{selectHigh, "chip select", "drive chip select high for a transfer, and the board's is active low"},
	{LSBFirst, "bit order", "send the least significant bit first"},
	{threeWire, "half duplex", "half duplex on three wires, and the board has separate MOSI and MISO lines"},
	{loopback, "loopback", "loop MOSI back to MISO"},
	{readyLine, "ready line", "wait for a ready line, which the board lacks"},
}

// Settings are the host's configuration of the link.
type Settings struct {
	Speed registers.Frequency // 0 stands for the board's fastest
	Mode  uint8               // as Linux's spidev gives it
	Bits  int                 // in a word
}

// Settings returns the current settings.
func (b *Bridge) Settings() Settings { return b.settings }

// Apply changes the settings for the following bytes, even inside a frame. Wrong settings are reported
// when a byte is sent with them, but corrupt no data.
func (b *Bridge) Apply(s Settings) {
	s.Speed = cmp.Or(s.Speed, b.board.SPISpeed)
	if s != b.settings {
		b.settings, b.settingsChecked = s, false
	}
}

// CheckSettings reports those that the board cannot follow. Transfer calls it.
func (b *Bridge) CheckSettings(s Settings) {
	if s.Speed > b.board.SPISpeed {
		b.Report.About("SPI").Reportf("link-too-fast", "SPI runs at %v, and the %s takes at most %v", s.Speed, b.board.Name, b.board.SPISpeed)
	}
	if s.Bits != 8 {
		b.Report.About("word size").Reportf("spi-mode", "the port is set to %d bits a word, not 8", s.Bits)
	}
	if s.Mode != 0 {
		b.reportMode(s.Mode)
	}
}

func (b *Bridge) reportMode(mode uint8) {
	if mode&clockMode != 0 {
		b.Report.About("clock mode").Reportf("spi-mode", "the port is set to mode %d, not 0", mode&clockMode)
	}
	if mode&NoSelect != 0 {
		b.Report.ReportAs(registers.Warning, "spi-unselected",
			"the port is set to drive no chip select, so the program's own was not checked; each message was taken as a frame")
		mode &^= selectHigh
	}
	for _, wrong := range wrongModeBits {
		if mode&wrong.bit != 0 {
			b.Report.About(wrong.subject).Reportf("spi-mode", "the port is set to %s", wrong.text)
		}
	}
}
