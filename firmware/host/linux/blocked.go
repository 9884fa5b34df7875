//go:build linux && (amd64 || arm64)

package linux

import (
	"errors"
	"slices"
	"strings"
	"unsafe"

	"golang.org/x/sys/unix"
)

// A blockedCall waits for something that only the supervisor knows of, such as a device's lock.
type blockedCall struct {
	call
	// try returns errDeferred while the call must go on waiting.
	try func(c *call) (int, error)
}

// block serves a call now if it can, and otherwise when try first succeeds.
func (s *supervisor) block(c *call, try func(c *call) (int, error)) (int, error) {
	value, err := try(c)
	if errors.Is(err, errDeferred) {
		s.blocked = append(s.blocked, &blockedCall{*c, try})
	}
	return value, err
}

// retryBlocked answers the calls that can proceed, and drops those whose callers were killed.
func (s *supervisor) retryBlocked() {
	s.blocked = slices.DeleteFunc(s.blocked, func(b *blockedCall) bool {
		if _, err := s.listener.control(unix.SECCOMP_IOCTL_NOTIF_ID_VALID, unsafe.Pointer(&b.id)); err != nil {
			return true
		}
		value, err := b.try(&b.call)
		if errors.Is(err, errDeferred) {
			return false
		}
		s.listener.reply(b.id, value, err)
		return true
	})
}

// interruptBlocked lets signals through. A signal cannot end a call that we have received,
// but it moves the caller from an interruptible sleep to an uninterruptible one, which /proc shows.
func (s *supervisor) interruptBlocked() {
	s.blocked = slices.DeleteFunc(s.blocked, func(b *blockedCall) bool {
		if !strings.HasPrefix(b.thread.state(), "D") {
			return false
		}
		if t := s.tracees[b.thread]; t != nil {
			t.trulyInterrupted = true
		}
		s.listener.reply(b.id, 0, restartIfAsked)
		return true
	})
}
