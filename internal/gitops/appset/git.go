package appset

import (
	"fmt"
	"maps"
	"path"
	"path/filepath"
	"regexp"
	"slices"
	"strings"

	"github.com/bmatcuk/doublestar/v4"
	"sigs.k8s.io/yaml"
)

type gitGenerator struct {
	RepoURL            string
	Directories, Files []gitPattern
	PathParamPrefix    string
}

type gitPattern struct {
	Path    string
	Exclude bool
}

func (e *expansion) git(g gitGenerator) (sets []object, err error) {
	if !slices.Contains(e.LocalURLs, g.RepoURL) {
		e.Unknown = append(e.Unknown, "a git generator reads another repository")
		return nil, errUnknown
	}
	if len(g.Directories) > 0 {
		for _, folder := range choose(e.allFolders(), g.Directories, folderMatcher) {
			sets = append(sets, e.withPath(object{}, g.PathParamPrefix, folder, ""))
		}
		return sets, nil
	}
	for _, file := range slices.Sorted(slices.Values(choose(e.Files, g.Files, e.fileMatcher))) {
		contents, err := e.read(file)
		if err != nil {
			return nil, below(err, "files")
		}
		for _, content := range contents {
			set := object{}
			if e.isGo {
				maps.Copy(set, content)
			} else {
				addFlat(set, "", content)
			}
			sets = append(sets, e.withPath(set, g.PathParamPrefix, path.Dir(file), path.Base(file)))
		}
	}
	return sets, nil
}

// choose returns the paths that an include matches and no exclude does.
func choose(paths []string, patterns []gitPattern, matcher func(pattern string) func(string) bool) []string {
	var includes, excludes []func(string) bool
	for _, p := range patterns {
		if p.Exclude {
			excludes = append(excludes, matcher(p.Path))
		} else {
			includes = append(includes, matcher(p.Path))
		}
	}
	return slices.DeleteFunc(slices.Clone(paths), func(path string) bool {
		matches := func(match func(string) bool) bool { return match(path) }
		return !slices.ContainsFunc(includes, matches) || slices.ContainsFunc(excludes, matches)
	})
}

// allFolders leaves out those whose names begin with a dot, with all that is below them.
func (e *expansion) allFolders() []string {
	if e.folders == nil {
		for _, file := range e.Files {
			for folder := path.Dir(file); folder != "."; folder = path.Dir(folder) {
				if !strings.Contains("/"+folder, "/.") {
					e.folders = append(e.folders, folder)
				}
			}
		}
		slices.Sort(e.folders)
		e.folders = slices.Compact(e.folders)
	}
	return e.folders
}

func folderMatcher(pattern string) func(string) bool {
	return func(folder string) bool {
		isMatch, _ := path.Match(pattern, folder) // Argo CD passes over a bad pattern too
		return isMatch
	}
}

var pathspecToPattern = strings.NewReplacer(`\*`, ".*", `\?`, ".", `\[!`, "[^", `\[`, "[", `\]`, "]")

// fileMatcher reads a pattern as git reads a pathspec, in which "*" also matches "/", unless Argo CD is told otherwise.
func (e *expansion) fileMatcher(pattern string) func(string) bool {
	pattern = path.Clean(pattern)
	if e.HasNewGlobs {
		return func(file string) bool { return doublestar.MatchUnvalidated(pattern, file) }
	}
	expression, err := regexp.Compile("^" + pathspecToPattern.Replace(regexp.QuoteMeta(pattern)) + "$")
	return func(file string) bool {
		return strings.HasPrefix(file, pattern+"/") || err == nil && expression.MatchString(file)
	}
}

// read returns the mapping that a file holds, or the mappings of its list.
func (e *expansion) read(file string) ([]object, error) {
	answer := e.ask(filepath.Join(e.Top, filepath.FromSlash(file)))
	var one object
	var many []object
	switch {
	case answer.Refusal != "":
		return nil, fmt.Errorf("cannot read %s: %s", file, answer.Refusal)
	case yaml.Unmarshal(answer.Text, &one) == nil:
		return []object{one}, nil
	case yaml.Unmarshal(answer.Text, &many) == nil:
		return many, nil
	}
	return nil, fmt.Errorf("%s is neither a mapping nor a list of mappings", file)
}

// withPath adds the parameters of a folder, and those of a file in it if there is one.
func (e *expansion) withPath(set object, prefix, folder, file string) object {
	named := object{"basename": path.Base(folder), "basenameNormalized": normalize(path.Base(folder))}
	if file != "" {
		named["filename"] = file
		named["filenameNormalized"] = normalize(file)
	}
	segments := strings.Split(folder, "/")
	if !e.isGo {
		name := strings.TrimPrefix(prefix+".path", ".")
		addFlat(set, name, named)
		set[name] = folder
		for i, segment := range segments {
			set[fmt.Sprintf("%s[%d]", name, i)] = segment
		}
		return set
	}
	named["path"] = folder
	named["segments"] = segments
	if prefix == "" {
		set["path"] = named
	} else {
		set[prefix] = object{"path": named}
	}
	return set
}
