package registers

// A Port accesses registers. It is the chip itself, or a master on one of its buses. ReadBytes and
// WriteBytes send a burst: one command per byte, all on the same register. ReadBytes keeps the low byte
// of each value.
//
// A port whose link can fail also has a method Err() error; see [Err].
type Port interface {
	Read(a Address) uint16
	Write(a Address, value uint16)
	ReadBytes(a Address, into []byte)
	WriteBytes(a Address, values []byte)
}

// A Timeline counts the datasheet's clocks, and lets them pass.
type Timeline interface {
	Clock() uint64
	Idle(clocks uint64)
	// Reset pulses G_RESET_.
	Reset()
}

// An Inspector reads the chip's internal state, without using clocks or changing anything.
type Inspector interface {
	Status() Status
	// Neuron takes an identifier, from 1. It reports false outside the chain.
	Neuron(id int) (Neuron, bool)
}

// Err returns the first failure of p's link, or nil. After a failure, reads give
// [Undriven] and writes are lost, so one check after a run of commands is enough.
func Err(p Port) error {
	if link, ok := p.(interface{ Err() error }); ok {
		return link.Err()
	}
	return nil
}

// Broadcast sends a vector: Write COMP for each component but the last, and
// Write LCOMP for that one. An empty vector sends nothing.
func Broadcast(p Port, vector []byte) {
	if last := len(vector) - 1; last >= 0 {
		p.WriteBytes(COMP, vector[:last])
		p.Write(LCOMP, uint16(vector[last]))
	}
}

// ReadEach is ReadBytes for a port that has no faster way than one Read a byte.
func ReadEach(p Port, a Address, into []byte) {
	for i := range into {
		into[i] = byte(p.Read(a))
	}
}

// WriteEach is WriteBytes for a port that has no faster way than one Write a byte.
func WriteEach(p Port, a Address, values []byte) {
	for _, v := range values {
		p.Write(a, uint16(v))
	}
}
