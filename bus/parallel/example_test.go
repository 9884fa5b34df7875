package parallel_test

import (
	"fmt"

	"github.com/nmsim/nmsim/bus"
	"github.com/nmsim/nmsim/bus/parallel"
	"github.com/nmsim/nmsim/chip"
	"github.com/nmsim/nmsim/registers"
)

func ExampleMaster() {
	core, _ := chip.New(registers.NM500, 1)
	m := parallel.NewMaster(parallel.New(core))
	m.Probe = func(edge uint64, lines bus.Pins) {
		fmt.Printf("edge %d: DS %t, RDY %t, DATA %04X\n", edge, lines.High(bus.DS), lines.High(bus.RDY), lines.Data())
	}
	fmt.Println(m.Read(registers.MINIF))
	// Output:
	// edge 0: DS true, RDY true, DATA FFFF
	// edge 1: DS true, RDY false, DATA FFFF
	// edge 2: DS false, RDY false, DATA 0002
	// edge 3: DS false, RDY true, DATA 0002
	// 2
}
