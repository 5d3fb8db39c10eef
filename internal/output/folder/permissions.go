package folder

import (
	"errors"
	"io/fs"
	"path"
)

var (
	errNotOwner = errors.New("it belongs to another user")
	errFrozen   = errors.New("it is marked immutable")
)

// checkPermissions finds the changes that the system would refuse once others had been made.
// A file that cannot be created needs no check, since it fails while it is staged.
func (p *plan) checkPermissions() error {
	r := permissions{disk: &p.disk, folders: map[string]fs.FileInfo{}}
	for _, w := range p.writes {
		var err error
		if w.old != nil {
			err = r.mayUnlink("replace", existing{w.Name, w.old})
		} else if w.blocker != "" {
			err = r.mayClear(w.blocker)
		}
		if err != nil {
			return err
		}
	}
	for _, file := range p.pruned {
		if err := r.mayUnlink("remove", file); err != nil {
			return err
		}
	}
	for _, file := range p.protect {
		if !isOwner(file.info) {
			return p.failed("protect the Secret in", file.name, errNotOwner)
		}
	}
	if p.recordInfo != nil && p.changesRecord() {
		return r.mayUnlink("replace", existing{recordName, p.recordInfo})
	}
	return nil
}

type permissions struct {
	*disk
	folders map[string]fs.FileInfo // those found to be writable
}

// mayUnlink checks what both removing a file and renaming another over it need.
func (r permissions) mayUnlink(verb string, file existing) error {
	dir := path.Dir(file.name)
	if r.folders[dir] == nil {
		info, err := r.root.Lstat(dir)
		if err == nil {
			err = writable(r.shown(dir))
		}
		if err != nil {
			return r.failed(verb, file.name, err)
		}
		r.folders[dir] = info
	}
	// In a sticky folder, such as /tmp, only the file's owner and the folder's may do so.
	if folder := r.folders[dir]; folder.Mode()&fs.ModeSticky != 0 && !isOwner(folder) && !isOwner(file.info) {
		return r.failed(verb, file.name, errNotOwner)
	}
	if isFrozen(r.shown(file.name)) {
		return r.failed(verb, file.name, errFrozen)
	}
	return nil
}

// mayClear checks that a file, or a folder and all that is in it, can be removed.
func (r permissions) mayClear(name string) error {
	return fs.WalkDir(r.root.FS(), name, func(name string, entry fs.DirEntry, err error) error {
		if err != nil {
			return r.failed("read", name, err)
		}
		info, err := entry.Info()
		if err != nil {
			return r.failed("read", name, err)
		}
		return r.mayUnlink("remove", existing{name, info})
	})
}
