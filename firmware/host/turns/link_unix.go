//go:build unix

package turns

import (
	"errors"
	"os"
	"os/exec"
	"time"
	"unsafe"

	"golang.org/x/sys/unix"
)

// A Link is nmsim's side.
type Link struct {
	state  *State
	memory []byte
	// The doorbell's end shows that the other side has gone.
	doorbell *os.File
	// theirs are the guest's descriptors 3 and 4: its doorbell, and the memory.
	theirs []*os.File
}

// New maps a T, whose first field must be a [State], from a nameless file in a directory.
func New[T any](directory string) (*Link, *T, error) {
	sockets, err := unix.Socketpair(unix.AF_UNIX, unix.SOCK_STREAM, 0)
	if err != nil {
		return nil, nil, err
	}
	unix.CloseOnExec(sockets[0])
	unix.CloseOnExec(sockets[1])
	l := &Link{doorbell: os.NewFile(uintptr(sockets[0]), "doorbell"), theirs: []*os.File{os.NewFile(uintptr(sockets[1]), "doorbell")}}
	if err := l.mapMemory(directory, int(unsafe.Sizeof(*new(T)))); err != nil {
		l.Close()
		return nil, nil, err
	}
	l.state = (*State)(unsafe.Pointer(&l.memory[0]))
	return l, (*T)(unsafe.Pointer(&l.memory[0])), nil
}

func (l *Link) mapMemory(directory string, size int) error {
	file, err := os.CreateTemp(directory, "nmsim-memory-")
	if err != nil {
		return err
	}
	l.theirs = append(l.theirs, file)
	// Writing zeros finds a full disk now, where a sparse file would fault later. Only wild firmware goes further.
	const inUse = 2 << 20
	_, err = file.Write(make([]byte, min(size, inUse)))
	if err = errors.Join(err, os.Remove(file.Name()), file.Truncate(int64(size))); err != nil {
		return err
	}
	l.memory, err = unix.Mmap(int(file.Fd()), 0, size, unix.PROT_READ|unix.PROT_WRITE, unix.MAP_SHARED)
	return err
}

// Start starts the guest. Its ExtraFiles follow the link's two.
func (l *Link) Start(guest *exec.Cmd) error {
	guest.ExtraFiles = append(l.theirs, guest.ExtraFiles...)
	defer l.closeTheirs()
	return guest.Start()
}

func (l *Link) closeTheirs() {
	for _, file := range l.theirs {
		_ = file.Close() // The memory is never read back from its file.
	}
	l.theirs = nil
}

// Close unmaps the memory.
func (l *Link) Close() {
	l.closeTheirs()
	_, _ = l.doorbell.Close(), unix.Munmap(l.memory)
}

// HasTurn reports whether it is nmsim's turn.
func (l *Link) HasTurn() bool { return l.state.turn.Load() == nmsimSide }

// Spin reports whether the turn came in that time.
func (l *Link) Spin(patience time.Duration) bool {
	const looksPerClockRead = 200
	for began := time.Now(); time.Since(began) < patience; {
		for range looksPerClockRead {
			if l.HasTurn() {
				return true
			}
		}
	}
	return false
}

// Sleep waits for the turn, and reports false if the guest has ended instead.
func (l *Link) Sleep() bool {
	for !l.HasTurn() {
		// A swap is a full barrier even under the race detector, where a store is not, and the ring could be lost.
		l.state.asleep[nmsimSide].Swap(1)
		if l.HasTurn() {
			break
		}
		if _, err := l.doorbell.Read(make([]byte, 64)); err != nil {
			return false
		}
	}
	return true
}

// HandBack gives the guest its turn.
func (l *Link) HandBack() {
	l.state.turn.Store(guestSide)
	if l.state.asleep[guestSide].Swap(0) != 0 {
		_, _ = l.doorbell.Write([]byte{0}) // Sleep notices a guest that has gone.
	}
}
