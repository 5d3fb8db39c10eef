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
	// inBuilds is set if it holds even where a build reads the file.
	inBuilds bool
}

// Excuse returns why an error in a file that no build reads may do no harm, or "".
func (t *Tree) Excuse(file string, symptoms Symptom) string { return t.excuse(file, symptoms, false) }

// ExcuseInBuild is Excuse for a file that a build reads.
func (t *Tree) ExcuseInBuild(file string, symptoms Symptom) string {
	return t.excuse(file, symptoms, true)
}

func (t *Tree) excuse(file string, symptoms Symptom, inBuild bool) string {
	file = t.Resolve(file)
	guesses, known := t.guesses[file]
	if !known {
		guesses = t.guess(file)
		t.guesses[file] = guesses
	}
	for _, g := range guesses {
		if (g.inBuilds || !inBuild) && (g.symptoms == anySymptom || g.symptoms&symptoms != 0) {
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
	// A file may be named after an object such as the Job "admission-patch".
	patchInName = lazyPattern(`^(  |metadata: \{)name: \S*(patch|overlay)`)
	// templateName matches "web.tmpl.yaml", but not "template.yaml", which may be any object's.
	templateName = lazyPattern(`(?i)[-_.](template|tmpl|tpl|j2|jinja2?)\.`)
	testData     = lazyPattern(`(?i)(^|/)(_*test[-_]?(data|files|fixtures)([-_][^/]*)?|_*fixtures?_*|__snapshots?__|` +
		`invalid[-_](examples|samples|tests)|vendor/[^/]+\.(io|com|org))/`)
	// These names mean test data only among tests.
	testCase = lazyPattern(`(?i)(^|[^a-z])(tests?|e2e)([^a-z/][^/]*)?/(.*[^a-z])?` +
		`(invalid|malformed|negative|golden|expected(failures)?)([^a-z]|$)`)
)

func (t *Tree) guess(file string) (guesses []guess) {
	add := func(holds bool, g guess) {
		if holds {
			guesses = append(guesses, g)
		}
	}
	text, own, path := bytes.TrimPrefix(t.Read(file), []byte(split.BOM)), t.folderOf(file), t.inProject(file)
	isScaffold := filepath.Base(own.path) == "samples" && bytes.Contains(text, []byte(" Add fields here"))
	isSample := hasWord(path,
		"template", "templates", "tpl", "docs", "example", "examples", "sample", "samples", "test", "tests", "hack")
	isNamedAsPatch := hasWord(path, "patch", "patches", "overlay", "overlays") &&
		!hasLine(text, patchInName, "patch", "overlay")
	nearKustomization := own.has(KustomizationNames...) || own.parent != nil && own.parent.has(KustomizationNames...)

	add(isScaffold, guess{anySymptom, `the sample still says "Add fields here"`, true})
	add(true, guess{Placeholder, "the value looks like a placeholder", true})
	add(isSample, guess{Capitals, "the value looks like a placeholder in a sample", true})
	add(t.IsTestData(file), guess{anySymptom, "the file looks like test data", false})
	add(t.isCommentedOut(file), guess{anySymptom, "a kustomization lists the file only in a comment", false})
	add(isForTestRunner(own, filepath.Base(file)), guess{anySymptom, "a test runner may read the file", false})
	add(hasLine(text, yttDirective, "#@"), guess{anySymptom, "the file looks like a template for ytt", false})
	add(hasLine(text, scriptMark, ": ##", "<%", "%{"), guess{anySymptom, "the file looks like a template", false})
	add(hasLine(text, erbValue, "<%"), guess{NotYAML, "the file looks like a template", false})
	add(t.isTemplate(file, text), guess{Template, "the file looks like a template", false})
	add(isNamedAsPatch || nearKustomization,
		guess{FineInPatch, "the file may be a patch that no kustomization lists", false})
	add(true, guess{ForeignMetadata, "the kind has no CRD here and may be another tool's", false})
	return guesses
}

// isCommentedOut finds the optional patches of a scaffold.
func (t *Tree) isCommentedOut(file string) bool {
	near := t.folderOf(file).nearest(KustomizationNames[0])
	if near == nil {
		return false
	}
	relative, _ := below(near.path, file)
	name := regexp.QuoteMeta(strings.ToValidUTF8(relative, ""))
	entry := regexp.MustCompile(`(?m)# *(- +)?(path: *)?(\./)?` + name + `\s*$`)
	return entry.Match(t.Read(filepath.Join(near.path, KustomizationNames[0])))
}

// hasLine tries a pattern only on the lines that hold a clue, since a pattern is slow on a large file.
func hasLine(text []byte, pattern func() *regexp.Regexp, clues ...string) bool {
	for _, clue := range clues {
		for rest := text; bytes.Contains(rest, []byte(clue)); {
			var line []byte
			line, rest = split.CutLine(rest[split.LineStart(rest, bytes.Index(rest, []byte(clue))):])
			if pattern().Match(line) {
				return true
			}
		}
	}
	return false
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
func isForTestRunner(own *folder, name string) bool {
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
func (t *Tree) isTemplate(file string, text []byte) bool {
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
	case hasLine(text, helmValue, "{{"): // it means nothing outside a chart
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
