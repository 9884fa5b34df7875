//go:build linux && (amd64 || arm64)

package linux

import (
	"errors"
	"os"
	"path"

	"golang.org/x/sys/unix"
)

// Each open device is a socket of its own, so the kernel sees no conflict between their locks.
// The supervisor takes the locks on a file that stands for the node, which it opens once for each owner.
type locks struct {
	files   map[string]*os.File // by node
	holders map[lockOwner]*lockHolder
}

// A lockOwner is an open file, or for a POSIX lock a process.
type lockOwner struct {
	node    string
	file    *openFile
	process task
}

type lockHolder struct {
	*os.File
	// A process holds its locks while it has this descriptor, with this link in /proc.
	fd   int
	link string
}

// lockCommands are those of fcntl. They are trapped on any descriptor, since only a trapped call can be made to wait.
var lockCommands = []condition{between(1, unix.F_GETLK, unix.F_SETLKW), between(1, unix.F_OFD_GETLK, unix.F_OFD_SETLKW)}

func flock(s *supervisor, c *call, file *openFile) (int, error) {
	how := int(int32(c.args[1]))
	return s.lock(c, lockOwner{node: file.node.path, file: file}, how&unix.LOCK_NB == 0, func(_ *call, fd uintptr) error {
		return unix.Flock(int(fd), how|unix.LOCK_NB)
	})
}

// lockRange serves fcntl's commands for locks.
func (s *supervisor) lockRange(c *call, file *openFile, command int) (int, error) {
	requests, err := fetch[unix.Flock_t](c, c.args[2], 1)
	if err != nil {
		return 0, err
	}
	request, owner := requests[0], lockOwner{node: file.node.path, file: file}
	if command <= unix.F_SETLKW {
		owner.file, owner.process = nil, c.thread.process()
		command, request.Pid = command-unix.F_GETLK+unix.F_OFD_GETLK, 0
	}
	switch {
	case command == unix.F_OFD_GETLK:
		return s.lock(c, owner, false, func(c *call, fd uintptr) error {
			if err := unix.FcntlFlock(fd, command, &request); err != nil {
				return err
			}
			if request.Type != unix.F_UNLCK {
				request.Pid = s.otherLockingProcess(owner)
			}
			return c.write(c.args[2], bytesOf(request))
		})
	case request.Type == unix.F_WRLCK && file.access == unix.O_RDONLY, request.Type == unix.F_RDLCK && file.access == unix.O_WRONLY:
		return 0, unix.EBADF
	}
	return s.lock(c, owner, command == unix.F_OFD_SETLKW, func(_ *call, fd uintptr) error {
		return unix.FcntlFlock(fd, unix.F_OFD_SETLK, &request)
	})
}

// lock makes an attempt on the owner's descriptor, and if the call waits, repeats it until it succeeds.
func (s *supervisor) lock(c *call, owner lockOwner, waits bool, attempt func(c *call, fd uintptr) error) (int, error) {
	return s.block(c, func(c *call) (int, error) {
		s.releaseClosedLocks()
		holder, err := s.locks.holder(owner, c)
		if err != nil {
			return 0, unix.ENOLCK
		}
		err = attempt(c, holder.Fd())
		if waits && errors.Is(err, unix.EAGAIN) {
			return 0, errDeferred
		}
		return 0, err
	})
}

func (l *locks) holder(owner lockOwner, c *call) (*lockHolder, error) {
	if l.files[owner.node] == nil {
		fd, err := unix.MemfdCreate(path.Base(owner.node), unix.MFD_CLOEXEC)
		if err != nil {
			return nil, err
		}
		l.files[owner.node] = os.NewFile(uintptr(fd), owner.node)
	}
	if l.holders[owner] == nil {
		file, err := os.OpenFile(task(os.Getpid()).descriptorPath(int(l.files[owner.node].Fd())), os.O_RDWR, 0)
		if err != nil {
			return nil, err
		}
		l.holders[owner] = &lockHolder{file, c.descriptor(0), c.thread.target(c.descriptor(0))}
	}
	return l.holders[owner], nil
}

func (s *supervisor) releaseClosedLocks() {
	for owner, holder := range s.locks.holders {
		if owner.file != nil && owner.file.sockets == 0 || owner.file == nil && owner.process.target(holder.fd) != holder.link {
			_ = holder.Close()
			delete(s.locks.holders, owner)
		}
	}
}

// otherLockingProcess returns a process that has a POSIX lock on the owner's node, or -1.
func (s *supervisor) otherLockingProcess(asking lockOwner) int32 {
	for owner, holder := range s.locks.holders {
		if owner != asking && owner.node == asking.node && owner.file == nil && task(os.Getpid()).descriptorInfo(int(holder.Fd())).text("lock") != "" {
			return int32(owner.process)
		}
	}
	return -1
}
