//go:build linux && (amd64 || arm64)

package linux

import (
	"errors"
	"os"
	"time"

	"golang.org/x/sys/unix"
)

// An event is something that the supervisor's thread must act on, besides a call.
type event struct {
	kind   eventKind
	task   task
	status unix.WaitStatus
	signal unix.Signal
}

type eventKind uint32

const (
	taskChanged  eventKind = iota // wait has reported a child or a tracee
	allEnded                      // no child is left
	stillWaiting                  // the program ended a while ago
	holdExpired                   // a signal has been held back from a tracee for long enough
	interrupted                   // a signal has asked us to end, after the program has
	graceExpired                  // the program has had its time to end at the limit, and is to get the signal
	stopWaiting                   // the run is over, for the signal if there is one
)

// An eventQueue is a pipe, so that one poll can wait for calls and events.
type eventQueue struct {
	fd     int
	writer *os.File
}

func newEventQueue() (eventQueue, error) {
	var ends [2]int
	if err := unix.Pipe2(ends[:], unix.O_CLOEXEC); err != nil {
		return eventQueue{}, err
	}
	return eventQueue{ends[0], os.NewFile(uintptr(ends[1]), "events")}, nil
}

// post may be called from any goroutine. It drops the event once the queue is closed.
func (q eventQueue) post(e event) { _, _ = q.writer.Write(bytesOf(e)) }

func (q eventQueue) postAfter(delay time.Duration, e event) {
	time.AfterFunc(delay, func() { q.post(e) })
}

func (q eventQueue) next() (event, error) {
	events := make([]event, 1)
	_, err := retry(func() (int, error) { return unix.Read(q.fd, bytesOf(events...)) })
	return events[0], err
}

func (q eventQueue) close() {
	_ = q.writer.Close()
	_ = unix.Close(q.fd)
}

// postChanges reaps every child of this process, and reports the stops of children and tracees.
func (q eventQueue) postChanges() {
	for {
		var status unix.WaitStatus
		pid, err := retry(func() (int, error) { return unix.Wait4(-1, &status, unix.WALL|unix.WUNTRACED|unix.WCONTINUED, nil) })
		if err != nil {
			q.post(event{kind: allEnded})
			return
		}
		q.post(event{kind: taskChanged, task: task(pid), status: status})
	}
}

// retry repeats a system call of our own that a signal interrupted.
func retry(call func() (int, error)) (int, error) {
	for {
		n, err := call()
		if !errors.Is(err, unix.EINTR) {
			return n, err
		}
	}
}
