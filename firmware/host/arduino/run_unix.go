//go:build unix

package arduino

import (
	"cmp"
	"context"
	"fmt"
	"math"
	"os"
	"os/exec"
	"os/signal"
	"path/filepath"
	"slices"
	"syscall"
	"time"

	"github.com/nmsim/nmsim/firmware/host/callstack"
	"github.com/nmsim/nmsim/firmware/host/ending"
	"github.com/nmsim/nmsim/firmware/host/socket"
)

// ErrUnsupported says why sketches cannot run on this system. It is nil on Linux and macOS.
var ErrUnsupported error

// Run runs the program with this process's standard streams, until its run is over or ctx ends.
func (s *Sketch) Run(ctx context.Context) (Ending, error) {
	box, err := newMailbox(filepath.Dir(s.Program))
	if err != nil {
		return Ending{}, err
	}
	defer box.Close()
	events := &events{host: socket.Host{Rig: s.Rig}, rig: s.Rig, watch: ending.New(s.Rig, s.Loops)}
	publish(box.shared, events)
	if err := s.connectStacks(events); err != nil {
		return Ending{}, err
	}
	if s.IsDebugged() {
		// At gdb's prompt, Ctrl-C only drops the line.
		var stop func()
		ctx, stop = signal.NotifyContext(context.WithoutCancel(ctx), syscall.SIGTERM, syscall.SIGHUP)
		defer stop()
	}

	ctrlC := make(chan os.Signal, 1)
	signal.Notify(ctrlC, os.Interrupt)
	defer signal.Stop(ctrlC)
	command := s.command(ctx)
	if err := box.Start(command); err != nil {
		return Ending{}, err
	}
	for err == nil && box.await() {
		err = box.serve(events.perform)
		publish(box.shared, events)
		box.handBack()
	}
	if err != nil {
		_ = command.Process.Kill() // It may have ended already.
	}
	if err := command.Wait(); command.ProcessState == nil {
		return Ending{}, err
	}
	events.hasEnded = true
	// However the sketch ended, its last requests are still in the mailbox.
	if err == nil {
		err = box.serve(events.perform)
	}
	return s.endingOf(command.ProcessState, len(ctrlC) > 0, events), cmp.Or(err, events.writeFailure)
}

func (s *Sketch) command(ctx context.Context) *exec.Cmd {
	words := s.commandLine()
	command := exec.CommandContext(ctx, words[0], words[1:]...)
	command.Cancel = func() error { return command.Process.Signal(syscall.SIGTERM) }
	command.WaitDelay = 2 * time.Second // for a sketch that is blocked, or has taken the signal for itself
	command.Stdin, command.Stdout, command.Stderr = os.Stdin, os.Stdout, os.Stderr
	command.Env = append(os.Environ(), "NMSIM_SD="+s.Card, "NMSIM_BOARD="+s.Rig.Config.Board.Name,
		fmt.Sprint("NMSIM_WATCHDOG_MS=", s.Watchdog.Milliseconds()), fmt.Sprint("NMSIM_HAS_LIMIT=", flag(s.Rig.IO.Limit() != 0)),
		fmt.Sprint("NMSIM_SELECT_PIN=", int(s.Rig.IO.SelectPin())),
		fmt.Sprint("NMSIM_LINES=", flag(s.Debugging.Lines != callstack.Off)), fmt.Sprint("NMSIM_LOCKSTEP=", flag(s.Debugging.BreakOn != nil)),
		// An abort is a crash, which has a finding. A sketch never frees what setup() allocates.
		"ASAN_OPTIONS=abort_on_error=1:detect_leaks=0:"+os.Getenv("ASAN_OPTIONS"), "UBSAN_OPTIONS=abort_on_error=1:"+os.Getenv("UBSAN_OPTIONS"))
	return command
}

func flag(set bool) uint32 {
	if set {
		return 1
	}
	return 0
}

// publish tells the sketch all that it needs to go on without asking.
func publish(to *shared, e *events) {
	// The watch must see the time move, to end a run that only polls.
	const longestLead = 100 * time.Millisecond
	e.watch.InputPending = e.moreInput && e.watch.AsksForInput()
	to.over = flag(e.isOver())
	if e.breaks {
		to.breaks, e.breaks = 1, false
	}
	now, limit := e.rig.Clock.Elapsed(), e.rig.IO.Limit()
	to.now, to.nextChange = uint64(now), math.MaxUint64
	next, changes := e.rig.IO.NextChange()
	if changes {
		to.nextChange = uint64(next)
	}
	to.horizon = min(uint64(now+max(longestLead, now/1000)), to.nextChange, uint64(cmp.Or(limit, math.MaxInt64)))
	to.expectsMore = flag(changes || limit != 0 || e.watch.InputPending)
	bytes, miso := e.rig.SPI.Forecast()
	to.forecastBytes, to.forecastMISO = uint32(bytes), uint32(miso)
}

// endingOf takes only Ctrl-C for a normal end, so a run that a timeout ends does not pass.
func (s *Sketch) endingOf(state *os.ProcessState, ctrlC bool, e *events) Ending {
	end := Ending{Status: state.ExitCode()}
	if how := state.Sys().(syscall.WaitStatus); how.Signaled() {
		fromOutside := slices.Contains([]syscall.Signal{syscall.SIGTERM, syscall.SIGKILL, syscall.SIGHUP, syscall.SIGPIPE}, how.Signal())
		switch {
		case how.Signal() == syscall.SIGINT, fromOutside && ctrlC:
			end.Status = 0
			e.watch.Interrupted()
		case fromOutside:
			e.rig.IO.Stop()
			fallthrough
		default:
			end.Status = 128 + int(how.Signal())
			e.remark("the sketch ended with a signal: %v", how.Signal())
		}
	}
	// What the run's end still finds is about the last transfer.
	e.stacks.isCurrent = true
	switch {
	case e.crash != 0:
		e.reportCrash()
	case s.IsDebugged() && !e.over && end.Status != 0:
		e.remark("gdb ended before the sketch did")
		e.rig.IO.Stop()
	}
	end.Remarks = slices.Concat(e.remarks, e.watch.Remarks())
	if !e.rig.Chip.Part().MemoryMapped {
		end.Remarks = append(end.Remarks, "this build has a 32-bit int, and an Uno a 16-bit one; check an Uno's sketch with --mcu uno")
	}
	return end
}
