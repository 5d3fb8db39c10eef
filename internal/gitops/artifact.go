package gitops

import (
	"cmp"
	"path/filepath"
	"slices"
	"strings"

	"github.com/go-git/go-git/v5/plumbing/format/gitignore"

	"yamlsplit/internal/kube"
	"yamlsplit/internal/repo"
	"yamlsplit/internal/split"
)

// artifact is the files that a deployer gets of this checkout. It is a kustomize.Source.
type artifact struct {
	tree    *repo.Tree
	top     string
	isGit   bool
	reasons map[string]string // see leavesOut
	// The rest is Flux's. It packs the files of a commit, less links and what its patterns match.
	ignored  gitignore.Matcher
	patterns string   // for a message
	included []string // the folders that it takes from other repositories
	sparse   []string // the only folders that it checks out, if there are any
}

type artifactKey struct {
	top           string
	isFlux, isGit bool
	object        *Object
}

// These are the patterns that Flux always has, and those that it has if the user gives none.
var (
	versionControl = strings.Fields(".git/ .gitignore .gitmodules .gitattributes")
	defaultIgnores = strings.Fields(`*.jpg *.jpeg *.gif *.png *.wmv *.flv *.tar.gz *.zip
		.github/ .circleci/ .travis.yml .gitlab-ci.yml appveyor.yml .drone.yml cloudbuild.yaml
		codeship-services.yml codeship-steps.yml **/.goreleaser.yml **/.sops.yaml **/.flux.yaml`)
)

func (r *Reader) artifactOf(d *Deployment, top string) *artifact {
	key := artifactKey{top, d.Tool != kube.ArgoCD, d.Source.isGit, d.Source.object}
	if r.artifacts[key] != nil {
		return r.artifacts[key]
	}
	a := &artifact{tree: r.tree, top: top, isGit: key.isGit, reasons: map[string]string{}}
	r.artifacts[key] = a
	if !key.isFlux {
		return a
	}
	own := r.sourceIgnores(top)
	a.patterns = `a pattern of .sourceignore, or of its source's "ignore", matches it`
	if key.object != nil {
		own = append(own, parsePatterns(strings.Split(key.object.spec().Get("ignore").Text(), "\n"), nil)...)
		for entry := range key.object.spec().Get("sparseCheckout").Items() {
			a.sparse = append(a.sparse, filepath.Join(top, filepath.Join("/", entry.Text())))
		}
		for entry := range key.object.spec().Get("include").Items() {
			to := cmp.Or(entry.Get("toPath").Text(), entry.Get("repository", "name").Text())
			a.included = append(a.included, filepath.Join(top, filepath.Join("/", to)))
		}
	}
	if len(own) == 0 || !key.isGit {
		a.patterns = "one of Flux's default patterns matches it, which a .sourceignore replaces"
		own = append(parsePatterns(defaultIgnores, nil), own...)
	}
	a.ignored = gitignore.NewMatcher(append(parsePatterns(versionControl, nil), own...))
	return a
}

// sourceIgnores returns the patterns of every .sourceignore, the outer files first.
func (r *Reader) sourceIgnores(top string) (patterns []gitignore.Pattern) {
	var files []string
	for _, file := range r.listing(top) {
		if filepath.Base(file) == ".sourceignore" {
			files = append(files, file)
		}
	}
	slices.SortStableFunc(files, func(a, b string) int { return len(a) - len(b) })
	for _, file := range files {
		lines := strings.Split(strings.TrimPrefix(string(r.tree.Read(file)), split.BOM), "\n")
		patterns = append(patterns, parsePatterns(lines, partsBelow(top, filepath.Dir(file)))...)
	}
	return patterns
}

func parsePatterns(lines, folder []string) (patterns []gitignore.Pattern) {
	for _, line := range lines {
		if !strings.HasPrefix(line, "#") && strings.TrimSpace(line) != "" {
			patterns = append(patterns, gitignore.ParsePattern(strings.TrimSuffix(line, "\r"), folder))
		}
	}
	return patterns
}

func partsBelow(top, path string) []string {
	relative, err := filepath.Rel(top, path)
	if err != nil || relative == "." {
		return nil
	}
	return strings.Split(filepath.ToSlash(relative), "/")
}

// Lacks is sure only of git. Whoever pushes another kind of artifact may put any file in it.
func (a *artifact) Lacks(path string) string {
	if !a.isGit {
		return ""
	}
	return a.leavesOut(path)
}

func (a *artifact) leavesOut(path string) string {
	reason, isKnown := a.reasons[path]
	if !isKnown {
		reason = a.findReason(path)
		a.reasons[path] = reason
	}
	return reason
}

func (a *artifact) findReason(path string) string {
	switch {
	case !repo.Holds(a.top, path) || path == a.top:
		return ""
	case a.isGit && a.tree.IsUncommitted(path):
		return "git ignores it"
	case a.ignored == nil:
		return ""
	case a.tree.Resolve(path) != path || a.tree.IsLink(path):
		return "Flux leaves links out"
	case a.isOutsideCheckout(path):
		return `its GitRepository's "sparseCheckout" does not have it`
	case a.isIgnored(path):
		return a.patterns
	}
	return ""
}

// isOutsideCheckout compares the paths as text, as Flux's library for git does.
func (a *artifact) isOutsideCheckout(path string) bool {
	takes := func(folder string) bool { return strings.HasPrefix(path, folder) || repo.Holds(path, folder) }
	return len(a.sparse) > 0 && !slices.ContainsFunc(a.sparse, takes) && !slices.ContainsFunc(a.included, takes)
}

// isIgnored is false of a folder in which a later pattern takes a file back.
func (a *artifact) isIgnored(path string) bool {
	isKept := func(file string) bool { return !a.ignored.Match(partsBelow(a.top, file), false) }
	if !a.tree.IsFolder(path) {
		return !isKept(path)
	}
	return a.ignored.Match(partsBelow(a.top, path), true) && !slices.ContainsFunc(a.tree.ListAll(path), isKept)
}

func (a *artifact) Adds(path string) bool {
	return slices.ContainsFunc(a.included, func(folder string) bool {
		return repo.Holds(folder, path) && !a.tree.IsFile(path) && !a.tree.IsFolder(path)
	})
}

// hasKustomization reports whether the deployer finds one in a folder.
func (a *artifact) hasKustomization(folder string) bool {
	return slices.ContainsFunc(repo.KustomizationNames, func(name string) bool {
		return a.tree.Has(folder, name) && a.leavesOut(filepath.Join(folder, name)) == ""
	})
}
