package spi

import (
	"fmt"

	"github.com/nmsim/nmsim/bus"
	"github.com/nmsim/nmsim/registers"
)

// VersionRegister returns the address at which the bridge gives its [Version].
func (b *Bridge) VersionRegister() registers.Address {
	if b.board.NoFPGA {
		return registers.POWERSAVE
	}
	return FPGAVersion
}

// route decodes a complete header.
func (b *Bridge) route() {
	module, offset := b.header.module(), b.header.register()
	b.op, b.address = Access(b.header[:])
	b.port = b.modules
	reading := b.op == registers.Read
	switch {
	case offset > 0xFF:
		b.routeNowhere(module, offset)
	case reading && b.address == b.VersionRegister():
		b.routeToBridge(bridgeRegister{value: Version}, "its version register")
		if b.board.NoFPGA {
			b.Report.Assume(registers.BrainCardVersion)
		}
	case !reading && !b.board.NoFPGA && b.address == FPGAReset:
		b.routeToBridge(bridgeRegister{onWrite: b.reset}, "its reset register")
	case !reading && module == registers.ModuleLEDs:
		b.routeToBridge(bridgeRegister{}, "its LEDs")
	case !b.modules.Has(module):
		b.routeNowhere(module, offset)
	case reading && module == registers.ModuleChip:
		b.cannotRead = !registers.Listed(b.op, b.address, 0) && !registers.Listed(b.op, b.address, registers.ModeSR) &&
			bus.Find(b.address, registers.Write) != nil
	}
}

// seekWrittenData names the likely cause of a read that is a mistake in any case. A read of any other register
// may rightly carry data, since hosts that transfer in place send whatever their buffer holds.
func (b *Bridge) seekWrittenData(mosi []byte) {
	const idleLow, idleHigh = 0x00, 0xFF
	if mosi[0] != idleLow && mosi[0] != idleHigh {
		b.cannotRead = false
		b.Report.Reportf("spi-write-bit", "a frame carried data for %s, but bit 7 of its byte 1 was clear, so it was a read and wrote nothing",
			bus.Name(b.address, registers.Write))
	}
}

func (b *Bridge) routeToBridge(register bridgeRegister, name string) {
	b.port = register
	b.Report.Missed("SPI frames went to the bridge itself, at %s", name)
}

func (b *Bridge) routeNowhere(module registers.Module, offset int) {
	b.port = bridgeRegister{value: registers.Undriven}
	access := fmt.Sprintf("%v at module %d, register 0x%02X", b.op, module, offset)
	b.Report.Missed("SPI frames went to a module or register that the %s does not have", b.board.Name)
	b.subjects.About(b.Report, access).Reportf("unknown-module", "the %s has nothing to %s", b.board.Name, access)
}

// A bridgeRegister is a register of the bridge itself, or a stand-in for one that does not exist.
type bridgeRegister struct {
	value   uint16
	onWrite func()
}

func (r bridgeRegister) Read(registers.Address) uint16 { return r.value }

func (r bridgeRegister) Write(registers.Address, uint16) {
	if r.onWrite != nil {
		r.onWrite()
	}
}

func (r bridgeRegister) ReadBytes(a registers.Address, into []byte) { registers.ReadEach(r, a, into) }
func (r bridgeRegister) WriteBytes(a registers.Address, values []byte) {
	registers.WriteEach(r, a, values)
}
