//go:build unix

package main

import (
	"os"
	"syscall"
	"testing"
)

// A failure shows as the test's timeout.
func TestAFIFOThatNobodyNamedIsNotRead(t *testing.T) {
	t.Chdir(t.TempDir())
	invoke(configMap("a"), "split", "-o", ".", "--kustomization")
	if err := os.Remove("kustomization.yaml"); err != nil {
		t.Fatal(err)
	}
	for _, c := range []struct {
		name, command string
		code          int
	}{{repositoryConfig, "check", exitTrouble}, {"kustomization.yaml", "keys", exitDone}} {
		if err := syscall.Mkfifo(c.name, 0o600); err != nil {
			t.Fatal(err)
		}
		if got := invoke("", c.command, "."); got.code != c.code {
			t.Errorf("beside %s, got %+v", c.name, got)
		}
	}
}
