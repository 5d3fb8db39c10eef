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
		Dir: dir, Prune: true, Progress: func(int) {}, Waiting: func() {},
		Guard: func() (context.Context, context.CancelFunc) { return context.WithCancel(context.Background()) },
	}
}

const anObject = "{apiVersion: v1, kind: Pod, metadata: {name: a}}"

func file(name, text string) File {
	return File{Name: name, Parts: []*io.SectionReader{Text(text)}, Objects: text == anObject}
}

// put writes a file as a user would.
func put(t *testing.T, dir, name, text string) {
	t.Helper()
	must(t, os.MkdirAll(filepath.Dir(filepath.Join(dir, name)), 0o777))
	must(t, os.WriteFile(filepath.Join(dir, name), []byte(text), 0o666))
}

// expectNames compares everything in a folder but the record.
func expectNames(t *testing.T, dir string, want ...string) {
	t.Helper()
	var got []string
	must(t, fs.WalkDir(os.DirFS(dir), ".", func(name string, _ fs.DirEntry, err error) error {
		if name != "." && name != recordName {
			got = append(got, name)
		}
		return err
	}))
	if !slices.Equal(got, want) {
		t.Errorf("the folder holds %q, want %q", got, want)
	}
}

// refused expects an update to fail with this text in its message, and to change nothing.
func refused(t *testing.T, to Target, message string, files ...File) {
	t.Helper()
	before := snapshot(t, to.Dir)
	if _, err := to.Update(files); err == nil || !strings.Contains(err.Error(), message) {
		t.Errorf("got %v, want %q", err, message)
	}
	if after := snapshot(t, to.Dir); !maps.Equal(after, before) {
		t.Errorf("the folder changed from %v to %v", before, after)
	}
}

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
		found[path] = "folder"
		if err == nil && !entry.IsDir() {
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
		broken := File{Name: "z.yaml", Parts: []*io.SectionReader{io.NewSectionReader(unreadable{}, 0, 9)}}
		files := []File{file("a.yaml", "newer"), file("deep/er/b.yaml", "new"), broken}
		_, err := target(dir).Update(files)
		if !errors.Is(err, errInjected) || !maps.Equal(snapshot(t, parent), before) {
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
		_, err = interrupted.Update(files[:2])
		if !errors.Is(err, ErrInterrupted) || !maps.Equal(snapshot(t, parent), before) {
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
	changes := update(t, dir, file("a.yaml", strings.Repeat("a", 99_999)+"b"))
	if !slices.Equal(changes.Replaced, []string{"a.yaml"}) {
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

func TestAFileBecomesAFolderAndBack(t *testing.T) {
	dir := t.TempDir()
	flat := []File{file("top/a", "1")}
	deep := []File{file("top/a/b/c", "2"), file("top/a/d", "3")}
	keeping := target(dir)
	keeping.Prune = false

	update(t, dir, flat...)
	refused(t, keeping, "must become a folder; --prune", deep...)
	update(t, dir, deep...)
	expectNames(t, dir, "top", "top/a", "top/a/b", "top/a/b/c", "top/a/d")

	refused(t, keeping, "must become a file; --prune", flat...)
	put(t, dir, "top/a/b/mine", "")
	refused(t, target(dir), "move it out of the way", flat...)
	must(t, os.Remove(filepath.Join(dir, "top/a/b/mine")))
	update(t, dir, flat...)
	expectNames(t, dir, "top", "top/a")
	if changes := update(t, dir, flat...); changes.Unchanged != 1 || len(changes.Removed) > 0 {
		t.Errorf("the next run gives %+v", changes)
	}
}

func TestARunWaitsForAnother(t *testing.T) {
	dir := filepath.Join(t.TempDir(), "new")
	first, second := target(dir), target(dir)
	second.Prune = false
	waiting := make(chan struct{})
	second.Waiting = func() { close(waiting) }
	done := make(chan error)
	first.Progress = func(files int) {
		if files == 0 {
			go func() {
				_, err := second.Update([]File{file("b", "2")})
				done <- err
			}()
			<-waiting
		}
	}
	_, err := first.Update([]File{file("a", "1")})
	must(t, err)
	must(t, <-done)
	expectRecord(t, dir, "# yamlsplit record 2\n# a\n# b\n")
}

func TestWaitingCanBeInterrupted(t *testing.T) {
	holder := disk{dir: t.TempDir()}
	defer holder.close()
	must(t, holder.openAlone(t.Context(), func() {}))
	ctx, interrupt := context.WithCancel(t.Context())
	waiter := target(holder.dir)
	waiter.Guard = func() (context.Context, context.CancelFunc) { return ctx, interrupt }
	waiter.Waiting = interrupt
	refused(t, waiter, ErrInterrupted.Error(), file("a", "1"))
}

func TestARerunClearsLeftovers(t *testing.T) {
	dir := t.TempDir()
	update(t, dir, file("known/a", "1"))
	put(t, dir, ".yamlsplit-9f-0", "# yamlsplit record 2\n# known/a\n# new/deep/b\n")
	put(t, dir, "known/.yamlsplit-9f-1", "half")
	put(t, dir, "new/deep/.yamlsplit-9f-2", "half")
	put(t, dir, ".yamlsplit-my-notes", "mine")
	update(t, dir, file("known/a", "1"))
	expectNames(t, dir, ".yamlsplit-my-notes", "known", "known/a")
}

func TestSummary(t *testing.T) {
	changes := Changes{Added: []string{"a"}, Replaced: []string{"b", "c"}, Removed: []string{"d"}, Unchanged: 4}
	got := Target{Dir: "out"}.Summary(changes)
	if want := "out: 3 files written (1 new, 2 replaced), 4 unchanged, 1 removed"; !slices.Equal(got, []string{want}) {
		t.Errorf("got %q", got)
	}
	got = Target{Dir: ".", DryRun: true}.Summary(changes)
	want := []string{
		"would write a", "would replace b", "would replace c", "would remove d",
		".: 3 files to write (1 new, 2 to replace), 4 unchanged, 1 to remove (dry run)",
	}
	if !slices.Equal(got, want) {
		t.Errorf("got %q", got)
	}
}
