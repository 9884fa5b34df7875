package neuron

import "github.com/nmsim/nmsim/neuron/internal/kernel"

// A Table holds vectors of one length as neurons do, and measures distances to them with the
// same kernels, for work off the chip. Many goroutines may measure at once while none stores.
type Table struct {
	kernel       Kernel
	memory       []byte // whole groups, laid out as in a page
	size, length int
	lsup         bool
}

// anyContext stands for the NCRs of a page. It is never written.
var anyContext [pageNeurons]uint16

// NewTable returns a table of that many vectors of zeros, whose length is from 1 to 256.
func NewTable(size, length int, lsup bool) *Table {
	groups := (size + kernel.GroupNeurons - 1) / kernel.GroupNeurons
	return &Table{kernel: Kernels()[0], memory: make([]byte, groups*kernel.GroupBytes), size: size, length: length, lsup: lsup}
}

// Store replaces vector n, from 0.
func (t *Table) Store(n int, vector []byte) {
	scatter(t.memory, n, 0, vector[:t.length])
}

// Measure returns the distance from a vector to each of the table's. It reuses the memory of
// an earlier result, which may be nil.
func (t *Table) Measure(vector []byte, reuse []uint16) []uint16 {
	// The kernels write whole groups.
	if padded := t.size + kernel.GroupNeurons; cap(reuse) < padded {
		reuse = make([]uint16, padded)
	}
	var sent [kernel.NeuronBytes]byte
	span := kernel.Span{Vector: &sent, Hi: copy(sent[:], vector[:t.length]), Lsup: t.lsup}
	for i := range pagesFor(t.size) {
		first := i * pageNeurons
		t.kernel.Measure(t.memory[kernel.Offset(first, 0):], reuse[first:cap(reuse)], anyContext[:], share(i, t.size), &span)
	}
	return reuse[:t.size]
}
