package folder

import (
	"errors"
	"io/fs"
	"os"
	"path/filepath"

	"golang.org/x/sys/windows"
)

// lock holds a file that nobody else may open, and that Windows deletes however the process ends.
// If it cannot be made, nothing else can be written either, and the run goes on without it.
func lock(root *os.Root) (unlock func(), err error) {
	name, err := windows.UTF16PtrFromString(filepath.Join(root.Name(), recordName+"-lock"))
	if err != nil {
		return nil, err
	}
	const unshared = 0
	handle, err := windows.CreateFile(name, windows.GENERIC_WRITE, unshared, nil,
		windows.OPEN_ALWAYS, windows.FILE_FLAG_DELETE_ON_CLOSE, 0)
	switch {
	case errors.Is(err, windows.ERROR_SHARING_VIOLATION):
		return nil, errBusy
	case err != nil:
		return func() {}, nil
	}
	return func() { _ = windows.CloseHandle(handle) }, nil
}

// Windows decides these by access control lists, which show only when a change is tried.

func writable(string) error    { return nil }
func isFrozen(string) bool     { return false }
func isOwner(fs.FileInfo) bool { return true }
