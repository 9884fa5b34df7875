//go:build linux && (amd64 || arm64)

package linux

import (
	"maps"
	"math"
	"os"
	"slices"
	"strings"
	"time"

	"github.com/nmsim/nmsim/registers"
	"golang.org/x/sys/unix"
)

// A timeline moves simulated time while the program waits. It does so only in a run
// with a stimulus or a limit. The program still waits in real time, so its own clocks stay true.
type timeline struct {
	timed  bool
	sleeps map[task]*sleep
	// monotonic holds the latest time that each thread knows of: one that it has read, or slept until.
	monotonic map[task]time.Duration
	// user is the thread that last used the board, or 0 before any has.
	user, userProcess task
	// ownTime is simulated time as the last tick left it, and movedAt is when the program last changed that.
	ownTime time.Duration
	movedAt time.Time
	// timeIsUp is set once the limit has been reached.
	timeIsUp        bool
	commandsAtLimit uint64
	suiteAtLimit    string // the test runner that the limit cut short, if any
}

// A sleep is one thread's wait. Each counts from its own start, so those of several threads overlap.
type sleep struct {
	began         time.Time
	start, length time.Duration
}

const forever = time.Duration(math.MaxInt64 / 4)

// end is the simulated time that the sleep has reached.
func (sl *sleep) end() time.Duration { return sl.start + min(time.Since(sl.began), sl.length) }

func (sl *sleep) isOver() bool { return time.Since(sl.began) >= sl.length }

func (p *Program) isTimed() bool { return p.Rig.Config.Stimulus != nil || p.Rig.IO.Limit() != 0 }

func (t *timeline) noteUser(thread task) {
	if t.timed && thread != t.user {
		t.user, t.userProcess = thread, thread.process()
	}
}

// beginSleep starts a sleep of which a part may have passed.
func (s *supervisor) beginSleep(thread task, length, passed time.Duration) {
	start := s.rig.Clock.Elapsed()
	s.sleeps[thread] = &sleep{time.Now().Add(-passed), start, length}
	// If nothing else can happen before the limit, stopping now keeps the program's next call from racing the signal.
	limit := s.rig.IO.Limit()
	if limit != 0 && start+length >= limit && length < forever && thread == s.user && len(s.sleeps) == 1 && len(thread.threads()) == 1 && len(s.gpio.waits) == 0 {
		s.advance(limit, false)
	}
}

// endSleeps runs before a thread's call is served. It counts that thread's sleep, and any other that is over.
func (s *supervisor) endSleeps(caller task) {
	for thread, sl := range s.sleeps {
		if thread == caller || sl.isOver() {
			s.advance(sl.end(), false)
			delete(s.sleeps, thread)
		}
	}
}

// advance moves time on through each change of the stimulus. It can stop at an edge that
// a thread waits for, so that the thread finds the inputs as they then were.
func (s *supervisor) advance(to time.Duration, stopsAtEdge bool) (arrived bool) {
	if !s.timed {
		return true
	}
	io, clock := s.rig.IO, s.rig.Clock
	if io.Limit() != 0 {
		to = min(to, io.Limit())
	}
	for clock.Elapsed() < to {
		next, changes := io.NextChange()
		if !changes {
			next = to
		}
		clock.Delay(min(next, to) - clock.Elapsed())
		if s.gpio.detectEdges() && stopsAtEdge {
			return false
		}
	}
	return true
}

// passTime runs at each tick, with the real time since the last.
func (s *supervisor) passTime(interval time.Duration) {
	maps.DeleteFunc(s.sleeps, func(thread task, sl *sleep) bool {
		over := sl.isOver()
		return s.advance(sl.end(), true) && (over || thread.hasEnded())
	})
	if !s.timed {
		return
	}
	if now := s.rig.Clock.Elapsed(); now != s.ownTime {
		s.movedAt = time.Now()
	}
	if len(s.sleeps) == 0 && s.hasStalled() {
		s.followRealTime(interval)
	}
	s.ownTime = s.rig.Clock.Elapsed()
}

// hasStalled holds for a program that spins. Otherwise computing takes no time, and nor does starting up, which may be slow.
func (s *supervisor) hasStalled() bool {
	const longestStart, longestComputation = 10 * time.Second, 2 * time.Second
	if s.user == 0 {
		return time.Since(s.movedAt) > longestStart
	}
	return time.Since(s.movedAt) > longestComputation
}

// mayWaitUnseen reports whether the program could be in a wait whose length we cannot know, as on a lock or in select.
func (s *supervisor) mayWaitUnseen() bool { return s.timed && s.user != 0 && len(s.sleeps) == 0 }

// passQuietTime runs when no call has come since a moment.
func (s *supervisor) passQuietTime(since time.Time) {
	if s.mayWaitUnseen() && s.isIdle() {
		s.followRealTime(time.Since(since))
	}
}

func (s *supervisor) followRealTime(interval time.Duration) {
	// A longer interval means that we were suspended.
	s.advance(s.rig.Clock.Elapsed()+min(interval, 20*tickInterval), true)
}

// isIdle reports whether every thread is asleep. A process that has just ended is not, or its exit would take time.
func (s *supervisor) isIdle() bool {
	isAwake := func(thread int) bool { return !strings.HasPrefix(task(thread).state(), "S") }
	processes := task(os.Getpid()).descendants()
	if !slices.Contains(processes, s.userProcess) {
		return false
	}
	for _, process := range processes {
		if threads := process.threads(); len(threads) == 0 || slices.ContainsFunc(threads, isAwake) {
			return false
		}
	}
	// A thread that waits for us to take its call is asleep too.
	calls, _ := unix.Poll([]unix.PollFd{{Fd: int32(s.listener), Events: unix.POLLIN}}, 0)
	return calls == 0
}

// stopAtLimit ends the program as Ctrl-C would, which lets it flush its output and clean up.
// Its calls are still served, but no longer judged, since it may have been cut short anywhere.
func (s *supervisor) stopAtLimit() {
	if s.timeIsUp || !s.rig.IO.TimeIsUp() {
		return
	}
	s.timeIsUp, s.commandsAtLimit, s.suiteAtLimit = true, s.rig.Chip.Commands(), s.runningSuite()
	s.rig.IO.JudgeStray()
	s.rig.Checker.Pause()
	s.report = missedOnly(s.report)
	s.rig.SPI.Report, s.rig.I2C.Report, s.rig.IO.Report = s.report, s.report, s.report
	s.rig.IO.ReportLater = nil
	signalAll(unix.SIGINT)
	const grace = 2 * time.Second
	s.events.postAfter(grace, event{kind: graceExpired, signal: unix.SIGTERM})
	s.events.postAfter(2*grace, event{kind: graceExpired, signal: unix.SIGKILL})
}

// missedOnly passes on only what explains a run that checked nothing.
func missedOnly(report registers.Reporter) registers.Reporter {
	return func(f registers.Finding) {
		if f.Rule == registers.NothingChecked {
			report(f)
		}
	}
}

func signalAll(signal unix.Signal) {
	for _, process := range task(os.Getpid()).descendants() {
		if signal == unix.SIGINT && process.ignores(signal) {
			// A shell's background job ignores it.
			_ = unix.Kill(int(process), unix.SIGTERM)
		} else {
			_ = unix.Kill(int(process), signal)
		}
	}
}
