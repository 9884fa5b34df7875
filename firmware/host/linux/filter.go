//go:build linux && (amd64 || arm64)

package linux

import (
	"maps"
	"math"
	"slices"
	"unsafe"

	"golang.org/x/sys/unix"
)

// Open devices are given descriptors in this range, and the filter traps I/O on
// no others. Few programs get this far by themselves, and the numbers still suit
// select, a low RLIMIT_NOFILE, and a driver that keeps its descriptor in a byte.
const firstReserved, lastReserved = 96, 127

func isReserved(fd int) bool { return firstReserved <= fd && fd <= lastReserved }

// The filter lets a call pass if the upper half of its last argument is
// bypassMark. No trapped call uses those bits.
const bypassArg, bypassMark = 5, 0x6E6D7369

// A condition holds if some bits of an argument's lower half lie in a range.
type condition struct {
	arg               int
	mask, least, most uint32
}

var always = []condition{{}}

func between(arg int, least, most uint32) condition {
	return condition{arg, math.MaxUint32, least, most}
}

func masked(arg int, mask, value uint32) condition { return condition{arg, mask, value, value} }

// conditions lists the cases in which the filter traps a system call.
func (s systemCall) conditions() []condition {
	conditions := slices.Clone(s.when)
	for _, arg := range s.descriptors {
		conditions = append(conditions, between(arg, firstReserved, lastReserved))
	}
	return conditions
}

// traps reports whether the filter traps a call.
func (s systemCall) traps(c *call) bool {
	return slices.ContainsFunc(s.conditions(), func(when condition) bool {
		value := uint32(c.args[when.arg]) & when.mask
		return when.least <= value && value <= when.most
	})
}

// compileFilter returns the BPF program for a table of system calls.
func compileFilter(table map[int32]systemCall) []unix.SockFilter {
	const numberAt, archAt, argsAt = 0, 4, 16 // in struct seccomp_data
	load := func(at int) unix.SockFilter {
		return unix.SockFilter{Code: unix.BPF_LD | unix.BPF_W | unix.BPF_ABS, K: uint32(at)}
	}
	jump := func(comparison uint16, value uint32, ifTrue, ifFalse int) unix.SockFilter {
		return unix.SockFilter{Code: unix.BPF_JMP | comparison | unix.BPF_K, K: value, Jt: uint8(ifTrue), Jf: uint8(ifFalse)}
	}
	allow := unix.SockFilter{Code: unix.BPF_RET | unix.BPF_K, K: unix.SECCOMP_RET_ALLOW}
	notify := unix.SockFilter{Code: unix.BPF_RET | unix.BPF_K, K: unix.SECCOMP_RET_USER_NOTIF}

	program := []unix.SockFilter{load(archAt), jump(unix.BPF_JEQ, auditArch, 1, 0), allow, load(numberAt)}
	for _, number := range slices.Sorted(maps.Keys(table)) {
		const conditionLength = 4
		var block []unix.SockFilter
		conditions := table[number].conditions()
		for i, when := range conditions {
			toTrap := conditionLength*(len(conditions)-1-i) + 1
			block = append(block,
				load(argsAt+8*when.arg),
				unix.SockFilter{Code: unix.BPF_ALU | unix.BPF_AND | unix.BPF_K, K: when.mask},
				jump(unix.BPF_JGE, when.least, 0, 1),
				jump(unix.BPF_JGT, when.most, 0, toTrap))
		}
		block = append(block, allow, load(argsAt+8*bypassArg+4), jump(unix.BPF_JEQ, bypassMark, 0, 1), allow, notify)
		program = append(append(program, jump(unix.BPF_JEQ, uint32(number), 0, len(block))), block...)
	}
	return append(program, allow)
}

// installFilter filters the calling thread and all its descendants.
func installFilter(timed bool) (listener int, err error) {
	filter := compileFilter(systemCalls(timed))
	program := unix.SockFprog{Len: uint16(len(filter)), Filter: &filter[0]}
	if err := unix.Prctl(unix.PR_SET_NO_NEW_PRIVS, 1, 0, 0, 0); err != nil {
		return 0, err
	}
	// Without WAIT_KILLABLE_RECV, a signal restarts a call that was served, and the transfer happens twice.
	const flags = unix.SECCOMP_FILTER_FLAG_NEW_LISTENER | unix.SECCOMP_FILTER_FLAG_WAIT_KILLABLE_RECV
	fd, _, errno := unix.Syscall(unix.SYS_SECCOMP, unix.SECCOMP_SET_MODE_FILTER, flags, uintptr(unsafe.Pointer(&program)))
	if errno != 0 {
		return 0, errno
	}
	return int(fd), nil
}
