//go:build linux && (amd64 || arm64)

package linux

import (
	"time"

	"golang.org/x/sys/unix"
)

// timedSystemCalls are trapped only in a run with a stimulus or a limit.
//
// Python sleeps until a deadline, which it computes from a reading of the clock. Only that reading
// gives the exact length, so the vDSO is hidden from each program, which then asks the kernel.
func timedSystemCalls() map[int32]systemCall {
	return map[int32]systemCall{
		unix.SYS_NANOSLEEP:       {serve: nanosleep, when: always, mayBlock: alwaysMayBlock},
		unix.SYS_CLOCK_NANOSLEEP: {serve: clockNanosleep, when: always, mayBlock: alwaysMayBlock},
		unix.SYS_CLOCK_GETTIME:   {serve: readMonotonic, when: []condition{between(0, unix.CLOCK_MONOTONIC, unix.CLOCK_MONOTONIC)}},
		unix.SYS_EXECVE:          {serve: (*supervisor).stopAfterExec, when: always},
	}
}

// duration reads a timespec. It is not valid if the kernel will refuse it.
func (c *call) duration(address uint64) (d time.Duration, valid bool) {
	t, err := fetch[unix.Timespec](c, address, 1)
	seconds, nanoseconds := min(t[0].Sec, int64(forever/time.Second)), time.Duration(t[0].Nsec)
	return time.Duration(seconds)*time.Second + nanoseconds, err == nil && seconds >= 0 && 0 <= nanoseconds && nanoseconds < time.Second
}

func readClock(id int32) time.Duration {
	var now unix.Timespec
	_ = unix.ClockGettime(id, &now)
	return time.Duration(now.Nano())
}

func readMonotonic(s *supervisor, c *call) (int, error) {
	now := readClock(unix.CLOCK_MONOTONIC)
	s.monotonic[c.thread] = now
	if c.write(c.args[1], bytesOf(unix.NsecToTimespec(int64(now)))) != nil {
		return 0, errNotOurs
	}
	return 0, nil
}

func nanosleep(s *supervisor, c *call) (int, error) {
	if length, valid := c.duration(c.args[0]); valid {
		s.beginSleep(c.thread, length, 0)
	}
	return 0, errNotOurs
}

func clockNanosleep(s *supervisor, c *call) (int, error) {
	clock := int32(c.args[0])
	asked, valid := c.duration(c.args[2])
	switch {
	case !valid:
	case c.args[1]&unix.TIMER_ABSTIME == 0:
		s.beginSleep(c.thread, asked, 0)
	default:
		// A deadline was not computed from a reading that is older than this.
		const recent = 250 * time.Millisecond
		now := readClock(clock)
		from := now
		if known := s.monotonic[c.thread]; clock == unix.CLOCK_MONOTONIC && known <= now && now-known < recent {
			from = known
		}
		if clock == unix.CLOCK_MONOTONIC {
			s.monotonic[c.thread] = asked
		}
		s.beginSleep(c.thread, max(0, asked-from), now-from)
	}
	return 0, errNotOurs
}

// stopAfterExec traces only the caller, since exec waits until a tracer has reaped the other threads.
func (s *supervisor) stopAfterExec(c *call) (int, error) {
	if pid := c.thread.process(); !s.hasYielded(pid) {
		s.seize(c.thread, pid)
	}
	return 0, errNotOurs
}

// hideVDSO edits the auxiliary vector of a program that is about to start. It follows the arguments and the environment.
func hideVDSO(r *registerFile) {
	const word, ignored, vdso = 8, 1, 33 // AT_IGNORE and AT_SYSINFO_EHDR
	program := &call{thread: r.thread}
	wordAt := func(address uint64) uint64 {
		value, _ := fetch[uint64](program, address, 1)
		return value[0]
	}
	at := r.stackPointer()
	at += word * (wordAt(at) + 2)
	for wordAt(at) != 0 {
		at += word
	}
	for at += word; wordAt(at) != 0; at += 2 * word {
		if wordAt(at) == vdso {
			_ = program.write(at, bytesOf[uint64](ignored))
		}
	}
}
