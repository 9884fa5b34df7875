//go:build linux && (amd64 || arm64)

package linux

import (
	"os"

	"golang.org/x/sys/unix"
)

// notePassedDevices serves sendmsg. A device that is sent over a Unix socket can
// arrive in any process and on any descriptor, so all are watched until it is closed.
func (s *supervisor) notePassedDevices(c *call) (int, error) {
	if len(s.sockets) == 0 {
		return 0, errNotOurs
	}
	for _, fd := range passedDescriptors(c) {
		if passed := s.sockets[c.thread.target(fd)]; passed != nil && !passed.passed {
			passed.passed = true
			for _, process := range task(os.Getpid()).descendants() {
				s.watch(process)
			}
		}
	}
	return 0, errNotOurs
}

// passedDescriptors returns nothing for a malformed call, which the kernel will refuse.
func passedDescriptors(c *call) (fds []int) {
	// This is struct msghdr.
	type header struct {
		_                      [4]uint64
		control, controlLength uint64
		_                      uint64
	}
	const mostControlBytes = 1 << 16
	headers, err := fetch[header](c, c.args[1], 1)
	if err != nil || headers[0].controlLength > mostControlBytes {
		return nil
	}
	control, _ := fetch[byte](c, headers[0].control, int(headers[0].controlLength))
	messages, _ := unix.ParseSocketControlMessage(control)
	for _, message := range messages {
		if len(message.Data)%4 == 0 {
			rights, _ := unix.ParseUnixRights(&message)
			fds = append(fds, rights...)
		}
	}
	return fds
}
