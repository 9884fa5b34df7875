package callstack

import (
	"cmp"
	"debug/dwarf"
	"iter"
	"slices"

	"github.com/nmsim/nmsim/registers"
)

// A location is what DWARF says of an address.
type location struct {
	row   dwarf.LineEntry
	files []*dwarf.LineFile
	// functions holds the one that the address lies in, and then those that were inlined there.
	functions []*dwarf.Entry
}

// locate takes nil for a binary with no DWARF.
func locate(data *dwarf.Data, address uint64) (at location, found bool) {
	if data == nil {
		return at, false
	}
	entries := data.Reader()
	for unit, _ := entries.Next(); unit != nil; unit, _ = entries.Next() {
		// Older compilers give some units no ranges, and leave that to their lines.
		if ranges, _ := data.Ranges(unit); len(ranges) == 0 || covers(ranges, address) {
			rows, _ := data.LineReader(unit)
			if row, found := findRow(rows, address); found {
				return location{row, rows.Files(), functionsAt(data, descendants(entries, unit), address)}, true
			}
		}
		entries.SkipChildren()
	}
	return at, false
}

func covers(ranges [][2]uint64, address uint64) bool {
	// The linker moves the code that it has dropped to address 0.
	return slices.ContainsFunc(ranges, func(r [2]uint64) bool { return 0 < r[0] && r[0] <= address && address < r[1] })
}

// findRow searches the rows one by one, since the sequences of a linked program are not in order.
func findRow(rows *dwarf.LineReader, address uint64) (found dwarf.LineEntry, known bool) {
	found.EndSequence = true
	var dropped bool
	for row := (dwarf.LineEntry{}); rows != nil && rows.Next(&row) == nil; found = row {
		if found.EndSequence {
			dropped = row.Address == 0
		} else if !dropped && found.File != nil && found.Address <= address && address < row.Address {
			return found, true
		}
	}
	return found, false
}

// descendants gives those of the entry that was read last.
func descendants(entries *dwarf.Reader, parent *dwarf.Entry) iter.Seq[*dwarf.Entry] {
	return func(yield func(*dwarf.Entry) bool) {
		for depth := 1; parent.Children && depth > 0; {
			entry, _ := entries.Next()
			switch {
			case entry == nil || !yield(entry):
				return
			case entry.Tag == 0:
				depth--
			case entry.Children:
				depth++
			}
		}
	}
}

func functionsAt(data *dwarf.Data, entries iter.Seq[*dwarf.Entry], address uint64) (functions []*dwarf.Entry) {
	for entry := range entries {
		if entry.Tag == dwarf.TagSubprogram || entry.Tag == dwarf.TagInlinedSubroutine {
			if ranges, _ := data.Ranges(entry); covers(ranges, address) {
				functions = append(functions, entry)
			}
		}
	}
	return functions
}

// dwarfCalls returns the calls at an address, from the innermost that was inlined.
func dwarfCalls(data *dwarf.Data, address uint64) []registers.Call {
	at, found := locate(data, address)
	if !found {
		return nil
	}
	calls, files := []registers.Call{{File: at.row.File.Name, Line: at.row.Line}}, at.files
	for _, function := range slices.Backward(at.functions) {
		calls[len(calls)-1].Function = nameOf(data, function)
		if function.Tag == dwarf.TagSubprogram {
			break
		}
		var caller registers.Call
		line, _ := function.Val(dwarf.AttrCallLine).(int64)
		if file, given := function.Val(dwarf.AttrCallFile).(int64); given && file < int64(len(files)) && files[file] != nil {
			caller.File, caller.Line = files[file].Name, int(line)
		}
		calls = append(calls, caller)
	}
	return calls
}

// nameOf prefers the linker's name, which has the class in it. The name may be on the function's declaration.
func nameOf(data *dwarf.Data, function *dwarf.Entry) (name string) {
	const olderLinkageName, mostReferences = 0x2007, 8
	for range mostReferences {
		if linked, given := cmp.Or(function.Val(dwarf.AttrLinkageName), function.Val(olderLinkageName)).(string); given {
			return linked
		}
		plain, _ := function.Val(dwarf.AttrName).(string)
		name = cmp.Or(name, plain)
		function = referredBy(data, function, dwarf.AttrAbstractOrigin, dwarf.AttrSpecification)
		if function == nil {
			break
		}
	}
	return name
}

// referredBy returns the entry that either of two attributes refers to, or nil.
func referredBy(data *dwarf.Data, entry *dwarf.Entry, first, second dwarf.Attr) (referred *dwarf.Entry) {
	if offset, given := cmp.Or(entry.Val(first), entry.Val(second)).(dwarf.Offset); given {
		entries := data.Reader()
		entries.Seek(offset)
		referred, _ = entries.Next()
	}
	return referred
}
