//go:build linux && (amd64 || arm64)

package linux

import "slices"

// A succession follows the programs that use the chip one after another, as in sh -c 'a; b'.
// Each must leave the chip fit for the next. But a script of commands that make one transfer
// each, such as i2ctransfer, is a single driver. It may stay in Save/Restore mode, or inside
// a vector, from one to the next, and across any longer program that it runs meanwhile.
type succession struct {
	openers   []task // the processes of the current program
	transfers int    // its calls that reached the chip's bus
	frames    uint64 // the rig's count after the last of them
	inherited bool   // the program began where such a script was midway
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
		if p.transfers > 1 && !p.inherited && s.rig.Checker.Checked() {
			s.rig.Checker.FinishProgram()
		}
		p.transfers, p.inherited = 0, s.rig.Checker.IsMidway()
	}
	p.openers = append(p.openers, process)
}
