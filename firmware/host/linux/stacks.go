//go:build linux && (amd64 || arm64)

package linux

import (
	"cmp"
	"fmt"
	"path"
	"strings"
	"time"

	"github.com/nmsim/nmsim/firmware/host/callstack"
	"github.com/nmsim/nmsim/registers"
	"golang.org/x/sys/unix"
)

// stacks gives findings their call stacks. A thread that waits in a trapped call can neither
// be stopped nor run code, so its stack comes just after the reply, and findings wait for it.
type stacks struct {
	budget callstack.Budget

	// serving is the call that is being served, and latest is its capture, if it has one yet.
	serving *call
	latest  *capture
	// signalled is set once its thread has been sent a signal or a ptrace interrupt.
	signalled bool
	// servesFixture is set if that call is the pytest fixture's, which is no place to stop.
	servesFixture bool
	awaited       map[task]*capture

	announce func(registers.Finding)
	// unannounced holds what is to be told once no stack is awaited.
	unannounced []func()

	// pythons holds each process that has our signal handlers, with the thread that takes mainThreadSignal, or 0.
	pythons  map[task]task
	layouts  map[task]layout
	binaries map[fileVersion]*callstack.Binary
}

// A capture is the stack of one system call.
type capture struct {
	why   registers.Suspicion
	began time.Time
	// trace is nil until the stack has come, and wanted lists the findings' stacks that wait for it.
	trace  registers.Trace
	wanted []*registers.Stack
	breaks bool // Python is to stop in pdb
}

func (c *capture) fill(into *registers.Stack) {
	if c.trace == nil {
		c.wanted = append(c.wanted, into)
	} else {
		c.trace(into)
	}
}

func (s *supervisor) connectStacks(options callstack.Options) {
	checker := s.rig.Checker
	s.stacks = stacks{
		budget: callstack.Budget{Lines: options.Lines}, announce: checker.OnFinding,
		awaited: map[task]*capture{}, pythons: map[task]task{}, layouts: map[task]layout{}, binaries: map[fileVersion]*callstack.Binary{},
	}
	if checker.OnFinding == nil {
		s.stacks.announce = func(registers.Finding) {}
	}
	checker.OnFinding = s.takeFinding
	options.BreakWith(checker, s.stopForDebugger)
	if options.Lines != callstack.Off {
		checker.Capture = s.capture
	}
}

func (s *supervisor) takeFinding(f registers.Finding) {
	st := &s.stacks
	if !s.test.isRunning() {
		st.tell(func() { st.announce(f) })
	}
}

func (st *stacks) tell(message func()) {
	st.unannounced = append(st.unannounced, message)
	st.flush()
}

func (st *stacks) flush() {
	if len(st.awaited) == 0 {
		for _, message := range st.unannounced {
			message()
		}
		st.unannounced = nil
	}
}

var (
	overBudget  = callstack.Missing("the line was not recorded, to keep a long run fast; --lines all records every one")
	threadEnded = callstack.Missing("the thread ended before its stack could be read")
)

func (s *supervisor) capture(why registers.Suspicion) registers.Trace {
	st := &s.stacks
	if st.serving == nil {
		return nil
	}
	// Python may make several calls from C before it gets to answer, and they have one stack.
	thread := st.serving.thread
	st.latest = cmp.Or(st.latest, st.awaited[thread])
	if st.latest == nil && !st.budget.Allows(why) {
		return overBudget
	}
	if st.latest == nil {
		st.latest = &capture{why: why, began: time.Now()}
		st.awaited[thread] = st.latest
		if trace := s.askForStack(st.serving); trace != nil {
			st.complete(thread, trace)
		}
	}
	return st.latest.fill
}

// askForStack returns nil if the stack will come later.
func (s *supervisor) askForStack(c *call) registers.Trace {
	status := c.thread.table("status")
	switch {
	case s.askPython(c.thread, status):
	case s.isDebugged(status) || s.hasYielded(status.process()):
		return callstack.Missing("nmsim cannot read the stack of a program that a debugger traces; --break-on stops it here")
	case strings.HasPrefix(path.Base(readLink(c.thread.proc("exe"))), "python"):
		return callstack.Missing("Python gives no lines with -S, with another sitecustomize on PYTHONPATH, or without signals 62 and 63")
	case c.id == 0:
		return s.copyStack(s.tracees[c.thread])
	case !s.awaitStop(c.thread, status):
		return callstack.Missing("the kernel refused ptrace, which reads the program's stack")
	}
	s.stacks.signalled = true
	return nil
}

func (s *supervisor) isDebugged(status procTable) bool {
	tracer := task(status.number("TracerPid", 10))
	return tracer != 0 && tracer != s.self
}

// complete takes a thread's stack, if one is awaited.
func (st *stacks) complete(thread task, trace registers.Trace) {
	c := st.awaited[thread]
	if c == nil {
		return
	}
	st.budget.Spend(c.why, c.began)
	c.trace = trace
	for _, stack := range c.wanted {
		trace(stack)
	}
	delete(st.awaited, thread)
	st.flush()
}

// endServing lets a signalled caller go back to sleep before it gets its reply. Some kernels
// restart a call whose reply comes while the signal wakes it, and the transfer would happen twice.
func (s *supervisor) endServing() {
	st := &s.stacks
	if st.signalled && st.serving.id != 0 {
		for began := time.Now(); time.Since(began) < 10*time.Second; {
			_, _, _ = unix.RawSyscall(unix.SYS_SCHED_YIELD, 0, 0, 0)
			if !strings.HasPrefix(st.serving.thread.state(), "R") {
				break
			}
		}
	}
	st.serving, st.signalled, st.servesFixture = nil, false, false
}

// stopForDebugger stops the caller as its call returns: in pdb, in the debugger that runs it, or else to wait for one.
func (s *supervisor) stopForDebugger(f registers.Finding) bool {
	if s.stacks.serving == nil || s.stacks.servesFixture {
		return false
	}
	st, thread := &s.stacks, s.stacks.serving.thread
	if s.test.isRunning() && f.Stack != nil {
		st.tell(func() { st.announce(f) })
	}
	status := thread.table("status")
	process := status.process()
	if _, isPython := st.pythons[process]; isPython && !s.isDebugged(status) {
		s.capture(registers.Certain)
		st.latest.breaks = true
		return true
	}
	st.signalled = true
	// strace would pass SIGTRAP on, and that would kill the program.
	if tracer := task(status.number("TracerPid", 10)); s.isDebugged(status) && !strings.HasSuffix(tracer.table("status").text("Name"), "trace") {
		_ = unix.Tgkill(int(process), int(thread), unix.SIGTRAP)
		return true
	}
	for _, id := range thread.threads() {
		if t := s.tracees[task(id)]; t != nil {
			t.yielding = true
		}
	}
	_ = unix.Tgkill(int(process), int(thread), unix.SIGSTOP)
	st.tell(func() {
		s.onWait(fmt.Sprintf("the program has stopped at %s; attach with gdb -p %d, or go on with kill -CONT %[2]d", f.Rule, process))
	})
	return true
}

// finishStacks tells what still waits. The binaries stay open, since the end of the run may need a stack.
func (s *supervisor) finishStacks() {
	st := &s.stacks
	for thread := range st.awaited {
		st.complete(thread, threadEnded)
	}
	if s.test.isRunning() {
		_, _ = s.test.end() // Only the next test needs the fresh chip.
	}
	s.rig.Checker.Capture = nil
	for _, f := range s.test.shown {
		st.announce(f)
	}
}
