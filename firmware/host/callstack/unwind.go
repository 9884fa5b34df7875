package callstack

import (
	"debug/elf"
	"encoding/binary"
	"maps"

	"github.com/go-delve/delve/pkg/dwarf/frame"
)

// A Thread is a stopped thread of a 64-bit program, or a copy of one.
type Thread struct {
	PC uint64
	// Registers go by DWARF's numbers, of which StackPointer and FramePointer are two.
	Registers                  map[uint64]uint64
	StackPointer, FramePointer uint64
	// Stack is the memory from the stack pointer up.
	Stack []byte
	// SiteAt finds an address among the files that the program has mapped.
	SiteAt func(address uint64) (site Site, found bool)
}

func (b *Binary) readFrameRules() (rules frame.FrameDescriptionEntries) {
	const pointerSize = 8
	for _, name := range []string{".eh_frame", ".debug_frame"} {
		if section := b.elf().Section(name); section != nil && section.Type != elf.SHT_NOBITS {
			data, _ := section.Data()
			more, _ := frame.Parse(data, binary.LittleEndian, 0, pointerSize, section.Addr)
			rules = rules.Append(more)
		}
	}
	return rules
}

// frameRule says how to find the caller's registers at a site. It is nil if the binary does not say, or uses an expression.
func (s Site) frameRule() *frame.FrameContext {
	return orZero(func() *frame.FrameContext {
		// Go always keeps a frame pointer, and its rules do not restore it.
		if s.Binary.golang() != nil {
			return nil
		}
		entry, err := s.Binary.frameRules().FDEForPC(s.Address)
		if err != nil {
			return nil
		}
		rule, err := entry.EstablishFrame(s.Address)
		if err != nil || rule.CFA.Rule != frame.RuleCFA {
			return nil
		}
		return rule
	})
}

// Unwind returns the sites of the thread's calls, the innermost first. It follows the call frame
// information for as long as there is some, and frame pointers from there on.
func (t *Thread) Unwind() (sites []Site) {
	const deepest, withoutSignature = 256, 1<<48 - 1 // arm64 may sign a return address in its top bits.
	base := t.Registers[t.StackPointer]
	// load returns 0 outside the stack, which ends the walk.
	load := func(address uint64) uint64 {
		if at := address - base; at < uint64(len(t.Stack)) && at+8 <= uint64(len(t.Stack)) {
			return binary.LittleEndian.Uint64(t.Stack[at:])
		}
		return 0
	}
	pc, now, hasRules := t.PC, t.Registers, true
	for range deepest {
		// The address after a call may belong to the next line, or even the next function.
		site, found := t.SiteAt(pc&withoutSignature - 1)
		if !found {
			break
		}
		sites = append(sites, site)
		caller, rule := maps.Clone(now), site.frameRule()
		hasRules = hasRules && rule != nil
		if !hasRules {
			record := now[t.FramePointer]
			pc, caller[t.FramePointer], now = load(record+8), load(record), caller
			continue
		}
		top := now[rule.CFA.Reg] + uint64(rule.CFA.Offset)
		for number, saved := range rule.Regs {
			switch saved.Rule {
			case frame.RuleOffset:
				caller[number] = load(top + uint64(saved.Offset))
			case frame.RuleRegister:
				caller[number] = now[saved.Reg]
			case frame.RuleUndefined:
				caller[number] = 0
			}
		}
		pc, caller[t.StackPointer], now = caller[rule.RetAddrReg], top, caller
	}
	return sites
}
