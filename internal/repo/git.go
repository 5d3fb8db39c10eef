package repo

import (
	"bytes"
	"errors"
	"fmt"
	"io"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/git-pkgs/gitignore"
	"github.com/go-git/go-git/v5/plumbing/format/index"

	"yamlsplit/internal/split"
)

// ignoreFiles is the files of one name, such as .gitignore, in and below a folder.
// A user's own exclusions are left out, so that a run gives the same result on any machine.
type ignoreFiles struct {
	top, name string
	matcher   *gitignore.Matcher
	loaded    map[*folder]bool
}

// ignoredBy returns the file of a name, and its line, that exclude a path, or "". Files above top do not count.
func (t *Tree) ignoredBy(name, top, path string, isFolder bool) string {
	relative, isBelow := below(top, path)
	if !isBelow || relative == "" {
		return ""
	}
	files := t.ignoreFiles[[2]string{top, name}]
	if files == nil {
		files = &ignoreFiles{top, name, gitignore.New(""), map[*folder]bool{}}
		t.ignoreFiles[[2]string{top, name}] = files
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
	file := filepath.Join(f.path, g.name)
	relative, _ := below(g.top, f.path)
	g.matcher.AddPatternsWithSource(bytes.TrimPrefix(readSmall(file), []byte(split.BOM)), relative, file)
}

// IsSourceIgnored reports whether a .sourceignore file in or below top keeps a file from Flux.
func (t *Tree) IsSourceIgnored(top, file string) bool {
	return t.ignoredBy(".sourceignore", top, file, false) != ""
}

// ignoredByGit is ignoredBy for .gitignore, which does not hold for what git tracks.
func (t *Tree) ignoredByGit(top, path string, isFolder bool) string {
	root := t.folderOf(path).root()
	if root != nil && Holds(top, root.path) { // a submodule has rules of its own
		top = root.path
	}
	rule := t.ignoredBy(".gitignore", top, path, isFolder)
	if rule != "" && root != nil && root.isTracked(path) {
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
		_ = index.NewDecoder(bytes.NewReader(readUpTo(f.gitFile("index"), largestIndex))).Decode(&files)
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

// gitFile returns the path of one of git's own files. In a work tree or a submodule, .git names their folder.
func (f *folder) gitFile(name string) string {
	own := filepath.Join(f.path, ".git")
	if link, isLink := strings.CutPrefix(strings.TrimSpace(string(readSmall(own))), "gitdir: "); isLink {
		own = link
		if !filepath.IsAbs(link) {
			own = filepath.Join(f.path, link)
		}
	}
	return filepath.Join(own, name)
}

var remoteURL = lazyPattern(`(?m)^\s*url *= *(\S+)`)

// HasRemote reports whether a file's repository has a remote at a URL, in any of the forms that git takes.
func (t *Tree) HasRemote(file, url string) bool {
	root := t.folderOf(file).root()
	if root == nil {
		return false
	}
	remotes := remoteURL().FindAllSubmatch(t.Read(root.gitFile("config")), -1)
	isSame := func(match [][]byte) bool { return hostAndPath(string(match[1])) == hostAndPath(url) }
	return slices.ContainsFunc(remotes, isSame)
}

var aroundHostAndPath = lazyPattern(`^(\w+://)?([^/]*@)?|(\.git)?/*$`)

func hostAndPath(url string) string {
	return strings.ReplaceAll(aroundHostAndPath().ReplaceAllString(strings.ToLower(url), ""), ":", "/")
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

// IsMadeLater reports whether a path that is absent may be so by design: git
// ignores it, as it does generated files and secrets, or it lies in a submodule that is not checked out.
func (t *Tree) IsMadeLater(path string) bool {
	if strings.HasSuffix(path, ".clusterserviceversion.yaml") { // operator-sdk writes it when it makes a bundle
		return true
	}
	path = t.Resolve(path)
	top := t.working
	if root := t.folderOf(path).root(); root != nil {
		top = root.path
	}
	if t.ignoredByGit(top, path, false) != "" || t.ignoredByGit(top, path, true) != "" {
		return true
	}
	isEmpty := func(f *folder) bool {
		opened, err := os.Open(f.path)
		if err != nil {
			return false
		}
		defer opened.Close()
		_, err = opened.Readdirnames(1)
		return errors.Is(err, io.EOF)
	}
	return t.folder(top).has(".gitmodules") && slices.ContainsFunc(slices.Collect(t.folder(path).upwards()), isEmpty)
}
