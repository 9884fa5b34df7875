// Package bus holds what the chip's interfaces share: the pins as a value, the boards, the simulated
// clock, and the map of modules. docs/buses.md describes each interface.
package bus

// Pins is the level of every line of the parallel bus. A name ending in N is
// active low, and is written with a final underscore in the datasheet.
//
//	           +-----------+
//	   G_CLK ->|           |<> DATA 15:0
//	G_RESET_ ->|           |-> RDY
//	     CS_ ->|  NeuroMem |-> ID_
//	      DS ->|           |-> UNC_
//	     RW_ ->|           |
//	 REG 4:0 ->|           |
//	     DCI ->|           |-> DCO
//	           +-----------+
type Pins uint32

// The lines.
const (
	DATA Pins = 0xFFFF // open collector: all ones when nobody drives
	REG  Pins = 0x1F << RegShift

	CLK    Pins = 1 << 21
	ResetN Pins = 1 << 22
	CSN    Pins = 1 << 23
	DS     Pins = 1 << 24
	RWN    Pins = 1 << 25 // high to read

	RDY  Pins = 1 << 26
	IDN  Pins = 1 << 27
	UNCN Pins = 1 << 28
	DCI  Pins = 1 << 29 // tied high on the first chip
	DCO  Pins = 1 << 30 // of the last chip

	// RegShift is the place of REG's lowest line.
	RegShift = 16
	// HostLines are those that only the host drives.
	HostLines = REG | CLK | ResetN | CSN | DS | RWN
	// Resting is what a host drives when it has selected the chip and sends no command.
	Resting = DATA | ResetN | RWN
)

// High reports whether any of those lines is high.
func (p Pins) High(lines Pins) bool { return p&lines != 0 }

// Data is the word on DATA.
func (p Pins) Data() uint16 { return uint16(p) }

// Reg is the address on REG.
func (p Pins) Reg() uint8 { return uint8(p & REG >> RegShift) }

// With sets lines to a level.
func (p Pins) With(lines Pins, high bool) Pins {
	if high {
		return p | lines
	}
	return p &^ lines
}

// A Signal is a line, or a vector of them, under the datasheet's name.
type Signal struct {
	Name  string
	Lines Pins
}

// Signals lists the bus of a part with that many REG lines, in the order of a timing diagram.
func Signals(regLines int) []Signal {
	return []Signal{
		{"G_CLK", CLK}, {"G_RESET_", ResetN}, {"CS_", CSN}, {"DS", DS}, {"RW_", RWN},
		{"REG", (1<<regLines - 1) << RegShift}, {"DATA", DATA},
		{"RDY", RDY}, {"ID_", IDN}, {"UNC_", UNCN}, {"DCI", DCI}, {"DCO", DCO},
	}
}
