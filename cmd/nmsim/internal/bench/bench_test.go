package bench_test

import (
	"testing"

	"github.com/nmsim/nmsim/cmd/nmsim/internal/bench"
	"github.com/nmsim/nmsim/neuron"
)

func start(tb testing.TB, w *bench.Workload) *bench.Job {
	tb.Helper()
	job, err := w.Start(neuron.Kernels()[0])
	if err != nil {
		tb.Fatal(err)
	}
	return job
}

func BenchmarkWorkloads(b *testing.B) {
	for _, w := range bench.Workloads(true) {
		b.Run(w.Part.Describe(w.Chips)+"/"+w.Name, func(b *testing.B) {
			job := start(b, &w)
			before := job.Clock()
			for b.Loop() {
				job.Run()
			}
			b.ReportMetric(float64(job.Chip.Frequency().Seconds(job.Clock()-before))/b.Elapsed().Seconds(), "x-real-time")
		})
	}
}

// A factor is only honest if the workload takes the datasheet's clocks.
func TestWorkloadsTakeTheClocksThatTheyClaim(t *testing.T) {
	special := map[string]uint64{"top 10": 258 + 370, "learning": 277, "16-byte vectors": 18 + 37, "mixed contexts": 296}
	for _, w := range bench.Workloads(false) {
		job := start(t, &w)
		for range 2 {
			before, want := job.Clock(), special[w.Name]
			job.Run()
			if want == 0 {
				want = 295
			}
			if got := (job.Clock() - before) / uint64(job.Operations); got != want || job.Err != nil {
				t.Errorf("%s: %d clocks an operation, want %d; error %v", w.Name, got, want, job.Err)
			}
		}
		if job.Operations == 1 && !w.Cycles && testing.AllocsPerRun(10, job.Run) != 0 {
			t.Errorf("%s allocates", w.Name)
		}
	}
}
