package linux

import (
	"github.com/nmsim/nmsim/firmware/host/callstack"
	"golang.org/x/sys/unix"
)

func (r *registerFile) number() int32 { return int32(r.Orig_rax) }

func (r *registerFile) arg(i int) *uint64 {
	return [...]*uint64{&r.Rdi, &r.Rsi, &r.Rdx, &r.R10, &r.R8, &r.R9}[i]
}

func (r *registerFile) stackPointer() uint64 { return r.Rsp }

func (r *registerFile) result() int64 { return int64(r.Rax) }

func (r *registerFile) setResult(value int64) { r.Rax = uint64(value) }

func (r *registerFile) skipCall() { r.Orig_rax = ^uint64(0) }

// hasReturned reports whether a thread that stopped for a signal is on its way out of a call.
func (r *registerFile) hasReturned() bool { return r.number() >= 0 }

// interruption returns the error of the call that a thread has just left for a signal, or 0.
func (r *registerFile) interruption() unix.Errno {
	if !r.hasReturned() || r.result() >= 0 {
		return 0
	}
	return unix.Errno(-r.result())
}

func (r *registerFile) restartAfterHandler() { r.setResult(-int64(restartAlways)) }

// toUnwind gives the registers by their numbers in DWARF.
func (r *registerFile) toUnwind() callstack.Thread {
	return callstack.Thread{PC: r.Rip, FramePointer: 6, StackPointer: 7, Registers: map[uint64]uint64{
		3: r.Rbx, 6: r.Rbp, 7: r.Rsp, 12: r.R12, 13: r.R13, 14: r.R14, 15: r.R15,
	}}
}
