package bus

import (
	"fmt"

	"github.com/nmsim/nmsim/registers"
)

// CurieBase is where the Intel Curie maps its registers, 4 bytes apart.
const CurieBase = 0xB0600000

// MappedOn returns a part's register at a memory address. Only a Curie has any.
func MappedOn(part registers.Part, address uint32) (registers.Address, error) {
	offset := address - CurieBase
	if !part.MemoryMapped || offset%4 != 0 || offset/4 >= 1<<part.RegLines {
		return 0, fmt.Errorf("the %s has no register at memory address 0x%08X", part.Name, address)
	}
	return registers.Address(offset / 4), nil
}
