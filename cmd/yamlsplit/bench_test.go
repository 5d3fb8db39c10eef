package main

import (
	"io"
	"os"
	"os/exec"
	"path/filepath"
	"testing"

	"yamlsplit/internal/testkit"
)

// BenchmarkCommands is for profiling:
//
//	go test ./cmd/yamlsplit -bench Commands/list/to-json -cpuprofile cpu.out
func BenchmarkCommands(b *testing.B) {
	dir := b.TempDir()
	if out, err := exec.Command(testkit.Shared(b, "bench-inputs"), dir).CombinedOutput(); err != nil {
		b.Fatalf("%v: %s", err, out)
	}
	for _, shape := range []string{"workloads", "crds", "list", "anchors"} {
		path := filepath.Join(dir, shape+".yaml")
		info, err := os.Stat(path)
		if err != nil {
			b.Fatal(err)
		}
		for _, args := range [][]string{{"to-json"}, {"keys"}, {"split", "--stdout"}, {"check"}} {
			b.Run(shape+"/"+args[0], func(b *testing.B) {
				b.SetBytes(info.Size())
				b.ReportAllocs()
				for b.Loop() {
					if code := newApp(nil, io.Discard, io.Discard).run(append(args, path)); code > exitInput {
						b.Fatalf("exit %d", code)
					}
				}
			})
		}
	}
}
