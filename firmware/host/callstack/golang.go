package callstack

import (
	"bytes"
	"debug/buildinfo"
	"debug/elf"
	"debug/gosym"
	"encoding/binary"
	"io"
	"runtime/debug"
	"slices"

	"github.com/nmsim/nmsim/registers"
)

// A goProgram has the runtime's own table of lines, which go run and go test leave when they omit DWARF.
// Package gosym reads all of it but the inlined calls. The layouts are those of runtime/symtab.go from Go 1.20 on.
type goProgram struct {
	build *debug.BuildInfo
	table []byte
	lines *gosym.Table
	// functionData is the symbol go:func.*, which holds the lists of inlined calls. It is nil if it was not found.
	functionData []byte
}

func word(data []byte, index int) uint64     { return binary.LittleEndian.Uint64(data[8*index:]) }
func halfWord(data []byte, index int) uint32 { return binary.LittleEndian.Uint32(data[4*index:]) }

func readGoProgram(file *elf.File, contents io.ReaderAt) *goProgram {
	build, err := buildinfo.Read(contents)
	if err != nil {
		return nil
	}
	p := &goProgram{build: build}
	section := file.Section(".gopclntab")
	if section == nil {
		section = file.Section(".data.rel.ro.gopclntab")
	}
	if section == nil {
		return p
	}
	p.table, _ = section.Data()
	text := file.Section(".text").Addr
	if module := findModuleData(file, section.Addr); module != nil {
		const textField, typesField, go120 = 22, 37, 0xFFFFFFF1
		text = word(module, textField)
		// The field gofunc follows rodata, which follows those about types. A newer Go may have more of those.
		for field := typesField + 1; field < typesField+6 && halfWord(p.table, 0) == go120; field++ {
			if word(module, field) == word(module, typesField) || word(module, field) == file.Section(".rodata").Addr {
				p.functionData = contentsAt(file, word(module, field+1))
			}
		}
	}
	p.lines, _ = gosym.NewTable(nil, gosym.NewLineTable(p.table, text))
	return p
}

// findModuleData returns runtime.moduledata, which begins with the table's address.
func findModuleData(file *elf.File, table uint64) []byte {
	for _, name := range []string{".go.module", ".noptrdata"} {
		if section := file.Section(name); section != nil {
			data, _ := section.Data()
			if at := bytes.Index(data, binary.LittleEndian.AppendUint64(nil, table)); at >= 0 {
				return data[at:]
			}
		}
	}
	return nil
}

func contentsAt(file *elf.File, address uint64) []byte {
	for _, section := range file.Sections {
		if section.Addr != 0 && address-section.Addr < section.Size {
			data, _ := section.Data()
			return data[address-section.Addr:]
		}
	}
	return nil
}

// part returns a part of the table, by its place in the header.
func (p *goProgram) part(field int) []byte { return p.table[word(p.table, field):] }

func (p *goProgram) calls(address uint64) (calls []registers.Call) {
	if p == nil || p.lines == nil {
		return nil
	}
	const namesPart, nameField, parentField = 4, 1, 2
	index := slices.IndexFunc(p.lines.Funcs, func(f gosym.Func) bool { return f.Entry <= address && address < f.End })
	for index >= 0 && len(calls) < mostCalls {
		file, line, function := p.lines.PCToLine(address)
		inlined := p.inlinedAt(index, address-function.Entry)
		if inlined == nil {
			return append(calls, registers.Call{File: file, Line: line, Function: function.Name})
		}
		name, _, _ := bytes.Cut(p.part(namesPart)[halfWord(inlined, nameField):], []byte{0})
		calls = append(calls, registers.Call{File: file, Line: line, Function: string(name)})
		address = function.Entry + uint64(halfWord(inlined, parentField))
	}
	return calls
}

// inlinedAt returns the runtime.inlinedCall at an offset in a function, or nil if the code there is the function's own.
func (p *goProgram) inlinedAt(function int, offset uint64) []byte {
	const functionsPart, tableCountField, dataCountByte, firstTableField = 8, 7, 43, 11
	const inlineTable, inlineData, absent, callSize = 2, 3, 0xFFFFFFFF, 16
	functions := p.part(functionsPart)
	header := functions[halfWord(functions, 2*function+1):]
	tables := int(halfWord(header, tableCountField))
	if p.functionData == nil || tables <= inlineTable || header[dataCountByte] <= inlineData {
		return nil
	}
	table, list := halfWord(header, firstTableField+inlineTable), halfWord(header, firstTableField+tables+inlineData)
	if table == 0 || list == absent {
		return nil
	}
	if index := p.valueAt(table, offset); index >= 0 {
		return p.functionData[int(list)+index*callSize:]
	}
	return nil
}

// valueAt decodes a table of values by offset, whose pairs are a change of the value and a length of code.
func (p *goProgram) valueAt(table uint32, offset uint64) int {
	const valuesPart, instructionSizeByte = 7, 6
	pairs := bytes.NewReader(p.part(valuesPart)[table:])
	for value, end := -1, uint64(0); ; {
		change, _ := binary.ReadVarint(pairs)
		length, err := binary.ReadUvarint(pairs)
		if err != nil || change == 0 && end > 0 {
			return -1
		}
		value, end = value+int(change), end+length*uint64(p.table[instructionSizeByte])
		if offset < end {
			return value
		}
	}
}
