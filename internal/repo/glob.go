package repo

import (
	"fmt"
	"path/filepath"
	"strings"

	"github.com/git-pkgs/gitignore"
)

// Globs are patterns for paths, written as the lines of a .gitignore are.
type Globs []anchoredGlobs

type anchoredGlobs struct {
	folder  string
	matcher *gitignore.Matcher
}

// Add adds a pattern that is relative to a folder.
func (g *Globs) Add(folder, pattern string) error {
	anchor, line := anchor(folder, filepath.ToSlash(pattern))
	// Neighbours share a matcher, so that "!" can take back part of an earlier pattern.
	if len(*g) == 0 || (*g)[len(*g)-1].folder != anchor {
		*g = append(*g, anchoredGlobs{anchor, gitignore.New("")})
	}
	matcher := (*g)[len(*g)-1].matcher
	earlier := len(matcher.Errors())
	matcher.AddPatterns([]byte(line), "")
	if faults := matcher.Errors(); len(faults) > earlier {
		return fmt.Errorf("%q is not a valid pattern: %s", pattern, faults[earlier].Message)
	}
	return nil
}

// anchor moves into the folder what a shell user writes and a .gitignore cannot hold: "./", "../" or an absolute path.
func anchor(folder, pattern string) (string, string) {
	folder = realPath(folder)
	if filepath.IsAbs(pattern) {
		fixed, _, _ := strings.Cut(pattern, "*")
		// "/docs" is more likely meant as in a .gitignore.
		if above := filepath.Dir(fixed); above != filepath.Dir(above) && realDisk.isFolder(above) {
			return realPath(above), pattern[len(above):]
		}
	}
	for {
		first, rest, _ := strings.Cut(pattern, "/")
		if first != "." && first != ".." {
			return folder, pattern
		}
		folder = filepath.Join(folder, first)
		pattern = rest
		if !strings.HasPrefix(rest, "../") {
			pattern = "/" + rest
		}
	}
}

// match returns the pattern that matches a path or a folder above it, or "".
func (g Globs) match(path string, isFolder bool) string {
	for _, each := range g {
		if relative, isBelow := below(each.folder, path); isBelow && relative != "" {
			if result := matchDetail(each.matcher, relative, isFolder); result.Ignored {
				return result.Pattern
			}
		}
	}
	return ""
}

func matchDetail(matcher *gitignore.Matcher, relative string, isFolder bool) gitignore.MatchResult {
	if isFolder {
		relative += "/"
	}
	return matcher.MatchDetail(relative)
}

// Ignored returns the patterns of --ignore-path.
func (t *Tree) Ignored() Globs { return t.ignored }

// IsLeftOut reports whether --ignore-path matches a file.
func (t *Tree) IsLeftOut(file string) bool { return t.Matches(t.ignored, file) }

// Matches reports whether a file matches any of the patterns.
func (t *Tree) Matches(globs Globs, file string) bool {
	return globs.match(t.Resolve(file), false) != ""
}
