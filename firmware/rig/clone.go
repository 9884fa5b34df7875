package rig

import (
	"github.com/nmsim/nmsim/bus"
	"github.com/nmsim/nmsim/chip/coprocessor/dyn"
	"github.com/nmsim/nmsim/registers"
)

// CloneForQueries copies the chip and the co-processor, without buses or checker. The copy's
// neurons must not be changed. It is a [firmware.Cloner].
func (r *Rig) CloneForQueries() (port registers.Port, clock func() uint64) {
	twin := r.Chip.Clone()
	coprocessor := r.Coprocessor.Clone(twin, twin.Clock)
	coprocessor.Hold()
	return bus.NewMap(twin).With(dyn.Module, coprocessor), twin.Clock
}
