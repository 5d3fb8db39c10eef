package pipeline

import (
	"runtime"
	"sync/atomic"
	"testing"
)

func TestOrderedKeepsOrderAndBoundsMemory(t *testing.T) {
	const workers, total = 4, 2000
	var drawn atomic.Int64
	jobs := func(yield func(job[int]) bool) {
		for i := range total {
			drawn.Add(1)
			run := func() int {
				for range i % 5 {
					runtime.Gosched()
				}
				return i
			}
			if !yield(job[int]{Size: 4 * slotSize, Run: run}) {
				return
			}
		}
	}
	next := 0
	for got := range inOrder(workers, jobs) {
		if ahead := int(drawn.Load()) - next; got != next || ahead > capacity/4 {
			t.Fatalf("got %d at %d, with %d jobs drawn ahead", got, next, ahead)
		}
		next++
	}
	if next != total {
		t.Errorf("got %d results", next)
	}
}
