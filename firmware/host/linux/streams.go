//go:build linux && (amd64 || arm64)

package linux

import (
	"os"
	"slices"

	"golang.org/x/sys/unix"
)

// releaseInherited gives up our copies of the descriptors that the program has inherited, so that its peers
// see the end of a pipe when it closes one. Standard error stays, and so does whatever one of the outputs names.
func releaseInherited(outputs []string) {
	null, err := unix.Open(os.DevNull, unix.O_RDWR|unix.O_CLOEXEC, 0)
	if err != nil {
		return
	}
	defer unix.Close(null) //nolint:errcheck // Nothing was written.
	self := task(os.Getpid())
	for _, fd := range self.descriptors() {
		flags, err := unix.FcntlInt(uintptr(fd), unix.F_GETFD, 0)
		isInherited := err == nil && flags&unix.FD_CLOEXEC == 0
		isOutput := func(output string) bool { return isSameFile(output, self.descriptorPath(fd)) }
		if isInherited && fd != unix.Stderr && !slices.ContainsFunc(outputs, isOutput) {
			_ = unix.Dup3(null, fd, 0)
		}
	}
}
