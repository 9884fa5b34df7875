package script

import (
	"bytes"
	"slices"

	"github.com/nmsim/nmsim/registers"
)

type verb uint8

const (
	nothing verb = iota
	chooseChip
	write
	read
	vector
	poll
	idle
	reset
	repeat
	end
	mark
	expectClocks
	expectStatus
	expectNeuron
	allow
)

type statement struct {
	verb verb
	line int
	text []byte

	address registers.Address
	values  []values
	vector  []byte
	mask    uint16
	count   uint64 // of repeats, idle clocks or chips; a neuron's identifier; a poll's limit
	clocks  claim  // in N, or expect clocks
	atMost  bool
	claims  []claim // of a status or a neuron
	names   []string
	body    []statement

	writesOneByte bool // which is in vector, and expects no clocks
}

// values are one word of a list: V, V*N, A..B, or _ for any.
type values struct {
	first, step uint16
	count       uint32
	any         bool
	extent
}

// A claim is one expected figure.
type claim struct {
	made  bool
	field *field
	value uint64
	extent
}

// clone detaches s from the parser's buffers.
func (s *statement) clone() statement {
	twin := *s
	twin.text, twin.vector = bytes.Clone(s.text), bytes.Clone(s.vector)
	twin.values, twin.claims = slices.Clone(s.values), slices.Clone(s.claims)
	return twin
}

// A field is something that a script can expect of a neuron.
type field struct {
	name  string
	limit uint64
	words []string // for each value, in place of numbers
	of    func(*registers.Neuron) uint16
}

var neuronFields = []field{
	{name: "state", words: []string{"idle", "ready", "committed"}, of: func(n *registers.Neuron) uint16 { return uint16(n.State) }},
	{name: "ncr", limit: 0xFF, of: func(n *registers.Neuron) uint16 { return uint16(n.NCR) }},
	{name: "aif", limit: 0xFFFF, of: func(n *registers.Neuron) uint16 { return n.AIF }},
	{name: "minif", limit: 0xFFFF, of: func(n *registers.Neuron) uint16 { return n.MINIF }},
	{name: "cat", limit: 0xFFFF, of: func(n *registers.Neuron) uint16 { return n.CAT }},
	{name: "dist", limit: 0xFFFF, of: func(n *registers.Neuron) uint16 { return n.Distance }},
	{name: "fires", limit: 1, of: func(n *registers.Neuron) uint16 { return bit(n.Fires) }},
	{name: "id", limit: 1, of: func(n *registers.Neuron) uint16 { return bit(n.ID) }},
	{name: "unc", limit: 1, of: func(n *registers.Neuron) uint16 { return bit(n.UNC) }},
}

// statusField's words are in the order of NSR's bits 3:2.
var statusField = field{name: "status", words: []string{"unknown", "uncertain", "identified"}}

func bit(set bool) uint16 {
	if set {
		return 1
	}
	return 0
}

// Words lists the language's keywords: those that begin a statement, and the others. It leaves out register names.
func Words() (statements, others []string) {
	others = slices.Concat(expectations, statusField.words, neuronFields[0].words, []string{"mask", "in", "within"})
	for _, f := range neuronFields {
		others = append(others, f.name)
	}
	return slices.Clone(verbs[chooseChip:]), others
}
