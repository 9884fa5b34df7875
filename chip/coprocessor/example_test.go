package coprocessor_test

import (
	"fmt"

	"github.com/nmsim/nmsim/chip"
	"github.com/nmsim/nmsim/chip/coprocessor"
	"github.com/nmsim/nmsim/chip/coprocessor/dyn"
	"github.com/nmsim/nmsim/registers"
)

func Example() {
	c, _ := chip.New(registers.NM500, 1)
	c.Broadcast([]byte{10, 20})
	c.Write(registers.CAT, 7)
	c.Broadcast([]byte{200, 255})
	c.Write(registers.CAT, 9)

	// A run starts from the last vector, and settles on the nearest neuron's memory.
	p := coprocessor.New(c, c.Clock)
	c.Broadcast([]byte{150, 150})
	p.Write(dyn.START, 0)
	for dyn.Flags(p.Read(dyn.STATUS))&dyn.Busy != 0 {
		c.Idle(10)
	}
	fmt.Println(p.Read(dyn.CAT), p.Read(dyn.OUT), p.Read(dyn.OUT))
	// Output: 9 200 255
}
