//go:build unix

package arduino

import (
	"context"
	"errors"
	"fmt"
	"os"
	"os/exec"
	"syscall"

	"github.com/nmsim/nmsim/firmware/host/socket"
	"golang.org/x/sys/unix"
)

// ErrUnsupported says why sketches cannot run on this system. It is nil on Linux and macOS.
var ErrUnsupported error

// Run runs the program with this process's standard streams, until it ends or ctx does.
func (s *Sketch) Run(ctx context.Context) (Ending, error) {
	sockets, err := unix.Socketpair(unix.AF_UNIX, unix.SOCK_STREAM, 0)
	if err != nil {
		return Ending{}, err
	}
	unix.CloseOnExec(sockets[0])
	unix.CloseOnExec(sockets[1])
	ours, theirs := os.NewFile(uintptr(sockets[0]), "the sketch's link"), os.NewFile(uintptr(sockets[1]), "link")
	defer ours.Close() //nolint:errcheck // the sketch has ended

	command := exec.CommandContext(ctx, s.Program)
	command.Cancel = func() error { return command.Process.Signal(os.Interrupt) }
	command.Stdin, command.Stdout, command.Stderr, command.ExtraFiles = os.Stdin, os.Stdout, os.Stderr, []*os.File{theirs}
	command.Env = append(os.Environ(), "NMSIM_SD="+s.Card, fmt.Sprint("NMSIM_LOOPS=", s.Loops),
		fmt.Sprint("NMSIM_WATCHDOG_MS=", s.Watchdog.Milliseconds()), fmt.Sprint("NMSIM_SELECT_PIN=", s.Rig.Config.Board.SelectPin))
	if err := errors.Join(command.Start(), theirs.Close()); err != nil {
		return Ending{}, err
	}
	events := &events{rig: s.Rig}
	(&socket.Link{Rig: s.Rig, Extension: events.take}).Serve(ours)
	if err := command.Wait(); command.ProcessState == nil {
		return Ending{}, err
	}
	ending := Ending{Status: command.ProcessState.ExitCode(), Remarks: events.remarks}
	if how := command.ProcessState.Sys().(syscall.WaitStatus); how.Signaled() {
		ending.Status, ending.Signal = 128+int(how.Signal()), how.Signal().String()
	}
	if ending.Status == 0 {
		events.checkEnded()
	}
	return ending, events.writeFailure
}
