//go:build linux && (amd64 || arm64)

package linux

import (
	"errors"
	"unsafe"

	"golang.org/x/sys/unix"
)

// A listener is the descriptor on which the filter delivers the calls that it traps.
type listener int

// control repeats a request that a signal to this process interrupted.
func (l listener) control(request uintptr, argument unsafe.Pointer) (int, error) {
	for {
		result, _, errno := unix.Syscall(unix.SYS_IOCTL, uintptr(l), request, uintptr(argument))
		if errno == 0 {
			return int(result), nil
		}
		if errno != unix.EINTR {
			return 0, errno
		}
	}
}

// receive returns ENOENT if a signal has withdrawn the call.
func (l listener) receive(c *call) error {
	*c = call{}
	_, err := l.control(unix.SECCOMP_IOCTL_NOTIF_RECV, unsafe.Pointer(c))
	return err
}

// reply ends a call with a handler's results. It can only fail if the caller was killed.
func (l listener) reply(id uint64, value int, err error) {
	// This is the kernel's seccomp_notif_resp.
	response := struct {
		id    uint64
		value int64
		_     int32
		flags uint32
	}{id: id}
	if errors.Is(err, errNotOurs) {
		response.flags = unix.SECCOMP_USER_NOTIF_FLAG_CONTINUE
	} else {
		response.value = kernelResult(value, err)
	}
	_, _ = l.control(unix.SECCOMP_IOCTL_NOTIF_SEND, unsafe.Pointer(&response))
}

// kernelResult returns a handler's results as a system call returns them.
func kernelResult(value int, err error) int64 {
	if err == nil {
		return int64(value)
	}
	if errno, isErrno := errors.AsType[unix.Errno](err); isErrno {
		return -int64(errno)
	}
	return -int64(unix.EIO)
}

// lowestFree asks addDescriptor to choose the number as open does.
const lowestFree = -1

// addDescriptor returns the caller a duplicate of one of our descriptors. Of the flags it takes O_CLOEXEC.
func (l listener) addDescriptor(c *call, fd, number, flags int) (int, error) {
	// This is the kernel's seccomp_notif_addfd. Replying in the same step would
	// be one call fewer, but a signal to this process could then lose the reply.
	request := struct {
		id                               uint64
		flags, source, target, openFlags uint32
	}{id: c.id, source: uint32(fd), openFlags: uint32(flags & unix.O_CLOEXEC)}
	if number != lowestFree {
		request.flags, request.target = unix.SECCOMP_ADDFD_FLAG_SETFD, uint32(number)
	}
	return l.control(unix.SECCOMP_IOCTL_NOTIF_ADDFD, unsafe.Pointer(&request))
}
