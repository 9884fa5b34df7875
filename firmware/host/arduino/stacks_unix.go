//go:build unix

package arduino

import (
	"bytes"
	"encoding/binary"
	"os"
	"runtime"

	"github.com/nmsim/nmsim/firmware/host/callstack"
	"github.com/nmsim/nmsim/registers"
)

const slotCount = 4096

// stacks holds the call stacks that the sketch has sent.
type stacks struct {
	program *callstack.Binary
	slots   [slotCount]registers.Trace
	last    registers.Trace
	// isCurrent is clear while nmsim judges the sketch as a whole, for which the last transfer is not to blame.
	isCurrent bool
}

// connectStacks reads the program now, since its directory is gone by the end of the run.
func (s *Sketch) connectStacks(e *events) error {
	checker := s.Rig.Checker
	if s.Debugging.Lines != callstack.Off {
		contents, err := os.ReadFile(s.Program)
		if err != nil {
			return err
		}
		e.stacks.program, checker.Capture = callstack.NewBinary(s.Program, bytes.NewReader(contents)), e.stacks.capture
	}
	s.Debugging.BreakWith(checker, func(registers.Finding) bool {
		e.breaks = true
		return !e.hasEnded
	})
	return nil
}

func (s *Sketch) commandLine() []string {
	if !s.IsDebugged() {
		return []string{s.Program}
	}
	// The core serves a division by zero, and a Curie's registers, in signal handlers.
	words := []string{"gdb", "-quiet", "-return-child-result", "-ex", "handle SIGFPE nostop noprint"}
	if s.Rig.Chip.Part().MemoryMapped {
		words = append(words, "-ex", "handle SIGSEGV nostop noprint")
	}
	if s.Debug {
		words = append(words, "-ex", "tbreak setup")
	}
	return append(words, "-ex", "run", s.Program)
}

func (s *stacks) add(event []byte) {
	var sites []callstack.Site
	for rest := event[4:]; len(rest) >= 4; rest = rest[4:] {
		sites = append(sites, callstack.Site{Binary: s.program, Address: uint64(binary.NativeEndian.Uint32(rest))})
	}
	s.last = func(into *registers.Stack) {
		callstack.Describe(into, sites, "the compiler in CXX must write DWARF for -g")
	}
	if runtime.GOOS != "linux" {
		s.last = callstack.Missing("a sketch on the host has lines only on Linux")
	}
	s.slots[binary.NativeEndian.Uint32(event)%slotCount] = s.last
}

func (s *stacks) capture(registers.Suspicion) registers.Trace {
	if !s.isCurrent {
		return nil
	}
	return s.last
}
