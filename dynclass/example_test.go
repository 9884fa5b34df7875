package dynclass_test

import (
	"fmt"
	"log"

	"github.com/nmsim/nmsim/dynclass"
)

func Example() {
	network, err := dynclass.New([][]float64{{0.12, 0.45}, {0.27, 0.25}, {0.72, 0.89}})
	if err != nil {
		log.Fatal(err)
	}
	result, err := network.Run([]float64{0.5, 0.2}, dynclass.Config{
		Width:      network.Width(dynclass.SafeFraction),
		K:          1e6,
		Multiplier: dynclass.ClosedForm(),
	})
	if err != nil {
		log.Fatal(err)
	}
	fmt.Printf("prototype %d, recalled as %.3f\n", result.Winner, result.State)
	// Output: prototype 1, recalled as [0.270 0.250]
}

// A circuit with 0.1% mismatch still names the nearest prototype, for data of any range.
func ExampleNetwork_RunScaled() {
	network, err := dynclass.New([][]float64{{-40, 10}, {60, 300}})
	if err != nil {
		log.Fatal(err)
	}
	result, err := network.RunScaled([]float64{0, 90}, dynclass.Config{
		Width:        network.Width(dynclass.SafeFraction),
		K:            1e6,
		Imperfection: dynclass.Imperfection{Mismatch: 0.001, Seed: 1},
	})
	if err != nil {
		log.Fatal(err)
	}
	fmt.Printf("prototype %d, recalled as %.0f\n", result.Winner, result.State)
	// Output: prototype 0, recalled as [-40 10]
}
