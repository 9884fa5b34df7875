package linux

import (
	"unsafe"

	"github.com/nmsim/nmsim/firmware/host/callstack"
	"golang.org/x/sys/unix"
)

func (r *registerFile) number() int32 { return int32(r.Regs[8]) }

func (r *registerFile) arg(i int) *uint64 { return &r.Regs[i] }

func (r *registerFile) stackPointer() uint64 { return r.Sp }

func (r *registerFile) result() int64 { return int64(r.Regs[0]) }

func (r *registerFile) setResult(value int64) { r.Regs[0] = uint64(value) }

func (r *registerFile) skipCall() {
	const systemCallRegisterSet = 0x404 // NT_ARM_SYSTEM_CALL
	none := int32(-1)
	vector := unix.Iovec{Base: (*byte)(unsafe.Pointer(&none)), Len: uint64(unsafe.Sizeof(none))}
	_ = ptraceWith(unix.PTRACE_SETREGSET, r.thread, systemCallRegisterSet, unsafe.Pointer(&vector))
}

// hasReturned is never true, since this kernel does not show a call that has ended at a signal's stop.
func (*registerFile) hasReturned() bool { return false }

// interruption returns the error of the call that a thread has just left for a signal, or 0.
// Before the stop, this kernel has already rewound a restartable call to its
// instruction. A call that gave EINTR has lost its first argument, and cannot be repeated.
func (r *registerFile) interruption() unix.Errno {
	const svc = 0xD4000001
	instruction, err := fetch[uint32](&call{thread: r.thread}, r.Pc, 1)
	if err != nil || instruction[0] != svc {
		return 0
	}
	return restartIfAsked
}

// restartAfterHandler tags the program counter. The kernel turns the restart into
// EINTR only if the counter is unchanged, and the processor clears the tag on return.
func (r *registerFile) restartAfterHandler() { r.Pc |= 1 << 56 }

// toUnwind gives the registers by their numbers in DWARF.
func (r *registerFile) toUnwind() callstack.Thread {
	return callstack.Thread{PC: r.Pc, FramePointer: 29, StackPointer: 31, Registers: map[uint64]uint64{29: r.Regs[29], 30: r.Regs[30], 31: r.Sp}}
}
