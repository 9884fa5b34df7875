package timing

import (
	"fmt"

	"github.com/nmsim/nmsim/registers"
)

// maxK is the most answers that a budget reads.
const maxK = 1_000_000

// A Cost is one operation of a budget, at its slowest.
type Cost struct {
	Operation string `json:"operation"`
	Count
	Seconds registers.Seconds `json:"seconds"`
	// PerSecond goes by the datasheet's clocks, and HostPerSecond by the cycles.
	PerSecond     float64 `json:"per_second"`
	HostPerSecond float64 `json:"host_per_second"`
}

// Budget counts what recognising and learning a vector take on a chain.
func Budget(part registers.Part, maker Maker, chips, length, k int) ([]Cost, error) {
	switch err := part.CheckChain(chips); {
	case err != nil:
		return nil, err
	case length > part.Length:
		return nil, fmt.Errorf("a %s neuron holds %d bytes, not %d", part.Name, part.Length, length)
	case k > min(maxK, chips*part.Neurons):
		return nil, fmt.Errorf("a budget's K is at most %d on %s", min(maxK, chips*part.Neurons), part.Describe(chips))
	}
	type operation struct {
		name        string
		prepare, do step
	}
	operations := []operation{
		{"Status", neurons(2), steps(vector(length), read(registers.NSR))},
		{"Best match", neurons(2), steps(vector(length), answer)},
	}
	if k > 1 {
		operations = append(operations, operation{fmt.Sprintf("Top %d", k), steps(neurons(k), knn), steps(vector(length), times(k, answer))})
	}
	var costs []Cost
	for _, o := range append(operations, operation{"Learn", neurons(1), steps(vector(length), write(registers.CAT, 2))}) {
		count, f, err := measure(maker, chips, o.prepare, o.do)
		if err != nil {
			return nil, err
		}
		costs = append(costs, Cost{o.name, count, f.Seconds(count.Clocks), float64(f) / float64(count.Clocks), float64(f) / float64(count.Cycles)})
	}
	return costs, nil
}
