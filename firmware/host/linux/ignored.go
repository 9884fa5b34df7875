//go:build linux && (amd64 || arm64)

package linux

import (
	"math"
	"time"

	"golang.org/x/sys/unix"
)

// Tracing has a side effect: a traced thread is woken even by a signal that it
// ignores, such as SIGCHLD. Most calls restart by themselves, but epoll_wait and
// its like fail with EINTR, and a blocked write ends early. This file resumes those.

// hideIgnoredSignal runs when a thread has stopped for a signal, or with 0 for no signal.
func (s *supervisor) hideIgnoredSignal(t *tracee, r *registerFile, signal unix.Signal) {
	// An interrupted close has closed its descriptor, so it must not be repeated.
	failed := r.interruption() == unix.EINTR && r.number() != unix.SYS_CLOSE
	cutShort := r.hasReturned() && s.isShortWrite(r)
	if !failed && !cutShort && t.cancelResumption == nil {
		return
	}
	switch {
	case signal != 0 && !t.id.ignores(signal):
		if t.cancelResumption != nil {
			t.cancelResumption(r)
			t.cancelResumption, t.atEntry = nil, nil
		}
	case cutShort:
		t.resumeAtEntry(r, finishWrite(t, uint64(r.result())))
	case failed && isEpollWait(r.number()) && int32(*r.arg(epollTimeoutArg)) > 0 && !t.epollDeadline.IsZero():
		t.resumeAtEntry(r, t.shortenEpollWait)
	case failed:
		r.setResult(-int64(restartIfUnhandled))
	}
}

func (t task) ignores(signal unix.Signal) bool {
	status := t.table("status")
	byDefault := setOf(unix.SIGCHLD, unix.SIGCONT, unix.SIGURG, unix.SIGWINCH)
	return (status.signals("SigIgn") | byDefault&^status.signals("SigCgt")).has(signal)
}

// resumeAtEntry restarts a call with other arguments, unless a handler runs first.
func (t *tracee) resumeAtEntry(r *registerFile, adjust func(*registerFile)) {
	result := r.result()
	r.setResult(-int64(restartIfUnhandled))
	t.cancelResumption = func(r *registerFile) { r.setResult(result) }
	t.atEntry = func(r *registerFile) {
		t.cancelResumption = nil
		adjust(r)
	}
}

func (s *supervisor) isShortWrite(r *registerFile) bool {
	if r.number() != unix.SYS_WRITE && r.number() != unix.SYS_SENDTO {
		return false
	}
	c := r.call()
	return r.result() > 0 && uint64(r.result()) < c.args[2] && s.fileAt(c.thread, c.descriptor(0)) == nil
}

// finishWrite writes the rest. If that fails, the program gets the short count that it would have had.
func finishWrite(t *tracee, written uint64) func(*registerFile) {
	return func(r *registerFile) {
		*r.arg(1) += written
		*r.arg(2) -= written
		t.atExit = func(r *registerFile) {
			*r.arg(1) -= written
			*r.arg(2) += written
			r.setResult(int64(written) + max(0, r.result()))
		}
	}
}

const epollTimeoutArg = 3

// epollWaitCall describes epoll_wait. It is trapped only to learn its deadline,
// since an event loop's timers would be late if a restart waited the whole time again.
func epollWaitCall() systemCall {
	return systemCall{
		when:     []condition{between(epollTimeoutArg, 1, math.MaxInt32)},
		mayBlock: alwaysMayBlock,
		serve: func(s *supervisor, c *call) (int, error) {
			if t := s.tracees[c.thread]; t != nil {
				t.noteEpollTimeout(c.args[epollTimeoutArg])
			}
			return 0, errNotOurs
		},
	}
}

func (t *tracee) noteEpollTimeout(milliseconds uint64) {
	t.epollDeadline = time.Now().Add(time.Duration(int32(milliseconds)) * time.Millisecond)
}

func (t *tracee) shortenEpollWait(r *registerFile) {
	timeout, deadline := *r.arg(epollTimeoutArg), t.epollDeadline
	*r.arg(epollTimeoutArg) = uint64(max(0, (time.Until(deadline) + time.Millisecond - 1).Milliseconds()))
	t.atExit = func(r *registerFile) {
		*r.arg(epollTimeoutArg), t.epollDeadline = timeout, deadline
	}
}
