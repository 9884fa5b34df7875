//go:build linux && (amd64 || arm64)

package linux

import (
	"iter"
	"unsafe"

	"golang.org/x/sys/unix"
)

const lastSignal = 64

// A signalSet is the kernel's sigset_t.
type signalSet uint64

func setOf(signals ...unix.Signal) (set signalSet) {
	for _, signal := range signals {
		set |= 1 << uint(signal-1)
	}
	return set
}

func (set signalSet) has(signal unix.Signal) bool { return set&setOf(signal) != 0 }

func (set signalSet) members() iter.Seq[unix.Signal] {
	return func(yield func(unix.Signal) bool) {
		for signal := unix.Signal(1); signal <= lastSignal; signal++ {
			if set.has(signal) && !yield(signal) {
				return
			}
		}
	}
}

// setSignalMask sets the mask of the calling thread.
func setSignalMask(mask signalSet) {
	_, _, _ = unix.RawSyscall6(unix.SYS_RT_SIGPROCMASK, unix.SIG_SETMASK, uintptr(unsafe.Pointer(&mask)), 0, unsafe.Sizeof(mask), 0, 0)
}

// A signalAction is the kernel's struct sigaction.
type signalAction struct {
	handler, flags, _ uint64
	_                 signalSet
}

// These are SIG_DFL and SIG_IGN.
const defaultHandler, ignoringHandler = 0, 1

// interrupts reports whether the action makes a call fail with EINTR.
func (a signalAction) interrupts() bool {
	const restartFlag = 0x10000000 // SA_RESTART
	return a.handler > ignoringHandler && a.flags&restartFlag == 0
}

// swapAction goes past the Go runtime. With nil it changes nothing.
func swapAction(signal unix.Signal, action *signalAction) (previous signalAction) {
	_, _, _ = unix.RawSyscall6(unix.SYS_RT_SIGACTION, uintptr(signal),
		uintptr(unsafe.Pointer(action)), uintptr(unsafe.Pointer(&previous)), unsafe.Sizeof(signalSet(0)), 0, 0)
	return previous
}
