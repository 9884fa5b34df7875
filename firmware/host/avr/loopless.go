package avr

import (
	"time"

	"github.com/nmsim/nmsim/firmware/host/ending"
	"github.com/nmsim/nmsim/registers"
)

// loopless judges an image in which nmsim finds no loop(). Nothing then tells a wait before the
// firmware's work from the idling after it, so an end that may have cut it short is a warning.
type loopless struct {
	*machine
	waitsFor ending.Wait
	lastPoll time.Duration
	ended    bool
	remarks  []string
}

const noLoop = "the image has no loop() that nmsim can find"

func (*loopless) Traffic()         {}
func (*loopless) Output(int, bool) {}
func (*loopless) SawInput()        {}
func (*loopless) TookInput()       {}
func (*loopless) Returned()        {}

func (l *loopless) Polled(what ending.Wait) { l.waitsFor, l.lastPoll = what, l.Rig.Clock.Elapsed() }
func (l *loopless) Stuck(ending.Wait)       { l.Settled() }
func (l *loopless) Hangs()                  { l.Settled() }
func (l *loopless) Remarks() []string       { return l.remarks }
func (l *loopless) Interrupted()            { l.stop("the run was interrupted at " + l.now().String()) }

func (l *loopless) stop(remark string) {
	l.ended, l.remarks = true, append(l.remarks, remark)
	l.Rig.IO.Stop()
}

func (l *loopless) warn(format string, args ...any) {
	l.Rig.IO.Report.ReportAs(registers.Warning, ending.Rule, format+"; "+noLoop+", so it may not have finished; --for ends such a run normally", args...)
}

func (l *loopless) Settled() {
	switch {
	case l.Rig.IO.TimeIsUp():
		l.stop("--for ended the run at " + l.Rig.IO.Limit().String())
	case l.waitsFor != ending.Nothing && l.lastPoll > l.progress.lastActive:
		l.warn("the firmware waits for %s", l.waitsFor)
	default:
		l.remarks = append(l.remarks, noLoop+", so the run ended when the firmware had nothing more to do")
	}
	l.ended = true
}

func (l *loopless) Over() bool {
	now, p := l.Rig.Clock.Elapsed(), &l.progress
	_, changes := l.Rig.IO.NextChange()
	switch {
	case l.ended:
	case l.Rig.IO.TimeIsUp():
		l.Settled()
	case l.Rig.IO.Limit() != 0 || changes || l.inputPending():
		p.lastInput = now
	case now-max(p.lastActive, p.lastInput) >= ending.IdleTime:
		l.Settled()
	case now-p.lastInput >= ending.LongestWait:
		l.warn("the firmware was still busy after %v with no input", ending.LongestWait)
		l.Rig.IO.Stop()
		l.ended = true
	}
	return l.ended
}
