package folder

import (
	"context"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"maps"
	"os"
	"path/filepath"
	"runtime"
	"slices"
	"strings"
	"testing"
	"time"
)

func target(dir string) Target {
	return Target{
		Dir: dir, Prune: true, Progress: func(int) {},
		Guard: func() (context.Context, context.CancelFunc) { return context.WithCancel(context.Background()) },
	}
}

func file(name, text string) File { return File{Name: name, Parts: []*io.SectionReader{Text(text)}} }

func must(t *testing.T, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

func update(t *testing.T, dir string, files ...File) Changes {
	t.Helper()
	changes, err := target(dir).Update(files)
	must(t, err)
	return changes
}

// snapshot describes everything in a folder: each file's mode, time and content.
func snapshot(t *testing.T, dir string) map[string]string {
	found := map[string]string{}
	must(t, filepath.WalkDir(dir, func(path string, entry fs.DirEntry, err error) error {
		if found[path] = "folder"; err == nil && !entry.IsDir() {
			info, _ := entry.Info()
			text, _ := os.ReadFile(path)
			found[path] = fmt.Sprint(info.Mode(), info.ModTime(), string(text))
		}
		return err
	}))
	return found
}

type unreadable struct{}

var errInjected = errors.New("injected")

func (unreadable) ReadAt([]byte, int64) (int, error) { return 0, errInjected }

func TestAFailureLeavesEverything(t *testing.T) {
	parent := t.TempDir()
	existing := filepath.Join(parent, "out")
	update(t, existing, file("a.yaml", "old"), file("stale.yaml", "old"))
	before := snapshot(t, parent)

	for _, dir := range []string{existing, filepath.Join(parent, "new", "out")} {
		files := []File{file("a.yaml", "newer"), file("deep/er/b.yaml", "new"), {Name: "z.yaml", Parts: []*io.SectionReader{io.NewSectionReader(unreadable{}, 0, 9)}}}
		if _, err := target(dir).Update(files); !errors.Is(err, errInjected) || !maps.Equal(snapshot(t, parent), before) {
			t.Errorf("after %v: %v", err, snapshot(t, parent))
		}
		ctx, interrupt := context.WithCancel(context.Background())
		interrupted := target(dir)
		interrupted.Guard = func() (context.Context, context.CancelFunc) { return ctx, interrupt }
		interrupted.Progress = func(files int) {
			if files == 1 {
				interrupt()
			}
		}
		if _, err := interrupted.Update(files[:2]); !errors.Is(err, ErrInterrupted) || !maps.Equal(snapshot(t, parent), before) {
			t.Errorf("after %v: %v", err, snapshot(t, parent))
		}
	}
}

func TestASecondRunTouchesNothing(t *testing.T) {
	dir := t.TempDir()
	files := []File{file("a.yaml", strings.Repeat("a", 100_000)), file("sub/b.yaml", "")}
	update(t, dir, files...)
	for path := range snapshot(t, dir) {
		must(t, os.Chtimes(path, time.Time{}, time.Unix(1e9, 0)))
	}
	before := snapshot(t, dir)
	if changes := update(t, dir, files...); changes.Unchanged != 2 || !maps.Equal(snapshot(t, dir), before) {
		t.Errorf("got %+v", changes)
	}
	if changes := update(t, dir, file("a.yaml", strings.Repeat("a", 99_999)+"b")); !slices.Equal(changes.Written, []string{"a.yaml"}) {
		t.Errorf("with the last byte changed: %+v", changes)
	}
}

func TestModes(t *testing.T) {
	if runtime.GOOS == "windows" {
		t.Skip("Windows has no modes")
	}
	dir := t.TempDir()
	secret := file("secret.yaml", "x")
	secret.Private = true
	expect := func(name string, want fs.FileMode) {
		t.Helper()
		if info, err := os.Stat(filepath.Join(dir, name)); err != nil || info.Mode().Perm() != want {
			t.Errorf("%s is not %v (%v)", name, want, err)
		}
	}
	update(t, dir, secret, file("a.yaml", "old"))
	expect("secret.yaml", 0o600)
	must(t, os.Chmod(filepath.Join(dir, "secret.yaml"), 0o644)) // as a git checkout leaves it
	must(t, os.Chmod(filepath.Join(dir, "a.yaml"), 0o660))
	update(t, dir, secret, file("a.yaml", "new"))
	expect("secret.yaml", 0o600)
	expect("a.yaml", 0o660)
}

// Users have these records in their repositories. Never change an expectation.
func TestRecordVersion1(t *testing.T) {
	for _, text := range []string{"yamlsplit record 1\na b.yaml\nsub/c.yaml\n", "\uFEFFyamlsplit record 1\r\nsub/c.yaml\r\n\r\na b.yaml\r\nsub/c.yaml"} {
		if names, err := parseRecord(text); err != nil || !slices.Equal(names, []string{"a b.yaml", "sub/c.yaml"}) {
			t.Errorf("%q: got %q, %v", text, names, err)
		}
	}
}

func TestDamagedRecords(t *testing.T) {
	for text, want := range map[string]string{
		"":                                  "line 1",
		"a.yaml\n":                          "line 1",
		"yamlsplit record 2\n":              "upgrade",
		"yamlsplit record 1\n../a.yaml\n":   "line 2",
		"yamlsplit record 1\n/a.yaml\n":     "line 2",
		"yamlsplit record 1\n.git/config\n": "line 2",
		"yamlsplit record 1\na\n=======\n":  "merge conflict",
	} {
		if _, err := parseRecord(text); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("%q: got %v", text, err)
		}
	}
}
