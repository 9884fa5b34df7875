//go:build linux && (amd64 || arm64)

package linux

import (
	"os"
	"os/signal"
	"runtime"
	"slices"
	"sync/atomic"
	"time"

	"golang.org/x/sys/unix"
)

// relayedSignals leaves out those that cannot be caught, those that concern this
// process alone, and those that the C library and the Go runtime keep for themselves.
var relayedSignals = ^setOf(unix.SIGKILL, unix.SIGSTOP,
	unix.SIGCHLD, unix.SIGPIPE, unix.SIGXFSZ, unix.SIGTTIN, unix.SIGTTOU,
	unix.SIGURG, unix.SIGPROF, 32, 33, 34)

// batchTime is how long the relay gathers signals before it passes them on.
const batchTime = 10 * time.Millisecond

var jobControlSignals = setOf(unix.SIGTSTP, unix.SIGCONT)

// A relay passes on the signals that this process received and the program did
// not, and suspends this process when job control has stopped the program.
type relay struct {
	signals   chan os.Signal
	inherited signalState
	program   int
	witness   witness
	// onInterrupt is called for a signal that asks us to end after the program has ended.
	onInterrupt func(unix.Signal)

	// askedToSuspend lasts until SIGCONT, since a program may take its time to tidy up before it stops.
	askedToSuspend bool

	ended      atomic.Bool
	stopSignal atomic.Int32 // what the program is stopped by, or 0
	stopped    chan struct{}
	done       chan struct{}
}

// newRelay starts to catch signals. They are kept until run passes them on.
func newRelay(inherited signalState) *relay {
	r := &relay{signals: make(chan os.Signal, 256), inherited: inherited, stopped: make(chan struct{}, 1), done: make(chan struct{})}
	// A signal that was ignored is relayed too, because the program may install a handler for it.
	var caught []os.Signal
	for s := range relayedSignals.members() {
		caught = append(caught, s)
	}
	signal.Notify(r.signals, caught...)
	return r
}

// close leaves the other signals caught, so that a late one does not cut the report short.
func (r *relay) close() {
	close(r.done)
	swapAction(unix.SIGTSTP, &signalAction{handler: defaultHandler})
	for s := range (r.inherited.ignored & relayedSignals).members() {
		signal.Ignore(s)
	}
}

// programStopped takes the signal that has stopped the program, or 0 when it continues.
func (r *relay) programStopped(by unix.Signal) {
	r.stopSignal.Store(int32(by))
	if by != 0 {
		select {
		case r.stopped <- struct{}{}:
		default:
		}
	}
}

func (r *relay) programEnded() {
	r.ended.Store(true)
	r.stopSignal.Store(0)
	// The witness ends when its socket does, and must not count as a child to wait for.
	_ = unix.Shutdown(r.witness.socket, unix.SHUT_RDWR)
}

func (r *relay) run() {
	for {
		var first []unix.Signal
		select {
		case s := <-r.signals:
			first = append(first, s.(unix.Signal))
		case <-r.stopped:
		case <-r.done:
			return
		}
		r.settle(first)
	}
}

// settle relays signals until none has come for a moment. Our copy of a group's
// signal and the witness's do not come at the same instant, so they are compared in batches.
func (r *relay) settle(batch []unix.Signal) {
	var earlier signalSet
	for {
		time.Sleep(batchTime)
		witnessed := r.witness.received()
		for len(r.signals) > 0 {
			batch = append(batch, (<-r.signals).(unix.Signal))
		}
		if len(batch) == 0 && witnessed == 0 {
			break
		}
		for _, s := range withoutCancelled(batch) {
			r.pass(s, (witnessed | earlier).has(s))
			if jobControlSignals.has(s) {
				r.askedToSuspend = s == unix.SIGTSTP
			}
		}
		batch, earlier = nil, witnessed
	}
	// SIGSTOP alone may come from a debugger or a test, which will continue only the program and needs us to serve it.
	by := unix.Signal(r.stopSignal.Load())
	if by == unix.SIGTSTP || by != 0 && r.askedToSuspend {
		r.suspend()
	}
}

// withoutCancelled keeps only the last of SIGTSTP and SIGCONT, since each discards a pending one of the other.
func withoutCancelled(batch []unix.Signal) (kept []unix.Signal) {
	for i, s := range batch {
		if !jobControlSignals.has(s) || !slices.ContainsFunc(batch[i+1:], jobControlSignals.has) {
			kept = append(kept, s)
		}
	}
	return kept
}

func (r *relay) pass(s unix.Signal, sentToGroup bool) {
	if r.ended.Load() {
		interrupts := setOf(unix.SIGINT, unix.SIGQUIT, unix.SIGTERM, unix.SIGHUP) &^ r.inherited.ignored
		if interrupts.has(s) {
			r.onInterrupt(s)
		}
		if s == unix.SIGTSTP {
			r.suspend()
		}
		return
	}
	group, err := unix.Getpgid(r.program)
	switch {
	case err != nil:
	case !sentToGroup:
		_ = unix.Kill(r.program, s)
	case group == r.program && unix.Getpgrp() == unix.Getpid():
		// Without us the program would have led this group, and could not have left it.
		_ = unix.Kill(-group, s)
	}
}

// suspend stops this process as Ctrl-Z would, and returns when it has been continued.
func (r *relay) suspend() {
	runtime.LockOSThread()
	defer runtime.UnlockOSThread()
	r.stopSignal.Store(0)
	handler := swapAction(unix.SIGTSTP, &signalAction{handler: defaultHandler})
	_ = unix.Tgkill(unix.Getpid(), unix.Gettid(), unix.SIGTSTP)
	swapAction(unix.SIGTSTP, &handler)
}
