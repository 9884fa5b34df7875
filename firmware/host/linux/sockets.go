//go:build linux && (amd64 || arm64)

package linux

import (
	"errors"
	"os"
	"slices"

	"golang.org/x/sys/unix"
)

// A socket is our end of the socket pair that stands for an open device in the
// program. The program's end follows dup, fork and exec by itself; it refuses
// mmap, lseek and fsync as the drivers do; and we learn when it is last closed.
//
// It also catches I/O that no trap saw, such as io_uring's. A write arrives here
// as one message, and is served. A read cannot be served, but it consumes a
// marker byte, which shows that it happened.
type socket struct {
	fd   int
	file *openFile
	// link is what /proc shows for the program's end.
	link         string
	markerUnread bool
	// passed is set once the program has sent its end over a Unix socket.
	passed bool
}

// newSocket returns the program's end, which the caller must close.
func (s *supervisor) newSocket(file *openFile, flags int) (theirs int, err error) {
	ends, err := unix.Socketpair(unix.AF_UNIX, unix.SOCK_SEQPACKET|unix.SOCK_CLOEXEC|flags&unix.O_NONBLOCK, 0)
	if err != nil {
		return 0, err
	}
	ours, theirs := &socket{fd: ends[0], file: file, link: task(os.Getpid()).target(ends[1])}, ends[1]
	_, err = unix.Write(ours.fd, []byte{0xFF})
	// After the shutdown no read blocks, and select finds the device always ready, as it does on a Pi.
	err = errors.Join(err, unix.Shutdown(ours.fd, unix.SHUT_WR),
		unix.EpollCtl(s.socketPoll, unix.EPOLL_CTL_ADD, ours.fd, &unix.EpollEvent{Events: unix.EPOLLIN, Fd: int32(ours.fd)}))
	if err != nil {
		return 0, errors.Join(err, unix.Close(ours.fd), unix.Close(theirs))
	}
	s.sockets[ours.link], s.socketsByFD[ours.fd] = ours, ours
	file.sockets++
	file.device.retain()
	return theirs, nil
}

// drainSockets serves the writes and closes that have happened since the last trapped call.
func (s *supervisor) drainSockets() {
	var events [16]unix.EpollEvent
	for {
		n, err := unix.EpollWait(s.socketPoll, events[:], 0)
		if n <= 0 && !errors.Is(err, unix.EINTR) {
			return
		}
		for _, event := range events[:max(0, n)] {
			s.takeMessage(s.socketsByFD[int(event.Fd)], event.Events&unix.EPOLLHUP != 0)
		}
	}
}

func (s *supervisor) takeMessage(from *socket, closed bool) {
	// One byte more than either driver takes is enough to show that a write is too long.
	message := make([]byte, max(spiBufferSize, i2cMostBytes)+1)
	n, _, err := unix.Recvfrom(from.fd, message, unix.MSG_DONTWAIT)
	switch {
	case errors.Is(err, unix.ECONNRESET):
		// The kernel gives this once, if the other end was closed with a message unread.
		from.markerUnread = true
	case n > 0:
		_, _ = s.reporter(from.file)(from.file.transfer(false, localBuffer(message[:n])))
	case closed:
		s.closeSocket(from)
	}
}

func (s *supervisor) closeSocket(closed *socket) {
	_ = unix.EpollCtl(s.socketPoll, unix.EPOLL_CTL_DEL, closed.fd, nil)
	_ = unix.Close(closed.fd)
	delete(s.sockets, closed.link)
	delete(s.socketsByFD, closed.fd)
	if !closed.markerUnread && !closed.file.isOther {
		s.report.About("read").Reportf("not-simulated", "a read of %s did not reach the bus, because nmsim could not intercept it", closed.file.node.path)
	}
	closed.file.sockets--
	closed.file.device.release()
}

// fileAt returns the device that a descriptor is open on, or nil.
func (s *supervisor) fileAt(caller task, fd int) *openFile {
	if len(s.sockets) == 0 {
		return nil
	}
	if socket := s.sockets[caller.target(fd)]; socket != nil {
		return socket.file
	}
	return nil
}

// needsWatching reports whether a process has a device outside the reserved range, or may receive one.
func (s *supervisor) needsWatching(t task) bool {
	for _, open := range s.sockets {
		if open.passed {
			return true
		}
	}
	return len(s.sockets) > 0 && slices.ContainsFunc(t.descriptors(), func(fd int) bool {
		return !isReserved(fd) && s.fileAt(t, fd) != nil
	})
}
