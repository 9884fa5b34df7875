//go:build linux && (amd64 || arm64)

package linux

import (
	"errors"
	"fmt"
	"os/exec"
	"runtime"
	"time"

	"golang.org/x/sys/unix"
)

// Run runs the program with this process's descriptors, environment and signals,
// and waits for it and its children. The status is the program's own, or 128
// plus the signal that ended it. Run reaps every child of this process, and
// needs [Launch]. Afterwards a signal ends this process only through [os/signal.Notify].
func (p *Program) Run() (status int, err error) {
	path, err := exec.LookPath(p.Args[0])
	if err != nil && !errors.Is(err, exec.ErrDot) {
		return 0, fmt.Errorf("cannot run %s: %w", p.Args[0], errors.Unwrap(err))
	}
	// Orphans must stay our descendants, or we may no longer read their memory.
	if err := unix.Prctl(unix.PR_SET_CHILD_SUBREAPER, 1, 0, 0, 0); err != nil {
		return 0, err
	}
	done := make(chan struct{})
	go func() {
		// A tracer is a thread. This one ends with the goroutine, which detaches any tracee that is left.
		runtime.LockOSThread()
		defer close(done)
		status, err = p.launchAndSupervise(path)
	}()
	<-done
	return status, err
}

func (p *Program) launchAndSupervise(path string) (status int, err error) {
	launcher, err := startLauncher(path, p.Args)
	if err != nil {
		return 0, err
	}
	defer launcher.close()
	inherited := inheritedSignals()
	relay := newRelay(inherited)
	defer relay.close()
	events, err := newEventQueue()
	if err != nil {
		return 0, err
	}
	defer events.close()

	listener, err := launcher.takeListener(inherited)
	if err != nil {
		return 0, err
	}
	s, err := newSupervisor(listener, events, p.Rig)
	if err != nil {
		return 0, err
	}
	defer func() { err = errors.Join(err, s.finish()) }()
	if err := s.serveUntil(launcher.socket); err != nil {
		return 0, err
	}
	if err := launcher.execError(); err != nil {
		return 0, err
	}

	relay.program, relay.witness = launcher.pid, launcher.witness
	relay.onInterrupt = func() {
		// The signal may have reached the children too, and they need us while they clean up.
		const grace = time.Second
		time.AfterFunc(grace, func() { events.post(event{kind: stopWaiting}) })
	}
	go relay.run()
	go events.postChanges()
	return p.supervise(s, relay)
}

// supervise also waits for the program's children, which could open no file without us.
func (p *Program) supervise(s *supervisor, relay *relay) (status int, err error) {
	events := s.events
	for {
		if err := s.serveUntil(events.fd); err != nil {
			return status, err
		}
		e, err := events.next()
		isProgram := int(e.task) == relay.program && !relay.ended.Load()
		switch {
		case err != nil, e.kind == allEnded, e.kind == stopWaiting:
			return status, err
		case e.kind == holdExpired:
			s.expireHold(e.task)
		case e.kind == stillWaiting:
			if p.OnLinger != nil {
				p.OnLinger()
			}
		case e.status.Continued():
			if isProgram {
				relay.programStopped(0)
			}
		case e.status.Stopped():
			jobStop := s.handleStop(e.task, e.status)
			if isProgram {
				relay.programStopped(jobStop)
			}
		default:
			s.forget(e.task)
			if isProgram {
				status = exitStatus(e.status)
				relay.programEnded()
				const quietWait = 2 * time.Second
				time.AfterFunc(quietWait, func() { events.post(event{kind: stillWaiting}) })
			}
		}
	}
}

func exitStatus(how unix.WaitStatus) int {
	if how.Signaled() {
		return 128 + int(how.Signal())
	}
	return how.ExitStatus()
}
