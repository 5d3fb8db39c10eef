package repo

import (
	"bytes"
	"cmp"
	"fmt"
	"path/filepath"
	"slices"
	"strings"

	"github.com/git-pkgs/gitignore"
	"github.com/go-git/go-git/v5/plumbing/format/config"
	"github.com/go-git/go-git/v5/plumbing/format/index"

	"yamlsplit/internal/split"
)

// ignoreFiles is the .gitignore files in and below a folder.
// A user's own exclusions are left out, so that a run gives the same result on any machine.
type ignoreFiles struct {
	top     string
	matcher *gitignore.Matcher
	loaded  map[*folder]bool
}

// ignoredBy returns the file and the line that exclude a path, or "". Files above top do not count.
func (t *Tree) ignoredBy(top, path string, isFolder bool) string {
	relative, isBelow := below(top, path)
	if !isBelow || relative == "" {
		return ""
	}
	files := t.ignoreFiles[top]
	if files == nil {
		files = &ignoreFiles{top, gitignore.New(""), map[*folder]bool{}}
		t.ignoreFiles[top] = files
	}
	files.load(t.folderOf(path))
	result := matchDetail(files.matcher, relative, isFolder)
	if !result.Ignored {
		return ""
	}
	return fmt.Sprintf("%s:%d", t.Shown(result.Source), result.Line)
}

// load reads the outer files first, since later patterns win.
func (g *ignoreFiles) load(f *folder) {
	if f == nil || g.loaded[f] || !Holds(g.top, f.path) {
		return
	}
	g.load(f.parent)
	g.loaded[f] = true
	if !f.has(".gitignore") {
		return
	}
	file := filepath.Join(f.path, ".gitignore")
	text, _ := Gate{tops: []string{g.top}}.ReadUpTo(file, largeFile)
	relative, _ := below(g.top, f.path)
	g.matcher.AddPatternsWithSource(bytes.TrimPrefix(text, []byte(split.BOM)), relative, file)
}

// ignoredByGit is like ignoredBy, but does not hold for what git tracks.
func (t *Tree) ignoredByGit(top, path string, isFolder bool) string {
	root := t.folderOf(path).root()
	if root != nil && Holds(top, root.path) { // a submodule has rules of its own
		top = root.path
	}
	rule := t.ignoredBy(top, path, isFolder)
	if rule != "" && root != nil && (root.isTracked(path) || t.disk.has(path)) {
		return ""
	}
	return rule
}

// isTracked reports whether the index of a repository has a file, or any file below a folder.
func (f *folder) isTracked(path string) bool {
	if f.tracked == nil {
		f.tracked = map[string]bool{}
		var files index.Index
		// The entries come first, so an extension that the decoder refuses does no harm.
		_ = index.NewDecoder(bytes.NewReader(f.readGitFile("index"))).Decode(&files)
		for _, entry := range files.Entries {
			for at := filepath.Join(f.path, entry.Name); !f.tracked[at]; at = filepath.Dir(at) {
				f.tracked[at] = true
			}
		}
	}
	return f.tracked[path]
}

// largestIndex is the size of the index of some two million files.
const largestIndex = 256 << 20

// gitFolder returns the folder of git's own files. In a work tree or a submodule, .git names it.
func (f *folder) gitFolder() string {
	own := filepath.Join(f.path, ".git")
	text, _ := realDisk.readRegular(own, largeFile)
	if link, isLink := strings.CutPrefix(strings.TrimSpace(string(text)), "gitdir: "); isLink {
		return JoinUnlessAbsolute(f.path, link)
	}
	return own
}

// JoinUnlessAbsolute returns the path that a file in a folder means by another.
func JoinUnlessAbsolute(folder, path string) string {
	if filepath.IsAbs(path) {
		return filepath.Clean(path)
	}
	return filepath.Join(folder, path)
}

// readGitFile reads one of git's own files, past the gate. No message shows its text.
// A linked work tree has its own index, and shares the rest.
func (f *folder) readGitFile(name string) []byte {
	folder := f.gitFolder()
	if common, err := realDisk.readRegular(filepath.Join(folder, "commondir"), largeFile); err == nil &&
		name != "index" {
		folder = JoinUnlessAbsolute(folder, strings.TrimSpace(string(common)))
	}
	text, _ := realDisk.readRegular(filepath.Join(folder, name), largestIndex)
	return text
}

// Remotes returns the URLs of the remotes of a file's repository.
func (t *Tree) Remotes(file string) []string {
	root := t.folderOf(file).root()
	if root == nil {
		return nil
	}
	if root.remotes == nil {
		root.remotes = []string{}
		text := bytes.TrimPrefix(root.readGitFile("config"), []byte(split.BOM))
		var settings config.Config
		_ = config.NewDecoder(bytes.NewReader(text)).Decode(&settings) // it keeps what it has read
		for _, remote := range settings.Section("remote").Subsections {
			root.remotes = append(root.remotes, remote.OptionAll("url")...)
		}
	}
	return root.remotes
}

// gitTop returns the folder from which .gitignore files count in a walk of a named
// folder. It is "" if they would leave out all of it, since the user asked for it.
func (t *Tree) gitTop(named string) string {
	top, known := t.gitTops[named]
	if known {
		return top
	}
	top = named
	if root := t.folder(named).root(); root != nil {
		top = root.path
	}
	excludesAll := t.ignoredByGit(top, filepath.Join(named, "any-manifest.yaml"), false) != ""
	if excludesAll && !t.folder(named).isRoot {
		top = ""
	}
	t.gitTops[named] = top
	return top
}

// IsIgnored reports whether git ignores a path, which need not exist. That is not so of one that the user asked for.
func (t *Tree) IsIgnored(path string) bool {
	isIgnored, isKnown := t.isIgnored[path]
	if !isKnown {
		isIgnored = t.findIgnored(t.Resolve(path))
		t.isIgnored[path] = isIgnored
	}
	return isIgnored
}

func (t *Tree) findIgnored(path string) bool {
	named := t.walkOf(path)
	if t.named[path] || named != "" && t.gitTop(named) == "" {
		return false
	}
	top := cmp.Or(named, t.working)
	if root := t.folderOf(path).root(); root != nil {
		top = root.path
	}
	return t.ignoredByGit(top, path, false) != "" || !t.IsFile(path) && t.ignoredByGit(top, path, true) != ""
}

// IsPrivate reports whether git ignores a file or the target of a link. Such a file may be a key or a kubeconfig.
func (t *Tree) IsPrivate(file string) bool {
	return t.IsIgnored(file) || t.IsLink(file) && t.IsIgnored(t.disk.realPath(file))
}

// IsUncommitted reports whether a path is surely in no commit: git ignores it, and it is absent or not in the index.
func (t *Tree) IsUncommitted(path string) bool {
	if !t.IsIgnored(path) {
		return false
	}
	_, err := t.disk.lstat(path)
	root := t.folderOf(t.Resolve(path)).root()
	return err != nil || root != nil && root.isTracked(root.path)
}

// IsInMissingSubmodule reports whether a path that is absent lies in a submodule that is not checked out.
func (t *Tree) IsInMissingSubmodule(path string) bool {
	own := t.folder(t.Resolve(path))
	isEmpty := func(f *folder) bool {
		entries, err := f.list()
		return err == nil && len(entries) == 0 && t.IsFolder(f.path)
	}
	return own.nearest(".gitmodules") != nil && slices.ContainsFunc(slices.Collect(own.upwards()), isEmpty)
}
