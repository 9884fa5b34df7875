package bus

import "github.com/nmsim/nmsim/registers"

// CurieBase is where the Intel Curie maps its registers, 4 bytes apart.
const CurieBase = 0xB0600000

// Mapped returns the register at a Curie's memory address, if there is one.
func Mapped(address uint32) (registers.Address, bool) {
	offset := address - CurieBase
	return registers.Address(offset / 4), offset%4 == 0 && offset/4 < 1<<registers.Curie.RegLines
}
