package capture

import (
	"slices"

	"github.com/nmsim/nmsim/bus"
	"github.com/nmsim/nmsim/registers"
)

// outcomes is a long list of them, in which a component takes one byte. It grows by blocks, so it is never copied whole.
type outcomes struct {
	full  []block
	last  block
	count int
}

const blockLength = 1 << 15

type block struct {
	runs     []run
	lowBytes []byte // of each outcome's value
}

// A run is outcomes in a row that differ only in the low byte of their value.
type run struct {
	outcome
	count uint16
}

func (list *outcomes) add(o outcome) {
	b := &list.last
	if len(b.lowBytes) == blockLength {
		// A block from before the last clear is used again, or its garbage would double the memory.
		list.full = slices.Grow(list.full, 1)[:len(list.full)+1]
		kept := &list.full[len(list.full)-1]
		kept.runs, kept.lowBytes = append(kept.runs[:0], b.runs...), append(kept.lowBytes[:0], b.lowBytes...)
		b.runs, b.lowBytes = b.runs[:0], b.lowBytes[:0]
	}
	list.count++
	b.lowBytes = append(b.lowBytes, byte(o.Value))
	o.Value &^= 0xFF
	// Nothing is judged by the other lines, which may already carry the next command.
	o.lines &= bus.DATA | statusLines
	if o.Is(registers.Write, registers.COMP) {
		o.lines |= bus.DATA
	}
	if last := len(b.runs) - 1; last >= 0 && b.runs[last].outcome == o {
		b.runs[last].count++
	} else {
		b.runs = append(b.runs, run{o, 1})
	}
}

func (list *outcomes) all(yield func(outcome) bool) {
	for _, b := range append(slices.Clip(list.full), list.last) {
		for _, r := range b.runs {
			for _, low := range b.lowBytes[:r.count] {
				o := r.outcome
				o.Value |= uint16(low)
				if !yield(o) {
					return
				}
			}
			b.lowBytes = b.lowBytes[r.count:]
		}
	}
}

func (list *outcomes) clear() {
	*list = outcomes{full: list.full[:0], last: block{list.last.runs[:0], list.last.lowBytes[:0]}}
}
