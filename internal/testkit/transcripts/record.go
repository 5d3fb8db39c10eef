package transcripts

import (
	"os"
	"path/filepath"
	"slices"
	"strings"
	"sync"
	"testing"

	"github.com/rogpeppe/go-internal/txtar"

	"yamlsplit/internal/testkit"
)

var recording sync.Mutex

// Expect compares the whole output of a test that is written in another form with the part of a txtar archive that
// has the test's name. With update, it writes that part instead. The path starts at the top of the project.
func Expect(t *testing.T, path string, update bool, got string) {
	t.Helper()
	recording.Lock()
	defer recording.Unlock()
	path = filepath.Join(testkit.Root(), path)
	archive := txtar.Parse(testkit.Read(t, path))
	i, isThere := slices.BinarySearchFunc(archive.Files, t.Name(), func(f txtar.File, name string) int {
		return strings.Compare(f.Name, name)
	})
	if !isThere {
		archive.Files = slices.Insert(archive.Files, i, txtar.File{Name: t.Name()})
	}
	switch want := string(archive.Files[i].Data); {
	case got == want:
	case update:
		archive.Files[i].Data = []byte(got)
		if err := os.WriteFile(path, txtar.Format(archive), 0o666); err != nil {
			t.Fatal(err)
		}
	default:
		t.Errorf("got:\n%s\n%s has:\n%s", got, filepath.Base(path), want)
	}
}
