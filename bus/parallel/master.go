package parallel

import (
	"github.com/nmsim/nmsim/bus"
	"github.com/nmsim/nmsim/chip"
	"github.com/nmsim/nmsim/registers"
)

// longIdle is how many cycles of one idle period a probe sees. G_CLK stands still for the rest, so that
// a waveform is not filled with billions of empty cycles.
const longIdle = 100_000

// A Master drives the pins as a correct host does: it changes its lines on
// falling edges, waits for RDY, and holds DS through a run of components. It is
// a [registers.Port], a [registers.Timeline] and a [registers.Inspector].
type Master struct {
	Chip *Chip
	// Bypass receives the addresses that do not fit on REG. Each access takes one cycle of the pins. The
	// default is the chip, which ignores them.
	Bypass registers.Port
	// Probe, if set, is called with the lines at each clock edge. Edge 2n is the falling edge that starts
	// cycle n, and edge 2n+1 is the rising edge in its middle.
	Probe func(edge uint64, lines bus.Pins)

	drive, lines bus.Pins
	holding      bool // DS is still high after a Write COMP
}

// NewMaster makes a master for a chip's pins.
func NewMaster(c *Chip) *Master {
	return &Master{Chip: c, Bypass: c.Core, drive: bus.Resting, lines: c.Step(bus.Resting)}
}

func (m *Master) cycle(drive bus.Pins) {
	if m.Probe == nil {
		m.Chip.Step(drive)
		m.lines = m.Chip.Step(drive | bus.CLK)
		return
	}
	edge := 2 * m.Chip.cycles
	m.Probe(edge, m.Chip.Step(drive))
	m.lines = m.Chip.Step(drive | bus.CLK)
	m.Probe(edge+1, m.lines)
}

func (m *Master) strobe(op registers.Op, a registers.Address, data uint16) {
	if m.holding && (op != registers.Write || a != registers.COMP && a != registers.LCOMP) {
		m.wait()
	}
	m.drive = (bus.Resting | bus.Pins(a)<<bus.RegShift).With(bus.RWN, op == registers.Read)
	m.cycle(m.drive&^bus.DATA | bus.DS | bus.Pins(data))
	m.holding = op == registers.Write && a == registers.COMP
	if !m.holding {
		m.wait()
	}
}

func (m *Master) wait() {
	m.holding = false
	for !m.lines.High(bus.RDY) {
		m.cycle(m.drive)
	}
}

// wired reports whether REG can carry an address.
func (m *Master) wired(a registers.Address) bool {
	return a < 1<<m.Chip.Core.Part().RegLines
}

func (m *Master) Read(a registers.Address) uint16 {
	if !m.wired(a) {
		m.Pass(0)
		defer m.Pass(1)
		return m.Bypass.Read(a)
	}
	m.strobe(registers.Read, a, registers.Undriven)
	return m.lines.Data()
}

func (m *Master) Write(a registers.Address, value uint16) {
	if !m.wired(a) {
		m.Pass(0)
		m.Bypass.Write(a, value)
		m.Pass(1)
		return
	}
	m.strobe(registers.Write, a, value)
}

// ReadBytes is part of [registers.Port].
func (m *Master) ReadBytes(a registers.Address, into []byte) { registers.ReadEach(m, a, into) }

// WriteBytes is part of [registers.Port].
func (m *Master) WriteBytes(a registers.Address, values []byte) {
	if a != registers.COMP {
		registers.WriteEach(m, a, values)
		return
	}
	for _, v := range values {
		m.strobe(registers.Write, a, uint16(v))
	}
}

// Clock counts the datasheet's clocks. [Chip.Cycles] counts what elapsed on the pins.
func (m *Master) Clock() uint64 { return m.Chip.Core.Clock() }

// Idle lets clocks pass.
func (m *Master) Idle(clocks uint64) {
	before := m.Clock()
	m.Chip.Core.Idle(clocks)
	m.Pass(m.Clock() - before)
}

// Pass ends any run of components, and then lets cycles pass on the pins without advancing [Master.Clock].
func (m *Master) Pass(cycles uint64) {
	m.wait()
	var shown uint64
	if m.Probe != nil {
		shown = min(cycles, longIdle)
	}
	for range shown {
		m.cycle(m.drive)
	}
	m.Chip.cycles += cycles - shown
}

// Reset pulses G_RESET_, and waits for RDY.
func (m *Master) Reset() {
	m.wait()
	for range chip.ResetPulseClocks {
		m.cycle(m.drive &^ bus.ResetN)
	}
	m.wait()
}

// Status reads ID_ and UNC_.
func (m *Master) Status() registers.Status {
	switch {
	case m.holding:
		// The Write COMP under way releases both at the coming edge.
	case !m.lines.High(bus.IDN):
		return registers.Identified
	case !m.lines.High(bus.UNCN):
		return registers.Uncertain
	}
	return registers.Unknown
}

// Neuron is part of [registers.Inspector].
func (m *Master) Neuron(id int) (registers.Neuron, bool) { return m.Chip.Core.Neuron(id) }
