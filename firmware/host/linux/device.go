//go:build linux && (amd64 || arm64)

package linux

import (
	"errors"
	"fmt"
	"slices"

	"golang.org/x/sys/unix"
)

// A device is a driver's side of an open file.
type device interface {
	ioctl(c *call, request uint32, argument uint64) (int, error)
	// transfer is read(2) or write(2).
	transfer(reading bool, b buffer) (int, error)
	// retain and release are called when a socket that stands for the file is made, and when it is last closed.
	retain()
	release()
}

// An openFile is what one open of a device made. Its duplicates share it.
type openFile struct {
	node   node
	device device
	access int // O_RDONLY, O_WRONLY or O_RDWR
	// isOther is set if the node is not the chip's, so that mistakes on it are no findings.
	isOther bool
	// sockets counts those that stand for it and are still open.
	sockets int
}

func (f *openFile) transfer(reading bool, b buffer) (int, error) {
	switch {
	case reading && f.access == unix.O_WRONLY:
		return 0, refusal(unix.EBADF, "%s was read, but is open only for writing", f.node.path)
	case !reading && f.access == unix.O_RDONLY:
		return 0, refusal(unix.EBADF, "%s was written, but is open only for reading", f.node.path)
	}
	return f.device.transfer(reading, b)
}

// A memory is the program's address space, or a copy of a part of it.
type memory interface {
	read(address uint64, into []byte) error
	write(address uint64, from []byte) error
}

// A buffer is the data of a read or a write.
type buffer struct {
	memory
	address, length uint64
}

// copiedBytes is a memory that holds the data of one write, whatever the address.
type copiedBytes []byte

func (b copiedBytes) read(_ uint64, into []byte) error {
	copy(into, b)
	return nil
}

func (copiedBytes) write(uint64, []byte) error { return unix.EFAULT }

func localBuffer(data []byte) buffer { return buffer{copiedBytes(data), 1, uint64(len(data))} }

// A fileHandler serves a call on an open device.
type fileHandler func(s *supervisor, c *call, file *openFile) (int, error)

// onDevice describes a system call that is ours if one of those arguments is a device's descriptor.
func onDevice(serve fileHandler, descriptors ...int) systemCall {
	find := func(s *supervisor, c *call) *openFile {
		for _, arg := range descriptors {
			if file := s.fileAt(c.thread, c.descriptor(arg)); file != nil {
				return file
			}
		}
		return nil
	}
	return systemCall{
		descriptors: descriptors,
		serve: func(s *supervisor, c *call) (int, error) {
			file := find(s, c)
			if file == nil {
				s.reportHiddenDevice(c)
				return 0, errNotOurs
			}
			return serve(s, c, file)
		},
		mayBlock: func(s *supervisor, c *call) bool {
			waitsForLock := c.number == unix.SYS_FCNTL || c.number == unix.SYS_FLOCK
			return find(s, c) == nil && (waitsForLock || slices.ContainsFunc(descriptors, func(arg int) bool {
				return isSpecialFile(c.thread.descriptorPath(c.descriptor(arg)))
			}))
		},
	}
}

// unsupported serves a call that neither driver has. It makes no finding,
// because libraries try such calls on any file and then fall back.
func unsupported(errno unix.Errno) fileHandler {
	return func(*supervisor, *call, *openFile) (int, error) { return 0, errno }
}

func ioctl(s *supervisor, c *call, file *openFile) (int, error) {
	const fionbio, fionclex, fioclex = 0x5421, 0x5450, 0x5451
	request := uint32(c.args[1])
	switch {
	case request == fionbio, request == fionclex, request == fioclex:
		// The kernel takes these on any file.
		return 0, errNotOurs
	case byte(request>>8) == 'T':
		// Libraries ask of any file whether it is a terminal, so this is no mistake.
		return 0, unix.ENOTTY
	}
	return s.reporter(file)(file.device.ioctl(c, request, c.args[2]))
}

// A transfer describes one of the variants of read and write.
type transfer struct{ reading, vectored, positioned bool }

// serveWithFlags serves preadv2 and pwritev2, which take -1 for no position.
func (t transfer) serveWithFlags(s *supervisor, c *call, file *openFile) (int, error) {
	if flags := uint32(c.args[5]); flags&^unix.RWF_HIPRI != 0 {
		return 0, unix.EOPNOTSUPP
	}
	t.positioned = int64(c.args[3]) != -1
	return t.serve(s, c, file)
}

func (t transfer) serve(s *supervisor, c *call, file *openFile) (int, error) {
	switch {
	case t.positioned && int64(c.args[3]) < 0:
		return 0, unix.EINVAL
	case t.positioned && file.node.major == spiMajor:
		// i2c-dev takes a position, and ignores it.
		return s.reporter(file)(0, refusal(unix.ESPIPE, "spidev is a stream, and takes no pread or pwrite"))
	case t.vectored:
		return t.serveVector(s, c, file)
	}
	return s.reporter(file)(file.transfer(t.reading, buffer{c, c.args[1], c.args[2]}))
}

// serveVector makes a transfer of each buffer, as the kernel does for a driver that cannot gather.
func (t transfer) serveVector(s *supervisor, c *call, file *openFile) (total int, err error) {
	const mostBuffers = 1024
	if c.args[2] > mostBuffers {
		return s.reporter(file)(0, refusal(unix.EINVAL, "a call has %d buffers, and the kernel takes %d", c.args[2], mostBuffers))
	}
	type iovec struct{ address, length uint64 }
	parts, err := fetch[iovec](c, c.args[1], int(c.args[2]))
	if err != nil {
		return s.reporter(file)(0, err)
	}
	for _, part := range parts {
		if part.length == 0 {
			continue
		}
		n, err := s.reporter(file)(file.transfer(t.reading, buffer{c, part.address, part.length}))
		if err != nil && total == 0 {
			return 0, err
		}
		total += n
		if uint64(n) < part.length {
			break
		}
	}
	return total, nil
}

// A refusalError is the kernel's answer to a call that is a mistake, and becomes a finding.
type refusalError struct {
	errno unix.Errno
	rule  string
	// Refusals with the same format are repeats of one finding.
	format string
	args   []any
}

func refusal(errno unix.Errno, format string, args ...any) error {
	return &refusalError{errno, "bad-transfer", format, args}
}

func (r *refusalError) Error() string {
	return fmt.Sprintf("%s: %s (%v)", fmt.Sprintf(r.format, r.args...), unix.ErrnoName(r.errno), r.errno)
}

func (r *refusalError) Unwrap() error { return r.errno }

// reporter returns a function that passes on the results of a call on a file, and reports a refusal among them.
func (s *supervisor) reporter(file *openFile) func(int, error) (int, error) {
	if file.isOther {
		return func(value int, err error) (int, error) { return value, err }
	}
	return s.reportRefusal
}

func (s *supervisor) reportRefusal(value int, err error) (int, error) {
	if err == nil {
		return value, nil
	}
	if errors.Is(err, unix.EFAULT) {
		err = refusal(unix.EFAULT, "a call points outside the program's memory")
	}
	if refused, isRefusal := errors.AsType[*refusalError](err); isRefusal {
		s.report.About(refused.format).Reportf(refused.rule, "%v", refused)
	}
	return 0, err
}
