package repo

import (
	"bytes"
	"io/fs"
	"iter"
	"path/filepath"
	"regexp"
	"slices"
	"strings"

	"yamlsplit/internal/document"
	"yamlsplit/internal/kube"
	"yamlsplit/internal/pattern"
	"yamlsplit/internal/split"
)

// This file reads what names and marks suggest of a file. A name counts only as a whole part of a path.

var (
	// An indented directive may be part of a value, as in a ConfigMap that carries a template.
	yttDirective = pattern.Lazy(`^#@( ?load\(| def | if | for | \w+ = |data/values|overlay/)`)
	// YAML takes the first of these for a comment. The others are ERB's and Terraform's.
	scriptMark = pattern.Lazy(`^[^#]*: ##[A-Z_]+##|^<%.*%>|^%\{~? *(if|for) `)
	erbValue   = pattern.Lazy(`^[^#]*<%.*%>`)
	helmValue  = pattern.Lazy(`\{\{[^}]*\.(Values|Release|Chart)\b`)
	// templateName matches "web.tmpl.yaml", but not "template.yaml", which may be any object's.
	templateName = pattern.Lazy(`(?i)\.(template|tmpl|tpl|j2|jinja2?)\.`)
	testData     = pattern.Lazy(`(?i)(^|/)(_*test[-_]?(data|files|fixtures)_*|_*fixtures?_*|__snapshots?__|` +
		`tests?/data|invalid[-_](examples|samples|tests)|vendor/[^/]+\.(io|com|org))/`)
	// These names mean test data only among tests.
	testCase = pattern.Lazy(`(?i)(^|/)(tests?|e2e)/(.*[^a-z])?` +
		`(invalid|malformed|negative|golden|expected(failures)?)([^a-z]|$)`)
	kuttlCheck = pattern.Lazy(`^\d+-(assert|errors)\b`)
)

// hasLine tries a pattern only on the lines that hold a clue, since a pattern is slow on a large file.
func (t *Tree) hasLine(file string, sought *regexp.Regexp, clues ...string) bool {
	for _, clue := range clues {
		for rest := bytes.TrimPrefix(t.Read(file), []byte(split.BOM)); bytes.Contains(rest, []byte(clue)); {
			var line []byte
			line, rest = split.CutLine(rest[split.LineStart(rest, bytes.Index(rest, []byte(clue))):])
			if sought.Match(line) {
				return true
			}
		}
	}
	return false
}

// HasTemplateMarks reports whether a file has a directive of ytt, ERB or Terraform on a line of its own.
func (t *Tree) HasTemplateMarks(file string) bool {
	return t.hasLine(file, yttDirective(), "#@") || t.hasLine(file, scriptMark(), ": ##", "<%", "%{")
}

// HasERBValue reports whether ERB's marks stand anywhere in a file.
func (t *Tree) HasERBValue(file string) bool { return t.hasLine(file, erbValue(), "<%") }

// IsScaffold reports whether a file is a sample as Kubebuilder writes it.
func (t *Tree) IsScaffold(file string) bool {
	return filepath.Base(filepath.Dir(file)) == "samples" && bytes.Contains(t.Read(file), []byte(" Add fields here"))
}

// IsSample reports whether a file lies in a folder of docs, examples, templates or tests.
func (t *Tree) IsSample(file string) bool {
	return hasPart(t.inProject(file),
		"template", "templates", "tpl", "docs", "example", "examples", "sample", "samples", "test", "tests", "hack")
}

// IsPutAside reports whether a file lies in a folder of things that are not in use.
func (t *Tree) IsPutAside(file string) bool {
	path := t.inProject(file)
	return strings.Contains("/"+path, "/.") ||
		hasPart(path, "archive", "archived", "_archive", "old", "deprecated", "disabled")
}

// IsInBase reports whether a file lies in a folder that is called "base".
func (t *Tree) IsInBase(file string) bool {
	return hasPart(t.inProject(file), "base", "bases", "_base")
}

// inProject returns the part of a file's path whose names say something of it: that
// below its repository's root or, if it has none, that from the working folder's name on.
func (t *Tree) inProject(file string) string {
	top := filepath.Dir(t.working)
	if root := t.folderOf(file).root(); root != nil {
		top = root.path
	} else if !Holds(top, file) {
		top = filepath.Dir(filepath.Dir(file))
	}
	relative, _ := below(top, file)
	return relative
}

// inWalk returns the part of a file's path that the user did not write.
func (t *Tree) inWalk(file string) string {
	if named := t.walkOf(file); named != "" && !t.named[file] {
		relative, _ := below(named, file)
		return relative
	}
	return ""
}

// IsTestData reports whether a walk has come to the data of a program's tests, which may be wrong on purpose.
func (t *Tree) IsTestData(file string) bool {
	return testData().MatchString(t.inWalk(file)) || testCase().MatchString(t.inWalk(file))
}

// IsAmongTemplates reports whether a walk has come to a folder of templates.
func (t *Tree) IsAmongTemplates(file string) bool {
	return hasPart(filepath.Dir(t.inWalk(file)), "template", "templates", "tmpl", "tpl", "skeleton", "boilerplate")
}

// testFiles are those in which Chainsaw, Kyverno and Gatekeeper name the files of a test.
var testFiles = []string{"chainsaw-test.yaml", "chainsaw-test.yml", "kyverno-test.yaml", "suite.yaml"}

// testsIn yields the tests that a folder defines. Old tests of Kyverno's have no kind.
func (t *Tree) testsIn(f *folder) iter.Seq[document.Node] {
	return func(yield func(document.Node) bool) {
		for _, name := range testFiles {
			if f == nil || !f.has(name) {
				continue
			}
			for doc := range document.Each(t.Read(filepath.Join(f.path, name))) {
				isTest := doc != nil && (name != "suite.yaml" || kube.Identify(doc.Root).Group == "test.gatekeeper.sh")
				if isTest && !yield(doc.Root) {
					return
				}
			}
		}
	}
}

// IsListedByTest reports whether a test in its folder names a file, which is then that test's own.
func (t *Tree) IsListedByTest(file string) bool {
	for test := range t.testsIn(t.folderOf(file)) {
		for value := range test.Scalars() {
			if filepath.Clean(value.Text()) == filepath.Base(file) {
				return true
			}
		}
	}
	return false
}

// IsForTestRunner knows the files around a test of Chainsaw, Kyverno or Gatekeeper, and the steps of KUTTL's.
func (t *Tree) IsForTestRunner(file string) bool {
	own, name := t.folderOf(file), filepath.Base(file)
	isNearTest := func(f *folder) bool {
		return f != nil && !f.isRoot &&
			(len(slices.Collect(t.testsIn(f))) > 0 || f.has(".kyverno-test", ".chainsaw-test"))
	}
	if isNearTest(own) || isNearTest(own.parent) || hasPart(strings.TrimSuffix(name, filepath.Ext(name)), "assert") {
		return true
	}
	entries, _ := own.list()
	isCheck := func(entry fs.DirEntry) bool { return kuttlCheck().MatchString(entry.Name()) }
	return strings.IndexAny(name, "0123456789") == 0 && slices.ContainsFunc(entries, isCheck)
}

// These files show that the templates in their folder, and below it, are meant.
var (
	helmProjects  = []string{"Chart.yaml", "_helpers.tpl", "helmfile.yaml", "helmfile.yaml.gotmpl", "helmfile.d"}
	otherProjects = []string{
		"ansible.cfg", "galaxy.yml", "tasks/main.yml", "tasks/main.yaml",
		"cookiecutter.json", "copier.yml", "copier.yaml", "makejinja.toml",
	}
)

// IsTemplate tells a template that is kept as one from a manifest that someone forgot to render.
func (t *Tree) IsTemplate(file string) bool {
	own, name := t.folderOf(file), filepath.Base(file)
	isChartLike := func(at *folder) bool { // its Chart.yaml is made when it is released
		return filepath.Base(at.path) == "templates" && at.parent != nil && at.parent.has("values.yaml")
	}
	switch {
	case isReadByHelm(own, name):
		return false
	case own.nearest(helmProjects...) != nil, slices.ContainsFunc(slices.Collect(own.upwards()), isChartLike):
		return true
	case !t.named[file] && templateName().MatchString(name):
		return true
	case t.hasLine(file, helmValue(), "{{"): // it means nothing outside a chart
		return false
	case own.nearest(otherProjects...) != nil:
		return true
	}
	// A Go program embeds its templates under any name.
	return !t.named[file] && own.nearest("go.mod") != nil || t.IsAmongTemplates(file)
}

// isReadByHelm reports whether a file is one of those in a chart that Helm does not render.
func isReadByHelm(f *folder, name string) bool {
	isCRD := filepath.Base(f.path) == "crds" && f.parent != nil && f.parent.has("Chart.yaml")
	return isCRD || f.has("Chart.yaml") && (name == "Chart.yaml" || name == "values.yaml")
}

// hasPart reports whether one of the names is a whole part of a path.
func hasPart(path string, names ...string) bool {
	parts := strings.Split(strings.ToLower(filepath.ToSlash(path)), "/")
	return slices.ContainsFunc(parts, func(part string) bool { return slices.Contains(names, part) })
}
