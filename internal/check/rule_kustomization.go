package check

import (
	"errors"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"yamlsplit/internal/document"
	"yamlsplit/internal/problem"
	"yamlsplit/internal/repo"
)

const missingFile = "missing-file"

// missingFiles finds the paths in a kustomization that lead to nothing that it can use.
type missingFiles struct {
	*run
	findings []*problem.Problem
}

func newMissingFiles(r *run) gatherer { return &missingFiles{run: r} }

type absence struct {
	path string
	*problem.Problem
}

func (m *missingFiles) gather(s *subject) fact {
	file := s.document.File
	if !m.isFile(file) || !repo.IsKustomization(file, s.Root) {
		return nil
	}
	// kustomize follows ".." from where the folder really is.
	folder, err := filepath.EvalSymlinks(filepath.Dir(file))
	if err != nil {
		return nil
	}
	var missing []absence
	for _, r := range repo.References(s.Root) {
		if path := r.In(folder); !isUsable(r.Use, path) {
			p := missingFileProblem(r, path)
			if len(missing) < mostSuggestions {
				suggestFile(p, path)
			}
			missing = append(missing, absence{path, p})
		}
	}
	return func(entry) {
		for _, each := range missing {
			m.add(each)
		}
	}
}

func (m *missingFiles) add(a absence) {
	if m.Tree.IsMadeLater(a.path) {
		return
	}
	if script := m.Tree.ScriptThatNames(a.path); script != "" {
		a.Severity = problem.Warning
		a.Hint = "if " + script + " makes the file, list it in .gitignore"
	}
	m.findings = append(m.findings, a.Problem)
}

func (m *missingFiles) judge() []*problem.Problem { return m.findings }

func isUsable(use repo.Use, path string) bool {
	info, err := os.Stat(path)
	if err != nil {
		return !errors.Is(err, fs.ErrNotExist)
	}
	return !info.IsDir() || use != repo.Resource && use != repo.Component || repo.HasKustomization(path)
}

func missingFileProblem(r repo.Reference, path string) *problem.Problem {
	if _, err := os.Stat(path); err == nil {
		message := "the folder " + problem.Quote(r.Path) + " has no kustomization.yaml"
		return kustomizationProblem(r.Node, message, "add one, or list its files")
	}
	hint := "correct the path or delete the line; if a script makes the file, list it in .gitignore"
	what := problem.Quote(r.Path)
	if strings.Contains(r.Node.Text(), "=") && makesSecrets(r.Node) { // it may be a literal, in the wrong list
		what = "the file named here"
	}
	return kustomizationProblem(r.Node, what+" does not exist", hint)
}

// mostSuggestions keeps a long list of missing files from being compared, each, with a large folder.
const mostSuggestions = 20

func suggestFile(p *problem.Problem, path string) {
	var names []string
	entries, _ := os.ReadDir(filepath.Dir(path))
	for _, entry := range entries {
		names = append(names, entry.Name())
	}
	if nearest := problem.Nearest(filepath.Base(path), names); nearest != "" && nearest != filepath.Base(path) {
		p.Hint = "did you mean " + problem.Quote(nearest) + "?"
	}
}

func makesSecrets(n document.Node) bool { return !n.Document().Root.Get("secretGenerator").IsNull() }

// kustomizationProblem leaves out an excerpt that may show a Secret's "key=value".
func kustomizationProblem(n document.Node, message, hint string) *problem.Problem {
	p := n.Problem(message, hint)
	if strings.Contains(p.Excerpt.Before+p.Excerpt.After, "=") && makesSecrets(n) {
		p.Excerpt = problem.Excerpt{}
	}
	return p
}

var kustomizationFields = strings.Fields(`apiVersion kind metadata openapi namePrefix nameSuffix namespace commonLabels
	labels commonAnnotations patchesStrategicMerge patchesJson6902 patches images imageTags replacements replicas vars
	sortOptions resources components crds bases configMapGenerator secretGenerator helmGlobals helmCharts
	helmChartInflationGenerator generatorOptions configurations generators transformers validators buildMetadata`)

// kustomizationSpelling finds the top-level keys that kustomize refuses. It takes them in any letter case.
func kustomizationSpelling(s *subject) {
	if !repo.IsKustomization(s.document.File, s.Root) {
		return
	}
	for key := range s.Root.Pairs() {
		name := key.Text()
		if slices.ContainsFunc(kustomizationFields, func(field string) bool { return strings.EqualFold(field, name) }) {
			continue
		}
		hint := "delete it, or check its indentation"
		if nearest := problem.Nearest(name, kustomizationFields); nearest != "" {
			hint = "did you mean " + problem.Quote(nearest) + "?"
		}
		s.add(kustomizationProblem(key, "a kustomization has no field "+problem.Quote(name), hint))
	}
}
