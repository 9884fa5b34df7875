package callstack

import (
	"cmp"
	"debug/dwarf"
	"debug/elf"
	"fmt"
	"io"
	"path/filepath"
	"slices"
	"sync"

	"github.com/go-delve/delve/pkg/dwarf/frame"
	"github.com/ianlancetaylor/demangle"
	"github.com/nmsim/nmsim/registers"
)

// A Binary is an ELF program or library. Each part of it is read when it is first needed.
type Binary struct {
	path string

	elf        func() *elf.File // nil if the file is not one
	symbols    func() []elf.Symbol
	dwarf      func() *dwarf.Data
	frameRules func() frame.FrameDescriptionEntries
	golang     func() *goProgram // nil if it is not one

	calls sync.Map // by address, since each test of a suite may have findings at the same sites
}

// NewBinary takes a file's contents, which must stay readable.
func NewBinary(path string, contents io.ReaderAt) *Binary {
	b := &Binary{path: path}
	b.elf = lazily(func() *elf.File {
		file, _ := elf.NewFile(contents)
		return file
	})
	b.symbols = lazily(func() []elf.Symbol {
		all, _ := b.elf().Symbols()
		exported, _ := b.elf().DynamicSymbols()
		return append(all, exported...)
	})
	b.dwarf = lazily(func() *dwarf.Data {
		data, _ := b.elf().DWARF()
		return data
	})
	b.frameRules = lazily(b.readFrameRules)
	b.golang = lazily(func() *goProgram { return readGoProgram(b.elf(), contents) })
	return b
}

func lazily[T any](read func() T) func() T {
	return sync.OnceValue(func() T { return orZero(read) })
}

// orZero returns the zero value if read panics, as the libraries for ELF and DWARF do on a damaged or absent table.
func orZero[T any](read func() T) (value T) {
	defer func() { _ = recover() }()
	return read()
}

// A Site is an instruction in a binary, by its address as linked.
type Site struct {
	Binary  *Binary
	Address uint64
}

// SiteAt returns the site of a byte of the file.
func (b *Binary) SiteAt(offset uint64) Site {
	if file := b.elf(); file != nil {
		for _, segment := range file.Progs {
			if segment.Type == elf.PT_LOAD && offset-segment.Off < segment.Filesz {
				return Site{b, offset - segment.Off + segment.Vaddr}
			}
		}
	}
	return Site{b, offset}
}

// Calls returns the function that holds the site, after any that were inlined there. There is at least one.
func (s Site) Calls() []registers.Call {
	calls, known := s.Binary.calls.Load(s.Address)
	if !known {
		calls = s.findCalls()
		s.Binary.calls.Store(s.Address, calls)
	}
	return slices.Clone(calls.([]registers.Call))
}

func (s Site) findCalls() []registers.Call {
	b := s.Binary
	calls := orZero(func() []registers.Call { return dwarfCalls(b.dwarf(), s.Address) })
	if len(calls) == 0 {
		calls = orZero(func() []registers.Call { return b.golang().calls(s.Address) })
	}
	if len(calls) == 0 {
		calls = []registers.Call{{}}
	}
	outermost := &calls[len(calls)-1]
	outermost.Function = cmp.Or(outermost.Function, s.symbol())
	for i := range calls {
		call := &calls[i]
		call.Function = readable(call.Function)
		if call.Line == 0 {
			call.File, call.Address = "", fmt.Sprintf("%s+%#x", filepath.Base(b.path), s.Address)
		}
	}
	return calls
}

func readable(linkersName string) string {
	return demangle.Filter(linkersName, demangle.NoParams, demangle.NoTemplateParams, demangle.NoClones)
}

func (s Site) isIn(symbol elf.Symbol) bool {
	return elf.ST_TYPE(symbol.Info) == elf.STT_FUNC && s.Address-symbol.Value < symbol.Size
}

func (s Site) symbol() string {
	for _, symbol := range s.Binary.symbols() {
		if s.isIn(symbol) {
			return symbol.Name
		}
	}
	return ""
}

// Describe fills in a stack from its sites, the innermost first. cure says how to build a program so that it has lines.
func Describe(into *registers.Stack, sites []Site, cure string) {
	var calls []registers.Call
	var binaries []*Binary
	hasLines := map[*Binary]bool{}
	for _, site := range withTailCalls(sites[:min(len(sites), 2*mostCalls)]) {
		if len(calls) > mostCalls || isSystemLibrary(site.Binary.path) {
			continue
		}
		for _, call := range site.Calls() {
			hasLines[site.Binary] = hasLines[site.Binary] || call.Line > 0
			if !site.Binary.isSystemCall(call) {
				calls, binaries = append(calls, call), append(binaries, site.Binary)
			}
		}
	}
	if i := slices.IndexFunc(binaries, func(b *Binary) bool { return !hasLines[b] }); i >= 0 {
		into.Hint = fmt.Sprintf("%s has no line numbers; %s", filepath.Base(binaries[i].path), cure)
	}
	isMerged := func(c registers.Call) bool { return c.Line == 0 }
	if into.Hint == "" && len(calls) > 0 && slices.ContainsFunc(calls[1:], isMerged) {
		into.Hint = "a call has no line, as when the optimiser has merged several; a build with -g and -O0 has them all"
	}
	Fill(into, calls)
}
