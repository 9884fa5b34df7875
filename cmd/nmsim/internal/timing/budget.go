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

// The operations of a budget, besides its [Recognition].
const (
	status = "Status"
	learn  = "Learn"
)

// Recognition names the operation that reads k answers.
func Recognition(k int) string {
	if k > 1 {
		return fmt.Sprintf("Top %d", k)
	}
	return "Best match"
}

func checkBudget(part registers.Part, chips, length, k int) error {
	switch err := part.CheckChain(chips); {
	case err != nil:
		return err
	case length > part.Length:
		return fmt.Errorf("a %s neuron holds %d bytes, not %d", part.Name, part.Length, length)
	case k > min(maxK, chips*part.Neurons):
		return fmt.Errorf("a budget's K is at most %d on %s", min(maxK, chips*part.Neurons), part.Describe(chips))
	}
	return nil
}

// Budget counts what recognising and learning a vector take on a chain.
func Budget(part registers.Part, maker Maker, chips, length, k int) ([]Cost, error) {
	if err := checkBudget(part, chips, length, k); err != nil {
		return nil, err
	}
	type operation struct {
		name        string
		prepare, do step
	}
	operations := []operation{
		{status, neurons(2), steps(vector(length), read(registers.NSR))},
		{Recognition(1), neurons(2), steps(vector(length), answer)},
	}
	if k > 1 {
		operations = append(operations, operation{Recognition(k), steps(neurons(k), knn), steps(vector(length), times(k, answer))})
	}
	var costs []Cost
	for _, o := range append(operations, operation{learn, neurons(1), steps(vector(length), write(registers.CAT, 2))}) {
		count, f, err := measure(maker, chips, o.prepare, o.do)
		if err != nil {
			return nil, err
		}
		costs = append(costs, Cost{o.name, count, f.Seconds(count.Clocks), float64(f) / float64(count.Clocks), float64(f) / float64(count.Cycles)})
	}
	return costs, nil
}
