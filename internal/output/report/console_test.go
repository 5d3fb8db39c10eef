package report

import (
	"strings"
	"testing"
	"testing/synctest"
	"time"

	"yamlsplit/internal/problem"
)

func TestProgressShowsOnlyOnALongRunAndIsCleared(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		var screen strings.Builder
		c := Console{Out: &screen, Live: true}
		progress := c.Progress("read %d")
		for count := range 2 {
			time.Sleep(time.Second)
			progress(count)
			progress(9)
		}
		c.Say("done")
		if screen.String() != "read 1\r      \rdone\n" {
			t.Errorf("got %q", screen.String())
		}
	})
}

func TestTheCaretFollowsWideAndEscapedCharacters(t *testing.T) {
	p := problem.New(problem.Place{File: "f", Line: 1, Column: 5}, "wrong", "")
	p.Excerpt = problem.Excerpt{Before: "名前:\t", After: "x"}
	if got := (Style{}).problem(p, false); got != "f:1:5: wrong\n  1 | 名前:\\tx\n    |        ^\n" {
		t.Errorf("got %q", got)
	}
}
