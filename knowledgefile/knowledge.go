package knowledgefile

import (
	"bytes"
	"maps"
	"slices"
	"strconv"

	"github.com/nmsim/nmsim/registers"
)

// Knowledge is the committed neurons of a chain, and what they mean.
type Knowledge struct {
	Description
	// Records is empty in a streamed knowledge, such as [Open] may return. The methods work with either kind.
	Records []registers.Record
	stream  *stream

	// WordSize is the word size of the .knf or .csp that was read, and otherwise 0.
	// Writing ignores it; see [WordSize].
	WordSize int
	// Doubts are warnings from reading the file, such as that it may have been cut off.
	Doubts []string
}

// A Description is everything in a knowledge except its neurons.
type Description struct {
	// Part names the chip that learned it, if that is known.
	Part  string `json:"part,omitempty"`
	GCR   uint8  `json:"gcr"`
	MINIF uint16 `json:"minif"`
	MAXIF uint16 `json:"maxif"`
	// Names holds the names of the categories that have one. The name
	// of category 0 is the label of counter-examples.
	Names    map[uint16]string `json:"names,omitempty"`
	Contexts []Context         `json:"contexts,omitempty"`
	// Project holds the settings of a CogniSight project, in their order.
	Project []Setting `json:"project,omitempty"`
}

// New returns an empty knowledge, with a chip's settings after reset.
func New() *Knowledge {
	return &Knowledge{Description: Description{
		GCR: registers.DefaultGCR, MINIF: registers.DefaultMINIF, MAXIF: registers.DefaultMAXIF,
	}}
}

// Clone returns a deep copy of d.
func (d Description) Clone() Description {
	d.Names, d.Contexts, d.Project = maps.Clone(d.Names), slices.Clone(d.Contexts), slices.Clone(d.Project)
	for i := range d.Contexts {
		c := &d.Contexts[i]
		c.Features, c.Scaling, c.Recipe = slices.Clone(c.Features), slices.Clone(c.Scaling), c.Recipe.clone()
	}
	return d
}

// Name returns a category's name, or else its number.
func (d *Description) Name(category uint16) string {
	if name, ok := d.Names[category]; ok {
		return name
	}
	return strconv.Itoa(int(category))
}

// Used returns a neuron's memory without the zeros at its end.
func Used(r *registers.Record) []byte { return trimZeros(r.Memory[:]) }

func trimZeros(memory []byte) []byte {
	const stride = 32
	var zeros [stride]byte
	for len(memory) >= stride && [stride]byte(memory[len(memory)-stride:]) == zeros {
		memory = memory[:len(memory)-stride]
	}
	return bytes.TrimRight(memory, "\x00")
}

// Vector returns r's memory over its context's length, and any data beyond that.
func (d *Description) Vector(r *registers.Record) []byte {
	length := len(Used(r))
	if c := d.Context(r.NCR); c != nil {
		length = max(length, c.Length)
	}
	return r.Memory[:length]
}

// namedCategories lists the categories that have names, in rising order.
func (d *Description) namedCategories() []uint16 { return slices.Sorted(maps.Keys(d.Names)) }
