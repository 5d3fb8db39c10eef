package helm

import (
	"bytes"
	"path/filepath"
	"slices"
	"strings"
	"sync"

	"yamlsplit/internal/document"
	"yamlsplit/internal/pattern"
	"yamlsplit/internal/problem"
)

// This file finds the places where a template reads a value under a misspelt key. Helm gives it nothing there.

// misspeltReads takes all the layers of values that the chart is rendered with, less its defaults.
func (c *Chart) misspeltReads(layers []document.Node) (warnings []*problem.Problem) {
	others := append(c.dependencyKeys(), "global") // their defaults are in other charts
	documented := sync.OnceValue(c.documentedWords)
	for _, file := range c.contents().files {
		if !strings.HasPrefix(file.name, "templates/") || file.isPulled {
			continue
		}
		origin := c.origin(filepath.Join(c.Folder, filepath.FromSlash(file.name)))
		for _, at := range action().FindAllSubmatchIndex(origin.Text, -1) {
			words := origin.Text[at[2]:at[3]]
			if bytes.HasPrefix(words, []byte("/*")) {
				continue
			}
			for _, match := range valuesPath().FindAllSubmatchIndex(words, -1) {
				steps := strings.Split(string(words[match[2]:match[3]]), ".")[1:]
				if len(steps) == 0 || slices.Contains(others, steps[0]) {
					continue
				}
				key, meant := c.misspeltStep(steps, layers)
				if meant != "" && !documented()[key] && !areBothMeant(key, meant, words) {
					p := origin.Problem(at[2]+match[0], "no values have the key "+problem.Quote(key),
						"did you mean "+problem.Quote(meant)+"?")
					warnings = append(warnings, p.Under(problem.UnreadValue, 0).AsWarning())
				}
			}
		}
	}
	return warnings
}

var word = pattern.Lazy(`\w+`)

// documentedWords returns those of the YAML beside Chart.yaml, where comments or other values name the optional keys.
func (c *Chart) documentedWords() map[string]bool {
	words := map[string]bool{}
	for _, file := range c.contents().files {
		if !strings.Contains(file.name, "/") && strings.HasSuffix(file.name, ".yaml") {
			text, _ := file.read() // a file that cannot be read documents nothing
			for _, each := range word().FindAll(text, -1) {
				words[string(each)] = true
			}
		}
	}
	return words
}

// areBothMeant reports whether two keys are a usual pair, or one action falls back from the one to the other.
func areBothMeant(key, other string, action []byte) bool {
	plain := func(text string) string { return strings.ReplaceAll(strings.ToLower(text), "https", "http") }
	isPair := plain(key) == plain(other) && len(key) != len(other)
	words := word().FindAllString(string(action), -1)
	has := func(wanted string) bool { return slices.Contains(words, wanted) }
	return isPair || has(other) && (has("coalesce") || has("default") || has("or"))
}

// mostKeys keeps the work linear. Among more keys, some would be alike by chance.
const mostKeys = 200

// misspeltStep returns the first key of a path that no values have, if it is one typo away from a default, or from a
// key that is both set and read.
func (c *Chart) misspeltStep(steps []string, layers []document.Node) (key, meant string) {
	isSet := func(path []string) bool {
		hasIt := func(root document.Node) bool { return root.Get(path...).Kind() != document.Missing }
		return hasIt(c.defaults.root) || slices.ContainsFunc(layers, hasIt)
	}
	read := c.readPaths()
	for i, step := range steps {
		if isSet(steps[:i+1]) {
			read = read.peek(step)
			continue
		}
		defaults := c.defaults.root.Get(steps[:i]...)
		if max(defaults.Len(), len(read.children)) > mostKeys {
			break
		}
		for other := range defaults.Pairs() {
			if problem.IsTypo(step, other.Text()) {
				return step, other.Text()
			}
		}
		for _, other := range read.keys() {
			if problem.IsTypo(step, other) && isSet(append(slices.Clip(steps[:i]), other)) {
				return step, other
			}
		}
		break
	}
	return "", ""
}
