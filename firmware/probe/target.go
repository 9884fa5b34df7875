package probe

import (
	"github.com/nmsim/nmsim/bus"
	"github.com/nmsim/nmsim/registers"
	"periph.io/x/conn/v3"
	"periph.io/x/conn/v3/i2c"
)

// A Target is the board to probe. Only Port, and Board's Part and Chips, are required.
type Target struct {
	Port  registers.Port
	Board bus.Board
	// Reset pulses G_RESET_, and returns when the chip is ready. It is nil if the link cannot do that.
	Reset func()
	// SPI or I2C is the link under Port, for the experiments on the link itself.
	SPI conn.Conn
	I2C i2c.Bus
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
