package bus

import (
	"fmt"
	"strings"

	"github.com/nmsim/nmsim/chip/coprocessor/dyn"
	"github.com/nmsim/nmsim/registers"
	"github.com/nmsim/nmsim/registers/phrase"
)

// A module is a block of registers that scripts and reports know by name.
type module struct {
	number    registers.Module
	registers registers.Table
	format    func(registers.Address, uint16) string
	decode    func(registers.Op, registers.Address, uint16) string
}

// modules has an entry for each, the chip first.
var modules = [...]module{
	{registers.ModuleChip, registers.All(), registers.Format, registers.Decode},
	{dyn.Module, dyn.All(), dyn.Format, dyn.Decode},
}

// moduleOf returns the module of an address. For an unknown module it returns the chip, which can still format a value.
func moduleOf(a registers.Address) *module {
	for i := range modules {
		if modules[i].number == a.Module() {
			return &modules[i]
		}
	}
	return &modules[0]
}

// IsModule reports whether a module's registers are known by name.
func IsModule(m registers.Module) bool { return moduleOf(registers.At(m, 0)).number == m }

// Registers lists the registers of every module.
func Registers() (all registers.Table) {
	for _, m := range modules {
		all = append(all, m.registers...)
	}
	return all
}

// Find is [registers.Table.Find] over the registers of every module.
func Find(a registers.Address, op registers.Op) *registers.Register {
	return moduleOf(a).registers.Find(a, op)
}

// Named finds a register of any module by name, in any letter case, and also as
// drivers and manuals spell it: with NM_ or CM_ before it, or as RSTCHAIN.
func Named(name string) (*registers.Register, error) {
	plain := strings.TrimPrefix(strings.TrimPrefix(strings.ToUpper(name), "NM_"), "CM_")
	if plain == "RSTCHAIN" {
		plain = "RESETCHAIN"
	}
	r, err := phrase.Choose("register", plain, Registers(), func(r registers.Register) string { return r.Name })
	if err != nil {
		return nil, err
	}
	return &r, nil
}

// Name returns the name of the register that an access reaches, or its number if it has none.
func Name(a registers.Address, op registers.Op) string {
	if r := Find(a, op); r != nil {
		return r.Name
	}
	if a.Module() == registers.ModuleChip {
		return fmt.Sprintf("0x%02X", a.Offset())
	}
	return fmt.Sprintf("module %d register 0x%02X", a.Module(), a.Offset())
}

// Format is [registers.Format] for a register of any module.
func Format(a registers.Address, value uint16) string { return moduleOf(a).format(a, value) }

// Decode is [registers.Decode] for a register of any module.
func Decode(op registers.Op, a registers.Address, value uint16) string {
	return moduleOf(a).decode(op, a, value)
}
