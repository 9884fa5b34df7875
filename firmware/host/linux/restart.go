//go:build linux && (amd64 || arm64)

package linux

import (
	"math"

	"github.com/nmsim/nmsim/registers"
	"golang.org/x/sys/unix"
)

// A trapped call waits for the supervisor, and until the supervisor has received
// it, any signal interrupts that wait. If the handler lacks SA_RESTART, the call
// then fails with EINTR, even if it is one that never does. So a process is traced
// from the moment that it installs such a handler, and those calls are restarted.

// These are the kernel's own results for an interrupted call, which a program never sees.
const (
	restartIfAsked     unix.Errno = 512 // ERESTARTSYS: EINTR if the handler lacks SA_RESTART
	restartAlways      unix.Errno = 513 // ERESTARTNOINTR
	restartIfUnhandled unix.Errno = 514 // ERESTARTNOHAND: EINTR if any handler runs
)

// noteHandler serves rt_sigaction.
func (s *supervisor) noteHandler(c *call) (int, error) {
	// A fault never comes inside a call. Leaving out its handlers keeps us away from sanitizers and crash reporters.
	faults := setOf(unix.SIGSEGV, unix.SIGBUS, unix.SIGFPE, unix.SIGILL, unix.SIGTRAP)
	signal := unix.Signal(uint8(c.args[0]))
	if signal == mainThreadSignal || signal == otherThreadSignal {
		delete(s.stacks.pythons, c.thread.process())
	}
	if t := s.tracees[c.thread]; t != nil && t.process.interruptible || faults.has(signal) {
		return 0, errNotOurs
	}
	action, err := fetch[signalAction](c, c.args[1], 1)
	if err != nil || !action[0].interrupts() {
		return 0, errNotOurs
	}
	if process := s.attach(c.thread); process != nil {
		process.interruptible = true
	} else {
		s.unprotected[c.thread.process()] |= setOf(signal)
	}
	return 0, errNotOurs
}

// reportUnprotected reports a driver whose interrupted calls cannot be restarted.
func (s *supervisor) reportUnprotected(caller task) {
	if len(s.unprotected) == 0 {
		return
	}
	if s.unprotected[caller.process()]&caller.table("status").signals("SigCgt") != 0 {
		s.report.About("signals").ReportAs(registers.Note, "not-simulated",
			"the program has a signal handler without SA_RESTART, and nmsim cannot trace it, as under a debugger; that signal can make open, stat or a transfer fail with EINTR")
	}
}

// repairInterruption runs when a thread has stopped for a signal, or with 0 for no signal.
func (s *supervisor) repairInterruption(t *tracee, signal unix.Signal) {
	trulyInterrupted := t.trulyInterrupted
	t.trulyInterrupted = false
	t.editRegisters(func(r *registerFile) {
		switch {
		case signal != 0 && s.holdIfStarved(t, r, signal):
		case r.interruption() != restartIfAsked:
			s.hideIgnoredSignal(t, r, signal)
		case signal != 0 && !trulyInterrupted && t.atEntry == nil:
			s.restartTrappedCall(t, r)
		}
	})
}

func (s *supervisor) restartTrappedCall(t *tracee, r *registerFile) {
	c := r.call()
	entry := s.table[c.number]
	switch {
	case !entry.traps(c):
	case entry.mayBlock != nil && entry.mayBlock(s, c):
		t.repeatWithSignalPending()
	default:
		r.restartAfterHandler()
	}
}

// repeatWithSignalPending is for a call that the signal may have interrupted
// either in the filter or in the kernel proper. The call is made again, past
// the filter and with the signal pending, so it fails only if it would block.
func (t *tracee) repeatWithSignalPending() {
	// The kernel queues a signal again if it is blocked when the tracer delivers it.
	mask, all := signalSet(0), ^signalSet(0)
	t.accessMask(unix.PTRACE_GETSIGMASK, &mask)
	t.accessMask(unix.PTRACE_SETSIGMASK, &all)
	t.atEntry = func(r *registerFile) {
		t.accessMask(unix.PTRACE_SETSIGMASK, &mask)
		if isEpollWait(r.number()) {
			t.noteEpollTimeout(*r.arg(epollTimeoutArg))
		}
		original := *r.arg(bypassArg)
		*r.arg(bypassArg) = bypassMark<<32 | original&math.MaxUint32
		t.atExit = func(r *registerFile) {
			*r.arg(bypassArg) = original
			t.trulyInterrupted = r.result() == -int64(restartIfAsked)
		}
	}
}
