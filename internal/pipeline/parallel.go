package pipeline

import (
	"runtime"
	"sync"
	"sync/atomic"
)

// InParallel calls do with each number below count, on all processors, and waits for the calls to end.
func InParallel(count int, do func(i int)) {
	var taken atomic.Int64
	var workers sync.WaitGroup
	for range min(runtime.GOMAXPROCS(0), count) {
		workers.Go(func() {
			for next := int(taken.Add(1)); next <= count; next = int(taken.Add(1)) {
				do(next - 1)
			}
		})
	}
	workers.Wait()
}
