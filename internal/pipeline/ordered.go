package pipeline

import (
	"iter"
	"sync"
)

// job is a piece of work, and the bytes of input that it keeps in memory.
type job[T any] struct {
	Size int
	Run  func() T
}

const (
	// Memory is counted in slots. A job takes at least one, and at most a quarter,
	// so that large jobs can run side by side.
	slotSize = 64 << 10
	capacity = 32
)

// inOrder runs jobs on several goroutines and yields their results in the
// jobs' order. It stops drawing jobs while too many bytes are in flight.
//
// Leaving the loop early does not wait for the jobs iterator, which may be
// blocked in a read; its next yield returns false.
func inOrder[T any](workers int, jobs iter.Seq[job[T]]) iter.Seq[T] {
	return func(yield func(T) bool) {
		type task struct {
			slots  int
			result func() T // runs the job once; later callers wait for it
		}
		slots := make(chan struct{}, capacity)
		work, queue := make(chan task, capacity), make(chan task, capacity)
		stop := make(chan struct{})
		defer close(stop)

		go func() {
			defer close(work)
			defer close(queue)
			for j := range jobs {
				t := task{slots: min(1+j.Size/slotSize, capacity/4), result: sync.OnceValue(j.Run)}
				for range t.slots {
					select {
					case slots <- struct{}{}:
					case <-stop:
						return
					}
				}
				queue <- t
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
		for t := range queue {
			if !yield(t.result()) {
				return
			}
			for range t.slots {
				<-slots
			}
		}
	}
}
