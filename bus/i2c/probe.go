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

// show tells the probe of a message that has ended, and passes its error on.
func (s *Slave) show(address uint16, isRead bool, data []byte, err error) error {
	if s.Probe != nil {
		if err != nil {
			data = nil
		}
		s.Probe(Message{Address: address, IsRead: isRead, Acknowledged: err == nil, Data: data, Speed: s.speed, Joint: s.joint})
	}
	s.joint = AfterStop
	return err
}
