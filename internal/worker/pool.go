// Package worker owns the processes in which work of unbounded cost runs. A worker is this same program, started
// again with no environment. It can be stopped at a limit of time or memory, which a goroutine cannot, and it has
// its own copy of a library's global state. A task reads a file only by asking the process that started it.
package worker

import (
	"context"
	"crypto/sha256"
	"encoding/gob"
	"errors"
	"fmt"
	"os"
	"os/exec"
	"runtime"
	"sync"
)

// Argument is the one with which the program must call Serve.
const Argument = "__worker"

// mostWorkers bounds the memory that a run may take on a machine with many processors.
const mostWorkers = 8

// Pool starts workers as they are needed, and keeps them for later tasks. It is safe for concurrent use.
type Pool struct {
	ctx     context.Context
	cancel  context.CancelCauseFunc
	pending sync.WaitGroup

	mutex   sync.Mutex
	queue   []func()
	running int // goroutines that take from the queue
	idle    []*process
	folders []string

	done sync.Map // see Once
}

// NewPool returns a Pool whose workers end with the context.
func NewPool(ctx context.Context) *Pool {
	p := &Pool{}
	p.ctx, p.cancel = context.WithCancelCause(ctx)
	return p
}

// Context ends when the pool is closed.
func (p *Pool) Context() context.Context { return p.ctx }

// Stop ends all work with an error, unless it has ended already. It returns the error that all work now returns.
func (p *Pool) Stop(cause error) error {
	p.cancel(cause)
	return context.Cause(p.ctx)
}

// Close stops all work, and waits for it to end.
func (p *Pool) Close() {
	p.cancel(nil)
	p.pending.Wait()
	for _, w := range p.idle {
		_ = w.command.Wait() // it was killed
	}
	p.idle = nil
	for _, folder := range p.folders {
		_ = os.RemoveAll(folder) // it is temporary
	}
}

// TempDir makes a folder that Close removes.
func (p *Pool) TempDir() (string, error) {
	folder, err := os.MkdirTemp("", "yamlsplit-")
	p.mutex.Lock()
	defer p.mutex.Unlock()
	p.folders = append(p.folders, folder)
	return folder, err
}

// Start queues do for another goroutine. Jobs begin in their order, as processors become free.
// It returns a function that waits for the result.
func Start[T any](p *Pool, do func() (T, error)) (wait func() (T, error)) {
	var result T
	var err error
	done := make(chan struct{})
	p.enqueue(func() {
		defer close(done)
		if err = context.Cause(p.ctx); err == nil {
			result, err = do()
		}
	})
	return func() (T, error) {
		<-done
		return result, err
	}
}

// Once calls do only once for a key, which must stand for all that it depends on.
func Once[T any](p *Pool, key [sha256.Size]byte, do func() (T, error)) (T, error) {
	stored, _ := p.done.LoadOrStore(key, sync.OnceValues(do))
	first, _ := stored.(func() (T, error))
	return first()
}

// Share is like Start, but does the work only once for a key.
func Share[T any](p *Pool, key [sha256.Size]byte, do func() (T, error)) (wait func() (T, error)) {
	wait, _ = Once(p, key, func() (func() (T, error), error) { return Start(p, do), nil })
	return wait
}

func (p *Pool) enqueue(job func()) {
	p.mutex.Lock()
	defer p.mutex.Unlock()
	p.queue = append(p.queue, job)
	if p.running < min(runtime.GOMAXPROCS(0), mostWorkers) {
		p.running++
		p.pending.Go(func() {
			for job := p.dequeue(); job != nil; job = p.dequeue() {
				job()
			}
		})
	}
}

// dequeue returns nil if there is no job, and the caller must then end.
func (p *Pool) dequeue() (job func()) {
	p.mutex.Lock()
	defer p.mutex.Unlock()
	if len(p.queue) == 0 {
		p.running--
		return nil
	}
	job = p.queue[0]
	p.queue[0] = nil
	p.queue = p.queue[1:]
	return job
}

// process is a running worker.
type process struct {
	command *exec.Cmd
	to      *gob.Encoder
	from    *gob.Decoder
}

func (p *Pool) take() (*process, error) {
	p.mutex.Lock()
	defer p.mutex.Unlock()
	if last := len(p.idle) - 1; last >= 0 {
		w := p.idle[last]
		p.idle = p.idle[:last]
		return w, nil
	}
	w, err := p.startProcess()
	if err != nil {
		return nil, p.Stop(fmt.Errorf("cannot start a process for builds: %w", err))
	}
	return w, nil
}

func (p *Pool) putBack(w *process) {
	p.mutex.Lock()
	defer p.mutex.Unlock()
	p.idle = append(p.idle, w)
}

func (p *Pool) startProcess() (*process, error) {
	program, err := os.Executable()
	if err != nil {
		return nil, err
	}
	command := exec.CommandContext(p.ctx, program, Argument)
	command.Args[0] = "yamlsplit"
	command.Env = []string{"PATH="} // so kustomize finds no git
	stdin, inError := command.StdinPipe()
	stdout, outError := command.StdoutPipe()
	if err := errors.Join(inError, outError); err != nil {
		return nil, err
	}
	return &process{command, gob.NewEncoder(stdin), gob.NewDecoder(stdout)}, command.Start()
}

// explainEnd returns why a worker stopped answering.
func (p *Pool) explainEnd(w *process) error {
	_ = w.command.Process.Kill() // in case it only wrote nonsense
	_ = w.command.Wait()         // the exit code says more
	switch code := w.command.ProcessState.ExitCode(); {
	case p.ctx.Err() != nil:
		return context.Cause(p.ctx)
	case code == exitTime:
		return errTime
	case code == exitMemory:
		return errMemory
	case code < 0:
		return fmt.Errorf("a process for builds ended with %s", w.command.ProcessState)
	}
	return ErrCrashed
}
