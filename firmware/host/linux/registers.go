//go:build linux && (amd64 || arm64)

package linux

import (
	"unsafe"

	"golang.org/x/sys/unix"
)

// editRegisters lets a function read and change the registers of a stopped thread.
func (t *tracee) editRegisters(edit func(*registerFile)) {
	r := &registerFile{thread: t.id}
	if unix.PtraceGetRegs(int(t.id), &r.PtraceRegs) != nil {
		return
	}
	before := r.PtraceRegs
	edit(r)
	if r.PtraceRegs != before {
		_ = unix.PtraceSetRegs(int(t.id), &r.PtraceRegs)
	}
}

// A registerFile holds a stopped thread's registers. Its other methods depend on the architecture.
type registerFile struct {
	unix.PtraceRegs
	thread task
}

// call returns the system call that the registers describe.
func (r *registerFile) call() *call {
	c := &call{thread: r.thread, number: r.number()}
	for i := range c.args {
		c.args[i] = *r.arg(i)
	}
	return c
}

// accessMask gets or sets the signal mask of a stopped thread.
func (t *tracee) accessMask(request int, mask *signalSet) {
	_ = ptraceWith(request, t.id, unsafe.Sizeof(*mask), unsafe.Pointer(mask))
}
