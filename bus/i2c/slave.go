// Package i2c implements the CM1K's I2C slave, and a host's master for it. Both use
// periph.io's interfaces: a Go driver can take a [Bus] in place of a real one, and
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
)

// The slave's address, and the bus's two speeds.
const (
	Address       = 0x4A
	StandardSpeed = 100 * registers.KHz
	FastSpeed     = 400 * registers.KHz
)

// Name is what reports call the device at an address.
func Name(address uint16) string { return fmt.Sprintf("I2C address 0x%02X", address) }

// ErrNoAcknowledge reports that nothing answered at an address.
var ErrNoAcknowledge = errors.New("i2c: no acknowledge")

// A Slave is the chip's side of the bus.
type Slave struct {
	// Report receives the link's findings. It may be nil.
	Report registers.Reporter
	// Absent simulates a missing board: nothing is acknowledged.
	Absent bool
	// OnOther is told of each message to an address that is not the chip's. It may be nil.
	OnOther func(address uint16, bytes int)
	// Probe is told of each message as it ends, and must not keep its bytes. It may be nil.
	Probe func(Message)

	part     registers.Part
	target   registers.Port
	others   map[uint16]Device
	register registers.Address
	frames   uint64
	subjects bus.Subjects
	clock    *bus.Clock
	speed    registers.Frequency
	joint    Joint

	addressed bool
	// awaitsRead is set after a message that only named a register.
	awaitsRead    bool
	registerNamed bool
	// scanning is set from a probe of another address until the next message that is no probe.
	scanning bool
	// probedSeveral is set once a probe of another address has been followed by a second address. One alone may be a driver's wrong one.
	probedSeveral bool
	lastProbed    *uint16
}

// A Device is another one on the bus, which acknowledges every message to its address.
type Device interface {
	Send(message []byte)
	Receive(message []byte)
}

// Attach puts another device on the bus.
func (s *Slave) Attach(address uint16, device Device) { s.others[address] = device }

// Acknowledges reports whether something answers at an address. It sends nothing.
func (s *Slave) Acknowledges(address uint16) bool {
	return !s.Absent && (s.part.I2C && address == Address || s.others[address] != nil)
}

// NewSlave returns the slave for the chip behind target. It only answers if the part is a CM1K.
func NewSlave(part registers.Part, target registers.Port, clock *bus.Clock) *Slave {
	return &Slave{part: part, target: target, clock: clock, speed: StandardSpeed, others: map[uint16]Device{}}
}

// Speed returns the frequency of the bus's clock.
func (s *Slave) Speed() registers.Frequency { return s.speed }

// Frames counts the messages begun.
func (s *Slave) Frames() uint64 { return s.frames }

// WasAddressed reports whether the host has sent to the address of a chip that has a slave, even an absent one.
func (s *Slave) WasAddressed() bool { return s.addressed }

// AwaitsRead reports whether the last message to the chip only named a register.
func (s *Slave) AwaitsRead() bool { return s.awaitsRead }

// Finish reports a register that was named, and then neither written nor read. Call it when the host has finished.
func (s *Slave) Finish() {
	if s.awaitsRead {
		s.aboutRegister(registers.Write).Reportf("i2c-cut", "a message named %s, but no value or read followed, so it did nothing", bus.Name(s.register, registers.Write))
	}
	s.awaitsRead = false
}

// FoundByScan reports whether the host has probed several addresses, and the chip has answered to its own.
func (s *Slave) FoundByScan() bool { return s.addressed && !s.Absent && s.scanning && s.probedSeveral }

const (
	// BitsPerByte includes the acknowledge that follows a byte.
	BitsPerByte = 9
	// FramingBits are a message's start, and its stop or repeated start.
	FramingBits = 2
)

// start addresses a message. A probe is one that a bus scan would send.
func (s *Slave) start(address uint16, bytes int, probe bool) error {
	s.frames++
	s.clock.Carry(FramingBits+BitsPerByte, s.speed)
	if s.Absent || !s.part.I2C || address != Address {
		s.missChip(address, bytes, probe)
	}
	s.addressed = s.addressed || s.part.I2C && address == Address
	s.probedSeveral = s.probedSeveral || s.scanning && address == Address
	if !s.Acknowledges(address) {
		return ErrNoAcknowledge
	}
	if address == Address && s.speed > FastSpeed {
		s.Report.About("I2C").Reportf("link-too-fast", "I2C runs at %v, and the chip takes at most %v", s.speed, FastSpeed)
	}
	s.clock.Carry(BitsPerByte*bytes, s.speed)
	return nil
}

// missChip is for a message that does not reach the chip. One to another address is another device's, and no mistake.
func (s *Slave) missChip(address uint16, bytes int, probe bool) {
	s.scanning = probe
	if probe {
		s.probedSeveral, s.lastProbed = s.probedSeveral || s.lastProbed != nil && *s.lastProbed != address, &address
	}
	switch {
	case s.Absent:
		s.Report.Missed("I2C was used, and the fault no-board has taken the board away")
	case address == Address:
		why := fmt.Sprintf("nothing answers at I2C address 0x%02X: only the cm1k has a slave (board %s), and this is %s", Address, bus.CM1KI2C.Name, s.part.Name)
		s.Report.Missed("%s", why)
		if !probe {
			s.Report.About("I2C").Reportf("unknown-module", "%s", why)
		}
	case !s.part.I2C:
		s.Report.Missed("I2C was used for other devices")
	case probe:
		s.Report.Missed("other I2C addresses were probed, and the chip is at 0x%02X", Address)
	default:
		s.Report.Missed("I2C address 0x%02X was used, and the chip is at 0x%02X", address, Address)
	}
	if address != Address && !probe && s.OnOther != nil {
		s.OnOther(address, bytes)
	}
}

func (s *Slave) aboutRegister(op registers.Op) registers.Reporter {
	return s.subjects.About(s.Report, op.String()+" "+bus.Name(s.register, op))
}

func (s *Slave) markRepeats(words []byte) {
	if len(words) > 2 {
		s.Report.Assume(registers.I2CWordsRepeat)
	}
}

// Send delivers one write message: a register's address, followed by one word for each write to it.
func (s *Slave) Send(address uint16, message []byte) error {
	if s.Probe != nil {
		return s.show(Message{Address: address, Data: message}, s.Send)
	}
	if err := s.start(address, len(message), len(message) == 0); err != nil || len(message) == 0 {
		return err
	}
	if other := s.others[address]; other != nil {
		other.Send(message)
		return nil
	}
	register, words := registers.Address(message[0]), message[1:]
	if register != s.register {
		s.Finish()
	}
	s.register, s.registerNamed, s.scanning, s.awaitsRead = register, true, false, len(words) == 0
	s.markRepeats(words)
	for ; len(words) >= 2; words = words[2:] {
		s.target.Write(s.register, uint16(words[0])<<8|uint16(words[1]))
	}
	if len(words) > 0 {
		s.aboutRegister(registers.Write).Reportf("i2c-cut", "a write to %s ended after a word's first byte, and was lost", bus.Name(s.register, registers.Write))
	}
	return nil
}

// Receive delivers one read message. Each word is a read of the register that the last Send named.
func (s *Slave) Receive(address uint16, message []byte) error {
	if s.Probe != nil {
		return s.show(Message{Address: address, IsRead: true, Data: message}, s.Receive)
	}
	// Scanners probe some or all addresses by reading one byte.
	other := s.others[address]
	probe := len(message) <= 1 && (address != Address && (other == nil || s.scanning) || address == Address && (s.scanning || !s.registerNamed))
	if err := s.start(address, len(message), probe); err != nil {
		return err
	}
	if other != nil {
		other.Receive(message)
		return nil
	}
	if probe && !s.registerNamed {
		copy(message, []byte{0xFF})
		return nil
	}
	s.awaitsRead = false
	s.markRepeats(message)
	for at := 0; at < len(message); at += 2 {
		word := s.target.Read(s.register)
		if copy(message[at:], []byte{byte(word >> 8), byte(word)}) == 1 && !probe {
			s.aboutRegister(registers.Read).Reportf("i2c-cut", "a read of %s ended after a word's high byte", bus.Name(s.register, registers.Read))
		}
	}
	return nil
}

// Exchange sends w and then, after a repeated start, receives r. Either may be
// empty, and if both are it probes the address.
func (s *Slave) Exchange(address uint16, w, r []byte) error {
	if len(w) > 0 || len(r) == 0 {
		if err := s.Send(address, w); err != nil || len(r) == 0 {
			return err
		}
		s.Join(RepeatedStart)
	}
	return s.Receive(address, r)
}

// SetClock changes the bus's clock.
func (s *Slave) SetClock(speed registers.Frequency) error {
	if speed == 0 {
		return errors.New("i2c: cannot run at 0 Hz")
	}
	s.speed = speed
	return nil
}
