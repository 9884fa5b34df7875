package avr

import (
	"debug/elf"
	"slices"

	"github.com/nmsim/nmsim/firmware/host/callstack"
)

// The Arduino tools link for a Mega with --relax, which shortens calls and jumps. Their linker, of binutils
// 2.26, then misadjusts the DWARF line table, and lines drift by tens of bytes. The same program, linked
// without that flag, has the same instructions in the same order, and the right lines.

const misplacedLines = "the Arduino linker misplaces a Mega's lines a little; sketch --mcu mega gives exact ones"

// siteAt returns where to look an address up. Its line is not exact if the linker may have misplaced it.
func (m *Image) siteAt(pc int) (site callstack.Site, exact bool) {
	site = callstack.Site{Binary: m.symbols.binary, Address: uint64(pc)}
	if m.Part.Name != "mega" {
		return site, true
	}
	if m.Unrelaxed == nil || m.Unrelaxed() == nil {
		return site, false
	}
	twin := m.Unrelaxed()
	index := slices.IndexFunc(m.symbols.table, func(f elf.Symbol) bool { return elf.ST_TYPE(f.Info) == elf.STT_FUNC && uint64(pc)-f.Value < f.Size })
	if index < 0 {
		return site, true // It is no compiled code, so it has no line.
	}
	function := m.symbols.table[index]
	for _, other := range twin.symbols.table {
		if other.Name != function.Name {
			continue
		}
		if there, same := followTwin(m.flash, twin.flash, int(function.Value), int(other.Value), pc); same {
			return callstack.Site{Binary: twin.symbols.binary, Address: uint64(there)}, true
		}
	}
	return site, false
}

// followTwin walks a function in both images up to an address in the relaxed one, and returns that in the other.
func followTwin(relaxed, twin code, here, there, end int) (address int, same bool) {
	for here < end {
		short, long := relaxed.at(here), twin.at(there)
		here, there = here+short.size(), there+long.size()
		switch {
		case long.is(call) && (short.is(jmp) || short.is(rjmp)) && !relaxed.at(here).is(ret):
			there += twin.at(there).size() // A call and its return have become one jump.
		case long.is(call) || long.is(jmp):
		case short>>12 != long>>12: // Their other bits may hold an address.
			return 0, false
		}
	}
	return there, here == end
}
