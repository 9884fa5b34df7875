//go:build linux && (amd64 || arm64)

package linux

import (
	"maps"
	"strings"
	"time"
	"unsafe"

	"golang.org/x/sys/unix"
)

// A tracer holds the threads that the supervisor is attached to with ptrace. It
// attaches to a process only while that is needed, and children inherit the attachment.
type tracer struct {
	self      task // the tracing thread
	tracees   map[task]*tracee
	processes map[task]*tracedProcess
	// yielded holds when a debugger last asked for each process.
	yielded map[task]time.Time
	// unprotected holds, for processes that could not be traced, the signals whose handlers lack SA_RESTART.
	unprotected map[task]signalSet
}

type tracedProcess struct {
	// interruptible is set if a signal handler may lack SA_RESTART.
	interruptible bool
	// watched is set while a device is on a descriptor that the filter does not trap.
	watched bool
}

type tracee struct {
	id      task
	process *tracedProcess
	// yielding is set once a debugger has asked for the thread, and debuggers lists the calls that wait for it.
	yielding  bool
	debuggers []uint64

	// isAwaited is set while the thread's next stop is to give its call stack.
	isAwaited bool

	// atEntry and atExit, if set, run at the thread's next stop of that kind in a system call.
	atEntry, atExit func(*registerFile)
	// trulyInterrupted is set when the kernel itself has ended a call for a signal.
	trulyInterrupted bool
	// epollDeadline is when the thread's latest epoll_wait times out.
	epollDeadline time.Time
	// cancelResumption is set while atEntry is to resume a call that an ignored signal ended.
	cancelResumption func(*registerFile)
	throttle
}

func newTracer() tracer {
	return tracer{
		self: task(unix.Gettid()), tracees: map[task]*tracee{}, processes: map[task]*tracedProcess{},
		yielded: map[task]time.Time{}, unprotected: map[task]signalSet{},
	}
}

func ptrace(request int, t task, data uintptr) error {
	if _, _, errno := unix.Syscall6(unix.SYS_PTRACE, uintptr(request), uintptr(t), 0, data, 0, 0); errno != 0 {
		return errno
	}
	return nil
}

func ptraceWith(request int, t task, address uintptr, data unsafe.Pointer) error {
	if _, _, errno := unix.Syscall6(unix.SYS_PTRACE, uintptr(request), uintptr(t), address, uintptr(data), 0, 0); errno != 0 {
		return errno
	}
	return nil
}

// hasYielded holds for a moment after we have let go of a process, since its debugger must get in first.
func (tr *tracer) hasYielded(pid task) bool { return time.Since(tr.yielded[pid]) < time.Second }

// seize reports whether it has begun to trace a thread.
func (tr *tracer) seize(thread, pid task) bool {
	const options = unix.PTRACE_O_TRACESYSGOOD | unix.PTRACE_O_TRACEEXEC |
		unix.PTRACE_O_TRACECLONE | unix.PTRACE_O_TRACEFORK | unix.PTRACE_O_TRACEVFORK
	if tr.tracees[thread] != nil || ptrace(unix.PTRACE_SEIZE, thread, options) != nil {
		return false
	}
	tr.add(thread, pid)
	return true
}

// attach traces all the threads of a caller's process. It gives nil if the caller has another tracer.
func (tr *tracer) attach(caller task) *tracedProcess {
	pid := caller.process()
	if tr.hasYielded(pid) || tr.tracees[caller] == nil && !tr.seize(caller, pid) {
		return nil
	}
	// A thread can start another until it is seized.
	for again := true; again; {
		again = false
		for _, thread := range caller.threads() {
			again = tr.seize(task(thread), pid) || again
		}
	}
	return tr.tracees[caller].process
}

func (tr *tracer) add(thread, pid task) *tracee {
	if tr.processes[pid] == nil {
		tr.processes[pid] = &tracedProcess{}
	}
	tr.tracees[thread] = &tracee{id: thread, process: tr.processes[pid]}
	return tr.tracees[thread]
}

// adopt records a thread that was attached at its birth. A new process has its parent's handlers and descriptors.
func (s *supervisor) adopt(thread task) *tracee {
	pid := thread.process()
	if pid == thread || s.processes[pid] == nil {
		s.processes[pid] = &tracedProcess{interruptible: true, watched: s.needsWatching(thread)}
	}
	return s.add(thread, pid)
}

// forget drops a thread that has ended or been detached, and lets waiting debuggers proceed.
func (s *supervisor) forget(thread task) {
	if t := s.tracees[thread]; t != nil {
		for _, id := range t.debuggers {
			s.listener.reply(id, 0, errNotOurs)
		}
	}
	s.stacks.complete(thread, threadEnded)
	delete(s.tracees, thread)
	delete(s.processes, thread)
}

// yieldToDebugger serves the ptrace requests that attach. A thread has only one
// tracer, so we detach first, which is only possible once the thread has stopped.
func (s *supervisor) yieldToDebugger(c *call) (int, error) {
	target := c.thread
	if c.args[0] != unix.PTRACE_TRACEME {
		target = task(c.args[1])
	}
	status := target.table("status")
	s.yielded[status.process()] = time.Now()
	if task(status.number("TracerPid", 10)) != s.self || strings.HasPrefix(status.text("State"), "Z") {
		return 0, errNotOurs
	}
	t := s.tracees[target]
	if t == nil {
		t = s.adopt(target)
	}
	t.yielding = true
	if ptrace(unix.PTRACE_INTERRUPT, target, 0) != nil {
		return 0, errNotOurs
	}
	if target == c.thread {
		// The caller cannot stop while it waits for us, so it stops on its way out and calls again.
		return 0, restartAlways
	}
	t.debuggers = append(t.debuggers, c.id)
	return 0, errDeferred
}

// handleStop takes a stop that wait reported. It gives the signal that has
// stopped the process for job control, if there is one.
func (s *supervisor) handleStop(thread task, status unix.WaitStatus) (jobStop unix.Signal) {
	const syscallStop = unix.SIGTRAP | 0x80
	signal, event := status.StopSignal(), int(status>>16)
	t := s.tracees[thread]
	if t == nil && event == 0 {
		return signal // Our own child has stopped, and is not traced.
	}
	if t == nil {
		t = s.adopt(thread)
	}
	if t.isAwaited {
		t.isAwaited = false
		s.stacks.complete(thread, s.copyStack(t))
	}
	if signal != syscallStop || t.yielding {
		t.release()
	}
	var deliver unix.Signal
	switch {
	case event == unix.PTRACE_EVENT_STOP && signal != unix.SIGTRAP:
		jobStop = signal
	case event == unix.PTRACE_EVENT_STOP && !t.yielding:
		s.repairInterruption(t, 0)
	case event == unix.PTRACE_EVENT_EXEC:
		t = s.afterExec(t)
	case signal == syscallStop:
		s.handleSyscallStop(t)
	case event == 0:
		deliver = signal
		s.repairInterruption(t, signal)
	}
	s.resume(t, deliver, jobStop != 0)
	return jobStop
}

// afterExec starts afresh, since exec resets the handlers, closes descriptors and ends the other threads.
func (s *supervisor) afterExec(t *tracee) *tracee {
	maps.DeleteFunc(s.tracees, func(_ task, other *tracee) bool { return other.process == t.process })
	s.processes[t.id] = &tracedProcess{watched: s.needsWatching(t.id)}
	fresh := s.add(t.id, t.id)
	if s.timed {
		fresh.editRegisters(hideVDSO)
	}
	fresh.yielding, fresh.debuggers = t.yielding, t.debuggers
	return fresh
}

// resume ends a stop. It can only fail if the thread was killed, which wait will report.
func (s *supervisor) resume(t *tracee, deliver unix.Signal, jobStopped bool) {
	insideCall := t.atEntry != nil || t.atExit != nil || t.holding
	needed := !t.yielding && (t.process.interruptible || t.process.watched)
	if t.yielding && t.atExit != nil {
		// The call may block, and the debugger is waiting.
		_ = ptrace(unix.PTRACE_INTERRUPT, t.id, 0)
	}
	switch {
	case !needed && !insideCall:
		_ = ptrace(unix.PTRACE_DETACH, t.id, uintptr(deliver))
		s.forget(t.id)
	case jobStopped:
		_ = ptrace(unix.PTRACE_LISTEN, t.id, 0)
	case insideCall || t.process.watched:
		_ = ptrace(unix.PTRACE_SYSCALL, t.id, uintptr(deliver))
	default:
		_ = ptrace(unix.PTRACE_CONT, t.id, uintptr(deliver))
	}
}
