package rig

import (
	"errors"
	"io"

	"github.com/nmsim/nmsim/firmware/script"
	"github.com/nmsim/nmsim/registers"
)

// A recorder writes the chip's commands as a script. A script has no serial link, so the link's time is
// written as idle clocks wherever another module, such as the co-processor, could notice it.
type recorder struct {
	*script.Recorder
	rig *Rig
	// The time of the last access to such a module, by the rig's clock and by the script's.
	now, scripted uint64
	elapsed       uint64 // by the script's clock
}

// Record is [Config.Record] for a rig that has been built. It must come first, or the script would not replay.
func (r *Rig) Record(to io.Writer) error {
	if r.recorder != nil || r.Chip.Commands() > 0 || r.Chip.Committed() > 0 || r.Config.Faults.JunkMemory {
		return errors.New("a recording must begin before any command, knowledge or junk-memory, and only once")
	}
	r.record(to)
	return nil
}

func (r *Rig) record(to io.Writer) {
	r.recorder = &recorder{Recorder: script.NewRecorder(to, r.Chip.Part(), r.Chip.Chips()), rig: r}
	r.Chip.Observe(r.recorder.observe)
}

func (r *recorder) observe(e *registers.Event) {
	r.elapsed += e.Clocks
	if e.Address.Module() != registers.ModuleChip {
		now := r.rig.Clock.Now()
		if passed, written := now-r.now, r.elapsed-r.scripted; r.now != 0 && passed > written {
			r.Idle(passed - written)
		}
		r.now, r.scripted = now, r.elapsed
	}
	r.Observe(e)
}
