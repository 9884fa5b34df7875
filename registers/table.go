package registers

// A Register is one row of the table.
type Register struct {
	Name       string
	Address    Address
	Normal, SR Op // the accesses that it has in each mode
	// KeepsLastWrite is set if only the last of several writes has any effect.
	KeepsLastWrite bool
	Summary        string
	AfterReset     string
	Clocks         string // in words; empty for always 1
	Fields         []Field
	Rules          []Rule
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

// A Table lists the registers of one module.
type Table []Register

// All lists the chip's registers. It must not be changed.
func All() Table { return chipTable }

// Find returns the register at an address, or nil. If two registers share the address, op chooses between them.
func (t Table) Find(a Address, op Op) *Register {
	var found *Register
	for i := range t {
		if r := &t[i]; r.Address == a {
			if (r.Normal|r.SR)&op != 0 {
				return r
			}
			found = r
		}
	}
	return found
}

// listed holds a bit for each address, by mode and op, so that decoding is a shift.
var listed = func() (masks [2][Write + 1]uint16) {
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

// Listed reports whether the datasheet lists that access in the given mode.
func Listed(op Op, a Address, mode uint8) bool {
	return listed[mode/ModeSR&1][op]>>a&1 != 0
}
