//go:build unix

package arduino

import (
	"errors"
	"os"
	"sync/atomic"
	"time"
	"unsafe"

	"github.com/nmsim/nmsim/firmware/host/socket"
	"golang.org/x/sys/unix"
)

// The two sides of a mailbox.
const (
	sketchSide = iota
	nmsimSide
)

// shared is the memory that nmsim and the sketch both map. core/host.h has the same layout.
// All that follows the padding belongs to the side whose turn it is.
type shared struct {
	turn atomic.Uint32
	// A side sets its flag before it blocks on the doorbell, and the other then rings.
	asleep [2]atomic.Uint32
	// spins is how many nanoseconds a side watches turn before it blocks.
	spins uint32
	// breaks asks the sketch to stop in the debugger.
	breaks uint32
	_      [27]uint32 // keeps a side that spins off the cache lines that the other writes

	// The sketch may advance its own copy of the time up to the horizon without asking.
	now, nextChange, horizon uint64
	// expectsMore is set while --for, the stimulus or typed input keeps the run going.
	over, expectsMore           uint32
	forecastBytes, forecastMISO uint32
	requestsSize, repliesSize   uint32
	// These have the framing of package socket.
	requests [1 << 18]byte
	replies  [1 << 17]byte
}

// A mailbox carries requests and replies without a system call, while both sides have a processor.
type mailbox struct {
	*shared
	memory []byte
	// doorbell is a socket that wakes a side, and whose end shows that the other has gone.
	doorbell *os.File
	// theirs are the sketch's descriptors: its doorbell, and the memory.
	theirs []*os.File

	credit, restsLeft int
}

// Spinning only wastes time while the other side has no processor. So each turn that outlasts
// a spin costs credit, and with none left both sides block for a while before they try again.
const (
	spinTime    = 50 * time.Microsecond
	missCost    = 8
	firstCredit = 2 * missCost
	mostCredit  = 16 * missCost
	restTurns   = 500
)

func newMailbox(directory string) (*mailbox, error) {
	file, err := os.CreateTemp(directory, "mailbox")
	if err != nil {
		return nil, err
	}
	// Writing the zeros finds a full disk now, where a sparse file would fault later.
	const size = int(unsafe.Sizeof(shared{}))
	_, err = file.Write(make([]byte, size))
	m := &mailbox{theirs: []*os.File{nil, file}, credit: firstCredit}
	if err = errors.Join(err, os.Remove(file.Name())); err != nil {
		return nil, errors.Join(err, file.Close())
	}
	m.memory, err = unix.Mmap(int(file.Fd()), 0, size, unix.PROT_READ|unix.PROT_WRITE, unix.MAP_SHARED)
	if err != nil {
		return nil, errors.Join(err, file.Close())
	}
	m.shared = (*shared)(unsafe.Pointer(&m.memory[0]))
	sockets, err := unix.Socketpair(unix.AF_UNIX, unix.SOCK_STREAM, 0)
	if err != nil {
		return nil, errors.Join(err, file.Close(), unix.Munmap(m.memory))
	}
	unix.CloseOnExec(sockets[0])
	unix.CloseOnExec(sockets[1])
	m.doorbell, m.theirs[0] = os.NewFile(uintptr(sockets[0]), "doorbell"), os.NewFile(uintptr(sockets[1]), "doorbell")
	return m, nil
}

func (m *mailbox) closeTheirs() error { return errors.Join(m.theirs[0].Close(), m.theirs[1].Close()) }

func (m *mailbox) close() { _, _ = m.doorbell.Close(), unix.Munmap(m.memory) }

func (m *mailbox) isOurTurn() bool { return m.turn.Load() == nmsimSide }

// await waits for nmsim's turn, and reports false if the sketch has ended instead.
func (m *mailbox) await() bool {
	switch {
	case m.restsLeft > 0:
		m.restsLeft--
	case m.spin():
		m.credit = min(m.credit+1, mostCredit)
	default:
		m.credit -= missCost
	}
	if m.credit < 0 {
		m.credit, m.restsLeft = firstCredit, restTurns
	}
	for rings := make([]byte, 64); !m.isOurTurn(); {
		// A swap is a full barrier even under the race detector, where a store is not, and the ring could be lost.
		m.asleep[nmsimSide].Swap(1)
		if m.isOurTurn() {
			break
		}
		if _, err := m.doorbell.Read(rings); err != nil {
			return false
		}
	}
	return true
}

func (m *mailbox) spin() bool {
	const looksPerClockRead = 200
	for began := time.Now(); time.Since(began) < spinTime; {
		for range looksPerClockRead {
			if m.isOurTurn() {
				return true
			}
		}
	}
	return false
}

// handBack gives the sketch its turn.
func (m *mailbox) handBack() {
	m.spins = 0
	if m.restsLeft == 0 {
		m.spins = uint32(spinTime)
	}
	m.turn.Store(sketchSide)
	if m.asleep[sketchSide].Swap(0) != 0 {
		_, _ = m.doorbell.Write([]byte{0}) // await notices a sketch that has gone.
	}
}

var errOverwritten = errors.New("the sketch overwrote its link to the board; look for a write through a bad pointer or index")

// serve performs the requests that are waiting.
func (m *mailbox) serve(perform func(kind byte, body []byte) (status byte, reply []byte)) error {
	const headerSize = 3
	if int(m.requestsSize) > len(m.requests) || int(m.repliesSize) > len(m.replies) {
		return errOverwritten
	}
	replies := m.replies[:m.repliesSize]
	for rest := m.requests[:m.requestsSize]; len(rest) > 0; {
		if len(rest) < headerSize {
			return errOverwritten
		}
		kind, end := rest[0], headerSize+int(rest[1])<<8+int(rest[2])
		if end > len(rest) {
			return errOverwritten
		}
		status, reply := perform(kind&^socket.NoReply, rest[headerSize:end:end])
		if kind&socket.NoReply == 0 {
			replies = append(append(replies, status, byte(len(reply)>>8), byte(len(reply))), reply...)
		}
		rest = rest[end:]
	}
	m.requestsSize, m.repliesSize = 0, uint32(len(replies))
	return nil
}
