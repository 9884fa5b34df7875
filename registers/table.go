package registers

import (
	"slices"
	"strings"
)

// A Register is one row of the table.
type Register struct {
	Name       string
	Address    Address
	Normal, SR Op // the accesses that it has in each mode
	Summary    string
	AfterReset string
	Clocks     string // in words; empty for always 1
	Fields     []Field
	Rules      []Rule
}

// A Field is a run of a register's bits.
type Field struct {
	Bits, Meaning string
}

// A Rule is one statement of behaviour, with its evidence: a grade (S, D, I or
// A) and, for a maker's statement, the manual and page.
type Rule struct {
	Text, Evidence string
}

// Allows reports whether the register has that access under those mode bits.
func (r *Register) Allows(op Op, mode uint8) bool {
	if mode&ModeSR != 0 {
		return r.SR&op != 0
	}
	return r.Normal&op != 0
}

var (
	table = slices.Concat(chipTable, dynTable)

	// listed holds a bit an address, by mode and op, so that decoding is a shift.
	listed = func() (masks [2][Write + 1]uint16) {
		for _, r := range chipTable {
			for _, op := range []Op{Read, Write} {
				for sr, mode := range []uint8{0, ModeSR} {
					if r.Allows(op, mode) {
						masks[sr][op] |= 1 << r.Address
					}
				}
			}
		}
		return masks
	}()
)

// All lists the chip's registers and then the co-processor's. It must not be changed.
func All() []Register { return table }

// Listed reports whether the chip has that access under those mode bits.
func Listed(op Op, a Address, mode uint8) bool {
	return listed[mode/ModeSR&1][op]>>a&1 != 0
}

// Find gives the register at an address, or nil. Of two that share one, op decides.
func Find(a Address, op Op) *Register {
	var found *Register
	for i := range table {
		if r := &table[i]; r.Address == a {
			if (r.Normal|r.SR)&op != 0 {
				return r
			}
			found = r
		}
	}
	return found
}

// Named finds a register by name, in any letter case, and also as drivers and
// manuals spell it: with NM_ or CM_ before it, or as RSTCHAIN.
func Named(name string) (*Register, error) {
	plain := strings.ToUpper(name)
	plain = strings.TrimPrefix(strings.TrimPrefix(plain, "NM_"), "CM_")
	if plain == "RSTCHAIN" {
		plain = "RESETCHAIN"
	}
	r, err := Choose("register", plain, table, func(r Register) string { return r.Name })
	if err != nil {
		return nil, err
	}
	return &r, nil
}

// KeepsLastWrite reports whether a write to a register undoes all that the one before it did.
func KeepsLastWrite(a Address) bool {
	switch a {
	case NCR, INDEXCOMP, AIF, MINIF, MAXIF, TESTCAT, GCR:
		return true
	}
	return a.Module() == ModuleCoprocessor && a != DynStart
}
