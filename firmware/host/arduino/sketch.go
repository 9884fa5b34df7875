package arduino

import (
	"time"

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
}

// An Ending is how a sketch ended.
type Ending struct {
	Status int
	Signal string // if one ended it
	// Remarks describe activity that was not checked, but is not a mistake.
	Remarks []string
}
