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
	case hasLine(text, "#@", yttDirective):
		reason = "a template for ytt"
	case hasLine(text, ": ##", scriptMark), hasLine(text, "<%", scriptMark), hasLine(text, "%{", scriptMark):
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

// hasLine tries a pattern only on the lines that hold a clue, since a pattern is slow on a large file.
func hasLine(text []byte, clue string, pattern func() *regexp.Regexp) bool {
	for {
		i := bytes.Index(text, []byte(clue))
		if i < 0 {
			return false
		}
		line, rest := split.CutLine(text[split.LineStart(text, i):])
		if pattern().Match(line) {
			return true
		}
		text = rest
	}
}

func lazyPattern(expression string) func() *regexp.Regexp {
	return sync.OnceValue(func() *regexp.Regexp { return regexp.MustCompile(expression) })
}

var (
	// An indented directive may be part of a value, as in a ConfigMap that carries a template.
	yttDirective = lazyPattern(`^#@( ?load\(| def | if | for | \w+ = |data/values|overlay/)`)
	// YAML takes the first of these for a comment. The others are ERB's and Terraform's.
	scriptMark = lazyPattern(`: ##[A-Z_]+##|^<%.*%>|^%\{~? *(if|for) `)
	apiGroup   = lazyPattern(`apiVersion["': ]*([\w.-]*)`)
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

// These files show that the templates in their folder, and below it, are meant.
var (
	helmProjects  = []string{"Chart.yaml", "_helpers.tpl", "helmfile.yaml", "helmfile.yaml.gotmpl", "helmfile.d"}
	jinjaProjects = []string{
		"ansible.cfg", "galaxy.yml", "tasks/main.yml", "tasks/main.yaml",
		"cookiecutter.json", "copier.yml", "copier.yaml", "makejinja.toml",
	}
)

// isTemplate tells a template that is kept as one from a manifest that someone forgot to render.
func (t *Tree) isTemplate(path string, text []byte) bool {
	folder := t.folderOf(path)
	switch {
	case t.isResource(path), isReadByHelm(folder, filepath.Base(path)):
		return false
	case t.uses[path] == Input, folder.nearest(helmProjects...) != nil, isChartLike(folder):
		return true
	case !t.named[path] && templateName().MatchString(filepath.Base(path)):
		return true
	case hasLine(text, "{{", helmValue): // it means nothing outside a chart
		return false
	case folder.nearest(jinjaProjects...) != nil:
		return true
	case t.named[path]: // the signs below are weak
		return false
	}
	// A Go program embeds its templates under any name.
	return !mayBeManifest(text) || folder.nearest("go.mod") != nil || t.isAmongTemplates(path)
}

// isReadByHelm reports whether a file is one of those in a chart that Helm does not render.
func isReadByHelm(f *folder, name string) bool {
	isCRD := filepath.Base(f.path) == "crds" && f.parent != nil && f.parent.has("Chart.yaml")
	return isCRD || f.has("Chart.yaml") && (name == "Chart.yaml" || name == "values.yaml")
}

func mayBeManifest(text []byte) bool {
	return slices.ContainsFunc(apiGroup().FindAllSubmatch(text, -1), func(match [][]byte) bool {
		return !isToolGroup(string(match[1]))
	})
}

// isChartLike finds the templates of a chart whose Chart.yaml is made when it is released.
func isChartLike(f *folder) bool {
	return slices.ContainsFunc(slices.Collect(f.upwards()), func(at *folder) bool {
		return filepath.Base(at.path) == "templates" && at.parent != nil && at.parent.has("values.yaml")
	})
}

// templateName matches "web.tmpl.yaml" and "web-template.yaml", but not "template.yaml", which may be any object's.
var templateName = lazyPattern(`(?i)[-_.](template|tmpl|tpl|j2|jinja2?)\.`)

func (t *Tree) isAmongTemplates(path string) bool {
	folders, _ := below(t.walkOf(path), filepath.Dir(path))
	return hasWord(folders, "template", "templates", "tmpl", "tpl", "skeleton")
}
