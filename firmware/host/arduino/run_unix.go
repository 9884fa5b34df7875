//go:build unix

package arduino

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"math"
	"os"
	"os/exec"
	"os/signal"
	"path/filepath"
	"slices"
	"syscall"
	"time"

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
	defer box.close()
	events := &events{host: socket.Host{Rig: s.Rig}, rig: s.Rig, watch: ending.New(s.Rig, s.Loops)}
	publish(box.shared, events)

	ctrlC := make(chan os.Signal, 1)
	signal.Notify(ctrlC, os.Interrupt)
	defer signal.Stop(ctrlC)
	command := s.command(ctx)
	command.ExtraFiles = box.theirs
	if err := errors.Join(command.Start(), box.closeTheirs()); err != nil {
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
	// However the sketch ended, its last requests are still in the mailbox.
	if err == nil {
		err = box.serve(events.perform)
	}
	return endingOf(command.ProcessState, len(ctrlC) > 0, events), cmp.Or(err, events.writeFailure)
}

func (s *Sketch) command(ctx context.Context) *exec.Cmd {
	command := exec.CommandContext(ctx, s.Program)
	command.Cancel = func() error { return command.Process.Signal(syscall.SIGTERM) }
	command.WaitDelay = 2 * time.Second // for a sketch that is blocked, or has taken the signal for itself
	command.Stdin, command.Stdout, command.Stderr = os.Stdin, os.Stdout, os.Stderr
	command.Env = append(os.Environ(), "NMSIM_SD="+s.Card, "NMSIM_BOARD="+s.Rig.Config.Board.Name,
		fmt.Sprint("NMSIM_WATCHDOG_MS=", s.Watchdog.Milliseconds()), fmt.Sprint("NMSIM_HAS_LIMIT=", flag(s.Rig.IO.Limit() != 0)),
		fmt.Sprint("NMSIM_SELECT_PIN=", int(s.Rig.IO.SelectPin())))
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
func endingOf(state *os.ProcessState, ctrlC bool, e *events) Ending {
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
			end.Status, end.Signal = 128+int(how.Signal()), how.Signal().String()
		}
	}
	end.Remarks = slices.Concat(e.remarks, e.watch.Remarks())
	if !e.rig.Chip.Part().MemoryMapped {
		end.Remarks = append(end.Remarks, "this build has a 32-bit int, and an Uno a 16-bit one; check an Uno's sketch with --mcu uno")
	}
	return end
}
