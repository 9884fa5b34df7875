package i2c

import "github.com/nmsim/nmsim/registers"

// A Message is one Send or Receive, for a probe that draws the wires.
type Message struct {
	Address      uint16
	IsRead       bool
	Acknowledged bool
	Data         []byte // empty unless the address was acknowledged
	Speed        registers.Frequency
	Joint        Joint
}

// A Joint is how a message follows the one before. It makes no difference to the slave.
type Joint uint8

// The joints.
const (
	AfterStop Joint = iota
	RepeatedStart
	// SameMessage is for a host that receives one message in several calls.
	SameMessage
)

// Join says how the next message follows the last. The default is [AfterStop].
func (s *Slave) Join(how Joint) { s.joint = how }

// show delivers a message with the probe taken off, and then tells the probe of it. That
// leaves a single test in Send and Receive for a slave that has none.
func (s *Slave) show(m Message, deliver func(address uint16, message []byte) error) error {
	probe := s.Probe
	s.Probe = nil
	err := deliver(m.Address, m.Data)
	m.Acknowledged, m.Speed, m.Joint = err == nil, s.speed, s.joint
	if err != nil {
		m.Data = nil
	}
	s.Probe, s.joint = probe, AfterStop
	probe(m)
	return err
}
