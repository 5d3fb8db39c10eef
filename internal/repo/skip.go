package repo

import (
	"bytes"
	"encoding/json"
	"errors"
	"path/filepath"
	"strings"

	"github.com/tidwall/jsonc"

	"yamlsplit/internal/discover"
	"yamlsplit/internal/split"
	"yamlsplit/internal/unchecked"
)

// skipped is a file or folder that a walk leaves out.
type skipped struct {
	unchecked.Item
	path  string
	chart string // the folder of the chart whose templates these are, if they are
	// isAccepted is set if the user named it, and a run on nothing else should pass.
	isAccepted bool
}

// Skip is the hook for a discover.Finder. It records what it leaves out.
func (t *Tree) Skip(c discover.Candidate) bool {
	isNamed := c.Path == c.Argument
	s := skipped{Item: unchecked.Item{What: c.Path, Count: 1}, path: t.Resolve(c.Path), isAccepted: isNamed}
	switch {
	case isNamed && t.LeadsOut(c.Path):
		s.Reason = unchecked.OutsideLink
		s.isAccepted = false
	case isNamed && c.IsFolder:
		s.path = t.realFolder(c.Path)
		t.walked = append(t.walked, s.path)
		t.outsideGit = t.outsideGit.With(s.path)
	case isNamed:
		t.named[s.path] = true
		t.outsideGit = t.outsideGit.With(t.disk.realPath(s.path))
	default:
		s.Reason, s.Detail = t.skipInWalk(c, s.path)
	}
	if isNamed {
		clear(t.isIgnored)
	}
	if s.Reason == "" && (c.IsLink && c.IsFolder || !t.skipByPath(&s, c.IsFolder)) {
		return false
	}
	t.skipped = append(t.skipped, s)
	return true
}

func (t *Tree) skipInWalk(c discover.Candidate, path string) (reason unchecked.Reason, detail string) {
	if rule := t.ignoredInWalk(t.realFolder(c.Argument), path, c.IsFolder && !c.IsLink); rule != "" {
		return unchecked.GitIgnored, "by " + rule
	}
	if c.IsLink {
		if _, err := t.GateAt(filepath.Dir(path)).Follow(path); errors.Is(err, ErrOutside) {
			return unchecked.OutsideLink, ""
		}
	}
	if !c.IsFolder && t.isCommentedJSON(path) {
		return unchecked.CommentedJSON, ""
	}
	return "", ""
}

func (t *Tree) skipByPath(s *skipped, isFolder bool) bool {
	if pattern := t.ignored.match(s.path, isFolder); pattern != "" {
		s.Reason = unchecked.IgnorePath
		s.Detail = "it matches " + pattern
		if isFolder {
			s.Count = t.countFiles(s.path)
		}
		return true
	}
	s.chart = t.ChartOf(s.path)
	return s.chart != ""
}

// Skipped returns what Skip has left out, but for the charts' templates and the files that were checked after all.
func (t *Tree) Skipped(wasChecked func(file string) bool) (items []unchecked.Item) {
	for _, s := range t.skipped {
		if s.chart == "" && s.Count > 0 && !wasChecked(s.path) {
			items = append(items, s.Item)
		}
	}
	return items
}

// SkippedCharts returns the folders of the charts whose templates Skip has left out.
func (t *Tree) SkippedCharts() (folders []string) {
	for _, s := range t.skipped {
		if s.chart != "" {
			folders = append(folders, s.chart)
		}
	}
	return folders
}

// SkippedNamed reports whether the user named a file that check has no use for, as a commit's hook may.
func (t *Tree) SkippedNamed() bool {
	for _, s := range t.skipped {
		if s.isAccepted {
			return true
		}
	}
	return false
}

func (t *Tree) ignoredInWalk(named, path string, isFolder bool) string {
	if top := t.gitTop(named); top != "" {
		return t.ignoredByGit(top, path, isFolder)
	}
	return ""
}

// ChartOf returns the folder of the chart among whose templates a path lies, or "".
func (t *Tree) ChartOf(path string) string {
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
	entries, _ := t.folder(folder).list()
	for _, entry := range entries {
		if entry.IsDir() {
			count += t.countFiles(filepath.Join(folder, entry.Name()))
		} else if t.finder.Wants(entry.Name()) {
			count++
		}
	}
	return count
}

// SkipEncrypted reports whether git-crypt or Ansible Vault has made a file unreadable, and then records it.
func (t *Tree) SkipEncrypted(name string) bool {
	path := t.Resolve(name)
	if !t.IsEncrypted(path) {
		return false
	}
	item := unchecked.One(unchecked.EncryptedFile, name, "")
	t.skipped = append(t.skipped, skipped{Item: item, path: path, isAccepted: t.named[path]})
	return true
}

// IsEncrypted reports whether git-crypt or Ansible Vault has made a file unreadable.
func (t *Tree) IsEncrypted(file string) bool {
	text := t.Read(file)
	return bytes.HasPrefix(text, []byte("\x00GITCRYPT\x00")) || bytes.HasPrefix(text, []byte("$ANSIBLE_VAULT;"))
}

// isCommentedJSON is false of a manifest, since kubectl would refuse its comments.
func (t *Tree) isCommentedJSON(path string) bool {
	if !strings.EqualFold(filepath.Ext(path), ".json") {
		return false
	}
	text := bytes.TrimPrefix(t.Read(path), []byte(split.BOM))
	return !bytes.Contains(text, []byte(`"apiVersion"`)) && !json.Valid(text) && json.Valid(jsonc.ToJSON(text))
}
