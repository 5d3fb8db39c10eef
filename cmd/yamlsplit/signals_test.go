//go:build unix

package main

import (
	"fmt"
	"maps"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"
)

func manyConfigMaps(n int) string {
	var stream strings.Builder
	for i := range n {
		stream.WriteString(configMap(fmt.Sprint("n", i)))
	}
	return stream.String()
}

func TestAClosedPipeEndsQuietly(t *testing.T) {
	command := exec.Command("sh", "-c", "yamlsplit to-json | head -n 1")
	command.Stdin = strings.NewReader(manyConfigMaps(20_000))
	if out, err := command.CombinedOutput(); err != nil || strings.Count(string(out), "\n") != 1 {
		t.Errorf("%v: %s", err, out)
	}
}

func TestAFullDiskLeavesTheFolder(t *testing.T) {
	dir := t.TempDir()
	invoke(configMap("a")+configMap("z"), "split", "-o", dir)
	before := readFiles(t, dir)
	command := exec.Command("sh", "-c", `ulimit -f 1; exec yamlsplit split --prune -o "$0"`, dir)
	big := configMap("big") + strings.Repeat("# padding\n", 1000)
	command.Stdin = strings.NewReader(configMap("a") + "# changed\n" + big)
	out, _ := command.CombinedOutput()
	if command.ProcessState.ExitCode() != exitTrouble || !strings.Contains(string(out), "configmap-big.yaml") ||
		!maps.Equal(readFiles(t, dir), before) {
		t.Errorf("%v: %s", command.ProcessState, out)
	}
}

func TestCtrlCLeavesTheFolder(t *testing.T) {
	dir := t.TempDir()
	invoke(configMap("a"), "split", "-o", dir)
	before := readFiles(t, dir)
	command := exec.Command("yamlsplit", "split", "--prune", "-o", dir)
	command.Stdin = strings.NewReader(manyConfigMaps(50_000))
	if err := command.Start(); err != nil {
		t.Fatal(err)
	}
	// The record is staged first, and 50,000 files remain.
	for staging := false; !staging; {
		names, _ := filepath.Glob(filepath.Join(dir, "*"))
		staging = len(names) > len(before)
	}
	if err := command.Process.Signal(os.Interrupt); err != nil {
		t.Fatal(err)
	}
	_ = command.Wait()
	if command.ProcessState.ExitCode() != exitInterrupted || !maps.Equal(readFiles(t, dir), before) {
		t.Errorf("%v", command.ProcessState)
	}
}
