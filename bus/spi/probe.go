package spi

import (
	"cmp"

	"github.com/nmsim/nmsim/registers"
)

// A Probe watches the wires, to draw them.
type Probe interface {
	// Select is told the level of the chip's select. The same level may come twice.
	Select(low bool)
	// LeftSelected is told that a host has ended inside a frame, just before the bridge ends that frame.
	LeftSelected()
	// Transfer is told of bytes once they have been clocked. It must not keep them.
	Transfer(settings Settings, mosi, miso []byte)
	// SelectOther is told whether another device's select is low for the bytes that follow.
	SelectOther(low bool)
}

// Show runs a transfer, and tells the probe of it. mosi and miso may be one slice.
func (b *Bridge) Show(settings Settings, mosi, miso []byte, transfer func(mosi, miso []byte)) {
	b.shown = append(b.shown[:0], mosi...)
	transfer(mosi, miso)
	settings.Speed = b.SpeedOf(settings)
	b.Probe.Transfer(settings, b.shown, miso)
}

// SpeedOf gives the speed of a transfer with those settings, even on a board that has no bridge.
func (b *Bridge) SpeedOf(s Settings) registers.Frequency {
	return cmp.Or(s.Speed, b.board.SPISpeed, registers.MHz)
}
