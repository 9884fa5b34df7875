package neuron_test

import (
	"fmt"

	"github.com/nmsim/nmsim/neuron"
	"github.com/nmsim/nmsim/registers"
)

func ExampleChain() {
	c := neuron.NewChain(576, 256, neuron.Kernels()[0])
	c.FeedAll([]byte{11, 11, 11})
	c.Fire(11, false)
	c.Learn(55, registers.DefaultMINIF, registers.DefaultMAXIF, 0)

	c.FeedAll([]byte{12, 12, 12})
	c.Fire(12, false)
	fmt.Println(c.Status(), c.Select().Distance, c.Answer())
	// Output: identified 4 55
}
