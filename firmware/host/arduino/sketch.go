package arduino

import (
	"time"

	"github.com/nmsim/nmsim/firmware/host/callstack"
	"github.com/nmsim/nmsim/firmware/rig"
)

// A Sketch is a built program, and how to run it.
type Sketch struct {
	Program string
	Rig     *rig.Rig
	// Card is the directory that stands for the SD card; empty for none.
	Card string
	// Loops is how many calls of loop() with traffic or output end the run, once input has ended.
	Loops int
	// Watchdog is the processor time that the sketch may spend with no traffic or output.
	Watchdog time.Duration
	// Debug runs the sketch under gdb, stopped in setup(). Debugging's BreakOn also runs it under gdb.
	Debug     bool
	Debugging callstack.Options
}

// IsDebugged reports whether the sketch runs under gdb.
func (s *Sketch) IsDebugged() bool { return s.Debug || s.Debugging.BreakOn != nil }

// An Ending is how a sketch ended.
type Ending struct {
	Status int
	// Remarks describe activity that was not checked, but is not a mistake.
	Remarks []string
}
