//go:build linux && (amd64 || arm64)

package linux

import (
	"time"
	"unsafe"

	"golang.org/x/sys/unix"
)

// A throttle keeps a thread running under a timer that is faster than the tracer.
// The next signal is then pending whenever the handler returns, so the thread
// would do nothing else. The signal is held back for a moment, and its ticks
// merge as they do on a busy machine.
type throttle struct {
	// lastRegisters and lastSignal describe the latest signal, and repeats counts those that found the thread no further.
	lastRegisters unix.PtraceRegs
	lastSignal    time.Time
	repeats       int

	holding bool
	ownMask signalSet
}

// holdIfStarved runs when a thread has stopped for a signal. If it blocks the
// signal, delivering it only queues it again.
func (s *supervisor) holdIfStarved(t *tracee, r *registerFile, signal unix.Signal) bool {
	const shortInterval, mostRepeats, holdTime = time.Millisecond, 3, 2 * time.Millisecond
	if r.PtraceRegs == t.lastRegisters && time.Since(t.lastSignal) < shortInterval {
		t.repeats++
	} else {
		t.repeats = 0
	}
	t.lastRegisters, t.lastSignal = r.PtraceRegs, time.Now()
	interruption := r.interruption()
	if t.repeats < mostRepeats || interruption != 0 && interruption != restartIfAsked || t.atEntry != nil || !t.stoppedForTimer(signal) {
		return false
	}
	t.holding, t.repeats = true, 0
	t.accessMask(unix.PTRACE_GETSIGMASK, &t.ownMask)
	mask := t.ownMask | setOf(signal)
	t.accessMask(unix.PTRACE_SETSIGMASK, &mask)
	s.events.postAfter(holdTime, event{kind: holdExpired, task: t.id})
	return true
}

func (t *tracee) stoppedForTimer(signal unix.Signal) bool {
	const fromPOSIXTimer = -2 // SI_TIMER
	var info unix.Siginfo
	_ = ptraceWith(unix.PTRACE_GETSIGINFO, t.id, 0, unsafe.Pointer(&info))
	return info.Code == fromPOSIXTimer || setOf(unix.SIGALRM, unix.SIGVTALRM, unix.SIGPROF).has(signal)
}

// expireHold stops a thread that computes or sleeps with a signal held, since only a stopped thread can be released.
func (s *supervisor) expireHold(thread task) {
	if t := s.tracees[thread]; t != nil && t.holding {
		_ = ptrace(unix.PTRACE_INTERRUPT, thread, 0)
	}
}

// releaseBefore ends the hold before any call that might see, change or pass on the mask.
// The calls that the filter can trap keep it, or the pending signal would interrupt them at once.
func (s *supervisor) releaseBefore(t *tracee, number int32) {
	if _, trappable := s.table[number]; !trappable || isEpollWait(number) {
		t.release()
	}
}

func (t *tracee) release() {
	if t.holding {
		t.holding = false
		t.accessMask(unix.PTRACE_SETSIGMASK, &t.ownMask)
	}
}
