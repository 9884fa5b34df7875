package linux

import "golang.org/x/sys/unix"

const auditArch = unix.AUDIT_ARCH_X86_64

// olderSystemCalls are those that newer architectures lack.
func olderSystemCalls() map[int32]systemCall {
	creat := func(s *supervisor, c *call, n node, _ []uint64) (int, error) {
		return open(s, c, n, []uint64{unix.O_WRONLY})
	}
	return map[int32]systemCall{
		unix.SYS_OPEN:       pathCall{serve: open, opens: true, follows: openFollows}.entry(),
		unix.SYS_CREAT:      pathCall{serve: creat, opens: true}.entry(),
		unix.SYS_STAT:       pathCall{serve: stat}.entry(),
		unix.SYS_LSTAT:      pathCall{serve: stat, follows: never}.entry(),
		unix.SYS_ACCESS:     pathCall{serve: access}.entry(),
		unix.SYS_CHMOD:      pathCall{serve: answer(nil)}.entry(),
		unix.SYS_CHOWN:      pathCall{serve: answer(nil)}.entry(),
		unix.SYS_READLINK:   readlinkCall(false),
		unix.SYS_DUP2:       onDevice(dupTo, 0),
		unix.SYS_EPOLL_WAIT: epollWaitCall(),
	}
}

func isDupTo(number int32) bool { return number == unix.SYS_DUP2 || number == unix.SYS_DUP3 }

func isEpollWait(number int32) bool {
	return number == unix.SYS_EPOLL_WAIT || number == unix.SYS_EPOLL_PWAIT
}
