// Command yamlsplit splits, converts and checks multi-document YAML. This
// package only wires flags and the process's streams to the internal ones.
package main

import (
	"context"
	"errors"
	"io"
	"os"
	"os/signal"
	"runtime/debug"
	"strings"
	"syscall"

	"github.com/spf13/cobra"
	"golang.org/x/term"

	"yamlsplit/internal/check"
	"yamlsplit/internal/output/folder"
	"yamlsplit/internal/output/report"
	"yamlsplit/internal/problem"
	"yamlsplit/internal/worker"
)

// The exit codes.
const (
	exitDone        = 0
	exitInput       = 1 // the input is at fault
	exitTrouble     = 2 // usage, or reading or writing failed
	exitInterrupted = 130
)

// errReported ends a run whose findings are already on stdout.
var errReported = errors.New("findings were reported")

// latestRelease is the changelog's latest version.
const latestRelease = "0.4.0"

// release is set by the linker, in make dist.
var release string

// version otherwise takes what go install stamps from git: a tag, or a commit.
func version() string {
	if release != "" {
		return release
	}
	info, ok := debug.ReadBuildInfo()
	if !ok || !strings.HasPrefix(info.Main.Version, "v") {
		return latestRelease + "-dev"
	}
	return strings.TrimPrefix(strings.Replace(info.Main.Version, "v0.0.0-", latestRelease+"-dev.", 1), "v")
}

// app is the process, as the commands see it.
type app struct {
	stdin   io.Reader
	stdout  io.Writer
	console *report.Console

	stdinIsTerminal bool
	// stdoutMayShow is set for a terminal, and for a pipe, which may lead to one.
	stdoutMayShow bool
	stdoutStyle   report.Style
	columns       int // of stdout; 0 if it is no terminal
}

func main() {
	if len(os.Args) == 2 && os.Args[1] == worker.Argument {
		os.Exit(worker.Serve(os.Stdin, os.Stdout))
	}
	a := app{
		stdin: os.Stdin, stdinIsTerminal: isTerminal(os.Stdin),
		stdout: os.Stdout, stdoutMayShow: isTerminal(os.Stdout) || isPipe(os.Stdout), stdoutStyle: style(os.Stdout),
		console: &report.Console{Out: os.Stderr, Style: style(os.Stderr), Live: isTerminal(os.Stderr)},
	}
	a.columns, _, _ = term.GetSize(int(os.Stdout.Fd()))
	os.Exit(a.run(os.Args[1:]))
}

// run returns the exit code. A closed pipe never gets here: SIGPIPE ends the process quietly.
func (a *app) run(args []string) int {
	root := a.rootCommand()
	root.SetArgs(markFiles(args))
	if len(args) > 0 && strings.HasPrefix(args[0], cobra.ShellCompRequestCmd) {
		addCompletions(root)
	}
	err := root.Execute()
	a.console.Clear()
	if err == nil {
		return exitDone
	}
	if errors.Is(err, errReported) {
		return exitInput
	}
	a.console.Error(err)
	if _, inInput := errors.AsType[*problem.Problem](err); inInput {
		return exitInput
	}
	if errors.Is(err, folder.ErrInterrupted) || errors.Is(err, check.ErrInterrupted) {
		return exitInterrupted
	}
	return exitTrouble
}

// streaming turns progress off where it would mix with output that arrives during the run.
func (a *app) streaming() {
	a.console.Live = a.console.Live && !a.stdoutMayShow
}

// untilSignal returns a context that ends on a signal which would otherwise end the program.
func untilSignal() (context.Context, context.CancelFunc) {
	signals := []os.Signal{os.Interrupt, syscall.SIGTERM, syscall.SIGQUIT}
	if !signal.Ignored(syscall.SIGHUP) { // as under nohup
		signals = append(signals, syscall.SIGHUP)
	}
	return signal.NotifyContext(context.Background(), signals...)
}
