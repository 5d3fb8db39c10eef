package repo

import (
	"bytes"
	"encoding/json"
	"io/fs"
	"path/filepath"
	"slices"
	"strings"

	"github.com/tidwall/jsonc"

	"yamlsplit/internal/discover"
	"yamlsplit/internal/pipeline"
	"yamlsplit/internal/split"
)

// Skipped is a file or folder that is not checked.
type Skipped struct {
	Path   string
	Reason string
	// Files is how many files it stands for. It is Uncounted for a folder that git ignores, which may be vast.
	Files int
	// Chart is the folder of the Helm chart whose templates these are, if they are.
	Chart   string
	IsNamed bool
}

// Uncounted is a value of Skipped.Files.
const Uncounted = -1

// Skip is the hook for a discover.Finder. It records what it leaves out.
func (t *Tree) Skip(c discover.Candidate) bool {
	isNamed := c.Path == c.Argument
	path := t.Resolve(c.Path)
	switch {
	case isNamed && c.IsFolder:
		path = t.realFolder(c.Path)
		t.walked = append(t.walked, path)
	case isNamed:
		t.named[path] = true
	}
	skipped := Skipped{Path: c.Path, Files: 1, IsNamed: isNamed}
	if !isNamed {
		if rule := t.ignoredInWalk(t.realFolder(c.Argument), path, c.IsFolder); rule != "" {
			skipped.Reason = "git ignores it, by " + rule
			if c.IsFolder {
				skipped.Files = Uncounted
			}
			t.Skipped = append(t.Skipped, skipped)
			return true
		}
	}
	pattern := t.ignored.match(path, c.IsFolder)
	chart := t.chartOf(path)
	switch {
	case pattern != "":
		skipped.Reason = "--ignore-path " + pattern
	case chart != "":
		skipped.Reason = "part of a Helm chart's templates"
		skipped.Chart = t.Shown(chart)
	case !c.IsFolder && !isNamed && t.isCommentedJSON(path):
		skipped.Reason = "JSON with comments"
	default:
		return false
	}
	if c.IsFolder {
		skipped.Files = t.countFiles(path)
	}
	if skipped.Files > 0 {
		t.Skipped = append(t.Skipped, skipped)
	}
	return true
}

func (t *Tree) ignoredInWalk(named, path string, isFolder bool) string {
	if top := t.gitTop(named); top != "" {
		return t.ignoredByGit(top, path, isFolder)
	}
	return ""
}

// chartOf returns the folder of the chart among whose templates a path lies, or "".
func (t *Tree) chartOf(path string) string {
	if filepath.Base(path) == "templates" && t.folderOf(path).has("Chart.yaml") {
		return filepath.Dir(path)
	}
	for at := range t.folderOf(path).upwards() {
		if filepath.Base(at.path) == "templates" && at.parent != nil && at.parent.has("Chart.yaml") {
			return at.parent.path
		}
	}
	return ""
}

func (t *Tree) countFiles(folder string) (count int) {
	_ = filepath.WalkDir(folder, func(_ string, entry fs.DirEntry, err error) error {
		if err == nil && !entry.IsDir() && t.finder.Wants(entry.Name()) {
			count++
		}
		return nil
	})
	return count
}

// SkipEncrypted returns the sources that git-crypt has left readable, and records the others.
func (t *Tree) SkipEncrypted(sources []pipeline.Source) []pipeline.Source {
	t.readAhead(sources)
	return slices.DeleteFunc(slices.Clone(sources), func(s pipeline.Source) bool {
		isEncrypted := s.IsFile() && t.IsEncrypted(t.Resolve(s.Name))
		if isEncrypted {
			t.Skipped = append(t.Skipped,
				Skipped{Path: s.Name, Reason: "encrypted by git-crypt", Files: 1, IsNamed: t.named[t.Resolve(s.Name)]})
		}
		return isEncrypted
	})
}

// IsEncrypted reports whether git-crypt has made a file unreadable.
func (t *Tree) IsEncrypted(file string) bool {
	return bytes.HasPrefix(t.Read(file), []byte("\x00GITCRYPT\x00"))
}

// isCommentedJSON is false of a manifest, since kubectl would refuse its comments.
func (t *Tree) isCommentedJSON(path string) bool {
	if !strings.EqualFold(filepath.Ext(path), ".json") {
		return false
	}
	text := bytes.TrimPrefix(t.Read(path), []byte(split.BOM))
	return !bytes.Contains(text, []byte(`"apiVersion"`)) && !json.Valid(text) && json.Valid(jsonc.ToJSON(text))
}
