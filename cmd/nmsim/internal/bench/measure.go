package bench

import (
	"slices"
	"time"

	"github.com/nmsim/nmsim/neuron"
	"github.com/nmsim/nmsim/registers"
)

// A Result is one workload's speed, for each operation.
type Result struct {
	Workload string            `json:"workload"`
	Chain    string            `json:"chain"`
	Kernel   string            `json:"kernel"`
	Seconds  registers.Seconds `json:"seconds"`
	Silicon  registers.Seconds `json:"silicon_seconds"`
	// RealTime is simulated time over wall time.
	RealTime float64 `json:"real_time"`
	// Portable is RealTime without vector instructions.
	Portable        float64           `json:"portable_real_time,omitempty"`
	ReadLoop        registers.Seconds `json:"read_loop_seconds,omitempty"`
	ClocksPerSecond float64           `json:"clocks_per_second"`
}

// Measure times a workload for about the given duration. The job alternates with the read loop, so that
// a noisy machine slows both. Each figure is the median of the rounds.
func Measure(w *Workload, duration time.Duration) (Result, error) {
	kernels := neuron.Kernels()
	job, err := w.Start(kernels[0])
	if err != nil {
		return Result{}, err
	}
	before := job.Clock()
	job.Run()
	clocks := float64(job.Clock()-before) / float64(job.Operations)
	r := Result{
		Workload: w.Name, Chain: w.Part.Describe(w.Chips), Kernel: kernels[0].String(),
		Silicon: registers.Seconds(clocks / float64(job.Chip.Frequency())),
	}
	runs := []func(){job.Run}
	if w.Scans {
		runs = append(runs, job.Chip.ReadLoop)
	}
	times := medians(duration, runs...)
	r.Seconds = times[0] / registers.Seconds(job.Operations)
	r.RealTime, r.ClocksPerSecond = float64(r.Silicon/r.Seconds), clocks/float64(r.Seconds)
	if w.Scans {
		r.ReadLoop = times[1]
	}
	if job.Err != nil || len(kernels) == 1 || w.Chips > 1 || w.Cycles {
		return r, job.Err
	}
	job, err = w.Start(kernels[len(kernels)-1])
	if err != nil {
		return r, err
	}
	r.Portable = float64(r.Silicon/medians(duration/4, job.Run)[0]) * float64(job.Operations)
	return r, job.Err
}

func medians(duration time.Duration, runs ...func()) []registers.Seconds {
	const round, fewestRounds = time.Millisecond, 3
	repeats, samples := make([]int, len(runs)), make([][]registers.Seconds, len(runs))
	for start := time.Now(); time.Since(start) < duration && len(samples[0]) < 1e5 || len(samples[0]) < fewestRounds; {
		for i, run := range runs {
			count, began := repeats[i]+1, time.Now()
			for range count {
				run()
			}
			each := time.Since(began) / time.Duration(count)
			samples[i] = append(samples[i], registers.Seconds(time.Since(began).Seconds()/float64(count)))
			repeats[i] = int(round / max(1, each))
		}
	}
	result := make([]registers.Seconds, len(runs))
	for i, s := range samples {
		slices.Sort(s)
		result[i] = s[len(s)/2]
	}
	return result
}
