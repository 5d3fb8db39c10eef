package folder

import (
	"io/fs"
	"os"
	"path/filepath"
	"syscall"
	"testing"
)

const nobody = 65534

// sharedFolder returns a folder that every user can reach and write to.
func sharedFolder(t *testing.T) string {
	dir := t.TempDir()
	must(t, os.Chmod(filepath.Dir(dir), 0o755))
	must(t, os.Chmod(dir, 0o777))
	return dir
}

// leaveRoot has the rest of a test run as nobody if it began as root, whom no mode stops.
func leaveRoot(t *testing.T) {
	if os.Geteuid() != 0 {
		return
	}
	if err := syscall.Setresuid(nobody, nobody, 0); err != nil {
		t.Skip("root cannot become another user here:", err)
	}
	t.Cleanup(func() { must(t, syscall.Setresuid(0, 0, 0)) })
}

func TestAReadOnlySubfolderIsFoundFirst(t *testing.T) {
	dir := sharedFolder(t)
	leaveRoot(t)
	update(t, dir, file("a", "old"), file("locked/b", "old"))
	must(t, os.Chmod(filepath.Join(dir, "locked"), 0o555))
	defer func() { must(t, os.Chmod(filepath.Join(dir, "locked"), 0o755)) }()
	refused(t, target(dir), "cannot remove", file("a", "new"))
	refused(t, target(dir), "cannot replace", file("a", "new"), file("locked/b", "new"))
	refused(t, target(dir), "cannot write", file("a", "new"), file("locked/b", "old"), file("locked/c", "new"))
	update(t, dir, file("a", "new"), file("locked/b", "old"))
}

func TestAnotherUsersFileIsFoundFirst(t *testing.T) {
	if os.Geteuid() != 0 {
		t.Skip("only root can act as two users")
	}
	dir := sharedFolder(t)
	mine, theirs := file("a", "new"), file("sticky/b", "old")
	update(t, dir, file("a", "old"), theirs)
	must(t, os.Chmod(filepath.Join(dir, "sticky"), 0o777|fs.ModeSticky))
	leaveRoot(t)
	refused(t, target(dir), "another user", mine)
	refused(t, target(dir), "another user", mine, file("sticky/b", "new"))
	secret := theirs
	secret.Private = true
	refused(t, target(dir), "another user", mine, secret)
	update(t, dir, mine, theirs)
}

func TestAFIFOIsNoFolder(t *testing.T) {
	fifo := filepath.Join(t.TempDir(), "fifo")
	must(t, syscall.Mkfifo(fifo, 0o600))
	for _, dir := range []string{fifo, filepath.Join(fifo, "below")} {
		for _, dryRun := range []bool{false, true} {
			to := target(dir)
			to.DryRun = dryRun
			if _, err := to.Update([]File{file("a", "1")}); err == nil {
				t.Errorf("%s was taken for a folder", dir)
			}
		}
	}
}
