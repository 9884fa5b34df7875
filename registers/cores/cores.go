// Package cores shares numbered jobs among the processor's cores.
package cores

import (
	"runtime"
	"sync"
	"sync/atomic"
)

// Count returns the number of cores that can work at one time.
func Count() int { return runtime.GOMAXPROCS(0) }

// Each does the jobs from 0 up to n on at most that many workers, of which the caller is one.
// A worker takes the next job when it comes free, so one that starts late delays no other.
func Each(n, workers int, do func(job int)) {
	var taken atomic.Int64
	work := func() {
		for job := int(taken.Add(1)) - 1; job < n; job = int(taken.Add(1)) - 1 {
			do(job)
		}
	}
	var others sync.WaitGroup
	for range min(n, workers, Count()) - 1 {
		others.Go(work)
	}
	work()
	others.Wait()
}

// Collect is [Each] for jobs with a result. After a failure it starts no later job. It returns the
// error of the earliest job that fails, on any number of cores. If progress is not nil, it is told
// of each finished job, by one worker at a time.
func Collect[T any](n, workers int, progress func(done, total int), do func(job int) (T, error)) ([]T, error) {
	results := make([]T, n)
	var (
		mu       sync.Mutex
		done     int
		failure  error
		failedAt atomic.Int64
	)
	failedAt.Store(int64(n))
	Each(n, workers, func(job int) {
		if int64(job) > failedAt.Load() {
			return
		}
		result, err := do(job)
		results[job] = result
		mu.Lock()
		defer mu.Unlock()
		if err != nil && int64(job) < failedAt.Load() {
			failure = err
			failedAt.Store(int64(job))
		}
		if done++; progress != nil {
			progress(done, n)
		}
	})
	return results, failure
}
