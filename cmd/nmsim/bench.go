package main

import (
	"fmt"
	"runtime"
	"time"

	"github.com/nmsim/nmsim/cmd/nmsim/internal/bench"
	"github.com/nmsim/nmsim/cmd/nmsim/internal/console"
	"github.com/nmsim/nmsim/neuron"
	"github.com/spf13/cobra"
)

func (a *app) benchCommand() *cobra.Command {
	var large, asJSON bool
	duration := 200 * time.Millisecond
	c := &cobra.Command{
		Use:   "bench [flags]",
		Short: "Measure the simulator against real time on this machine",
		Long: `Time the best match of a 256-byte vector on a full chip, and other jobs.

"real time" is the silicon's time divided by the simulator's: above 1x, the simulator
is faster. "portable" is the same ratio without vector instructions. "read loop" is the
simulator's time divided by that of a loop that only reads the neurons' memory.
On random bytes no query can be faster. The pictures, which are of three soft spots,
have structure, so a long chain reads only the neurons that can matter.`,
		Example: "  nmsim bench\n  nmsim bench --large --time 2s",
		Args:    needs(0, 0, "no arguments"),
		RunE:    func(*cobra.Command, []string) error { return a.bench(bench.Workloads(large), duration, asJSON) },
	}
	c.Flags().BoolVar(&large, "large", false, "add chains of 65,536 and 1,048,576 neurons")
	parsedFlag(c, &duration, "time", fmt.Sprintf("the `time` to give each job (default %v)", duration), positiveDuration)
	c.Flags().BoolVar(&asJSON, "json", false, "print JSON Lines")
	return c
}

func (a *app) bench(workloads []bench.Workload, duration time.Duration, asJSON bool) error {
	progress := console.Progress(a.stderr, "timing", int64(len(workloads)))
	rows := [][]string{{"job", "chain", "silicon", "nmsim", "real time", "portable", "read loop", ""}}
	factor := func(value float64) string {
		if value == 0 {
			return "-"
		}
		return fmt.Sprintf("%.3gx", value)
	}
	for _, w := range workloads {
		r, err := bench.Measure(&w, duration)
		if err != nil {
			return err
		}
		if asJSON {
			a.out.JSON(struct {
				Type string `json:"type"`
				bench.Result
			}{"bench", r})
		}
		row := []string{r.Workload, r.Chain, r.Silicon.String(), r.Seconds.String(), factor(r.RealTime), factor(r.Portable), "-", ""}
		if w.Scans {
			row[6] = factor(float64(r.Seconds / r.ReadLoop))
		}
		if w.Cycles {
			row[7] = fmt.Sprintf("%.1f million cycles a second", r.ClocksPerSecond/1e6)
		}
		rows = append(rows, row)
		_ = progress.Add(1)
	}
	if !asJSON {
		a.out.Printf("%v kernel, %s/%s, %d cores\n\n", neuron.Kernels()[0], runtime.GOOS, runtime.GOARCH, runtime.GOMAXPROCS(0))
		a.out.Table("llrrrrrl", rows)
	}
	return nil
}
