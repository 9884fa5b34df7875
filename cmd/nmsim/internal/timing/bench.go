// Package timing holds the datasheet's latencies, and counts the model's on its
// pins to compare. The figures here are the makers'; package chip derives its
// own from the steps of each command, and never reads these.
package timing

import (
	"github.com/nmsim/nmsim/bus"
	"github.com/nmsim/nmsim/bus/parallel"
	"github.com/nmsim/nmsim/chip"
	"github.com/nmsim/nmsim/registers"
)

// A Maker supplies a fresh chain of the part under test.
type Maker func(chips int) (*chip.Chip, error)

// A Count is what a logic analyser would see of an operation.
type Count struct {
	// Clocks are the rising edges before which RDY was low.
	Clocks uint64 `json:"clocks"`
	// Cycles are all the edges that a host which waits for RDY spends.
	Cycles uint64 `json:"cycles"`
}

// A bench is a chip behind its pins.
type bench struct {
	*parallel.Master
	length int
}

// A step is something done on a bench.
type step func(*bench)

// measure prepares a fresh chip, and counts an operation on it.
func measure(maker Maker, chips int, prepare, operation step) (Count, registers.Frequency, error) {
	c, err := maker(chips)
	if err != nil {
		return Count{}, 0, err
	}
	b := &bench{parallel.NewMaster(parallel.New(c)), c.Part().Length}
	prepare(b)
	b.Pass(0)
	var count Count
	b.Probe = func(edge uint64, lines bus.Pins) {
		if edge%2 != 0 {
			count.Cycles++
		} else if !lines.High(bus.RDY) {
			count.Clocks++
		}
	}
	operation(b)
	b.Pass(0)
	return count, c.Frequency(), nil
}

func steps(all ...step) step {
	return func(b *bench) {
		for _, s := range all {
			s(b)
		}
	}
}

func times(count int, s step) step {
	return func(b *bench) {
		for range count {
			s(b)
		}
	}
}

func read(a registers.Address) step { return func(b *bench) { b.Read(a) } }

func write(a registers.Address, value uint16) step { return func(b *bench) { b.Write(a, value) } }

func vector(length int) step { return func(b *bench) { registers.Broadcast(b, make([]byte, length)) } }

// commitNeurons commits that many, which all fire for a vector of zeros and answer one by one.
func commitNeurons(core *chip.Chip, count int) {
	core.Write(registers.NSR, registers.ModeSR)
	for i := range count {
		core.Write(registers.COMP, uint16(10+i/registers.MaxCategory))
		core.Write(registers.CAT, uint16(1+i%registers.MaxCategory))
	}
	core.Write(registers.NSR, 0)
}

func neurons(count int) step { return func(b *bench) { commitNeurons(b.Chip.Core, count) } }

// fullChain is neurons for all of them.
func fullChain(b *bench) { neurons(b.Chip.Core.Size())(b) }

var (
	nothing = steps()
	knn     = write(registers.NSR, registers.ModeKNN)
	answer  = steps(read(registers.DIST), read(registers.CAT))
)
