package linux

import "golang.org/x/sys/unix"

const auditArch = unix.AUDIT_ARCH_AARCH64

func olderSystemCalls() map[int32]systemCall { return nil }

func isDupTo(number int32) bool { return number == unix.SYS_DUP3 }

func isEpollWait(number int32) bool { return number == unix.SYS_EPOLL_PWAIT }
