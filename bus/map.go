package bus

import "github.com/nmsim/nmsim/registers"

// A Map is a [registers.Port] that routes each access to its module's port. An access to a module that
// is not in the map goes to the chip, which ignores it.
type Map struct {
	ports [256]registers.Port // by the high byte of an address
	// link is the chip's port, if it can fail. A script asks after every line.
	link interface{ Err() error }
}

// NewMap makes a map that has only the chip.
func NewMap(chip registers.Port) *Map { return new(Map).With(registers.ModuleChip, chip) }

// With returns a copy of the map in which a module is reached through that port.
func (m *Map) With(module registers.Module, port registers.Port) *Map {
	changed := *m
	changed.ports[registers.At(module, 0)>>8] = port
	changed.link, _ = changed.ports[0].(interface{ Err() error })
	return &changed
}

// Has reports whether the map has a port for a module.
func (m *Map) Has(module registers.Module) bool { return m.ports[registers.At(module, 0)>>8] != nil }

func (m *Map) portOf(a registers.Address) registers.Port {
	if port := m.ports[a>>8]; port != nil {
		return port
	}
	return m.ports[0]
}

func (m *Map) Read(a registers.Address) uint16 { return m.portOf(a).Read(a) }

func (m *Map) Write(a registers.Address, value uint16) { m.portOf(a).Write(a, value) }

// ReadBytes is part of [registers.Port].
func (m *Map) ReadBytes(a registers.Address, into []byte) { m.portOf(a).ReadBytes(a, into) }

// WriteBytes is part of [registers.Port].
func (m *Map) WriteBytes(a registers.Address, values []byte) { m.portOf(a).WriteBytes(a, values) }

// Err returns the first failure of the link to the chip.
func (m *Map) Err() error {
	if m.link == nil {
		return nil
	}
	return m.link.Err()
}
