package repo

import (
	"cmp"
	"io/fs"
	"path/filepath"
	"slices"
	"strings"

	"yamlsplit/internal/pipeline"
	"yamlsplit/internal/problem"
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
func (t *Tree) IsFolder(path string) bool {
	if entry := t.listed(path); entry != nil && entry.Type() != fs.ModeSymlink {
		return entry.IsDir()
	}
	return t.disk.isFolder(path)
}

// IsFile reports whether a path leads to a regular file.
func (t *Tree) IsFile(path string) bool {
	if entry := t.listed(path); entry != nil && entry.Type() != fs.ModeSymlink {
		return entry.Type().IsRegular()
	}
	return t.disk.isFile(path)
}

// listed returns a path's entry, if its folder has been listed with it. That saves asking the system.
func (t *Tree) listed(path string) fs.DirEntry {
	folder, name := filepath.Split(path)
	if f := t.folders[strings.TrimSuffix(folder, string(filepath.Separator))]; f != nil {
		return f.entry(name)
	}
	return nil
}

// Exists reports whether a path leads to anything.
func (t *Tree) Exists(path string) bool {
	_, err := t.Stat(path)
	return err == nil
}

// IsChart reports whether a folder has a Chart.yaml.
func (t *Tree) IsChart(folder string) bool { return t.IsFile(filepath.Join(folder, "Chart.yaml")) }

// Stat is os.Stat for the tree's files. With ReadDir, it makes the tree a discover.Disk.
func (t *Tree) Stat(path string) (fs.FileInfo, error) { return t.disk.stat(path) }

// Source returns a file that the user did not name as an input.
func (t *Tree) Source(file string) pipeline.Source {
	info, err := t.Stat(file)
	return pipeline.Source{Name: t.Shown(file), Info: info, Err: err, KeepGoing: true}
}

// Read returns the text of a file, given by its absolute path. It returns nil if the
// file is large, cannot be read, or is a link that leads beyond its folder's gate.
func (t *Tree) Read(file string) []byte {
	text, known := t.texts[file]
	if !known {
		text, _ = t.GateAt(filepath.Dir(file)).With(filepath.Dir(file)).ReadUpTo(file, largeFile)
		t.textBytes += len(text)
		if t.textBytes <= mostKept {
			t.texts[file] = text
		}
	}
	return text
}

// ReadWhole is like Read, for a file that may be large.
func (t *Tree) ReadWhole(file string) []byte {
	const largest = 256 << 20
	text := t.Read(file)
	if text == nil {
		folder := filepath.Dir(file)
		text, _ = t.GateAt(folder).With(folder).ReadUpTo(file, largest) // its own check says why not
	}
	return text
}

// ReadDir lists a folder, once in a run.
func (t *Tree) ReadDir(folder string) ([]fs.DirEntry, error) {
	return t.folder(t.realFolder(folder)).list()
}

// Has reports whether a folder holds anything of one of the names.
func (t *Tree) Has(folder string, names ...string) bool { return t.folder(folder).has(names...) }

// Suggest returns the name in its folder that a missing path is most like, or "".
func (t *Tree) Suggest(path string) string {
	// This keeps a long list of missing files from being compared, each, with a large folder.
	const mostNeighbours = 200
	entries, _ := t.ReadDir(filepath.Dir(path))
	var names []string
	for _, entry := range entries[:min(len(entries), mostNeighbours)] {
		names = append(names, entry.Name())
	}
	if nearest := problem.Nearest(filepath.Base(path), names); nearest != "" && nearest != filepath.Base(path) {
		return "did you mean " + problem.Quote(nearest) + "?"
	}
	return ""
}

// ReadAhead reads, in parallel, the files that Read would keep. Skip must have passed them.
func (t *Tree) ReadAhead(sources []pipeline.Source) {
	var files []string
	for _, s := range sources {
		if s.IsFile() && s.Info.Size() <= largeFile && t.textBytes+int(s.Info.Size()) <= mostKept {
			t.textBytes += int(s.Info.Size())
			files = append(files, t.Resolve(s.Name))
		}
	}
	texts := make([][]byte, len(files))
	pipeline.InParallel(len(files), func(i int) { texts[i], _ = t.disk.readFile(files[i]) })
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
			around = append(around, t.wanted(t.List(top, true))...)
		}
	}
	around = slices.DeleteFunc(around, t.isRendered)
	slices.Sort(around)
	t.around = slices.Compact(around)
	return t.around
}

// Hide keeps Around out of a folder.
func (t *Tree) Hide(folder string) { t.hidden = t.realFolder(folder) }

// isRendered reports whether a file is in a folder that split writes, and that the user has left out.
// The copies of deployers there would be followed like the real ones.
func (t *Tree) isRendered(file string) bool {
	return t.hidden != "" && Holds(t.hidden, file) ||
		len(t.ignored) > 0 && t.folderOf(file).nearest(".yamlsplit") != nil && t.IsLeftOut(file)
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

// HasWalked reports whether all the files lie where the user asked for a walk.
func (t *Tree) HasWalked(files []string) bool {
	return !slices.ContainsFunc(files, func(file string) bool {
		named := t.walkOf(file)
		return named == "" || !t.finder.Recurse && named != filepath.Dir(file)
	})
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

// List returns a folder's files and links, but for a chart's templates and what git ignores.
func (t *Tree) List(top string, recurse bool) []string {
	return t.list(top, func(folder string) bool { return recurse && t.ChartOf(folder) == "" })
}

// ListAll returns every file and link below a folder, but for what git ignores.
func (t *Tree) ListAll(top string) []string { return t.list(top, func(string) bool { return true }) }

func (t *Tree) list(top string, enters func(folder string) bool) (files []string) {
	var walk func(folder string)
	walk = func(folder string) {
		entries, _ := t.folder(folder).list()
		for _, entry := range entries {
			path := filepath.Join(folder, entry.Name())
			switch {
			case entry.Name() == ".git":
			case entry.IsDir():
				if enters(path) && t.ignoredInWalk(top, path, true) == "" {
					walk(path)
				}
			case slices.Contains(KustomizationNames, entry.Name()), t.ignoredInWalk(top, path, false) == "":
				files = append(files, path)
			}
		}
	}
	walk(top)
	return files
}

// wanted keeps the kustomizations, and the files that a walk would read.
func (t *Tree) wanted(files []string) []string {
	return slices.DeleteFunc(files, func(file string) bool {
		name := filepath.Base(file)
		return !t.finder.Wants(name) && !slices.Contains(KustomizationNames, name)
	})
}

// IsKustomization reports whether a file has one of the names that kustomize looks for.
func IsKustomization(file string) bool {
	return slices.Contains(KustomizationNames, filepath.Base(file))
}

// IsBesideKustomization reports whether a file's folder has a kustomization, and so is not applied as a whole.
func (t *Tree) IsBesideKustomization(file string) bool {
	return t.folderOf(file).has(KustomizationNames...)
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
		if Holds(outermost, at.path) && t.IsFolder(filepath.Join(at.path, path)) {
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
		if f := t.folderOf(file); !folders[f] && f.root() != nil && t.ChartOf(file) == "" {
			folders[f] = true
			files = append(files, t.wanted(t.List(f.path, false))...)
		}
	}
	slices.Sort(files)
	return slices.DeleteFunc(files, func(file string) bool { return t.IsLeftOut(file) || t.Read(file) == nil })
}
