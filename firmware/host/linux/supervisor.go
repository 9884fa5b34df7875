//go:build linux && (amd64 || arm64)

package linux

import (
	"errors"
	"fmt"
	"os"
	"sync"
	"time"

	"github.com/nmsim/nmsim/firmware/rig"
	"github.com/nmsim/nmsim/registers"
	"golang.org/x/sys/unix"
)

// A supervisor serves the program's calls, one at a time. It is also their
// tracer, so all its methods must run on one thread.
type supervisor struct {
	rig      *rig.Rig
	report   registers.Reporter
	listener listener
	events   eventQueue
	table    map[int32]systemCall
	onWait   func(reason string)

	gpio        gpio
	spi         spiController
	sockets     map[string]*socket // by link
	socketsByFD map[int]*socket
	socketPoll  int // an epoll descriptor for all the sockets
	listings    map[listing]bool
	lastOpened  string
	locks       locks
	succession  succession

	blocked  []*blockedCall
	lastTick time.Time

	stacks stacks
	test   *pytest
	// archive holds our Python modules.
	archive func() []byte

	timeline
	tracer
}

func newSupervisor(l listener, events eventQueue, p *Program) (*supervisor, error) {
	socketPoll, err := unix.EpollCreate1(unix.EPOLL_CLOEXEC)
	if err != nil {
		return nil, err
	}
	// From Linux 6.6 this keeps both sides on one core, which makes a round trip several times faster.
	_ = unix.IoctlSetInt(int(l), unix.SECCOMP_IOCTL_NOTIF_SET_FLAGS, unix.SECCOMP_USER_NOTIF_FD_SYNC_WAKE_UP)
	r, wiring, timed := p.Rig, newWiring(p), p.isTimed()
	s := &supervisor{
		rig: r, report: r.SPI.Report, listener: l, events: events, table: systemCalls(timed), onWait: p.OnWait,
		spi: spiController{wiring: wiring, devices: map[SPIAddress]*spidev{}}, gpio: newGPIO(wiring),
		timeline: timeline{timed: timed, sleeps: map[task]*sleep{}, monotonic: map[task]time.Duration{}, movedAt: time.Now()},
		sockets:  map[string]*socket{}, socketsByFD: map[int]*socket{}, socketPoll: socketPoll,
		listings: map[listing]bool{}, tracer: newTracer(),
		locks:   locks{map[string]*os.File{}, map[lockOwner]*lockHolder{}},
		test:    &pytest{Program: p, ownFaults: r.Config.Faults},
		archive: sync.OnceValue(func() []byte { return pythonArchive(p.Debugging) }),
	}
	s.connectStacks(p.Debugging)
	return s, nil
}

// serveUntil serves calls until a descriptor is readable.
func (s *supervisor) serveUntil(fd int) error {
	// The sockets come after the listener, so a write or a close that came before a call is seen with it.
	polled := []unix.PollFd{
		{Fd: int32(s.listener), Events: unix.POLLIN},
		{Fd: int32(s.socketPoll), Events: unix.POLLIN},
		{Fd: int32(fd), Events: unix.POLLIN},
	}
	calls, sockets, other := &polled[0], &polled[1], &polled[2]
	c := new(call)
	for {
		err := s.wait(polled)
		if errors.Is(err, unix.EINTR) {
			continue
		}
		if sockets.Revents != 0 {
			s.drainSockets()
		}
		if calls.Revents&unix.POLLIN != 0 {
			err = s.serveCall(c)
		} else if calls.Revents&unix.POLLHUP != 0 {
			// No process has the filter any more.
			calls.Fd = -1
		}
		if err != nil {
			return fmt.Errorf("cannot follow the program's system calls: %w", err)
		}
		if s.needsTicks() {
			s.tick()
		}
		if other.Revents != 0 {
			return nil
		}
	}
}

// tickInterval is how often the supervisor looks for what no descriptor tells it of.
const tickInterval = 5 * time.Millisecond

func (s *supervisor) wait(polled []unix.PollFd) error {
	if !s.needsTicks() {
		_, err := unix.Poll(polled, -1)
		return err
	}
	began, timeout := time.Now(), tickInterval
	if s.mayWaitUnseen() {
		timeout = time.Millisecond
	}
	ready, err := unix.Poll(polled, int(timeout.Milliseconds()))
	if ready == 0 {
		s.passQuietTime(began)
	}
	return err
}

func (s *supervisor) needsTicks() bool { return s.timed || len(s.blocked) > 0 }

// tick runs after each call, and at least once in each interval.
func (s *supervisor) tick() {
	if interval := time.Since(s.lastTick); interval >= tickInterval {
		s.lastTick = time.Now()
		s.passTime(interval)
		s.stopAtLimit()
		s.interruptBlocked()
	}
	s.retryBlocked()
}

func (s *supervisor) serveCall(c *call) error {
	err := s.listener.receive(c)
	if errors.Is(err, unix.ENOENT) {
		return nil
	}
	if err != nil {
		return err
	}
	if len(s.sleeps) > 0 {
		s.endSleeps(c.thread)
	}
	value, err := s.serve(c)
	s.countTransfer(c.thread)
	if s.timed {
		s.gpio.detectEdges()
		s.stopAtLimit()
	}
	if !errors.Is(err, errDeferred) {
		s.listener.reply(c.id, value, err)
	}
	return nil
}

func (s *supervisor) serve(c *call) (int, error) {
	s.stacks.serving, s.stacks.latest = c, nil
	defer s.endServing()
	return s.table[c.number].serve(s, c)
}

// finish serves what is left, and gives the rig back.
func (s *supervisor) finish() error {
	s.drainSockets()
	s.endSleeps(0)
	s.finishStacks()
	if s.timeIsUp {
		s.rig.IO.Stop()
	}
	if s.suiteAtLimit != "" {
		registers.Reporter(s.rig.Checker.Report).Reportf("tests-unfinished", "--for stopped %s before it had finished, so its result is not known", s.suiteAtLimit)
	}
	if s.lastOpened != "" && s.rig.Frames() == 0 && !s.spi.nodeUsed {
		s.report.Missed("%s was opened, and nothing was sent on it", s.lastOpened)
	}
	for fd := range s.socketsByFD {
		_ = unix.Close(fd)
	}
	return errors.Join(unix.Close(s.socketPoll), unix.Close(int(s.listener)))
}
