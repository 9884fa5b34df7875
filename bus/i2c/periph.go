package i2c

import (
	"errors"
	"fmt"
	"sync"

	"github.com/nmsim/nmsim/registers"
	"periph.io/x/conn/v3/i2c"
	"periph.io/x/conn/v3/physic"
)

var _ i2c.BusCloser = (*Bus)(nil)

// maxMessage is the most bytes that Linux's i2c-dev takes in one direction.
const maxMessage = 8192

var errClosed = errors.New("i2c: the bus is closed")

// A Bus adapts a [Slave] to periph.io's bus interface. Like periph.io's Linux bus, it refuses invalid
// calls, and its own methods are safe for concurrent use.
type Bus struct {
	*Slave
	// SkipsEmptyTx makes a Tx with no bytes succeed without a message, as periph.io's
	// Linux bus does. Otherwise it probes the address.
	SkipsEmptyTx bool

	mu     sync.Mutex
	closed bool
}

// NewBus makes a bus with the slave on it.
func NewBus(s *Slave) *Bus { return &Bus{Slave: s} }

// Tx is [Slave.Exchange], within the limits of Linux.
func (b *Bus) Tx(address uint16, w, r []byte) error {
	b.mu.Lock()
	defer b.mu.Unlock()
	var err error
	switch {
	case address > 0x7F:
		err = errors.New("i2c: an address has more than 7 bits")
	case len(w) == 0 && len(r) == 0 && b.SkipsEmptyTx:
		return nil
	case b.closed:
		err = errClosed
	case max(len(w), len(r)) > maxMessage:
		err = fmt.Errorf("i2c: a message has more than the %d bytes that Linux takes", maxMessage)
	default:
		return b.Exchange(address, w, r)
	}
	// The driver may ignore the error, and its traffic is lost either way.
	b.Report.About(err.Error()).Reportf("bad-transfer", "%v", err)
	return err
}

// SetSpeed changes the bus's clock.
func (b *Bus) SetSpeed(speed physic.Frequency) error {
	if speed < physic.KiloHertz || speed > 100*physic.MegaHertz {
		return fmt.Errorf("i2c: a speed of %v is not from 1kHz to 100MHz", speed)
	}
	b.mu.Lock()
	defer b.mu.Unlock()
	return b.SetClock(registers.Frequency(speed / physic.Hertz))
}

// Close makes the bus unusable, until [Bus.Reopen]. The chip keeps its state.
func (b *Bus) Close() error {
	b.mu.Lock()
	defer b.mu.Unlock()
	if b.closed {
		return errClosed
	}
	b.closed = true
	return nil
}

// Reopen undoes Close, as for a program that starts again on the same board.
func (b *Bus) Reopen() {
	b.mu.Lock()
	defer b.mu.Unlock()
	b.closed = false
}

func (b *Bus) String() string { return "nmsim " + b.part.Name }
