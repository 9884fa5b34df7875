package i2c_test

import (
	"fmt"

	"github.com/nmsim/nmsim/bus"
	"github.com/nmsim/nmsim/bus/i2c"
	"github.com/nmsim/nmsim/chip"
	"github.com/nmsim/nmsim/registers"
)

func Example() {
	c, _ := chip.New(registers.CM1K, 1)
	link := i2c.NewBus(i2c.NewSlave(c.Part(), c, bus.NewClock(c.Frequency(), c.Clock)))
	i2c.NewMaster(link).Write(registers.MAXIF, 0x1234)

	word := make([]byte, 2)
	err := link.Tx(i2c.Address, []byte{byte(registers.MAXIF)}, word)
	fmt.Printf("% X %v\n", word, err)
	// Output: 12 34 <nil>
}
