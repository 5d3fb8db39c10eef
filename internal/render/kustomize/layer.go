package kustomize

import (
	"cmp"
	"errors"
	"path/filepath"
	"slices"
	"strings"

	"yamlsplit/internal/document"
	"yamlsplit/internal/pattern"
	"yamlsplit/internal/placeholder"
	"yamlsplit/internal/problem"
	"yamlsplit/internal/render"
	"yamlsplit/internal/repo"
	"yamlsplit/internal/unchecked"
)

// layer is a kustomization.
type layer struct {
	Kustomization
	folder   string
	entries  []*entry // in the order in which kustomize applies them
	isEmpty  bool
	isBroken bool // it may lack entries
	// isRewritten is set for a root whose entries are not simply those of its file.
	isRewritten bool
	problems    []*problem.Problem
}

// entry is a field of a kustomization, or an item of one that is a list.
type entry struct {
	*field
	node      document.Node
	json      string // what kustomize gets, if that is not simply node
	isItem    bool
	isSetting bool

	folder string // at which its paths begin
	gate   repo.Gate
	named  []namedPath
	files  []string       // that it names
	child  *layer         // the folder that it names
	input  *render.Output // whose objects it stands for

	// An entry may have a problem, or lack something that check does not fetch or run.
	problem *problem.Problem
	lacks   unchecked.Reason
	outside *problem.Problem // see Request.OutsideFile
	steps   []*step          // made when first needed
}

// namedPath is a local path in an entry. For a folder, it is that of its kustomization.
type namedPath struct {
	path  string
	node  document.Node
	shown string
}

func (l *layer) hasErrors() bool {
	isError := func(p *problem.Problem) bool { return p.Severity == problem.Error }
	hasProblem := func(e *entry) bool { return e.problem != nil }
	return l.isBroken || l.isEmpty || slices.ContainsFunc(l.problems, isError) ||
		slices.ContainsFunc(l.entries, hasProblem)
}

func (l *layer) namespace() (namespace string) {
	for _, e := range l.entries {
		if e.name == "namespace" {
			namespace = e.node.Text()
		}
	}
	return namespace
}

var (
	// A URL, or an address for git or ssh.
	remote         = pattern.Lazy(`(?i)^(git::|[a-z]+://|github\.com[/:]|[a-z][a-z0-9-]*@)`)
	commentedEntry = pattern.Lazy(`# *(?:- +path: *|path: *|- +)["']?([^\s"']+)`)
)

// layerIn returns a folder's kustomization, or nil. It reads that and those that it lists.
func (b *Builder) layerIn(folder string) *layer {
	if l, known := b.layers[folder]; known {
		return l
	}
	var l *layer
	for _, name := range repo.KustomizationNames {
		file := filepath.Join(folder, name)
		switch {
		case !b.tree.Has(folder, name) || !b.tree.IsFile(file):
		case l == nil:
			l = &layer{Kustomization: Kustomization{File: file}, folder: folder}
		default:
			l.problems = append(l.problems, fileProblem(file, "this folder has two kustomization files", "delete one"))
		}
	}
	b.layers[folder] = l
	if l != nil {
		b.load(l)
	}
	return l
}

func (b *Builder) load(l *layer) {
	if _, err := b.tree.GateAt(l.folder).With(l.folder).Follow(l.File); errors.Is(err, repo.ErrOutside) {
		l.isBroken = true
		p := fileProblem(l.File, "this is a link that leads outside the repository", outsideHint)
		l.problems = append(l.problems, p.Under(problem.OutsideFile, problem.Unread))
		return
	}
	text := b.tree.Read(l.File)
	reading := render.Reading{Typing: document.Kubernetes, IsPrivate: b.tree.IsPrivate(l.File)}
	parsed := render.Parse(l.File, text, reading)
	l.isBroken = len(parsed.Problems) > 0 // the check of the file's text says why
	l.isEmpty = !l.isBroken && len(parsed.Objects) == 0
	if len(parsed.Objects) == 0 {
		return
	}
	l.Root = parsed.First()
	l.IsComponent = get(l.Root, "kind").Is("Component")
	if len(parsed.Objects) > 1 {
		l.problems = append(l.problems, problemAt(parsed.Objects[1].Root.FirstKey(), problem.BuildError,
			"kustomize reads only the first document of a kustomization", `delete the "---" line above`).AsWarning())
	}
	for _, match := range commentedEntry().FindAllSubmatch(text, -1) {
		b.commented[filepath.Join(l.folder, string(match[1]))] = true
	}
	isValid := b.validate(l, text)
	for key, value := range l.Root.Pairs() {
		for _, e := range b.entriesOf(key.Text(), value, l.folder, isValid) {
			l.entries = append(l.entries, e)
			if e.child != nil {
				e.child.IsUsed = true
			}
		}
	}
	l.sort()
	if l.isEmpty && len(l.entries) > 0 {
		l.isEmpty = false
		l.problems = append(l.problems, problemAt(l.Root.FirstKey(), problem.BuildError,
			"kustomize reads only the first document of a kustomization, and that is empty",
			`delete a "---" line above`))
	}
	hasProblem := func(e *entry) bool { return e.problem != nil }
	if !isValid && len(l.problems) == 0 && !slices.ContainsFunc(l.entries, hasProblem) {
		l.problems = append(l.problems, fileProblem(l.File, "kustomize cannot read this kustomization",
			"look for tabs, and for syntax that only YAML 1.2 has"))
	}
}

func (l *layer) sort() {
	slices.SortStableFunc(l.entries, func(a, b *entry) int { return cmp.Compare(a.rank(), b.rank()) })
}

// entriesOf returns the entries of a field. Unless the field is known to be valid, each is tried alone.
func (b *Builder) entriesOf(name string, value document.Node, folder string, isValid bool) (entries []*entry) {
	f := fieldNamed(name)
	if f == nil || value.IsNull() {
		return nil
	}
	nodes := []document.Node{value}
	if value.Kind() == document.Sequence {
		nodes = slices.Collect(value.Items())
	}
	for _, n := range nodes {
		e := &entry{field: f, node: n, isItem: value.Kind() == document.Sequence}
		if f.name == "helmChartInflationGenerator" {
			e.lacks = unchecked.RemoteChart
		}
		if !isValid {
			e.problem = b.validateEntry(e)
		}
		if e.problem == nil {
			b.resolvePaths(e, folder)
		}
		entries = append(entries, e)
	}
	return entries
}

// resolvePaths finds the files and the folder that an entry names.
func (b *Builder) resolvePaths(e *entry, folder string) {
	for _, keys := range e.paths {
		for _, n := range valuesAt(e.node, keys) {
			path := n.Text()
			if _, file, isKeyed := strings.Cut(path, "="); isKeyed && keys == "files" {
				path = file
			}
			if n.Kind() == document.String && path != "" && (!e.mayBeInline || !strings.Contains(path, ": ")) {
				b.resolvePath(e, n, path, folder)
			}
		}
	}
}

func (b *Builder) resolvePath(e *entry, n document.Node, written, folder string) {
	named := namedPath{repo.JoinUnlessAbsolute(folder, written), n, problem.Quote(written)}
	if e.name == "secretGenerator" && strings.Contains(n.Text(), "=") { // it may be a literal, in the wrong list
		named.shown = "the file named here"
	}
	e.folder = folder
	e.gate = b.tree.GateAt(folder).With(folder)
	target, err := e.gate.Follow(named.path)
	if errors.Is(err, repo.ErrOutside) && e.takesFolders {
		target, err = e.gate.FollowToKustomization(named.path)
	}
	switch {
	case err != nil && remote().MatchString(written):
		e.lacks = unchecked.RemoteBase
	case errors.Is(err, repo.ErrOutside):
		e.problem = outsideRepository(n, named.shown)
	case err != nil && placeholder.HasVariable([]byte(written)):
		e.lacks = unchecked.MadeLater
	case err != nil && b.isMadeLater(named.path):
		e.lacks = unchecked.MadeLater
		e.named = append(e.named, named)
	case err != nil:
		hint := cmp.Or(b.tree.Suggest(named.path),
			"correct the path or delete the line; if a script makes the file, list it in .gitignore")
		e.problem = cmp.Or(e.problem, problemAt(n, problem.MissingFile, named.shown+" does not exist", hint))
		e.named = append(e.named, named)
	case b.tree.IsFile(target):
		b.addFile(e, named, !repo.Holds(folder, target))
	case !e.takesFolders || !b.tree.IsFolder(target):
		e.problem = problemAt(n, problem.BuildError, named.shown+" is not a file", "name a file")
	case filepath.IsAbs(written):
		e.problem = problemAt(n, problem.BuildError, "kustomize refuses the absolute path of a folder",
			"make it relative")
	case b.layerIn(target) == nil && b.tree.IsInMissingSubmodule(target):
		e.lacks = unchecked.MadeLater
	case b.layerIn(target) == nil:
		e.problem = problemAt(n, problem.MissingFile, "the folder "+named.shown+" has no kustomization.yaml",
			"add one, or list its files")
	default:
		e.child = b.layers[target]
		named.path = filepath.Join(named.path, filepath.Base(e.child.File))
		e.named = append(e.named, named)
	}
}

func (b *Builder) addFile(e *entry, named namedPath, isOutside bool) {
	file := b.tree.Resolve(named.path)
	e.named = append(e.named, named)
	e.files = append(e.files, file)
	if e.name == "secretGenerator" {
		b.secret[file] = true
	}
	if isOutside {
		e.outside = problemAt(named.node, problem.OutsideFile, named.shown+" is outside the kustomization's folder",
			"kustomize refuses that without --load-restrictor LoadRestrictionsNone; list the file's folder instead")
		e.outside.Traits |= problem.WhenDeployed
	}
}

const outsideHint = "check reads nothing outside the repository, or in .git; move it into the repository"

func outsideRepository(n document.Node, what string) *problem.Problem {
	return n.Problem(what+" leads outside the repository", outsideHint).Under(problem.OutsideFile, problem.Unread)
}

// isMadeLater reports whether a path that is absent may be so by design: git
// ignores it, as it does generated files and secrets, or it lies in a submodule that is not checked out.
func (b *Builder) isMadeLater(path string) bool {
	return strings.HasSuffix(path, ".clusterserviceversion.yaml") || // operator-sdk writes it when it makes a bundle
		b.tree.IsIgnored(path) || b.tree.IsInMissingSubmodule(path)
}

// each calls visit once for the layer and for each one below it.
func (l *layer) each(visit func(*layer)) {
	seen := map[*layer]bool{l: true}
	for waiting := []*layer{l}; len(waiting) > 0; waiting = waiting[1:] {
		visit(waiting[0])
		for _, e := range waiting[0].entries {
			if e.child != nil && !seen[e.child] {
				seen[e.child] = true
				waiting = append(waiting, e.child)
			}
		}
	}
}

// files returns what a build of the layer reads.
func (l *layer) files() map[string]Use {
	uses := map[string]Use{}
	l.each(func(l *layer) {
		if l.File != "" {
			uses[l.File] = Use{}
		}
		for _, e := range l.entries {
			for _, file := range e.files {
				use := Use{IsData: e.holds == data, IsPatch: e.holds == patches}
				if earlier, known := uses[file]; known {
					use = use.And(earlier)
				}
				uses[file] = use
			}
		}
	})
	return uses
}
