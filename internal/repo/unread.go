package repo

import (
	"bytes"
	"encoding/json"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"sync"

	"github.com/tidwall/jsonc"

	"yamlsplit/internal/split"
)

// SkipUnread is asked about a file in which check has found errors, and looksTemplated says whether one of them
// is a template's. It reports, and records, whether the file is in some other language that only resembles YAML.
func (t *Tree) SkipUnread(file string, looksTemplated bool) bool {
	path := t.Resolve(file)
	text := bytes.TrimPrefix(readSmall(path), []byte(split.BOM))
	var reason string
	switch {
	case bytes.HasPrefix(text, []byte("\x00GITCRYPT\x00")):
		reason = "encrypted by git-crypt"
	case yttDirective().Match(text):
		reason = "a template for ytt"
	case scriptMark().Match(text):
		reason = "a template that a script fills in"
	case looksTemplated && t.isTemplate(path, text):
		reason = "a template that another program renders"
	case !t.named[path] && isCommentedJSON(path, text):
		reason = "JSON with comments"
	default:
		return false
	}
	t.Skipped = append(t.Skipped, Skipped{Path: file, Reason: reason, Files: 1, IsNamed: t.named[path]})
	return true
}

func lazyPattern(expression string) func() *regexp.Regexp {
	return sync.OnceValue(func() *regexp.Regexp { return regexp.MustCompile(expression) })
}

var (
	yttDirective = lazyPattern(`(?m)^ *#@( load\(| def |data/values|overlay/)|[:-] #@ \S`)
	// YAML takes the first of these for a comment. The others are ERB's and Terraform's.
	scriptMark = lazyPattern(`(?m): ##[A-Z_]+##|^<%.*%>|^%\{~? *(if|for) `)
	helmValue  = lazyPattern(`\{\{[^}]*\.(Values|Release|Chart)\b`)
)

// isCommentedJSON is false of a manifest, since kubectl would refuse its comments.
func isCommentedJSON(path string, text []byte) bool {
	if !strings.EqualFold(filepath.Ext(path), ".json") || json.Valid(text) {
		return false
	}
	plain := jsonc.ToJSON(text)
	var object struct {
		APIVersion string `json:"apiVersion"`
		Kind       string `json:"kind"`
	}
	_ = json.Unmarshal(plain, &object)
	return json.Valid(plain) && (object.APIVersion == "" || object.Kind == "")
}

// renderers are the files that show that the templates in their folder, and below it, are meant.
var renderers = []string{
	"Chart.yaml", "_helpers.tpl", "helmfile.yaml", "helmfile.yaml.gotmpl", "helmfile.d",
	"ansible.cfg", "galaxy.yml", "tasks/main.yml", "tasks/main.yaml",
	"cookiecutter.json", "copier.yml", "copier.yaml", "makejinja.toml",
}

// isTemplate tells a template that is kept as one from a manifest that someone forgot to render.
// Weak signs count only in a walk, and not for Helm's values, which mean nothing outside a chart.
func (t *Tree) isTemplate(path string, text []byte) bool {
	folder := t.folderOf(path)
	switch {
	case folder.nearest(renderers...) != nil, t.isGeneratorInput(path):
		return true
	case t.named[path], t.isResource(path):
		return false
	case isChartLike(folder):
		return true
	case helmValue().Match(text):
		return false
	}
	// A Go program embeds its templates under any name.
	return !bytes.Contains(text, []byte("apiVersion")) || folder.nearest("go.mod") != nil || t.isNamedAsTemplate(path)
}

// isChartLike finds the templates of a chart whose Chart.yaml is made when it is released.
func isChartLike(f *folder) bool {
	return slices.ContainsFunc(slices.Collect(f.upwards()), func(at *folder) bool {
		return filepath.Base(at.path) == "templates" && at.parent != nil && at.parent.has("values.yaml")
	})
}

func (t *Tree) isNamedAsTemplate(path string) bool {
	relative, _ := below(t.walkOf(path), path)
	return hasWord(relative, "template", "templates", "tmpl", "tpl", "jinja", "skeleton") ||
		strings.Contains(relative, ".j2.")
}
