package repo

import (
	"io/fs"
	"path/filepath"

	"yamlsplit/internal/pipeline"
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

var (
	testDataName = lazyPattern(`(?i)^(_*test[-_]?(data|files|fixtures)([-_].*)?|_*fixtures?_*|__snapshots?__|` +
		`invalid[-_](examples|samples|tests))$`)
	// These names mean test data only among tests.
	testCaseName = lazyPattern(`(?i)(^|[^a-z])(invalid|malformed|negative|golden|expected(failures)?)([^a-z]|$)`)
)

// isTestData reports whether a walk has come to the data of a program's tests, which may be wrong on purpose.
func isTestData(c pipeline.Candidate) bool {
	name := filepath.Base(c.Path)
	above, _ := filepath.Rel(c.Argument, filepath.Dir(c.Path))
	return c.IsFolder && testDataName().MatchString(name) ||
		hasWord(above, "test", "tests", "e2e") && testCaseName().MatchString(name)
}

// Skip is the hook for a pipeline.Finder. It records what it leaves out.
func (t *Tree) Skip(c pipeline.Candidate) bool {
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
		skipped.Chart = t.shown(chart)
	case !isNamed && isTestData(c):
		skipped.Reason = "test data; name it to check it"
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
