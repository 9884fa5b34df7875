//go:build linux && (amd64 || arm64)

package linux

import (
	"errors"
	"unsafe"

	"golang.org/x/sys/unix"
)

// watch makes a process stop at every system call, because it has a device on a
// descriptor that the filter does not trap. A filter cannot be changed, and a
// second one cannot notify us. The watch ends when no such descriptor is left.
func (s *supervisor) watch(caller task) {
	if t := s.tracees[caller]; t != nil && t.process.watched {
		return
	}
	process := s.attach(caller)
	if process == nil {
		return
	}
	process.watched = true
	for _, t := range s.tracees {
		if t.process == process {
			_ = ptrace(unix.PTRACE_INTERRUPT, t.id, 0)
		}
	}
}

func (s *supervisor) handleSyscallStop(t *tracee) {
	// This is the first field of struct ptrace_syscall_info.
	var kind uint8
	_ = ptraceWith(unix.PTRACE_GET_SYSCALL_INFO, t.id, unsafe.Sizeof(kind), unsafe.Pointer(&kind))
	if kind == unix.PTRACE_SYSCALL_INFO_ENTRY && t.holding {
		t.editRegisters(func(r *registerFile) { s.releaseBefore(t, r.number()) })
	}
	var action func(*registerFile)
	switch {
	case kind != unix.PTRACE_SYSCALL_INFO_ENTRY:
		action, t.atExit = t.atExit, nil
	case t.atEntry != nil:
		action, t.atEntry = t.atEntry, nil
	case t.process.watched:
		action = func(r *registerFile) { s.serveAtEntry(t, r) }
	}
	if action != nil {
		t.editRegisters(action)
	}
}

// serveAtEntry serves a watched thread's call, if it is on a device and the filter will not trap it.
func (s *supervisor) serveAtEntry(t *tracee, r *registerFile) {
	c := r.call()
	if c.number == unix.SYS_CLOSE || c.number == unix.SYS_CLOSE_RANGE || isDupTo(c.number) {
		t.atExit = func(*registerFile) { t.process.watched = s.needsWatching(t.id) }
	}
	entry := s.table[c.number]
	if len(entry.descriptors) == 0 || entry.traps(c) {
		return
	}
	value, err := s.serve(c)
	if !errors.Is(err, errNotOurs) {
		r.skipCall()
		t.atExit = func(r *registerFile) { r.setResult(kernelResult(value, err)) }
	}
}
