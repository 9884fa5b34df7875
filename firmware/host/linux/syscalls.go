//go:build linux && (amd64 || arm64)

package linux

import (
	"errors"
	"maps"
	"math"

	"golang.org/x/sys/unix"
)

// A systemCall says when the filter traps one, and how it is served.
type systemCall struct {
	serve handler
	// It is trapped if one of these arguments is a reserved descriptor, or if one of the conditions holds.
	descriptors []int
	when        []condition
	// mayBlock reports whether the kernel itself could block in the call, so that EINTR is a true result.
	mayBlock func(s *supervisor, c *call) bool
}

func alwaysMayBlock(*supervisor, *call) bool { return true }

// A handler serves a call. Its error is an errno for the program, or one of the following.
type handler func(s *supervisor, c *call) (int, error)

var (
	errNotOurs  = errors.New("the kernel is to carry out the call")
	errDeferred = errors.New("the call is to be answered later")
)

// systemCalls lists every call that the filter can trap.
func systemCalls(timed bool) map[int32]systemCall {
	const ioctlType = 0xFF00
	ioctls := onDevice(ioctl, 0)
	ioctls.when = []condition{masked(1, ioctlType, spiIoctlType<<8), masked(1, ioctlType, i2cIoctlType<<8)}
	fcntls, flocks := onDevice(fcntl, 0), onDevice(flock, 0)
	fcntls.when, flocks.when = lockCommands, always

	table := map[int32]systemCall{
		unix.SYS_IOCTL:     ioctls,
		unix.SYS_READ:      onDevice(transfer{reading: true}.serve, 0),
		unix.SYS_WRITE:     onDevice(transfer{}.serve, 0),
		unix.SYS_READV:     onDevice(transfer{reading: true, vectored: true}.serve, 0),
		unix.SYS_WRITEV:    onDevice(transfer{vectored: true}.serve, 0),
		unix.SYS_PREAD64:   onDevice(transfer{reading: true, positioned: true}.serve, 0),
		unix.SYS_PWRITE64:  onDevice(transfer{positioned: true}.serve, 0),
		unix.SYS_PREADV:    onDevice(transfer{reading: true, vectored: true, positioned: true}.serve, 0),
		unix.SYS_PWRITEV:   onDevice(transfer{vectored: true, positioned: true}.serve, 0),
		unix.SYS_PREADV2:   onDevice(transfer{reading: true, vectored: true}.serveWithFlags, 0),
		unix.SYS_PWRITEV2:  onDevice(transfer{vectored: true}.serveWithFlags, 0),
		unix.SYS_SENDFILE:  onDevice(unsupported(unix.EINVAL), 0, 1),
		unix.SYS_SPLICE:    onDevice(unsupported(unix.EINVAL), 0, 2),
		unix.SYS_EPOLL_CTL: onDevice(unsupported(unix.EPERM), 2),
		unix.SYS_FSTAT:     onDevice(fstat, 0),
		unix.SYS_FCNTL:     fcntls,
		unix.SYS_FLOCK:     flocks,
		unix.SYS_DUP:       onDevice(dup, 0),
		unix.SYS_DUP3:      onDevice(dupTo, 0),

		unix.SYS_OPENAT:     pathCall{serve: open, at: true, opens: true, follows: openFollows}.entry(),
		unix.SYS_OPENAT2:    pathCall{serve: open2, at: true, opens: true, follows: open2Follows}.entry(),
		unix.SYS_NEWFSTATAT: statCall(stat, 3),
		unix.SYS_STATX:      statCall(statx, 2),
		unix.SYS_FACCESSAT:  pathCall{serve: access, at: true}.entry(),
		unix.SYS_FACCESSAT2: pathCall{serve: access, at: true, follows: unlessFlagged(3)}.entry(),
		unix.SYS_FCHMODAT:   pathCall{serve: answer(nil), at: true}.entry(),
		unix.SYS_FCHOWNAT:   pathCall{serve: answer(nil), at: true, follows: unlessFlagged(4)}.entry(),
		unix.SYS_GETXATTR:   pathCall{serve: answer(unix.ENODATA)}.entry(),
		unix.SYS_LGETXATTR:  pathCall{serve: answer(unix.ENODATA), follows: never}.entry(),
		unix.SYS_LISTXATTR:  pathCall{serve: answer(nil)}.entry(),
		unix.SYS_LLISTXATTR: pathCall{serve: answer(nil), follows: never}.entry(),
		unix.SYS_READLINKAT: readlinkCall(true),
		unix.SYS_SENDMSG:    {serve: (*supervisor).notePassedDevices, when: always, mayBlock: alwaysMayBlock},
		unix.SYS_GETDENTS64: {serve: (*supervisor).listDevices, when: always},

		unix.SYS_RT_SIGACTION: {serve: (*supervisor).noteHandler, when: []condition{between(1, 1, math.MaxUint32)}},
		unix.SYS_EPOLL_PWAIT:  epollWaitCall(),
		unix.SYS_PTRACE: {serve: (*supervisor).yieldToDebugger, when: []condition{
			between(0, unix.PTRACE_TRACEME, unix.PTRACE_TRACEME),
			between(0, unix.PTRACE_ATTACH, unix.PTRACE_ATTACH),
			between(0, unix.PTRACE_SEIZE, unix.PTRACE_SEIZE),
		}},
	}
	maps.Copy(table, olderSystemCalls())
	if timed {
		maps.Copy(table, timedSystemCalls())
	}
	return table
}
