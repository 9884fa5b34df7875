package callstack

import (
	"cmp"
	"debug/dwarf"
	"debug/elf"
	"slices"
	"strings"
)

// An optimiser turns "return read_register(CAT);" into a jump, which leaves no trace on the stack, and that
// is often the very line that is wanted. DWARF lists each function's calls and such jumps, so they can be retraced.

// withTailCalls adds the jumps that must have come between each two sites.
func withTailCalls(sites []Site) (all []Site) {
	for i, outer := range sites {
		if i > 0 && !isSystemLibrary(outer.Binary.path) && outer.Binary.golang() == nil {
			all = append(all, orZero(func() []Site { return tailCallsBetween(outer, sites[i-1]) })...)
		}
		all = append(all, outer)
	}
	return all
}

// An outgoing call or jump has the addresses from start up to end. DWARF gives only one of the two.
type outgoing struct {
	start, end uint64
	callee     string
	isJump     bool
}

func tailCallsBetween(outer, inner Site) []Site {
	const longestCall = 4 // on an AVR, whose sites are the starts of instructions
	for _, call := range outer.Binary.outgoingOf(outer.Address) {
		if !call.isJump && call.end-outer.Address-1 < longestCall {
			// If there are several ways, nothing tells which was taken.
			if ways := outer.Binary.waysTo(inner, call.callee, nil); len(ways) == 1 {
				return ways[0]
			}
		}
	}
	return nil
}

// waysTo lists the series of jumps that lead from a function to a site. Each has its last jump first, and ends with taken.
func (b *Binary) waysTo(goal Site, function string, taken []Site) (ways [][]Site) {
	const mostJumps = 4
	if slices.ContainsFunc(goal.Binary.functionsNamed(function), goal.isIn) {
		return [][]Site{taken}
	}
	if b.functionsNamed(function) == nil {
		b = goal.Binary // The function is in a shared library.
	}
	for _, symbol := range b.functionsNamed(function) {
		for _, jump := range b.outgoingOf(symbol.Value) {
			if jump.isJump && len(taken) < mostJumps && len(ways) < 2 {
				site := Site{b, cmp.Or(jump.start, jump.end-1)}
				ways = append(ways, b.waysTo(goal, jump.callee, append([]Site{site}, taken...))...)
			}
		}
	}
	return ways
}

// functionsNamed includes the copies that an optimiser has made, such as read_register.constprop.0.
func (b *Binary) functionsNamed(name string) (functions []elf.Symbol) {
	name, _, _ = strings.Cut(name, ".")
	for _, symbol := range b.symbols() {
		if name == "" || symbol.Size == 0 || !strings.Contains(symbol.Name, name) {
			continue
		}
		// DWARF has only the plain name of a static function in C++.
		linked, _, _ := strings.Cut(symbol.Name, ".")
		isListed := slices.ContainsFunc(functions, func(other elf.Symbol) bool { return other.Value == symbol.Value })
		if !isListed && (linked == name || readable(linked) == name) {
			functions = append(functions, symbol)
		}
	}
	return functions
}

// outgoingOf lists the calls and jumps of the function that holds an address.
func (b *Binary) outgoingOf(address uint64) (calls []outgoing) {
	const olderCallSite, olderTailCall = 0x4109, 0x2115
	data := b.dwarf()
	at, found := locate(data, address)
	if !found || len(at.functions) == 0 {
		return nil
	}
	entries := data.Reader()
	entries.Seek(at.functions[0].Offset)
	function, _ := entries.Next()
	for entry := range descendants(entries, function) {
		if entry.Tag != dwarf.TagCallSite && entry.Tag != olderCallSite {
			continue
		}
		var call outgoing
		call.start, _ = entry.Val(dwarf.AttrCallPC).(uint64)
		call.end, _ = cmp.Or(entry.Val(dwarf.AttrCallReturnPC), entry.Val(dwarf.AttrLowpc)).(uint64)
		call.isJump, _ = cmp.Or(entry.Val(dwarf.AttrCallTailCall), entry.Val(olderTailCall)).(bool)
		if callee := referredBy(data, entry, dwarf.AttrCallOrigin, dwarf.AttrAbstractOrigin); callee != nil {
			call.callee = nameOf(data, callee)
		}
		calls = append(calls, call)
	}
	return calls
}
