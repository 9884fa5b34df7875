// Package i2c is the CM1K's I2C slave, and a host's master for it. Both stand on
// periph.io's interfaces: a Go driver can take a [Slave] in place of a bus, and
// a [Master] can take a real bus.
//
// A write is the register, the high byte and the low byte. A read is a write of
// the register alone and then, after a repeated start or a stop, two bytes, high
// first. The manual says low first; the drivers of real boards do not.
package i2c

import (
	"errors"
	"fmt"

	"github.com/nmsim/nmsim/bus"
	"github.com/nmsim/nmsim/registers"
	"periph.io/x/conn/v3/i2c"
	"periph.io/x/conn/v3/physic"
)

// The slave's address, and the bus's two speeds.
const (
	Address       = 0x4A
	StandardSpeed = 100 * registers.KHz
	FastSpeed     = 400 * registers.KHz
)

// ErrNoAcknowledge reports that nothing answered at an address.
var ErrNoAcknowledge = errors.New("i2c: no acknowledge")

// A Slave is the chip's side of the bus.
type Slave struct {
	// Report takes the link's findings. It may be nil.
	Report registers.Reporter
	// Absent acknowledges nothing, as with no board.
	Absent bool
	// Link keeps the time that the bits take.
	Link bus.Link

	part     registers.Part
	target   registers.Port
	register registers.Address
	frames   uint64

	acknowledged bool
}

var _ i2c.BusCloser = (*Slave)(nil)

// NewSlave makes the slave of the chip behind target. Only a CM1K's answers.
func NewSlave(part registers.Part, target registers.Port) *Slave {
	s := &Slave{part: part, target: target}
	s.Link.SetSpeed(StandardSpeed)
	return s
}

// Frames counts the messages begun.
func (s *Slave) Frames() uint64 { return s.frames }

// Acknowledged reports whether the chip has answered to its address, if only for a probe.
func (s *Slave) Acknowledged() bool { return s.acknowledged }

// A byte is followed by its acknowledge; a message also has a start, and a stop or a repeated start.
const bitsPerByte, framingBits = 9, 2

func (s *Slave) start(address uint16, bytes int) error {
	s.frames++
	s.Link.Carry(framingBits + bitsPerByte)
	switch {
	case s.Absent:
		return ErrNoAcknowledge
	case s.part != registers.CM1K:
		s.Report.Reportf("unknown-module", "nothing answers on I2C: only the cm1k has a slave (board %s), and this is %s", bus.CM1KI2C.Name, s.part.Name)
		return ErrNoAcknowledge
	case address != Address:
		// An empty message is how a bus is scanned.
		if bytes > 0 {
			s.Report.Reportf("unknown-module", "nothing answers at I2C address 0x%02X; the chip is at 0x%02X", address, Address)
		}
		return ErrNoAcknowledge
	case s.Link.Speed() > FastSpeed:
		s.Report.Reportf("link-too-fast", "I2C runs at %v, and the chip takes at most %v", s.Link.Speed(), FastSpeed)
	}
	s.acknowledged = true
	s.Link.Carry(bitsPerByte * bytes)
	return nil
}

// Send is one message to an address: a register, and then a word for each write.
func (s *Slave) Send(address uint16, message []byte) error {
	if err := s.start(address, len(message)); err != nil || len(message) == 0 {
		return err
	}
	s.register = registers.Address(message[0])
	words := message[1:]
	for ; len(words) >= 2; words = words[2:] {
		s.target.Write(s.register, uint16(words[0])<<8|uint16(words[1]))
	}
	if len(words) > 0 {
		s.Report.Reportf("i2c-cut", "a write to %s ended after a word's first byte, and was lost", s.register.Name(registers.Write))
	}
	return nil
}

// Receive is one message from an address: a read of the register last named, for each word.
func (s *Slave) Receive(address uint16, message []byte) error {
	if err := s.start(address, len(message)); err != nil {
		return err
	}
	for at := 0; at < len(message); at += 2 {
		word := s.target.Read(s.register)
		if copy(message[at:], []byte{byte(word >> 8), byte(word)}) == 1 {
			s.Report.Reportf("i2c-cut", "a read of %s ended after a word's high byte", s.register.Name(registers.Read))
		}
	}
	return nil
}

// Tx sends w and then, after a repeated start, receives r. Either may be empty.
func (s *Slave) Tx(address uint16, w, r []byte) error {
	if len(w) > 0 || len(r) == 0 {
		if err := s.Send(address, w); err != nil || len(r) == 0 {
			return err
		}
	}
	return s.Receive(address, r)
}

// SetSpeed changes the bus's clock.
func (s *Slave) SetSpeed(speed physic.Frequency) error {
	if speed < physic.Hertz {
		return fmt.Errorf("i2c: cannot run at %v", speed)
	}
	s.Link.SetSpeed(registers.Frequency(speed / physic.Hertz))
	return nil
}

// Close does nothing: the chip keeps its state.
func (s *Slave) Close() error { return nil }

func (s *Slave) String() string { return "nmsim " + s.part.Name }
