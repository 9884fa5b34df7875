package report

import (
	"maps"
	"slices"

	"github.com/nmsim/nmsim/bus"
	"github.com/nmsim/nmsim/registers"
)

// A Use is how often a register was read, or written.
type Use struct {
	Op       string `json:"op"`
	Register string `json:"register"`
	Commands uint64 `json:"commands"`
	Clocks   uint64 `json:"clocks"`
}

// A Tally counts commands by register.
type Tally map[uint32]*Use

// Observe counts an event.
func (t Tally) Observe(e *registers.Event) {
	if e.Op == registers.Reset {
		return
	}
	key := uint32(e.Address)<<8 | uint32(e.Op)
	use := t[key]
	if use == nil {
		use = &Use{Op: e.Op.String(), Register: bus.Name(e.Address, e.Op)}
		t[key] = use
	}
	use.Commands += uint64(e.Commands())
	use.Clocks += e.Clocks
}

// Uses lists the counts by address.
func (t Tally) Uses() []Use {
	var uses []Use
	for _, key := range slices.Sorted(maps.Keys(t)) {
		uses = append(uses, *t[key])
	}
	return uses
}
