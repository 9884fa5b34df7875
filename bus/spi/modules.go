package spi

import (
	"fmt"

	"github.com/nmsim/nmsim/registers"
)

// route decodes a complete header.
func (b *Bridge) route() {
	module, offset := b.header.module(), b.header.register()
	b.op, b.address, b.port = registers.Read, registers.At(module, uint8(offset)), b.modules
	if b.header[1]&writeFlag != 0 {
		b.op = registers.Write
	}
	reading, version := b.op == registers.Read, FPGAVersion
	if b.board.NoFPGA {
		version = registers.POWERSAVE
	}
	switch {
	case offset > 0xFF:
		b.routeNowhere(module, offset)
	case reading && b.address == version:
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
