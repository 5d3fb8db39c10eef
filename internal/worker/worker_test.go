package worker

import (
	"errors"
	"net/http"
	"os"
	"os/exec"
	"strings"
	"testing"
	"time"
)

func TestMain(m *testing.M) {
	if len(os.Args) == 2 && os.Args[1] == Argument {
		os.Exit(Serve(os.Stdin, os.Stdout))
	}
	os.Exit(m.Run())
}

var testTask = Define("test", func(what string, ask Ask) string {
	var held [][]byte
	for what == "spin" || what == "grow" {
		if what == "grow" {
			held = append(held, make([]byte, 64<<20))
			time.Sleep(time.Millisecond)
		}
	}
	switch what {
	case "crash":
		os.Exit(1)
	case "reach":
		_, fetching := http.Get("http://127.0.0.1:1")
		_, running := exec.LookPath("sh")
		return errors.Join(fetching, running).Error()
	}
	return string(ask(what).Text) + string(rune('0'+len(held)))
})

func TestATaskIsStoppedAtALimitAndTheNextGoesOn(t *testing.T) {
	pool := NewPool(t.Context())
	defer pool.Close()
	for what, want := range map[string]error{"spin": errTime, "grow": errMemory, "crash": ErrCrashed} {
		budget := &Budget{}
		if what == "spin" {
			budget.used = mostTime - 50*time.Millisecond
		}
		if _, err := testTask.Run(pool, budget, what, nil); !errors.Is(err, want) {
			t.Errorf("%s: the error is %v, want %v", what, err, want)
		}
		got, err := testTask.Run(pool, new(Budget), "/a", func(path string) File { return File{Text: []byte(path)} })
		if got != "/a0" || err != nil {
			t.Errorf("after %s: got %q and %v", what, got, err)
		}
	}
}

func TestATaskFindsNoNetworkAndNoProgram(t *testing.T) {
	pool := NewPool(t.Context())
	defer pool.Close()
	got, err := testTask.Run(pool, new(Budget), "reach", nil)
	if err != nil || !strings.Contains(got, ErrNoNetwork.Error()) || !strings.Contains(got, exec.ErrNotFound.Error()) {
		t.Errorf("got %q and %v", got, err)
	}
}
