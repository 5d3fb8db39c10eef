package repo

import (
	"bufio"
	"cmp"
	"context"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"maps"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
)

// This file reads an earlier commit by running the user's git. None of its commands changes the checkout.
// In a partial clone, git fetches the files that it lacks.

// ErrNoRevision is returned for a name that git does not know.
var ErrNoRevision = errors.New("git has no such revision")

const fetchHint = `the clone is shallow: run "git fetch --unshallow origin '+refs/heads/*:refs/remotes/origin/*'", ` +
	`or clone with "fetch-depth: 0" or "GIT_DEPTH: 0"`

// MergeBase returns the commit at which HEAD left a revision, in the repository of some inputs that Skip has passed.
// An input that git ignores is not in it.
func (t *Tree) MergeBase(revision string, inputs []string) (*Snapshot, error) {
	top := t.TopOf(t.firstInput())
	id, err := git(top, "rev-parse", "--verify", "--quiet", "--end-of-options", revision+"^{commit}")
	if _, isSilent := errors.AsType[*exec.ExitError](err); isSilent {
		return nil, withFetchHint(top, ErrNoRevision)
	} else if err != nil {
		return nil, fmt.Errorf("%w: %w", ErrNoRevision, err)
	}
	if id, err = git(top, "merge-base", strings.TrimSpace(id), "HEAD"); err != nil {
		return nil, withFetchHint(top, errors.New("it has no commit in common with HEAD"))
	}
	var ignored []string
	for _, file := range inputs {
		root := t.folderOf(file).root()
		if root == nil || !Holds(top, file) {
			return nil, fmt.Errorf("%s is not in the git repository at %s", t.Shown(file), top)
		}
		if (t.named[file] || t.gitTop(t.walkOf(file)) == "") && t.ignoredByGit(root.path, file, false) != "" {
			ignored = append(ignored, file)
		}
	}
	s := &Snapshot{top: top}
	s.load = func() error {
		for _, file := range ignored {
			s.set(file, overlay{isAbsent: true})
		}
		return s.addCommit(top, strings.TrimSpace(id))
	}
	return s, nil
}

// firstInput returns the folder of a path that the user named.
func (t *Tree) firstInput() string {
	folders := slices.Clone(t.walked)
	for file := range t.named {
		folders = append(folders, filepath.Dir(file))
	}
	if len(folders) == 0 {
		return t.working
	}
	return slices.Min(folders)
}

// TopOf returns the root of a folder's repository or, if it is in none, the working folder.
func (t *Tree) TopOf(folder string) string {
	if root := t.folder(folder).root(); root != nil {
		return root.path
	}
	return t.working
}

func withFetchHint(top string, err error) error {
	if answer, _ := git(top, "rev-parse", "--is-shallow-repository"); strings.TrimSpace(answer) == "true" {
		return fmt.Errorf("%w; %s", err, fetchHint)
	}
	return err
}

// The modes of git's that are no regular file.
const (
	absentMode    = "000000"
	linkMode      = "120000"
	submoduleMode = "160000"
)

// addCommit lays over a repository the files that are different in one of its commits.
func (s *Snapshot) addCommit(top, id string) error {
	untracked, listError := git(top, "ls-files", "-z", "--others", "--exclude-per-directory=.gitignore")
	tracked, indexError := listIndex(top)
	changed, diffError := listChanged(top, id)
	if err := cmp.Or(listError, indexError, diffError); err != nil {
		return err
	}
	for name := range strings.FieldsFuncSeq(untracked, isNUL) {
		s.set(filepath.Join(top, name), overlay{isAbsent: true})
	}
	for path, e := range tracked {
		if _, isChanged := changed[path]; e.isUnwatched && !isChanged {
			changed[path] = e
		}
	}
	var blobs []blob
	for _, path := range slices.Sorted(maps.Keys(changed)) {
		switch e := changed[path]; {
		case tracked[path].isSparse:
		case e.mode == absentMode:
			s.set(path, overlay{isAbsent: true})
		case e.mode == submoduleMode:
			s.addSubmodule(path, e.id)
		case e.mode == linkMode:
			blobs = append(blobs, blob{path, e.id, fs.ModeSymlink})
		default:
			blobs = append(blobs, blob{path, e.id, 0})
		}
	}
	if err := s.addBlobs(top, blobs); err != nil {
		return err
	}
	s.dropLaterArchives(tracked)
	return nil
}

// gitEntry is a path in a commit, or in the index.
type gitEntry struct {
	mode, id string
	// isUnwatched is set if git was told to overlook edits, and isSparse if the checkout leaves the path out.
	isUnwatched, isSparse bool
}

func listIndex(top string) (map[string]gitEntry, error) {
	listing, err := git(top, "ls-files", "-z", "-v", "--stage")
	if err != nil {
		return nil, err
	}
	entries := map[string]gitEntry{}
	for line := range strings.FieldsFuncSeq(listing, isNUL) {
		about, name, _ := strings.Cut(line, "\t")
		fields, path := strings.Fields(about), filepath.Join(top, name) // a tag, the mode, the id and the stage
		e := gitEntry{mode: fields[1], id: fields[2], isUnwatched: strings.ContainsAny(fields[0], "hsS")}
		if strings.EqualFold(fields[0], "S") {
			_, missing := os.Lstat(path)
			e.isSparse = missing != nil
		}
		entries[path] = e
	}
	return entries, nil
}

// listChanged returns the paths that may be different in a commit, as that has them.
func listChanged(top, id string) (map[string]gitEntry, error) {
	listing, err := git(top, "diff-index", "--raw", "-z", "--no-renames", "--no-abbrev", "--ignore-submodules=none",
		id, "--")
	if err != nil {
		return nil, err
	}
	entries := map[string]gitEntry{}
	for change := range slices.Chunk(strings.FieldsFunc(listing, isNUL), 2) {
		fields := strings.Fields(strings.TrimPrefix(change[0], ":")) // both modes, and then both ids
		entries[filepath.Join(top, change[1])] = gitEntry{mode: fields[0], id: fields[2]}
	}
	return entries, nil
}

func isNUL(r rune) bool { return r == 0 }

func (s *Snapshot) addSubmodule(path, id string) {
	if _, err := os.Lstat(filepath.Join(path, ".git")); err != nil || s.addCommit(path, id) != nil {
		s.set(path, overlay{mode: fs.ModeDir})
		s.lacking = append(s.lacking, path)
	}
}

type blob struct {
	path, id string
	mode     fs.FileMode
}

// addBlobs runs no filter of git's, which could use the network.
func (s *Snapshot) addBlobs(top string, blobs []blob) error {
	if len(blobs) == 0 {
		return nil
	}
	var ids strings.Builder
	for _, b := range blobs {
		ids.WriteString(b.id + "\n")
	}
	ctx, stop := context.WithCancel(context.Background())
	command := gitCommand(ctx, top, "cat-file", "--batch")
	command.Stdin = strings.NewReader(ids.String())
	stdout, err := command.StdoutPipe()
	if err = cmp.Or(err, command.Start()); err == nil {
		err = s.readBlobs(bufio.NewReader(stdout), blobs)
	}
	stop()
	_ = command.Wait() // its output has shown whether it worked
	return err
}

func (s *Snapshot) readBlobs(from *bufio.Reader, blobs []blob) error {
	for _, b := range blobs {
		var size int
		if _, err := fmt.Fscanf(from, b.id+" blob %d\n", &size); err != nil {
			return fmt.Errorf("git cannot read the earlier text of %s; a partial clone must reach its remote", b.path)
		}
		if s.size+size > mostChanged {
			return errTooMuchChanged
		}
		text := make([]byte, size+1) // a line break follows
		if _, err := io.ReadFull(from, text); err != nil {
			return err
		}
		s.setText(b.path, text[:size:size], b.mode) // git also lists a file that was only touched
	}
	return nil
}

func git(folder string, args ...string) (string, error) {
	out, err := gitCommand(context.Background(), folder, args...).Output()
	if exit, isExit := errors.AsType[*exec.ExitError](err); isExit && len(exit.Stderr) > 0 {
		line, _, _ := strings.Cut(string(exit.Stderr), "\n")
		return "", errors.New("git says " + strings.TrimPrefix(line, "fatal: "))
	}
	return string(out), err
}

func gitCommand(ctx context.Context, folder string, args ...string) *exec.Cmd {
	command := exec.CommandContext(ctx, "git", args...)
	command.Dir = folder
	// A hook gets these, and they would lead git from a submodule to the outer repository.
	command.Env = slices.DeleteFunc(command.Environ(), func(setting string) bool {
		name, _, _ := strings.Cut(setting, "=")
		return name == "GIT_DIR" || name == "GIT_WORK_TREE" || name == "GIT_INDEX_FILE"
	})
	return command
}
