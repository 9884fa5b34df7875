//go:build linux && (amd64 || arm64)

package linux

import (
	"math"
	"os"
	"syscall"
	"unsafe"

	"golang.org/x/sys/unix"
)

// A witness is an idle process in our process group. A signal that it has
// received too was sent to the whole group, so the program has its own copy.
// Nothing else tells such a signal from one that was sent to this process alone.
type witness struct{ socket int }

// forkWitness runs in the launcher, on a locked thread, and makes the witness a child of nmsim.
func forkWitness(socket, launcherSocket int) error {
	// The witness keeps the program's command line without nmsim's name, so
	// that pkill -f selects it exactly when it selects the program.
	ownName := unsafe.Slice(unsafe.StringData(os.Args[0]), len(os.Args[0]))
	name := &[]byte("signal-witness\x00")[0]
	setSignalMask(^signalSet(0))
	if errno := forkAndWitness(uintptr(socket), uintptr(launcherSocket), ownName, name); errno != 0 {
		return errno
	}
	return nil
}

// forkAndWitness returns only in the parent. The child has no Go runtime, so it
// makes nothing but raw system calls. All its signals are blocked, and for each
// byte that it reads it takes those that are pending and sends their set.
//
//go:nosplit
//go:norace
func forkAndWitness(socket, launcherSocket uintptr, ownName []byte, name *byte) syscall.Errno {
	child, _, errno := syscall.RawSyscall6(unix.SYS_CLONE, unix.CLONE_PARENT|uintptr(unix.SIGCHLD), 0, 0, 0, 0, 0)
	if child != 0 || errno != 0 {
		return errno
	}
	for i := range ownName {
		ownName[i] = ' '
	}
	_, _, _ = syscall.RawSyscall6(unix.SYS_PRCTL, unix.PR_SET_NAME, uintptr(unsafe.Pointer(name)), 0, 0, 0, 0)
	_, _, _ = syscall.RawSyscall6(unix.SYS_DUP3, socket, 0, 0, 0, 0, 0)
	// An old container profile refuses close_range, and nmsim waits for the end of this socket.
	_, _, _ = syscall.RawSyscall6(unix.SYS_CLOSE, launcherSocket, 0, 0, 0, 0, 0)
	_, _, _ = syscall.RawSyscall6(unix.SYS_CLOSE_RANGE, 1, math.MaxUint32, 0, 0, 0, 0)
	var pending signalSet
	var noWait unix.Timespec
	all := ^signalSet(0)
	for {
		n, _, _ := syscall.RawSyscall6(unix.SYS_READ, 0, uintptr(unsafe.Pointer(&pending)), 1, 0, 0, 0)
		if n != 1 {
			_, _, _ = syscall.RawSyscall6(unix.SYS_EXIT_GROUP, 0, 0, 0, 0, 0, 0)
		}
		pending = 0
		for {
			signal, _, errno := syscall.RawSyscall6(unix.SYS_RT_SIGTIMEDWAIT,
				uintptr(unsafe.Pointer(&all)), 0, uintptr(unsafe.Pointer(&noWait)), unsafe.Sizeof(all), 0, 0)
			if errno != 0 {
				break
			}
			pending |= 1 << (signal - 1)
		}
		_, _, _ = syscall.RawSyscall6(unix.SYS_WRITE, 0, uintptr(unsafe.Pointer(&pending)), unsafe.Sizeof(pending), 0, 0, 0)
	}
}

// received returns the signals that the witness has had since it was last asked.
func (w witness) received() (signals signalSet) {
	if unix.Send(w.socket, []byte{0}, unix.MSG_NOSIGNAL|unix.MSG_DONTWAIT) != nil {
		return 0
	}
	// A witness that somebody has stopped answers late, so there may be no answer, or several.
	const patienceMilliseconds = 1000
	_, _ = retry(func() (int, error) {
		return unix.Poll([]unix.PollFd{{Fd: int32(w.socket), Events: unix.POLLIN}}, patienceMilliseconds)
	})
	answer := make([]signalSet, 1)
	for {
		n, _, _ := unix.Recvfrom(w.socket, bytesOf(answer...), unix.MSG_DONTWAIT)
		if n <= 0 {
			return signals
		}
		signals |= answer[0]
	}
}
