//go:build linux && (amd64 || arm64)

package linux

import (
	"errors"
	"slices"

	"golang.org/x/sys/unix"
)

func (s *supervisor) openDevice(c *call, n node, flags int) (int, error) {
	file := &openFile{node: n, access: flags & unix.O_ACCMODE}
	if n.major == spiMajor {
		file.device = s.spi.open(n.address)
		file.isOther = n.address != s.spi.address
	} else {
		file.device = &i2cClient{slave: s.rig.I2C, report: s.report}
	}
	if !file.isOther {
		s.lastOpened = n.path
	}
	s.noteOpener(c.thread.process())
	s.reportUnprotected(c.thread)

	if number, found := freeReserved(c.thread, 0); found {
		fd, err := s.install(c, file, number, flags)
		// EBADF means that the number is above the program's RLIMIT_NOFILE.
		if !errors.Is(err, unix.EBADF) {
			return fd, err
		}
	}
	fd, err := s.install(c, file, lowestFree, flags)
	if err == nil && !isReserved(fd) {
		s.watch(c.thread)
	}
	return fd, err
}

// install returns the caller a descriptor on an open device.
func (s *supervisor) install(c *call, file *openFile, number, flags int) (int, error) {
	theirs, err := s.newSocket(file, flags)
	if err != nil {
		return 0, err
	}
	defer unix.Close(theirs) //nolint:errcheck // The program has its own descriptor.
	return s.listener.addDescriptor(c, theirs, number, flags)
}

// freeReserved finds a reserved number for a new descriptor, which must not be below least.
func freeReserved(caller task, least int) (number int, found bool) {
	used := caller.descriptors()
	lowest := least
	for slices.Contains(used, lowest) {
		lowest++
	}
	// A program that has closed a standard stream expects to get its number. In a
	// program that is about to reach the range, another thread could take our choice first.
	const margin = 16
	if lowest <= unix.Stderr || lowest > firstReserved-margin {
		return 0, false
	}
	for number := lastReserved; number >= firstReserved; number-- {
		if !slices.Contains(used, number) {
			return number, true
		}
	}
	return 0, false
}

// duplicate keeps a duplicate in the reserved range if it can, and otherwise leaves it to the kernel.
func (s *supervisor) duplicate(c *call, file *openFile, least, flags int) (int, error) {
	if number, found := freeReserved(c.thread, least); found && c.id != 0 {
		fd, err := s.install(c, file, number, flags|statusFlags(c, file))
		if err == nil {
			return fd, nil
		}
	}
	s.watch(c.thread)
	return 0, errNotOurs
}

func dup(s *supervisor, c *call, file *openFile) (int, error) { return s.duplicate(c, file, 0, 0) }

// dupTo serves dup2 and dup3, as in a shell's redirection.
func dupTo(s *supervisor, c *call, _ *openFile) (int, error) {
	if !isReserved(c.descriptor(1)) {
		s.watch(c.thread)
	}
	return 0, errNotOurs
}

func fcntl(s *supervisor, c *call, file *openFile) (int, error) {
	switch command := int(int32(c.args[1])); command {
	case unix.F_GETLK, unix.F_SETLK, unix.F_SETLKW, unix.F_OFD_GETLK, unix.F_OFD_SETLK, unix.F_OFD_SETLKW:
		return s.lockRange(c, file, command)
	case unix.F_DUPFD:
		return s.duplicate(c, file, c.descriptor(2), 0)
	case unix.F_DUPFD_CLOEXEC:
		return s.duplicate(c, file, c.descriptor(2), unix.O_CLOEXEC)
	case unix.F_GETFL:
		return statusFlags(c, file), nil
	}
	return 0, errNotOurs
}

// statusFlags returns the socket's flags with the access mode that the device was opened with.
func statusFlags(c *call, file *openFile) int {
	flags := int(c.thread.descriptorInfo(c.descriptor(0)).number("flags", 8))
	return flags&^(unix.O_ACCMODE|unix.O_CLOEXEC) | file.access
}

func fstat(s *supervisor, c *call, file *openFile) (int, error) {
	return stat(s, c, file.node, c.args[1:])
}
