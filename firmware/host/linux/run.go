//go:build linux && (amd64 || arm64)

package linux

import (
	"errors"
	"fmt"
	"os/exec"
	"runtime"
	"slices"
	"time"

	"github.com/nmsim/nmsim/registers/phrase"
	"golang.org/x/sys/unix"
)

// Run runs the program with this process's descriptors, environment and signals,
// and waits for it and its children. It closes the inherited descriptors, except standard
// error and the outputs. Run reaps every child of this process, and needs [Launch].
// Afterwards a signal ends this process only through [os/signal.Notify].
func (p *Program) Run() (ending Ending, err error) {
	path, err := exec.LookPath(p.Args[0])
	if err != nil && !errors.Is(err, exec.ErrDot) {
		return Ending{}, fmt.Errorf("cannot run %s: %w", p.Args[0], errors.Unwrap(err))
	}
	// Orphans must stay our descendants, or we may no longer read their memory.
	if err := unix.Prctl(unix.PR_SET_CHILD_SUBREAPER, 1, 0, 0, 0); err != nil {
		return Ending{}, err
	}
	done := make(chan struct{})
	go func() {
		// A tracer is a thread. This one ends with the goroutine, which detaches any tracee that is left.
		runtime.LockOSThread()
		defer close(done)
		ending, err = p.launchAndSupervise(path)
	}()
	<-done
	return ending, err
}

func (p *Program) launchAndSupervise(path string) (ending Ending, err error) {
	launcher, err := startLauncher(path, p.Args, p.isTimed())
	if err != nil {
		return Ending{}, err
	}
	defer launcher.close()
	releaseInherited(p.Outputs)
	inherited := inheritedSignals()
	relay := newRelay(inherited)
	defer relay.close()
	events, err := newEventQueue()
	if err != nil {
		return Ending{}, err
	}
	defer events.close()

	listener, err := launcher.takeListener(inherited)
	if err != nil {
		return Ending{}, err
	}
	s, err := newSupervisor(listener, events, p)
	if err != nil {
		return Ending{}, err
	}
	defer func() { err = errors.Join(err, s.finish()) }()
	if err := s.serveUntil(launcher.socket); err != nil {
		return Ending{}, err
	}
	if err := launcher.execError(); err != nil {
		return Ending{}, err
	}

	relay.program, relay.witness = launcher.pid, launcher.witness
	relay.onInterrupt = func(signal unix.Signal) { events.post(event{kind: interrupted, signal: signal}) }
	go relay.run()
	go events.postChanges()
	ending, err = p.supervise(s, relay)
	s.spi.finish()
	ending.Remarks = slices.Concat(ending.Remarks, s.spi.remarks, s.test.remarks())
	if s.timeIsUp {
		ending.Remarks = append(ending.Remarks, fmt.Sprintf("--for ended the run at %v, by interrupting the program", p.Rig.IO.Limit()))
	}
	if after := p.Rig.Chip.Commands() - s.commandsAtLimit; s.timeIsUp && after > 0 {
		ending.Remarks = append(ending.Remarks, "it sent "+phrase.Plural(after, "command")+" after that, which went unchecked")
	}
	return ending, err
}

// supervise also waits for the program's children, which could open no file without us.
func (p *Program) supervise(s *supervisor, relay *relay) (ending Ending, err error) {
	events := s.events
	var endedAt time.Time
	// A signal that comes sooner than this after the program's end may be the one that it handled.
	lingering := func() bool { return time.Since(endedAt) > 10*batchTime }
	for {
		if err := s.serveUntil(events.fd); err != nil {
			return ending, err
		}
		e, err := events.next()
		isProgram := int(e.task) == relay.program && !relay.ended.Load()
		switch {
		case err != nil, e.kind == allEnded && !lingering():
			return ending, err
		case e.kind == allEnded:
			// A signal to our group may have ended the children, and the relay takes a moment to tell of it.
			events.postAfter(4*batchTime, event{kind: stopWaiting})
		case e.kind == stopWaiting:
			ending.interrupt(e.signal)
			return ending, nil
		case e.kind == interrupted:
			if lingering() {
				ending.interrupt(e.signal)
			}
			// The signal may have reached the children too, and they need us while they clean up.
			events.postAfter(time.Second, event{kind: stopWaiting, signal: e.signal})
		case e.kind == graceExpired:
			signalAll(e.signal)
		case e.kind == holdExpired:
			s.expireHold(e.task)
		case e.kind == stillWaiting && s.timeIsUp:
		case e.kind == stillWaiting:
			p.OnWait("the program has ended; waiting for the children that it left running (Ctrl-C stops waiting)")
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
				endedAt = time.Now()
				if !s.timeIsUp {
					ending = endingOf(e.status)
				}
				relay.programEnded()
				events.postAfter(2*time.Second, event{kind: stillWaiting})
			}
		}
	}
}
