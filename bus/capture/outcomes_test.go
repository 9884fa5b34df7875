package capture

import (
	"math/rand/v2"
	"slices"
	"testing"

	"github.com/nmsim/nmsim/bus"
	"github.com/nmsim/nmsim/bus/parallel"
	"github.com/nmsim/nmsim/registers"
)

func TestKeptOutcomesAreJudgedAsTheyWere(t *testing.T) {
	random := rand.New(rand.NewPCG(1, 0))
	var list outcomes
	for i := range 2*blockLength + 1 {
		list.add(outcome{clocks: uint16(i)})
	}
	list.clear()
	var added []outcome
	var o outcome
	for i := range 4*blockLength + 7 {
		// The first two blocks are one run.
		if i > 2*blockLength && random.IntN(4) == 0 {
			command := parallel.Command{Op: registers.Op(1 + random.IntN(2)), Address: registers.Address(random.IntN(4))}
			o = outcome{command, uint16(random.IntN(3)), bus.Pins(random.Uint32()), aspects(random.IntN(16)), random.IntN(9) == 0}
		}
		o.Value = uint16(random.IntN(256) + random.IntN(1+i/blockLength/3)<<8)
		list.add(o)
		added = append(added, o)
	}
	kept := slices.Collect(list.all)
	if len(kept) != len(added) || list.count != len(added) {
		t.Fatalf("%d were added, %d counted and %d kept", len(added), list.count, len(kept))
	}
	for i, o := range added {
		// This event agrees on DATA half of the time.
		data := o.lines.Data() ^ uint16(random.IntN(2))
		e := &registers.Event{Op: o.Op, Value: data, Bus: data, Clocks: 1, Status: registers.Status(4 * random.IntN(3))}
		if k := kept[i]; k.Command != o.Command || k.impossible != o.impossible || k.differences(e) != o.differences(e) {
			t.Fatalf("outcome %d was %+v, and came back as %+v", i, o, k)
		}
	}
}
