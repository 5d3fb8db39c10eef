package worker

import (
	"errors"
	"fmt"
	"os"
	"runtime/debug"
	"runtime/metrics"
	"sync/atomic"
	"time"

	"yamlsplit/internal/problem"
)

// The limits. Time is that of the processor, so that a busy machine gives the same result.
const (
	mostTime   = 2 * time.Minute
	mostMemory = 768 << 20
)

// The exit codes of a worker that is past a limit.
const (
	exitTime = 10 + iota
	exitMemory
)

// ErrLimit is what the error of a task that was stopped wraps. That error's text completes a sentence.
var ErrLimit = errors.New("is over the limit")

var (
	errTime   = fmt.Errorf("%w of %.0f seconds of CPU time", ErrLimit, mostTime.Seconds())
	errMemory = fmt.Errorf("%w of %s of memory", ErrLimit, problem.Size(mostMemory))
)

// Budget is the time that some tasks have together. The zero value has all of it.
type Budget struct{ used time.Duration }

func (b *Budget) left() time.Duration { return mostTime - b.used }

// limits watches a worker from within.
type limits struct {
	deadline atomic.Int64 // in CPU time; 0 between tasks
}

func (l *limits) begin(allowed time.Duration) (now time.Duration) {
	now = cpuTime()
	l.deadline.Store(int64(max(now+allowed, 1)))
	return now
}

func (l *limits) end() { l.deadline.Store(0) }

// watchLimits sends an exit code when the running task is past a limit.
func watchLimits(exit chan<- int) *limits {
	// kustomize makes much garbage and keeps little. Near the limit, the collector must try harder first.
	debug.SetGCPercent(400)
	debug.SetMemoryLimit(mostMemory * 3 / 4)
	debug.SetMaxStack(mostMemory / 4)
	l := &limits{}
	parent := os.Getppid()
	go func() {
		heap := []metrics.Sample{{Name: "/memory/classes/heap/objects:bytes"}}
		for range time.Tick(10 * time.Millisecond) {
			metrics.Read(heap)
			switch deadline := time.Duration(l.deadline.Load()); {
			case deadline == 0:
			case os.Getppid() != parent: // a signal has ended it
				exit <- 1
			case heap[0].Value.Uint64() > mostMemory:
				exit <- exitMemory
			case cpuTime() > deadline:
				exit <- exitTime
			}
		}
	}()
	return l
}
