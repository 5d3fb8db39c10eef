package repo

import (
	"cmp"
	"os"
	"path/filepath"
	"slices"

	"yamlsplit/internal/pipeline"
)

const (
	// largeFile is the size above which a file is taken for a stream in its own right: rendered output, or a dump.
	largeFile = 8 << 20
	// mostKept bounds the bytes of the texts that Read keeps.
	mostKept = 128 << 20
)

// KustomizationNames are the files that make a folder a kustomization.
var KustomizationNames = []string{"kustomization.yaml", "kustomization.yml", "Kustomization"}

// IsFolder reports whether a path leads to a folder.
func IsFolder(path string) bool {
	info, err := os.Stat(path)
	return err == nil && info.IsDir()
}

// readUpTo returns nil for a file that is larger or cannot be read. It never opens a pipe, which could block.
func readUpTo(path string, limit int64) []byte {
	info, err := os.Stat(path)
	if err != nil || !info.Mode().IsRegular() || info.Size() > limit {
		return nil
	}
	text, _ := os.ReadFile(path)
	return text
}

func readSmall(path string) []byte { return readUpTo(path, largeFile) }

// Read returns the text of a file, given by its absolute path, or nil if it is large or cannot be read.
func (t *Tree) Read(file string) []byte {
	text, known := t.texts[file]
	if !known {
		text = readSmall(file)
		t.textBytes += len(text)
		if t.textBytes <= mostKept {
			t.texts[file] = text
		}
	}
	return text
}

// readAhead reads, in parallel, the files that Read would keep.
func (t *Tree) readAhead(sources []pipeline.Source) {
	var files []string
	for _, s := range sources {
		if s.IsFile() && s.Info.Size() <= largeFile && t.textBytes+int(s.Info.Size()) <= mostKept {
			t.textBytes += int(s.Info.Size())
			files = append(files, t.Resolve(s.Name))
		}
	}
	texts := make([][]byte, len(files))
	pipeline.InParallel(len(files), func(i int) { texts[i], _ = os.ReadFile(files[i]) })
	for i, file := range files {
		t.texts[file] = texts[i]
	}
}

// Around returns some files, given by absolute paths, with those that may say how they are deployed.
// An overlay or a Flux Kustomization can be anywhere, so that takes a walk of the repository.
func (t *Tree) Around(files []string) (around []string) {
	var tops []string
	for _, file := range files {
		around = append(around, file)
		tops = append(tops, t.searchFrom(file))
	}
	slices.Sort(tops)
	for _, top := range slices.Compact(tops) {
		if top != "" {
			around = append(around, t.List(top, true)...)
		}
	}
	slices.Sort(around)
	t.around = slices.Compact(around)
	return t.around
}

// searchFrom returns the folder to walk for a file, or "". With no
// repository, a stray file must not set off a walk of someone's home folder.
func (t *Tree) searchFrom(file string) string {
	if root := t.folderOf(file).root(); root != nil {
		return root.path
	}
	if named := t.walkOf(file); named == t.working && t.finder.Recurse {
		return named
	}
	if own := t.folderOf(file).nearest(KustomizationNames...); own != nil {
		above := filepath.Dir(own.path)
		switch {
		case Holds(t.working, own.path) && t.working != own.path && t.working != filepath.Dir(t.working):
			return t.working
		case above != filepath.Dir(above):
			return above
		}
		return own.path
	}
	if t.finder.Recurse {
		return t.walkOf(file)
	}
	return ""
}

// walkOf returns the named folder in which a file was found, or "".
func (t *Tree) walkOf(file string) string {
	for _, named := range t.walked {
		if Holds(named, file) {
			return named
		}
	}
	return ""
}

// List returns a folder's YAML and JSON files, but for a chart's templates and what git ignores.
func (t *Tree) List(top string, recurse bool) (files []string) {
	var walk func(folder string)
	walk = func(folder string) {
		entries, _ := os.ReadDir(folder)
		for _, entry := range entries {
			path := filepath.Join(folder, entry.Name())
			switch {
			case entry.IsDir():
				isSource := entry.Name() != ".git" && t.chartOf(path) == ""
				if recurse && isSource && t.ignoredInWalk(top, path, true) == "" {
					walk(path)
				}
			case slices.Contains(KustomizationNames, entry.Name()),
				t.finder.Wants(entry.Name()) && t.ignoredInWalk(top, path, false) == "":
				files = append(files, path)
			}
		}
	}
	walk(top)
	return files
}

// Top returns the folder from which a deployer in a file finds a path: the root of its repository. If there is no
// repository, or the source may be any folder, it is the outermost folder around the file that has the path.
func (t *Tree) Top(file, path string, mayBeAnyFolder bool) string {
	outermost := cmp.Or(t.walkOf(file), filepath.Dir(file))
	switch root := t.folderOf(file).root(); {
	case root != nil && !mayBeAnyFolder:
		return root.path
	case root != nil:
		outermost = root.path
	case Holds(t.working, outermost):
		outermost = t.working
	}
	top := outermost
	for at := range t.folderOf(file).upwards() {
		isNamed := at.path == t.walkOf(file) && filepath.Dir(path) == path // the path is only "/"
		if Holds(outermost, at.path) && IsFolder(filepath.Join(at.path, path)) {
			top = at.path
		}
		if isNamed {
			break
		}
	}
	return top
}

// Neighbours returns the files that a walk would have read beside the ones that
// the user named. Only in a repository do they belong together: elsewhere the folder may be /tmp.
func (t *Tree) Neighbours() (files []string) {
	folders := map[*folder]bool{}
	for file := range t.named {
		if f := t.folderOf(file); !folders[f] && f.root() != nil && t.chartOf(file) == "" {
			folders[f] = true
			files = append(files, t.List(f.path, false)...)
		}
	}
	slices.Sort(files)
	return slices.DeleteFunc(files, func(file string) bool { return t.IsLeftOut(file) || t.Read(file) == nil })
}
