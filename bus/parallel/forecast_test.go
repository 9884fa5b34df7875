package parallel_test

import (
	"math/rand/v2"
	"testing"

	"github.com/nmsim/nmsim/bus"
	"github.com/nmsim/nmsim/bus/parallel"
	"github.com/nmsim/nmsim/chip"
	"github.com/nmsim/nmsim/registers"
)

// nextLevels is a host that mostly follows the clock, and now and then does anything.
func nextLevels(random *rand.Rand, in bus.Pins) bus.Pins {
	if random.IntN(8) > 0 {
		in ^= bus.CLK
	}
	if random.IntN(3) > 0 {
		return in.With(bus.DS, in.High(bus.DS) && random.IntN(4) > 0)
	}
	common := []registers.Address{registers.COMP, registers.COMP, registers.LCOMP, registers.CAT, registers.DIST, registers.COMP + 16}
	address := common[random.IntN(len(common))]
	if random.IntN(40) == 0 {
		address = registers.Address(random.IntN(15)) // No FORGET, so that the chain fills.
	}
	in = in&bus.CLK | bus.Pins(address)<<bus.RegShift | bus.Pins(random.IntN(270))
	return in.With(bus.ResetN, random.IntN(40_000) > 0).With(bus.CSN, random.IntN(20) == 0).
		With(bus.DS, random.IntN(2) == 0).With(bus.RWN, random.IntN(3) == 0)
}

func TestForecastGivesTheChipsOutputs(t *testing.T) {
	rows := make([]parallel.Row, 4096)
	forecast := parallel.NewForecast(rows)
	var foreseen, whileFull, whileSearching int
	for seed, part := range append(registers.Parts(), registers.Parts()...) {
		random := rand.New(rand.NewPCG(uint64(seed), 0))
		core, _ := chip.New(part, 1)
		pins, in := parallel.New(core), bus.Resting
		lines, levels := pins.ComponentLines()
		var row uint16
		var overlay bus.Pins
		for step := range 300_000 {
			in = nextLevels(random, in)
			pins.Step(in)
			column := in / bus.CLK % 16
			if in&lines == levels {
				column += 16
			}
			row = rows[row].Next[column]
			if row == 0 {
				row, overlay = forecast.Locate(pins)
			} else {
				foreseen++
			}
			if got := rows[row].Outputs | overlay; row != 0 && got != pins.Outputs() {
				t.Fatalf("%s, seed %d, step %d: forecast %#x, and the chip gave %#x", part.Name, seed, step, got, pins.Outputs())
			}
			if row != 0 && pins.Outputs().High(bus.DCO) {
				whileFull++
			}
			if row != 0 && pins.ClocksLeft() > 1 && pins.Outputs().Data() != registers.Undriven {
				whileSearching++
			}
		}
	}
	if foreseen < 1_000_000 || whileFull == 0 || whileSearching == 0 {
		t.Errorf("%d steps were foreseen, %d of a full chain, and %d of a search", foreseen, whileFull, whileSearching)
	}
}
