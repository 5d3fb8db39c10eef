package worker

import (
	"encoding/gob"
	"errors"
	"io"
	"net/http"
	"time"
)

// File is the answer to a task that asks for a path.
type File struct {
	Target   string // the path, with its links resolved
	IsFolder bool
	Text     []byte
	Refusal  string // why it cannot be read, if it cannot
}

// Ask returns what is at an absolute path.
type Ask func(path string) File

// Task is a function that runs in a worker. Its input and output must be fit for encoding/gob.
type Task[In, Out any] struct{ name string }

// These go between the two processes. A request is followed by the task's input, and the last reply by its output.
type (
	request struct {
		Task string
		Time time.Duration
	}
	reply struct {
		Asks string // the path that the task waits for; "" once it is done
		Used time.Duration
	}
)

// tasks is filled while the program starts, and so is the same in a worker.
var tasks = map[string]func(*gob.Decoder, Ask) (sendOutput func(*gob.Encoder) error, err error){}

// Define makes a Task. It must be called for a package's variable.
func Define[In, Out any](name string, do func(In, Ask) Out) Task[In, Out] {
	tasks[name] = func(from *gob.Decoder, ask Ask) (func(*gob.Encoder) error, error) {
		var in In
		if err := from.Decode(&in); err != nil {
			return nil, err
		}
		out := do(in, ask)
		return func(to *gob.Encoder) error { return to.Encode(out) }, nil
	}
	return Task[In, Out]{name}
}

// ErrCrashed is returned for a task that ended its worker, as a library's log.Fatal does.
var ErrCrashed = errors.New("the task crashed")

// Run does the task at once, and charges its time to the budget. Ask is called on the caller's goroutine.
func (t Task[In, Out]) Run(p *Pool, budget *Budget, in In, ask Ask) (out Out, err error) {
	w, err := p.take()
	if err != nil {
		return out, err
	}
	var r reply
	err = errors.Join(w.to.Encode(request{t.name, budget.left()}), w.to.Encode(in))
	for err == nil {
		r = reply{}
		if err = w.from.Decode(&r); err != nil || r.Asks == "" {
			break
		}
		err = w.to.Encode(ask(r.Asks))
	}
	if err != nil || w.from.Decode(&out) != nil {
		return out, p.explainEnd(w)
	}
	budget.used += r.Used
	p.putBack(w)
	return out, nil
}

// ErrNoNetwork is what any HTTP request of a task gets.
var ErrNoNetwork = errors.New("yamlsplit fetches nothing")

type noNetwork struct{}

func (noNetwork) RoundTrip(*http.Request) (*http.Response, error) { return nil, ErrNoNetwork }

// Serve is all that a worker does. It returns the exit code, after which the process must end at once.
func Serve(stdin io.Reader, stdout io.Writer) int {
	http.DefaultTransport = noNetwork{}
	exit := make(chan int, 1)
	limits := watchLimits(exit)
	go func() { exit <- serveTasks(gob.NewDecoder(stdin), gob.NewEncoder(stdout), limits) }()
	return <-exit
}

func serveTasks(from *gob.Decoder, to *gob.Encoder, limits *limits) int {
	ask := func(path string) (f File) {
		if err := errors.Join(to.Encode(reply{Asks: path}), from.Decode(&f)); err != nil {
			f.Refusal = err.Error()
		}
		return f
	}
	for {
		var r request
		if from.Decode(&r) != nil || tasks[r.Task] == nil {
			return 0 // the other process has ended
		}
		start := limits.begin(r.Time)
		sendOutput, err := tasks[r.Task](from, ask)
		limits.end()
		if err != nil || to.Encode(reply{Used: cpuTime() - start}) != nil || sendOutput(to) != nil {
			return 1
		}
	}
}
