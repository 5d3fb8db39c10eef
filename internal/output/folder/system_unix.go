//go:build unix

package folder

import (
	"errors"
	"io/fs"
	"os"
	"syscall"

	"golang.org/x/sys/unix"
)

// lock locks the folder itself, so that no file is left behind however the process ends.
// Where the file system has no such locks, as NFS may not, the run goes on without one.
func lock(root *os.Root) (unlock func(), err error) {
	dir, err := root.Open(".")
	if err != nil {
		return nil, err
	}
	if err := unix.Flock(int(dir.Fd()), unix.LOCK_EX|unix.LOCK_NB); errors.Is(err, unix.EWOULDBLOCK) {
		_ = dir.Close()
		return nil, errBusy
	}
	return func() { _ = dir.Close() }, nil
}

// writable returns why entries cannot be added to a folder or removed from it.
func writable(dir string) error { return unix.Access(dir, unix.W_OK|unix.X_OK) }

// isFrozen reports whether the file is immutable, which binds root too.
func isFrozen(file string) bool { return errors.Is(unix.Access(file, unix.W_OK), unix.EPERM) }

// isOwner reports whether this process has an owner's rights over the file.
func isOwner(info fs.FileInfo) bool {
	stat, ok := info.Sys().(*syscall.Stat_t)
	return !ok || os.Geteuid() == 0 || int(stat.Uid) == os.Geteuid()
}
