package report

import (
	"errors"
	"fmt"
	"io"
	"strings"
	"time"

	"yamlsplit/internal/problem"
)

// Console is the commentary on a run: errors, warnings, summaries and progress.
// It belongs to one goroutine, and ignores failures to write, having nowhere to report them.
type Console struct {
	Style
	Out io.Writer
	// Quiet silences everything but errors.
	Quiet bool
	// Live is set if Out is a terminal that no other output is going to.
	Live bool

	due     time.Time // of the next progress line
	showing int       // the width of the one on screen
}

// Error shows why a run failed.
func (c *Console) Error(err error) {
	if p, ok := errors.AsType[*problem.Problem](err); ok {
		c.print(c.problem(p.Redacted(), false))
	} else {
		c.print(c.paint(red, "yamlsplit:") + " " + problem.Printable(err.Error()) + "\n")
	}
}

// Warn shows a problem that does not stop the run.
func (c *Console) Warn(p *problem.Problem) {
	if !c.Quiet {
		c.print(c.problem(p.Redacted(), false))
	}
}

// Say shows one line.
func (c *Console) Say(line string) {
	if !c.Quiet {
		c.print(problem.Printable(line) + "\n")
	}
}

// Progress returns a function that shows a growing count, once a run has proved to be long.
func (c *Console) Progress(format string) func(count int) {
	const patience, interval = 500 * time.Millisecond, 100 * time.Millisecond
	return func(count int) {
		if c.due.IsZero() { // counted from here, since waiting for helm is not our run
			c.due = time.Now().Add(patience)
		}
		if c.Live && !c.Quiet && time.Now().After(c.due) {
			line := fmt.Sprintf(format, count)
			c.print(line)
			c.due = time.Now().Add(interval)
			c.showing = len(line)
		}
	}
}

// Clear takes the progress line off the screen.
func (c *Console) Clear() { c.print("") }

func (c *Console) print(text string) {
	if c.showing > 0 {
		text = "\r" + strings.Repeat(" ", c.showing) + "\r" + text
		c.showing = 0
	}
	if text != "" {
		_, _ = io.WriteString(c.Out, text)
	}
}
