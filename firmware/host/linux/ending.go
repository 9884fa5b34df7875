//go:build linux && (amd64 || arm64)

package linux

import (
	"runtime"

	"golang.org/x/sys/unix"
)

func endingOf(how unix.WaitStatus) Ending {
	if how.Signaled() {
		return Ending{Status: 128 + int(how.Signal()), Signal: how.Signal()}
	}
	return Ending{Status: how.ExitStatus()}
}

// interrupt records the first signal that came while the program's children were still running.
func (e *Ending) interrupt(signal unix.Signal) {
	if signal != 0 && e.Signal == 0 {
		e.Status, e.Signal = 128+int(signal), signal
		e.Remarks = append(e.Remarks, unix.SignalName(signal)+" came before the children that the program left running had ended")
	}
}

// Repeat ends this process by the signal that ended the run, if one did, and dumps no core.
// A shell stops a script at Ctrl-C only if its command dies of the signal.
func (e Ending) Repeat() {
	if e.Signal == 0 {
		return
	}
	runtime.LockOSThread()
	_ = unix.Prctl(unix.PR_SET_DUMPABLE, 0, 0, 0, 0)
	swapAction(e.Signal, &signalAction{handler: defaultHandler})
	setSignalMask(^setOf(e.Signal))
	_ = unix.Tgkill(unix.Getpid(), unix.Gettid(), e.Signal)
}
