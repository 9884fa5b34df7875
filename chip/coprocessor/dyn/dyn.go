// Package dyn is the co-processor's registers as data, as package registers is
// the chip's. The co-processor is our own block: no real chip has it.
package dyn

import (
	"cmp"
	"strings"

	"github.com/nmsim/nmsim/registers"
)

// Module is the co-processor's number on a board's SPI bridge.
const Module registers.Module = 4

// The registers.
const (
	START = registers.Address(Module^registers.ModuleChip)<<8 + iota
	STATUS
	NID
	CAT
	OUT
	CLOCKS
	WIDTH
	LOGK
	TAU
	TIMEOUT
	MULT
	MODE
	NIDHI
)

// The values of DYN.MULT.
const (
	ClosedForm = iota
	Table1
	Exact
)

// The bits of DYN.MODE.
const (
	NoGainControl = 1 << iota
	NoNulling
)

// The co-processor's settings after reset, and its limits.
const (
	DefaultWidth   = 8
	DefaultLogK    = 6
	DefaultTau     = 8
	DefaultTimeout = 0xFFFF

	WidthUnit  = 1024 // DYN.WIDTH for g = g_sup
	MaxLogK    = 100
	MaxClocks  = 1 << 24 // the timeout that a DYN.TIMEOUT of 0 stands for
	MaxNeurons = 16384   // in context; finding g_sup compares every pair
)

// Flags is a value of DYN.STATUS.
type Flags uint16

// The bits of DYN.STATUS.
const (
	Busy Flags = 1 << iota
	Done
	TimedOut
	Unsure
	Nothing
	BadSetting
	TooMany
)

// Has reports whether any of those bits is set.
func (f Flags) Has(those Flags) bool { return f&those != 0 }

func (f Flags) String() string {
	var words []string
	for bit, word := range []string{"busy", "done", "timed out", "unsure", "nothing to run on", "bad setting", "too many neurons"} {
		if f>>bit&1 != 0 {
			words = append(words, word)
		}
	}
	if words == nil {
		return "idle"
	}
	return strings.Join(words, ", ")
}

// Format writes a register's value as people write it.
func Format(a registers.Address, value uint16) string {
	like := map[registers.Address]registers.Address{CAT: registers.CAT, STATUS: registers.NSR}
	return registers.Format(cmp.Or(like[a], a), value)
}

// Decode says what a value means, or nothing where the number says it all.
func Decode(op registers.Op, a registers.Address, value uint16) string {
	switch {
	case a == CAT:
		return registers.Decode(op, registers.CAT, value)
	case a == STATUS && op == registers.Read && value != registers.Undriven:
		return Flags(value).String()
	}
	return ""
}

// All lists the registers. It must not be changed.
func All() registers.Table { return table }

const readWrite = registers.Read | registers.Write

var table = registers.Table{
	{
		Name: "DYN.START", Address: START, Normal: registers.Write, SR: registers.Write,
		Summary: "Begins a run from the last complete vector, on the committed neurons in context; abandons one under way",
	},
	{
		Name: "DYN.STATUS", Address: STATUS, Normal: registers.Read, SR: registers.Read, AfterReset: "0",
		Summary: "The state of the last run",
		Fields: []registers.Field{
			{Bits: "0", Meaning: "busy"},
			{Bits: "1", Meaning: "done: the run has ended, in any way"},
			{Bits: "2", Meaning: "timed out"},
			{Bits: "3", Meaning: "unsure: it began on a border, stopped far from every prototype, or found one that two categories share"},
			{Bits: "4", Meaning: "nothing to run on: no vector, no neuron in context, or bit 5 or 6"},
			{Bits: "5", Meaning: "a setting is out of range"},
			{Bits: "6", Meaning: "over 16,384 neurons are in context"},
		},
	},
	{
		Name: "DYN.NID", Address: NID, Normal: registers.Read, SR: registers.Read, AfterReset: "0",
		Summary: "The low 16 bits of the winner's identifier; 0 with none, or while busy",
	},
	{
		Name: "DYN.CAT", Address: CAT, Normal: registers.Read, SR: registers.Read, AfterReset: "0xFFFF",
		Summary: "The winner's CAT word; 0xFFFF with none, or while busy",
	},
	{
		Name: "DYN.OUT", Address: OUT, Normal: registers.Read, SR: registers.Read, AfterReset: "0xFFFF",
		Summary: "The final state, one byte a read; 0xFFFF past its end, or while busy",
	},
	{
		Name: "DYN.CLOCKS", Address: CLOCKS, Normal: registers.Read, SR: registers.Read, AfterReset: "0",
		Summary: "The last run's length in clocks, or its length so far; saturates at 0xFFFF",
	},
	{
		Name: "DYN.WIDTH", Address: WIDTH, Normal: readWrite, SR: readWrite, KeepsLastWrite: true, AfterReset: "8",
		Summary: "The RBFs' width g, in 1024ths of g_sup; at least 1",
	},
	{
		Name: "DYN.LOGK", Address: LOGK, Normal: readWrite, SR: readWrite, KeepsLastWrite: true, AfterReset: "6",
		Summary: "With gain control off, the gain K is 10 to this power, per second; at most 100",
	},
	{
		Name: "DYN.TAU", Address: TAU, Normal: readWrite, SR: readWrite, KeepsLastWrite: true, AfterReset: "8",
		Summary: "With gain control on, the time constant in clocks; at least 1",
	},
	{
		Name: "DYN.TIMEOUT", Address: TIMEOUT, Normal: readWrite, SR: readWrite, KeepsLastWrite: true, AfterReset: "0xFFFF",
		Summary: "The clocks after which a run is cut off; 0 stands for 16,777,216",
	},
	{
		Name: "DYN.MULT", Address: MULT, Normal: readWrite, SR: readWrite, KeepsLastWrite: true, AfterReset: "0",
		Summary: "The multiplier: 0 for the closed-form MLP, 1 for the paper's Table 1, 2 for exact products",
	},
	{
		Name: "DYN.MODE", Address: MODE, Normal: readWrite, SR: readWrite, KeepsLastWrite: true, AfterReset: "0",
		Summary: "Switches off what the paper's network lacks",
		Fields:  []registers.Field{{Bits: "0", Meaning: "gain control off: the paper's own clock"}, {Bits: "1", Meaning: "offset nulling off"}},
	},
	{
		Name: "DYN.NIDHI", Address: NIDHI, Normal: registers.Read, SR: registers.Read, AfterReset: "0",
		Summary: "Bits 23:16 of the winner's identifier",
	},
}
