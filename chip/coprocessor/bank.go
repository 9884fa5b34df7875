package coprocessor

import (
	"bytes"
	"iter"
	"sync"

	"github.com/nmsim/nmsim/chip"
	"github.com/nmsim/nmsim/chip/coprocessor/dyn"
	"github.com/nmsim/nmsim/dynclass"
	"github.com/nmsim/nmsim/registers"
)

// banks holds a bank for each GCR, so that firmware that alternates between two contexts keeps the
// width bound of both. A co-processor shares them with its clones, and a run holds the lock.
type banks struct {
	sync.RWMutex
	byGCR [256]*bank
}

// A bank mirrors the committed neurons of one context as RBF nodes. It is updated at the start of each
// run, so it adds no cost to learning. As long as neurons are only added, it reuses its network and the
// network's width bound.
type bank struct {
	length   int
	neurons  []member
	memories []byte            // length bytes a neuron
	network  *dynclass.Network // nil with no neurons, or too many
	// contested tells, for the first of equal neurons, whether another has a different category.
	contested []bool
	tooMany   bool
}

type member struct {
	id  int
	cat uint16
}

// useBank calls use with the bank of the neurons in context, over that many of their bytes.
func (p *Coprocessor) useBank(length int, use func(*bank)) {
	gcr := p.chip.GCR()
	current := func() bool {
		b := p.banks.byGCR[gcr]
		return b != nil && b.length == length && (b == p.held || b.mirrors(p.chip))
	}
	p.banks.RLock()
	if current() {
		defer p.banks.RUnlock()
	} else {
		p.banks.RUnlock()
		p.banks.Lock()
		defer p.banks.Unlock()
		if !current() {
			p.banks.byGCR[gcr] = loadBank(p.chip, length, p.banks.byGCR[gcr])
		}
	}
	if p.holding {
		p.held = p.banks.byGCR[gcr]
	}
	use(p.banks.byGCR[gcr])
}

// inContext visits the committed neurons in context, with their memories.
func inContext(c *chip.Chip, length int) iter.Seq2[member, []byte] {
	return func(yield func(member, []byte) bool) {
		var neuron registers.Neuron
		for id := 1; id <= c.Committed(); id++ {
			neuron, _ = c.Neuron(id)
			if registers.InContext(neuron.NCR, c.GCR()) && !yield(member{id, neuron.CAT}, neuron.Memory[:length]) {
				return
			}
		}
	}
}

// mirrors reports whether the bank is what loadBank would make of the chip.
func (b *bank) mirrors(c *chip.Chip) bool {
	i := 0
	for neuron, memory := range inContext(c, b.length) {
		if i == len(b.neurons) {
			return b.tooMany
		}
		if neuron != b.neurons[i] || !bytes.Equal(memory, b.memory(i)) {
			return false
		}
		i++
	}
	return i == len(b.neurons) && !b.tooMany
}

// loadBank reads the neurons in context. It may take over the network of an old bank, which can be nil.
func loadBank(c *chip.Chip, length int, old *bank) *bank {
	room := min(c.Committed(), dyn.MaxNeurons)
	b := &bank{length: length, neurons: make([]member, 0, room), memories: make([]byte, 0, room*length)}
	for neuron, memory := range inContext(c, length) {
		if len(b.neurons) == dyn.MaxNeurons {
			b.tooMany = true
			return b
		}
		b.neurons, b.memories = append(b.neurons, neuron), append(b.memories, memory...)
	}
	if len(b.neurons) == 0 {
		return b
	}
	// Bytes of one length make valid prototypes, so the network refuses none.
	if old != nil && old.network != nil && old.length == length && bytes.HasPrefix(b.memories, old.memories) {
		b.network = old.network
	} else {
		b.network, _ = dynclass.New([][]float64{dynclass.AppendLevels(nil, b.memory(0))})
	}
	b.network.Grow(len(b.neurons) - b.network.Len())
	var x []float64
	for i := b.network.Len(); i < len(b.neurons); i++ {
		x = dynclass.AppendLevels(x[:0], b.memory(i))
		_ = b.network.Add(x)
	}
	b.contested = make([]bool, len(b.neurons))
	for i, neuron := range b.neurons {
		if first := b.network.First(i); (neuron.cat^b.neurons[first].cat)&registers.CategoryMask != 0 {
			b.contested[first] = true
		}
	}
	b.network.WidthBound() // From now on, runs only read the network.
	return b
}

func (b *bank) memory(i int) []byte { return b.memories[i*b.length:][:b.length] }
