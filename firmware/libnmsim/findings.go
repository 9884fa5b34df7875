package main

// #include "glue.h"
import "C"

import (
	"fmt"
	"unsafe"

	"github.com/nmsim/nmsim/bus/parallel"
	"github.com/nmsim/nmsim/firmware/checker"
	"github.com/nmsim/nmsim/registers"
)

func (h *handle) allow(c call) (int64, error) { return 0, h.Checker.Allow(c.in.text()) }

func (h *handle) countFindings(least registers.Level) (count int64) {
	for _, f := range h.Checker.Findings() {
		if f.Level >= least {
			count++
		}
	}
	return count
}

func (h *handle) findingCount(call) (int64, error) {
	h.seen = len(h.Checker.Findings())
	return h.countFindings(registers.Note), nil
}

func (h *handle) errorCount(call) (int64, error) {
	h.errorsSeen = len(h.Checker.Findings())
	return h.countFindings(registers.Error), nil
}

// put copies text into a zeroed array, and leaves its last byte.
func put(into []C.char, text string) {
	copy(unsafe.Slice((*byte)(unsafe.Pointer(&into[0])), len(into)-1), text)
}

func (h *handle) findingAt(c call) (int64, error) {
	findings, index := h.Checker.Findings(), int(c.first)
	if index < 0 || index >= len(findings) || c.out.bytes == nil {
		return 0, fmt.Errorf("there is no finding %d among %d, or no place to put it", index, len(findings))
	}
	h.seen = max(h.seen, index+1)
	f := findings[index]
	packed := C.nmsim_finding{level: C.int32_t(f.Level), clock: C.uint64_t(f.Clock), count: C.uint64_t(f.Count)}
	put(packed.rule[:], f.Rule)
	put(packed.text[:], checker.Describe(f))
	copy(c.out.bytes, memoryOf(&packed))
	return 0, nil
}

func (h *handle) print(f registers.Finding) {
	fmt.Fprintln(h.process.stderr, "nmsim:", checker.Describe(f))
}

func (h *handle) settle() {
	// A reset alone can be a unit test of a driver's reset routine. A testbench's reset does not test its controller.
	if h.wasReset && !h.isTestbench && h.Pins.Decoder.Phase == parallel.Idle {
		h.Checker.MarkChecked()
	}
	h.FinishProgram()
}

func (h *handle) finish(c call) (int64, error) {
	h.settle()
	if c.first != 0 {
		for _, f := range h.Checker.Findings() {
			h.print(f)
		}
	}
	h.seen = len(h.Checker.Findings())
	return h.countFindings(registers.Warning), nil
}

// reportUnseen runs when a chip is closed, and prints the errors and warnings that the program never
// retrieved. It skips nothing-checked for a chip with no traffic at all, which was not used in a test.
func (h *handle) reportUnseen() {
	untouched := h.Frames() == 0 && h.Pins.Cycles() == 0
	h.settle()
	for i, f := range h.Checker.Findings() {
		if i < h.seen || i < h.errorsSeen && f.Level == registers.Error || f.Level == registers.Note || untouched && f.Rule == registers.NothingChecked {
			continue
		}
		h.print(f)
		if f.Level == registers.Error {
			h.process.failed.Store(true)
		}
	}
	h.seen = len(h.Checker.Findings())
}
