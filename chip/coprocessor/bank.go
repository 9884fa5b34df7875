package coprocessor

import (
	"bytes"

	"github.com/nmsim/nmsim/chip"
	"github.com/nmsim/nmsim/chip/coprocessor/dyn"
	"github.com/nmsim/nmsim/dynclass"
	"github.com/nmsim/nmsim/registers"
)

// A bank mirrors the committed neurons of one context as RBF nodes. It is updated at the start of each
// run, so it adds no cost to learning. As long as neurons are only added, it reuses its network and the
// network's width bound.
type bank struct {
	length   int
	neurons  []member
	memories []byte // length bytes a neuron
	built    *dynclass.Network
}

type member struct {
	id  int
	cat uint16
}

// load reads the neurons in context, and reports false if they are too many.
func (b *bank) load(c *chip.Chip, length int) bool {
	if length != b.length {
		*b = bank{length: length}
	}
	b.neurons = b.neurons[:0]
	for id := 1; id <= c.Committed(); id++ {
		neuron, _ := c.Neuron(id)
		if !registers.InContext(neuron.NCR, c.GCR()) {
			continue
		}
		i := len(b.neurons)
		if i == dyn.MaxNeurons {
			*b = bank{}
			return false
		}
		b.neurons = append(b.neurons, member{id, neuron.CAT})
		if memory := neuron.Memory[:length]; len(b.memories) == i*length || !bytes.Equal(b.memory(i), memory) {
			b.keep(i)
			b.memories = append(b.memories, memory...)
		}
	}
	b.keep(len(b.neurons))
	return true
}

// keep forgets all memories but the first n.
func (b *bank) keep(n int) {
	b.memories = b.memories[:n*b.length]
	if b.built != nil && b.built.Len() > n {
		b.built = nil
	}
}

func (b *bank) memory(i int) []byte { return b.memories[i*b.length:][:b.length] }

// network returns the network of the loaded neurons.
func (b *bank) network() (_ *dynclass.Network, err error) {
	if b.built == nil {
		prototypes := make([][]float64, len(b.neurons))
		for i := range prototypes {
			prototypes[i] = levels(b.memory(i))
		}
		b.built, err = dynclass.New(prototypes)
	}
	for err == nil && b.built.Len() < len(b.neurons) {
		err = b.built.Add(levels(b.memory(b.built.Len())))
	}
	return b.built, err
}

// contested reports whether a neuron of another category holds the same bytes as neuron i.
func (b *bank) contested(i int) bool {
	for other, neuron := range b.neurons {
		if (neuron.cat^b.neurons[i].cat)&registers.CategoryMask != 0 && bytes.Equal(b.memory(other), b.memory(i)) {
			return true
		}
	}
	return false
}
