//go:build linux

// Command bench times yamlsplit beside other tools, and prints Markdown tables.
//
//	bench YAMLSPLIT DIR
//
// DIR holds workloads.yaml, crds.yaml, list.yaml and anchors.yaml. gojq and yq must be on the PATH.
package main

import (
	"context"
	"errors"
	"fmt"
	"log"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"syscall"
	"time"
)

const (
	rounds   = 15
	slow     = 10 * time.Second // a command that takes this long runs only once
	patience = 40 * time.Second // one run is stopped after this long
)

// contender is a command with its measurements on one input.
type contender struct {
	args    []string
	times   []time.Duration
	peakKiB int64
}

func main() {
	if len(os.Args) != 3 {
		log.Fatal("usage: bench YAMLSPLIT DIR")
	}
	self := os.Args[1]
	for _, shape := range []string{"workloads", "crds", "list", "anchors"} {
		contenders := []*contender{
			{args: []string{"gojq", "-c", "--yaml-input", "."}},
			{args: []string{"yq", "-o=json", "-I=0", "."}},
			{args: []string{self, "to-json"}},
			{args: []string{self, "keys"}},
			{args: []string{self, "split", "--stdout"}},
			{args: []string{self, "check"}},
			{args: []string{"wc", "-l"}},
		}
		// Taking turns spreads the machine's moods evenly.
		for range rounds {
			for _, c := range contenders {
				if len(c.times) == 0 || c.times[0] < slow {
					c.run(filepath.Join(os.Args[2], shape+".yaml"))
				}
			}
		}
		fmt.Printf("| %s | median | times as fast as gojq | peak memory |\n|---|--:|--:|--:|\n", shape)
		for _, c := range contenders {
			c.print(contenders[0].median())
		}
		fmt.Println()
	}
}

func (c *contender) run(path string) {
	ctx, cancel := context.WithTimeout(context.Background(), patience)
	command := exec.CommandContext(ctx, c.args[0], append(c.args[1:], path)...)
	start := time.Now()
	err := command.Run()
	took, stopped := time.Since(start), ctx.Err() != nil
	cancel()
	exit, exited := errors.AsType[*exec.ExitError](err)
	hasFindings := exited && exit.ExitCode() == 1 && c.args[1] == "check"
	if err != nil && !stopped && !hasFindings {
		log.Fatalf("%s: %v", command, err)
	}
	c.times = append(c.times, took)
	if usage, ok := command.ProcessState.SysUsage().(*syscall.Rusage); ok {
		c.peakKiB = max(c.peakKiB, usage.Maxrss)
	}
}

func (c *contender) median() time.Duration {
	slices.Sort(c.times)
	return c.times[len(c.times)/2]
}

func (c *contender) print(baseline time.Duration) {
	took := fmt.Sprintf("%d ms", c.median().Milliseconds())
	ratio := fmt.Sprintf("%.1f", float64(baseline)/float64(c.median()))
	if c.median() >= patience {
		took, ratio = fmt.Sprintf("over %v", patience), "-"
	}
	command := filepath.Base(c.args[0]) + " " + strings.Join(c.args[1:], " ")
	fmt.Printf("| `%s` | %s | %s | %d MiB |\n", command, took, ratio, c.peakKiB>>10)
}
