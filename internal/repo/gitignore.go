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

	"yamlsplit/internal/split"
)

// gitRules is the .gitignore files of a repository, or of a folder that is in none.
// A user's own exclusions are left out, so that a run gives the same result on any machine.
type gitRules struct {
	top     string
	matcher *gitignore.Matcher
	loaded  map[*folder]bool
}

// ignoredByGit returns the .gitignore file and line that exclude a path, or "". Files above top do not count.
func (t *Tree) ignoredByGit(top, path string, isFolder bool) string {
	parent := t.folderOf(path)
	if root := parent.root(); root != nil && holds(top, root.path) { // a submodule has rules of its own
		top = root.path
	}
	relative, isBelow := below(top, path)
	if !isBelow || relative == "" {
		return ""
	}
	rules := t.gitRules[top]
	if rules == nil {
		rules = &gitRules{top, gitignore.New(""), map[*folder]bool{}}
		t.gitRules[top] = rules
	}
	rules.load(parent)
	result := matchDetail(rules.matcher, relative, isFolder)
	if !result.Ignored {
		return ""
	}
	return fmt.Sprintf("%s:%d", t.shown(result.Source), result.Line)
}

// load reads the outer files first, since later patterns win.
func (g *gitRules) load(f *folder) {
	if f == nil || g.loaded[f] || !holds(g.top, f.path) {
		return
	}
	g.load(f.parent)
	g.loaded[f] = true
	file := filepath.Join(f.path, ".gitignore")
	relative, _ := below(g.top, f.path)
	g.matcher.AddPatternsWithSource(bytes.TrimPrefix(readSmall(file), []byte(split.BOM)), relative, file)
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
