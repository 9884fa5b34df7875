package probe

import (
	"github.com/nmsim/nmsim/bus"
	"github.com/nmsim/nmsim/firmware/device"
	"github.com/nmsim/nmsim/firmware/rig"
	"github.com/nmsim/nmsim/registers"
)

// A Target is the board to probe. Only Port, and Board's Part and Chips, are required.
type Target struct {
	Port  registers.Port
	Board bus.Board
	// Reset pulses G_RESET_, and returns when the chip is ready. It is nil if the link cannot do that.
	Reset func()
	// SPI or I2C is the link under Port, for the experiments on the link itself.
	SPI, I2C device.Link
}

// On returns the target for a real board, whose neurons must have been borrowed.
func On(d *device.Device) Target {
	t := Target{Port: d.Port(), Board: d.Config.Board}
	t.Board.Part, t.Board.Chips = d.Part, d.Chips
	if d.Config.Via == rig.I2C {
		t.I2C = d.Tx
	} else {
		t.SPI = d.Tx
	}
	if d.CanReset() {
		t.Reset = func() { device.PulseReset(t.Port) }
	}
	return t
}

func (t *Target) neurons() int { return t.Board.Part.Neurons * t.Board.Chips }

// wordByWord sends each command on its own, so that no experiment depends on how a bridge handles bursts.
type wordByWord struct{ registers.Port }

func (p wordByWord) ReadBytes(a registers.Address, into []byte)    { registers.ReadEach(p, a, into) }
func (p wordByWord) WriteBytes(a registers.Address, values []byte) { registers.WriteEach(p, a, values) }
func (p wordByWord) Err() error                                    { return registers.Err(p.Port) }

// resetOnly is the timeline of a link, which counts no clocks.
type resetOnly func()

func (resetOnly) Clock() uint64 { return 0 }
func (resetOnly) Idle(uint64)   {}
func (r resetOnly) Reset()      { r() }
