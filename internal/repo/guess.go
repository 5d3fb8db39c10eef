package repo

import (
	"bytes"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"sync"

	"yamlsplit/internal/split"
)

// This file guesses, from names and marks, why an error may do no harm. A guess only ever makes an error a warning.

// Symptom is a trait of a finding that a guess may explain. Symptoms combine as bits.
type Symptom uint16

// The symptoms.
const (
	Incomplete      Symptom = 1 << iota // something is missing that an overlay could supply
	FineInPatch                         // it is wrong only in a whole object
	Placeholder                         // the value is marked as one to fill in
	Capitals                            // the value has a word in capitals
	ForeignMetadata                     // a kind with no schema has an unknown key in its metadata
	Unsubstituted                       // the value holds a variable
	Template                            // the file has a template that keeps it from being checked
	NotYAML                             // the text cannot be read
	anySymptom      Symptom = 0
)

// guess explains the findings that have any of some symptoms.
type guess struct {
	symptoms Symptom
	reason   string
	holds    func(t *Tree, file string) bool
	// inBuilds is set if it holds even where a build reads the file.
	inBuilds bool
}

var guesses = []guess{
	{anySymptom, `the sample still says "Add fields here"`, (*Tree).isScaffold, true},
	{Placeholder, "the value looks like a placeholder", always, true},
	{Capitals, "the value looks like a placeholder in a sample", (*Tree).isSample, true},
	{anySymptom, "the file looks like test data", (*Tree).IsTestData, false},
	{anySymptom, "the file is a patch that a kustomization lists only in a comment", (*Tree).isOptionalPatch, false},
	{anySymptom, "a test runner may read the file", (*Tree).isForTestRunner, false},
	{anySymptom, "the file looks like a template for ytt", hasLine(yttDirective, "#@"), false},
	{anySymptom, "the file looks like a template", hasLine(scriptMark, ": ##", "<%", "%{"), false},
	{NotYAML, "the file looks like a template", hasLine(erbValue, "<%"), false},
	{Template, "the file looks like a template", (*Tree).isTemplate, false},
	{FineInPatch, "the file may be a patch that no kustomization lists", (*Tree).mayBePatch, false},
	{ForeignMetadata, "the kind has no CRD here and may be another tool's", always, false},
}

// Excuse returns why an error in a file that no build reads may do no harm, or "".
func (t *Tree) Excuse(file string, symptoms Symptom) string { return t.excuse(file, symptoms, false) }

// ExcuseInBuild is Excuse for a file that a build reads.
func (t *Tree) ExcuseInBuild(file string, symptoms Symptom) string {
	return t.excuse(file, symptoms, true)
}

// guessAt is one of the guesses, about one file.
type guessAt struct {
	index int
	file  string
}

func (t *Tree) excuse(file string, symptoms Symptom, inBuild bool) string {
	file = t.Resolve(file)
	for i, g := range guesses {
		if inBuild && !g.inBuilds || g.symptoms != anySymptom && g.symptoms&symptoms == 0 {
			continue
		}
		holds, known := t.guessed[guessAt{i, file}]
		if !known {
			holds = g.holds(t, file)
			t.guessed[guessAt{i, file}] = holds
		}
		if holds {
			return g.reason
		}
	}
	return ""
}

func lazyPattern(expression string) func() *regexp.Regexp {
	return sync.OnceValue(func() *regexp.Regexp { return regexp.MustCompile(expression) })
}

var (
	// An indented directive may be part of a value, as in a ConfigMap that carries a template.
	yttDirective = lazyPattern(`^#@( ?load\(| def | if | for | \w+ = |data/values|overlay/)`)
	// YAML takes the first of these for a comment. The others are ERB's and Terraform's.
	scriptMark = lazyPattern(`^[^#]*: ##[A-Z_]+##|^<%.*%>|^%\{~? *(if|for) `)
	erbValue   = lazyPattern(`^[^#]*<%.*%>`)
	helmValue  = lazyPattern(`\{\{[^}]*\.(Values|Release|Chart)\b`)
	// templateName matches "web.tmpl.yaml", but not "template.yaml", which may be any object's.
	templateName = lazyPattern(`(?i)[-_.](template|tmpl|tpl|j2|jinja2?)\.`)
	testData     = lazyPattern(`(?i)(^|/)(_*test[-_]?(data|files|fixtures)([-_][^/]*)?|_*fixtures?_*|__snapshots?__|` +
		`invalid[-_](examples|samples|tests)|vendor/[^/]+\.(io|com|org))/`)
	// These names mean test data only among tests.
	testCase = lazyPattern(`(?i)(^|[^a-z])(tests?|e2e)([^a-z/][^/]*)?/(.*[^a-z])?` +
		`(invalid|malformed|negative|golden|expected(failures)?)([^a-z]|$)`)
)

func always(*Tree, string) bool { return true }

// hasLine tries a pattern only on the lines that hold a clue, since a pattern is slow on a large file.
func hasLine(pattern func() *regexp.Regexp, clues ...string) func(t *Tree, file string) bool {
	return func(t *Tree, file string) bool {
		for _, clue := range clues {
			for rest := bytes.TrimPrefix(t.Read(file), []byte(split.BOM)); bytes.Contains(rest, []byte(clue)); {
				var line []byte
				line, rest = split.CutLine(rest[split.LineStart(rest, bytes.Index(rest, []byte(clue))):])
				if pattern().Match(line) {
					return true
				}
			}
		}
		return false
	}
}

func (t *Tree) isScaffold(file string) bool {
	return filepath.Base(filepath.Dir(file)) == "samples" && bytes.Contains(t.Read(file), []byte(" Add fields here"))
}

func (t *Tree) isSample(file string) bool {
	return hasWord(t.inProject(file),
		"template", "templates", "tpl", "docs", "example", "examples", "sample", "samples", "test", "tests", "hack")
}

// ExcuseRoot is Excuse for the build of a kustomization that nothing in the repository uses or deploys.
func (t *Tree) ExcuseRoot(kustomization string, symptoms Symptom) string {
	switch {
	case t.IsTestData(kustomization):
		return "the kustomization looks like test data"
	case t.isAmongTemplates(kustomization):
		return "the kustomization looks like a template"
	case symptoms&Incomplete != 0 && hasWord(t.inProject(kustomization), "base", "bases"):
		return "this looks like a base whose overlays are elsewhere"
	}
	return ""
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

func (t *Tree) isAmongTemplates(file string) bool {
	return hasWord(filepath.Dir(t.inWalk(file)), "template", "templates", "tmpl", "tpl", "skeleton")
}

// isForTestRunner knows the files around a test of Chainsaw, Kyverno or Gatekeeper, and the steps of KUTTL's.
func (t *Tree) isForTestRunner(file string) bool {
	own, name := t.folderOf(file), filepath.Base(file)
	isNearTest := func(f *folder) bool {
		return f != nil && !f.isRoot && (f.has(testFiles...) || f.has(".kyverno-test", ".chainsaw-test"))
	}
	if hasWord(name, "assert", "asserts") || isNearTest(own) || isNearTest(own.parent) {
		return true
	}
	if strings.IndexAny(name, "0123456789") != 0 {
		return false
	}
	asserts, _ := filepath.Glob(filepath.Join(own.path, "[0-9]*assert*"))
	return len(asserts) > 0 || hasWord(name, "errors")
}

// These files show that the templates in their folder, and below it, are meant.
var (
	helmProjects  = []string{"Chart.yaml", "_helpers.tpl", "helmfile.yaml", "helmfile.yaml.gotmpl", "helmfile.d"}
	otherProjects = []string{
		"ansible.cfg", "galaxy.yml", "tasks/main.yml", "tasks/main.yaml",
		"cookiecutter.json", "copier.yml", "copier.yaml", "makejinja.toml",
	}
)

// isTemplate tells a template that is kept as one from a manifest that someone forgot to render.
func (t *Tree) isTemplate(file string) bool {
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
	case hasLine(helmValue, "{{")(t, file): // it means nothing outside a chart
		return false
	case own.nearest(otherProjects...) != nil:
		return true
	}
	// A Go program embeds its templates under any name.
	return !t.named[file] && own.nearest("go.mod") != nil || t.isAmongTemplates(file)
}

// isReadByHelm reports whether a file is one of those in a chart that Helm does not render.
func isReadByHelm(f *folder, name string) bool {
	isCRD := filepath.Base(f.path) == "crds" && f.parent != nil && f.parent.has("Chart.yaml")
	return isCRD || f.has("Chart.yaml") && (name == "Chart.yaml" || name == "values.yaml")
}

// hasWord reports whether a path has one of the words, between marks such as "-" and ".".
func hasWord(path string, words ...string) bool {
	parts := strings.FieldsFunc(strings.ToLower(path), func(r rune) bool { return r < 'a' || r > 'z' })
	return slices.ContainsFunc(parts, func(part string) bool { return slices.Contains(words, part) })
}
