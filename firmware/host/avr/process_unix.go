//go:build unix

package avr

import (
	"bytes"
	"cmp"
	"context"
	"fmt"
	"os"
	"os/exec"
	"strings"
	"syscall"
	"time"

	"github.com/nmsim/nmsim/firmware/host/turns"
)

// ErrUnsupported says why images cannot run on this system. It is nil on Linux and macOS.
var ErrUnsupported error

// A process is the glue, with the memory that it shares.
type process struct {
	*turns.Link
	*shared
	command  *exec.Cmd
	messages bytes.Buffer
	misses   uint
}

func newProcess(directory string) (*process, error) {
	link, memory, err := turns.New[shared](directory)
	return &process{Link: link, shared: memory}, err
}

// start runs the glue. debugger is a listening socket, or nil.
func (p *process) start(ctx context.Context, glue string, part *Part, debugger *os.File) error {
	p.command = exec.CommandContext(ctx, glue, part.Device, fmt.Sprint(uint64(frequency)))
	p.command.Stderr = &p.messages
	// In a group of its own, it does not die of Ctrl-C before nmsim knows of it.
	p.command.SysProcAttr = &syscall.SysProcAttr{Setpgid: true}
	if debugger != nil {
		p.command.Args, p.command.ExtraFiles = append(p.command.Args, "gdb"), []*os.File{debugger}
	}
	return p.Start(p.command)
}

// Spinning pays only while each side has a core, and the turns are short. After some misses in a row a side only sleeps, and seldom tries again.
const (
	spinTime               = 100 * time.Microsecond
	mostMisses, retryEvery = 4, 128
)

// awaitTurn returns the events since the last turn.
func (p *process) awaitTurn() ([]event, error) {
	switch {
	case p.HasTurn():
	case (p.misses < mostMisses || p.misses%retryEvery == 0) && p.Spin(spinTime):
		p.misses = 0
	default:
		p.misses++
	}
	if !p.Sleep() {
		err := p.command.Wait()
		return nil, fmt.Errorf("simavr ended unexpectedly: %s", cmp.Or(strings.TrimSpace(p.messages.String()), fmt.Sprint(err)))
	}
	return p.events[:p.eventCount], nil
}

func (p *process) endTurn() { p.HandBack() }

// close ends the glue. Nothing of the run depends on these calls.
func (p *process) close() {
	if p.command != nil && p.command.Process != nil {
		_, _ = p.command.Process.Kill(), p.command.Wait()
	}
	p.Close()
}
