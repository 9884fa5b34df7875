package probe

import (
	"fmt"

	"github.com/nmsim/nmsim/bus/spi"
	"github.com/nmsim/nmsim/registers"
)

// links has the rules of the boards' bridges and of the I2C slave. They come last, since a bridge may take badly to them.
var links = []Experiment{
	{
		Assumption: registers.BrainCardVersion,
		only:       func(t *Target) bool { return t.SPI != nil && t.Board.NoFPGA },
		onWire: func(t *Target) (Reading, error) {
			return Reading{"version", fmt.Sprint(spi.Version), fmt.Sprint(t.Port.Read(registers.POWERSAVE))}, nil
		},
	},
	{
		Assumption: registers.MISOLow,
		only:       hasSPI,
		script:     "read MAXIF == _", // A bridge might repeat the last word that it read.
		onWire: func(t *Target) (Reading, error) {
			frame := writeOneWord(registers.MAXIF, 0x12, 0x34)
			miso := make([]byte, len(frame))
			err := t.SPI(frame, miso)
			return Reading{"MISO", fmt.Sprintf("%X", make([]byte, len(frame))), fmt.Sprintf("%X", miso)}, err
		},
	},
	{
		Name: "select-ends-frame", Rule: "Chip select ends an SPI frame, whatever length its header gives.",
		only:   hasSPI,
		given:  threeBytes,
		script: toFirstNeuron,
		onWire: func(t *Target) (Reading, error) {
			frame := writeOneWord(registers.COMP, 0, 8, 0, 9)
			err := t.SPI(frame, make([]byte, len(frame)))
			return readWritten(t), err
		},
	},
	{
		Assumption: registers.I2CWordsRepeat,
		Rule:       "On I2C, each further word of a write repeats the command.",
		only:       hasI2C,
		given:      threeBytes,
		script:     toFirstNeuron,
		onWire: func(t *Target) (Reading, error) {
			// A slave may refuse the second word. The readings then show that, and the link is checked afterwards.
			_ = t.I2C([]byte{byte(registers.COMP), 0, 8, 0, 9}, nil)
			return readWritten(t), nil
		},
	},
	{
		Assumption: registers.I2CWordsRepeat,
		Name:       "i2c-reads-repeat", Rule: "On I2C, each further word of a read repeats the command.",
		only:   hasI2C,
		given:  threeBytes,
		script: toFirstNeuron,
		onWire: func(t *Target) (Reading, error) {
			var got [4]byte
			err := t.I2C([]byte{byte(registers.COMP)}, got[:])
			return Reading{"COMP", "0001 0002", fmt.Sprintf("%X %X", got[:2], got[2:])}, err
		},
	},
}

func hasSPI(t *Target) bool { return t.SPI != nil }
func hasI2C(t *Target) bool { return t.I2C != nil }

// writeOneWord is an SPI frame whose header announces a write of one word, whatever follows it.
func writeOneWord(a registers.Address, data ...byte) []byte {
	return append(spi.AppendHeader(nil, registers.Write, a, 1), data...)
}

// readWritten reads back the two components, 8 and 9, that were sent to the neuron at the pointer.
func readWritten(t *Target) Reading {
	t.Port.Write(registers.INDEXCOMP, 0)
	return Reading{"COMP", "8 9", fmt.Sprint(t.Port.Read(registers.COMP), t.Port.Read(registers.COMP))}
}
