package chip_test

import (
	"fmt"
	"log"

	"github.com/nmsim/nmsim/bus"
	"github.com/nmsim/nmsim/chip"
	"github.com/nmsim/nmsim/registers"
)

func Example() {
	c, err := chip.New(registers.NM500, 1)
	if err != nil {
		log.Fatal(err)
	}
	c.Broadcast([]byte{11, 11, 11, 11})
	c.Write(registers.CAT, 55)

	status := c.Broadcast([]byte{12, 12, 12, 12})
	fmt.Println(status, c.Read(registers.DIST), c.Read(registers.CAT), c.Clock())
	// Output: identified 4 55 50
}

func ExampleChip_Clone() {
	c, _ := chip.New(registers.CM1K, 1)
	c.Broadcast([]byte{10})
	c.Write(registers.CAT, 1)

	fork := c.Clone()
	fork.Broadcast([]byte{30})
	fork.Write(registers.CAT, 2)

	before, _ := c.Neuron(1)
	after, _ := fork.Neuron(1)
	fmt.Println(before.AIF, after.AIF)
	// Output: 16384 20
}

func ExampleChip_Observe() {
	c, _ := chip.New(registers.NM500, 1)
	c.Observe(func(e *registers.Event) {
		fmt.Println(e.Clock, e.Op, bus.Name(e.Address, e.Op), e.Commands(), e.Clocks)
	})
	c.Broadcast([]byte{1, 2, 3, 4})
	c.Write(registers.CAT, 7)
	// Output:
	// 0 write COMP 3 3
	// 3 write LCOMP 1 1
	// 4 write CAT 1 19
}
