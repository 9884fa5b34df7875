package nmtest

import (
	"os"
	"runtime"
	"runtime/debug"
	"slices"
	"time"

	"github.com/nmsim/nmsim/firmware/host/callstack"
	"github.com/nmsim/nmsim/registers"
)

// newCapture gives the checker the calling goroutine's stack.
func newCapture() registers.Capture {
	var budget callstack.Budget
	switch os.Getenv("NMSIM_LINES") {
	case callstack.Off.String():
		return nil
	case callstack.All.String():
		budget.Lines = callstack.All
	}
	skipped := callstack.Missing("the line was not recorded, to keep a long test fast; NMSIM_LINES=all records every one")
	return func(why registers.Suspicion) registers.Trace {
		if !budget.Allows(why) {
			return skipped
		}
		defer budget.Spend(why, time.Now())
		var addresses [64]uintptr
		kept := slices.Clone(addresses[:runtime.Callers(2, addresses[:])])
		return func(into *registers.Stack) { callstack.Fill(into, ownCalls(kept)) }
	}
}

func ownCalls(addresses []uintptr) (calls []registers.Call) {
	build, _ := debug.ReadBuildInfo()
	for frames, more := runtime.CallersFrames(addresses), true; more; {
		var frame runtime.Frame
		frame, more = frames.Next()
		call := registers.Call{File: frame.File, Line: frame.Line, Function: frame.Function}
		if !callstack.IsSystemGo(call, build) {
			calls = append(calls, call)
		}
	}
	return calls
}
