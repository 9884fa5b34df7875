package spi_test

import (
	"fmt"

	"github.com/nmsim/nmsim/bus"
	"github.com/nmsim/nmsim/bus/spi"
	"github.com/nmsim/nmsim/chip"
	"github.com/nmsim/nmsim/registers"
)

func Example() {
	c, _ := chip.New(registers.NM500, 1)
	bridge := spi.NewBridge(bus.NeuroShield, bus.NewMap(c), bus.NewClock(c.Frequency(), c.Clock), c.Reset)
	spi.NewMaster(spi.NewPort(bridge)).Write(registers.MAXIF, 0x1234)

	// This frame reads one word from register 7 of module 1.
	frame := []byte{1, 1, 0, 0, 7, 0, 0, 1, 0, 0}
	bridge.Frame(frame, frame)
	fmt.Printf("% X\n", frame)
	// Output: 00 00 00 00 00 00 00 00 12 34
}
