package split

import (
	"iter"
	"sync"
)

// Job is a piece of work, and the bytes of input that it keeps in memory.
type Job[T any] struct {
	Size int
	Run  func() T
}

const (
	// Memory is counted in slots. A job takes at least one, and at most a quarter,
	// so that large jobs can run side by side.
	slotSize = 64 << 10
	capacity = 32
)

// Ordered runs jobs on several goroutines and yields their results in the
// jobs' order. It stops drawing jobs while too many bytes are in flight.
//
// Leaving the loop early does not wait for the jobs iterator, which may be
// blocked in a read; its next yield returns false.
func Ordered[T any](workers int, jobs iter.Seq[Job[T]]) iter.Seq[T] {
	return func(yield func(T) bool) {
		type task struct {
			slots  int
			result func() T // runs the job once; later callers wait for it
		}
		slots := make(chan struct{}, capacity)
		work, inOrder := make(chan task, capacity), make(chan task, capacity)
		stop := make(chan struct{})
		defer close(stop)

		go func() {
			defer close(work)
			defer close(inOrder)
			for job := range jobs {
				t := task{slots: min(1+job.Size/slotSize, capacity/4), result: sync.OnceValue(job.Run)}
				for range t.slots {
					select {
					case slots <- struct{}{}:
					case <-stop:
						return
					}
				}
				inOrder <- t
				work <- t
			}
		}()
		for range workers {
			go func() {
				for t := range work {
					t.result()
				}
			}()
		}
		for t := range inOrder {
			if !yield(t.result()) {
				return
			}
			for range t.slots {
				<-slots
			}
		}
	}
}
