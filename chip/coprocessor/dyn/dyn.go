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
	MaxNeurons = 1 << 17 // in context; on unstructured data, finding g_sup compares every pair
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
	return cmp.Or(strings.Join(words, ", "), "idle")
}

// Format is [registers.Format] for the co-processor's registers.
func Format(a registers.Address, value uint16) string {
	like := map[registers.Address]registers.Address{CAT: registers.CAT, STATUS: registers.NSR}
	return registers.Format(cmp.Or(like[a], a), value)
}

// Decode is [registers.Decode] for the co-processor's registers.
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

// output describes a read-only register. The chip's mode does not affect the co-processor.
func output(name string, a registers.Address, afterReset, summary string, fields ...registers.Field) registers.Register {
	return registers.Register{Name: name, Address: a, Normal: registers.Read, SR: registers.Read, AfterReset: afterReset, Summary: summary, Fields: fields}
}

// setting describes a register that can also be written.
func setting(name string, a registers.Address, afterReset, summary string, fields ...registers.Field) registers.Register {
	r := output(name, a, afterReset, summary, fields...)
	r.Normal, r.SR, r.KeepsLastWrite = registers.Read|registers.Write, registers.Read|registers.Write, true
	return r
}

var table = registers.Table{
	{
		Name: "DYN.START", Address: START, Normal: registers.Write, SR: registers.Write,
		Summary: "Begins a run from the last complete vector, on the committed neurons in context; abandons one under way",
	},
	output("DYN.STATUS", STATUS, "0", "The state of the last run",
		registers.Field{Bits: "0", Meaning: "busy"},
		registers.Field{Bits: "1", Meaning: "done: the run has ended, in any way"},
		registers.Field{Bits: "2", Meaning: "timed out"},
		registers.Field{Bits: "3", Meaning: "unsure: it began on a border, stopped far from every prototype, or found one that two categories share"},
		registers.Field{Bits: "4", Meaning: "nothing to run on: no vector, no neuron in context, or bit 5 or 6"},
		registers.Field{Bits: "5", Meaning: "a setting is out of range"},
		registers.Field{Bits: "6", Meaning: "over 131,072 neurons are in context"},
	),
	output("DYN.NID", NID, "0", "The low 16 bits of the winner's identifier; 0 with none, or while busy"),
	output("DYN.CAT", CAT, "0xFFFF", "The winner's CAT word; 0xFFFF with none, or while busy"),
	output("DYN.OUT", OUT, "0xFFFF", "The final state, one byte a read; 0xFFFF past its end, or while busy"),
	output("DYN.CLOCKS", CLOCKS, "0", "The last run's length in clocks, or its length so far; saturates at 0xFFFF"),
	setting("DYN.WIDTH", WIDTH, "8", "The RBFs' width g, in 1024ths of g_sup; at least 1"),
	setting("DYN.LOGK", LOGK, "6", "With gain control off, the gain K is 10 to this power, per second; at most 100"),
	setting("DYN.TAU", TAU, "8", "With gain control on, the time constant in clocks; at least 1"),
	setting("DYN.TIMEOUT", TIMEOUT, "0xFFFF", "The clocks after which a run is cut off; 0 stands for 16,777,216"),
	setting("DYN.MULT", MULT, "0", "The multiplier: 0 for the closed-form MLP, 1 for the paper's Table 1, 2 for exact products"),
	setting("DYN.MODE", MODE, "0", "Switches off what the paper's network lacks",
		registers.Field{Bits: "0", Meaning: "gain control off: the paper's own clock"},
		registers.Field{Bits: "1", Meaning: "offset nulling off"},
	),
	output("DYN.NIDHI", NIDHI, "0", "Bits 23:16 of the winner's identifier"),
}
