//go:build unix

package avr

import (
	"bytes"
	"cmp"
	"context"
	"errors"
	"fmt"
	"os"
	"os/exec"
	"strings"
	"syscall"
	"time"
	"unsafe"

	"golang.org/x/sys/unix"
)

// ErrUnsupported says why images cannot run on this system. It is nil on Linux and macOS.
var ErrUnsupported error

// A process is the glue, with the memory that it shares.
type process struct {
	*shared
	mapping        []byte
	file, doorbell *os.File
	command        *exec.Cmd
	messages       bytes.Buffer
	misses         uint
}

func newProcess() (*process, error) {
	const size = int(unsafe.Sizeof(shared{}))
	file, err := os.CreateTemp("", "nmsim-avr-")
	if err != nil {
		return nil, err
	}
	p := &process{file: file}
	err = errors.Join(os.Remove(file.Name()), file.Truncate(int64(size)))
	if err == nil {
		p.mapping, err = unix.Mmap(int(file.Fd()), 0, size, unix.PROT_READ|unix.PROT_WRITE, unix.MAP_SHARED)
	}
	if err != nil {
		return nil, errors.Join(err, file.Close())
	}
	p.shared = (*shared)(unsafe.Pointer(&p.mapping[0]))
	return p, nil
}

// start runs the glue, which has the first turn. debugger is a listening socket, or nil.
func (p *process) start(ctx context.Context, glue string, part *Part, debugger *os.File) error {
	sockets, err := unix.Socketpair(unix.AF_UNIX, unix.SOCK_STREAM, 0)
	if err != nil {
		return err
	}
	unix.CloseOnExec(sockets[0])
	unix.CloseOnExec(sockets[1])
	p.doorbell = os.NewFile(uintptr(sockets[0]), "simavr's link")
	theirs := os.NewFile(uintptr(sockets[1]), "link")
	p.command = exec.CommandContext(ctx, glue, part.Device, fmt.Sprint(uint64(frequency)))
	p.command.Stderr, p.command.ExtraFiles = &p.messages, []*os.File{theirs, p.file}
	// In a group of its own, it does not die of Ctrl-C before nmsim knows of it.
	p.command.SysProcAttr = &syscall.SysProcAttr{Setpgid: true}
	if debugger != nil {
		p.command.Args, p.command.ExtraFiles = append(p.command.Args, "gdb"), append(p.command.ExtraFiles, debugger)
	}
	return errors.Join(p.command.Start(), theirs.Close())
}

// Spinning pays only while each side has a core, and the turns are short. After some misses in a row a side only sleeps, and seldom tries again.
const (
	spinTime               = 100 * time.Microsecond
	mostMisses, retryEvery = 4, 128
)

func (p *process) hasTurn() bool { return p.turn.Load() == nmsimSide }

func (p *process) spin() bool {
	for began := time.Now(); time.Since(began) < spinTime; {
		if p.hasTurn() {
			return true
		}
	}
	return false
}

// awaitTurn returns the events since the last turn.
func (p *process) awaitTurn() ([]event, error) {
	switch {
	case p.hasTurn():
	case (p.misses < mostMisses || p.misses%retryEvery == 0) && p.spin():
		p.misses = 0
	default:
		p.misses++
	}
	for !p.hasTurn() {
		// A swap is a full barrier even under the race detector, where a store is not, and the ring could be lost.
		p.asleep[nmsimSide].Swap(1)
		if p.hasTurn() {
			break
		}
		if _, err := p.doorbell.Read(make([]byte, 1)); err != nil {
			err = p.command.Wait()
			return nil, fmt.Errorf("simavr ended unexpectedly: %s", cmp.Or(strings.TrimSpace(p.messages.String()), fmt.Sprint(err)))
		}
	}
	return p.events[:p.eventCount], nil
}

func (p *process) endTurn() {
	p.turn.Store(glueSide)
	if p.asleep[glueSide].Swap(0) != 0 {
		_, _ = p.doorbell.Write([]byte{0}) // awaitTurn finds a glue that has gone.
	}
}

// close ends the glue. Nothing of the run depends on these calls.
func (p *process) close() {
	if p.command != nil && p.command.Process != nil {
		_, _ = p.command.Process.Kill(), p.command.Wait()
	}
	_, _, _ = unix.Munmap(p.mapping), p.file.Close(), p.doorbell.Close()
}
