//go:build linux && (amd64 || arm64)

package linux

import "slices"

// A succession follows the programs that use the chip one after another, as in sh -c 'a; b'.
// Each must leave the chip fit for the next. But a script of commands that make one transfer
// each, such as i2ctransfer, is a single driver, which only has to do that at its end.
type succession struct {
	openers   []task // the processes of the current program
	transfers int    // its calls that reached the chip's bus
	frames    uint64 // the rig's count after the last of them
	isScript  bool
}

func (s *supervisor) countTransfer(caller task) {
	if frames := s.rig.Frames(); frames != s.succession.frames {
		s.succession.frames = frames
		s.succession.transfers++
		s.noteUser(caller)
	}
}

// noteOpener ends the previous program, if a process opens a device after all the earlier ones have gone.
func (s *supervisor) noteOpener(process task) {
	p := &s.succession
	if slices.Contains(p.openers, process) {
		return
	}
	p.openers = slices.DeleteFunc(p.openers, task.hasEnded)
	if len(p.openers) == 0 && len(s.sockets) == 0 {
		p.isScript = p.isScript || p.transfers == 1
		if p.transfers > 1 && !p.isScript && s.rig.Checker.Checked() {
			s.rig.Checker.FinishProgram()
		}
		p.transfers = 0
	}
	p.openers = append(p.openers, process)
}
