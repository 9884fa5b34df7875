package i2c

import (
	"fmt"

	"github.com/nmsim/nmsim/registers"
)

// An Adapter writes to an address and then reads from it, as periph.io's buses do.
type Adapter interface {
	Tx(address uint16, w, r []byte) error
}

// A Master is a [registers.Port] over a bus with a CM1K on it, real or simulated.
// It sends one word a transfer, which is all that the manual describes.
type Master struct {
	bus    Adapter
	buffer [3]byte
	err    error
}

// NewMaster returns a master that uses bus.
func NewMaster(bus Adapter) *Master { return &Master{bus: bus} }

// Err returns the link's first failure.
func (m *Master) Err() error { return m.err }

func (m *Master) transfer(a registers.Address, w, r []byte) {
	switch {
	case m.err != nil:
	case a.Module() != registers.ModuleChip:
		m.err = fmt.Errorf("i2c: module %d has no address on this bus", a.Module())
	default:
		m.err = m.bus.Tx(Address, w, r)
	}
}

func (m *Master) Read(a registers.Address) uint16 {
	m.buffer[0] = a.Offset()
	m.transfer(a, m.buffer[:1], m.buffer[1:])
	if m.err != nil {
		return registers.Undriven
	}
	return uint16(m.buffer[1])<<8 | uint16(m.buffer[2])
}

func (m *Master) Write(a registers.Address, value uint16) {
	m.buffer = [...]byte{a.Offset(), byte(value >> 8), byte(value)}
	m.transfer(a, m.buffer[:], nil)
}

// ReadBytes is part of [registers.Port].
func (m *Master) ReadBytes(a registers.Address, into []byte) { registers.ReadEach(m, a, into) }

// WriteBytes is part of [registers.Port].
func (m *Master) WriteBytes(a registers.Address, values []byte) { registers.WriteEach(m, a, values) }
