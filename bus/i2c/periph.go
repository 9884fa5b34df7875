package i2c

import (
	"errors"
	"fmt"
	"sync"

	"github.com/nmsim/nmsim/registers"
	"periph.io/x/conn/v3/i2c"
	"periph.io/x/conn/v3/physic"
)

var _ i2c.BusCloser = (*Slave)(nil)

// maxMessage is the most bytes that Linux's i2c-dev takes in one direction.
const maxMessage = 8192

var errClosed = errors.New("i2c: the bus is closed")

// periphBus is the state of a Slave as a periph.io bus. It refuses what
// periph.io's Linux bus refuses, and is as safe for concurrent use.
type periphBus struct {
	sync.Mutex
	closed bool
}

// Tx is [Slave.Exchange], within the limits of Linux.
func (s *Slave) Tx(address uint16, w, r []byte) error {
	s.periph.Lock()
	defer s.periph.Unlock()
	var err error
	switch {
	case address > 0x7F:
		err = errors.New("i2c: an address has more than 7 bits")
	case len(w) == 0 && len(r) == 0 && s.SkipsEmptyTx:
		return nil
	case s.periph.closed:
		err = errClosed
	case max(len(w), len(r)) > maxMessage:
		err = fmt.Errorf("i2c: a message has more than the %d bytes that Linux takes", maxMessage)
	default:
		return s.Exchange(address, w, r)
	}
	// The driver may ignore the error, and its traffic is lost either way.
	s.Report.About(err.Error()).Reportf("bad-transfer", "%v", err)
	return err
}

// SetSpeed changes the bus's clock.
func (s *Slave) SetSpeed(speed physic.Frequency) error {
	if speed < physic.KiloHertz || speed > 100*physic.MegaHertz {
		return fmt.Errorf("i2c: a speed of %v is not from 1kHz to 100MHz", speed)
	}
	s.periph.Lock()
	defer s.periph.Unlock()
	return s.SetClock(registers.Frequency(speed / physic.Hertz))
}

// Close makes the bus unusable, until [Slave.Reopen]. The chip keeps its state.
func (s *Slave) Close() error {
	s.periph.Lock()
	defer s.periph.Unlock()
	if s.periph.closed {
		return errClosed
	}
	s.periph.closed = true
	return nil
}

// Reopen undoes Close, as for a program that starts again on the same board.
func (s *Slave) Reopen() {
	s.periph.Lock()
	defer s.periph.Unlock()
	s.periph.closed = false
}

func (s *Slave) String() string { return "nmsim " + s.part.Name }
