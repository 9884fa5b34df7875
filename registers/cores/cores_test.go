package cores_test

import (
	"errors"
	"runtime"
	"slices"
	"sync/atomic"
	"testing"

	"github.com/nmsim/nmsim/registers/cores"
)

func withCores(t *testing.T, n int) {
	before := runtime.GOMAXPROCS(n)
	t.Cleanup(func() { runtime.GOMAXPROCS(before) })
}

func TestEachJobIsDoneOnce(t *testing.T) {
	withCores(t, 4)
	for _, n := range []int{0, 1, 3, 1000} {
		for _, workers := range []int{0, 1, 4, 99} {
			times := make([]atomic.Int32, n)
			cores.Each(n, workers, func(job int) { times[job].Add(1) })
			for job := range times {
				if got := times[job].Load(); got != 1 {
					t.Fatalf("%d workers did job %d of %d %d times", workers, job, n, got)
				}
			}
		}
	}
}

func TestCollectKeepsTheOrderAndCountsProgress(t *testing.T) {
	withCores(t, 4)
	var told []int
	squares, err := cores.Collect(4, 4, func(done, total int) { told = append(told, 10*total+done) }, func(job int) (int, error) { return job * job, nil })
	if err != nil || !slices.Equal(squares, []int{0, 1, 4, 9}) || !slices.Equal(told, []int{41, 42, 43, 44}) {
		t.Errorf("got %v, %v, and progress %v", squares, err, told)
	}
}

func TestCollectReportsTheEarliestFailure(t *testing.T) {
	withCores(t, 2)
	failures := []error{errors.New("job 0"), errors.New("job 1")}
	for endsFirst := range failures {
		var started atomic.Int32
		bothStarted, oneEnded := make(chan struct{}), make(chan struct{})
		progress := func(done, _ int) {
			if done == 1 {
				close(oneEnded)
			}
		}
		_, err := cores.Collect(100, 2, progress, func(job int) (int, error) {
			if started.Add(1) == 2 {
				close(bothStarted)
			}
			<-bothStarted
			if job != endsFirst {
				<-oneEnded
			}
			return 0, failures[min(job, 1)]
		})
		if !errors.Is(err, failures[0]) || started.Load() != 2 {
			t.Errorf("with job %d ending first, got %v after %d jobs", endsFirst, err, started.Load())
		}
	}
}
