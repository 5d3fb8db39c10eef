package kustomize

import (
	"cmp"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"sync"

	"sigs.k8s.io/kustomize/api/types"

	"yamlsplit/internal/document"
	"yamlsplit/internal/placeholder"
	"yamlsplit/internal/problem"
	"yamlsplit/internal/repo"
)

// layer is a kustomization.
type layer struct {
	file, folder string
	root         document.Node // Missing if the file cannot be read
	entries      []*entry      // in the order in which kustomize applies them
	isComponent  bool
	isUsed       bool // by another layer
	isEmpty      bool
	isBroken     bool // it may lack entries
	faults       []*problem.Problem
}

// entry is a field of a kustomization, or an item of one that is a list.
type entry struct {
	*field
	node   document.Node
	isItem bool
	files  []string // that it names
	child  *layer   // the folder that it names
	// An entry is left out of builds if it has a fault, or lacks something that check does not fetch or run.
	fault   *problem.Problem
	lacks   string
	outside *problem.Problem // see OutsideFile
	steps   []*step          // made when first needed
}

// What a build may lack.
const (
	lacksRemote = "a remote file or base"
	lacksChart  = "a Helm chart"
	lacksPlugin = "a plugin"
	lacksFile   = "a file that is made later or encrypted"
)

func lazyPattern(expression string) func() *regexp.Regexp {
	return sync.OnceValue(func() *regexp.Regexp { return regexp.MustCompile(expression) })
}

var (
	// A URL, or an address for git or ssh.
	remote         = lazyPattern(`(?i)^(git::|[a-z]+://|github\.com[/:]|[a-z][a-z0-9-]*@)`)
	commentedEntry = lazyPattern(`# *- +["']?([^\s"']+)`)
)

// layerIn returns a folder's kustomization, or nil. It reads that and those that it lists.
func (b *builder) layerIn(folder string) *layer {
	if l, known := b.layers[folder]; known {
		return l
	}
	var l *layer
	for _, name := range repo.KustomizationNames {
		file := filepath.Join(folder, name)
		switch {
		case !isFile(file):
		case l == nil:
			l = &layer{file: file, folder: folder}
		default:
			l.faults = append(l.faults, fileFault(file, "this folder has two kustomization files", "delete one"))
		}
	}
	b.layers[folder] = l
	if l != nil {
		b.load(l)
	}
	return l
}

func (b *builder) load(l *layer) {
	text := b.tree.Read(l.file)
	s := b.parse(l.file, text, 0, document.Kubernetes)
	l.isBroken = len(s.faults) > 0 // the check of the file's text says why
	l.isEmpty = !l.isBroken && len(s.objects) == 0
	if len(s.objects) == 0 {
		return
	}
	l.root = s.objects[0].Root
	l.isComponent = get(l.root, "kind").Is("Component")
	if len(s.objects) > 1 {
		l.faults = append(l.faults, asWarning(b.fault(s.objects[1].Root.FirstKey(), BuildError,
			"kustomize reads only the first document of a kustomization", `delete the "---" line above`)))
	}
	for _, match := range commentedEntry().FindAllSubmatch(text, -1) {
		b.Commented[filepath.Join(l.folder, string(match[1]))] = true
	}
	isValid := b.validate(l, text)
	for key, value := range l.root.Pairs() {
		for _, e := range b.entriesOf(key.Text(), value, l.folder, isValid) {
			l.entries = append(l.entries, e)
			if e.child != nil {
				e.child.isUsed = true
			}
		}
	}
	l.sort()
	if l.isEmpty && len(l.entries) > 0 {
		l.isEmpty = false
		l.faults = append(l.faults, b.fault(l.root.FirstKey(), BuildError,
			"kustomize reads only the first document of a kustomization, and that is empty",
			`delete a "---" line above`))
	}
	hasFault := func(e *entry) bool { return e.fault != nil }
	if !isValid && len(l.faults) == 0 && !slices.ContainsFunc(l.entries, hasFault) {
		l.faults = append(l.faults, fileFault(l.file, "kustomize cannot read this kustomization",
			"look for tabs, and for syntax that only YAML 1.2 has"))
	}
}

func (l *layer) sort() {
	slices.SortStableFunc(l.entries, func(a, b *entry) int { return cmp.Compare(a.rank(), b.rank()) })
}

// entriesOf returns the entries of a field. Unless the field is known to be valid, each is tried alone.
func (b *builder) entriesOf(name string, value document.Node, folder string, isValid bool) (entries []*entry) {
	f := fieldNamed(name)
	if f == nil || value.IsNull() {
		return nil
	}
	nodes := []document.Node{value}
	if value.Kind() == document.Sequence {
		nodes = slices.Collect(value.Items())
	}
	for _, n := range nodes {
		if n.Is(types.ManagedByLabelOption) && f.name == "buildMetadata" {
			continue // the label would have the library's version, which is no valid value
		}
		e := &entry{field: f, node: n, isItem: value.Kind() == document.Sequence, lacks: f.lacks}
		if !isValid {
			e.fault = b.validateEntry(e)
		}
		if e.fault == nil {
			b.resolvePaths(e, folder)
		}
		entries = append(entries, e)
	}
	return entries
}

// resolvePaths finds the files and the folder that an entry names.
func (b *builder) resolvePaths(e *entry, folder string) {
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

func (b *builder) resolvePath(e *entry, n document.Node, written, folder string) {
	path := written
	if !filepath.IsAbs(path) {
		path = filepath.Join(folder, path)
	}
	target, err := filepath.EvalSymlinks(path)
	what := problem.Quote(written)
	if e.name == "secretGenerator" && strings.Contains(n.Text(), "=") { // it may be a literal, in the wrong list
		what = "the file named here"
	}
	switch {
	case remote().MatchString(written):
		e.lacks = lacksRemote
	case err != nil && (placeholder.HasVariable([]byte(written)) || b.tree.IsMadeLater(path)):
		e.lacks = lacksFile
	case err != nil:
		const hint = "correct the path or delete the line; if a script makes the file, list it in .gitignore"
		e.fault = cmp.Or(e.fault, b.fault(n, MissingFile, what+" does not exist", cmp.Or(suggestFile(path), hint)))
	case isFile(target):
		e.files = append(e.files, b.tree.Resolve(path))
		if !repo.Holds(folder, target) {
			e.outside = asWarning(b.fault(n, OutsideFile, what+" is outside the kustomization's folder",
				"kustomize refuses that without --load-restrictor LoadRestrictionsNone; "+
					"list the file's folder instead"))
		}
	case !e.takesFolders:
		e.fault = b.fault(n, BuildError, what+" is not a file", "name a file")
	case filepath.IsAbs(written):
		e.fault = b.fault(n, BuildError, "kustomize refuses the absolute path of a folder", "make it relative")
	case b.layerIn(target) == nil:
		e.fault = b.fault(n, MissingFile, "the folder "+what+" has no kustomization.yaml", "add one, or list its files")
	default:
		e.child = b.layers[target]
	}
}

func isFile(path string) bool {
	info, err := os.Stat(path)
	return err == nil && info.Mode().IsRegular()
}

// mostNeighbours keeps a long list of missing files from being compared, each, with a large folder.
const mostNeighbours = 200

// suggestFile returns a hint that names the file which a missing one is most like, or "".
func suggestFile(path string) string {
	var names []string
	if repo.IsFolder(filepath.Dir(path)) {
		if folder, err := os.Open(filepath.Dir(path)); err == nil {
			defer folder.Close()
			names, _ = folder.Readdirnames(mostNeighbours)
		}
	}
	slices.Sort(names)
	if nearest := problem.Nearest(filepath.Base(path), names); nearest != "" && nearest != filepath.Base(path) {
		return "did you mean " + problem.Quote(nearest) + "?"
	}
	return ""
}

func fileFault(file, message, hint string) *problem.Problem {
	p := problem.New(problem.Place{File: file, Line: 1, Column: 1}, message, hint)
	p.Rule = BuildError
	return p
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

// files returns what a build of the layer reads, each with whether it is only data.
func (l *layer) files() map[string]bool {
	isData := map[string]bool{}
	l.each(func(l *layer) {
		if l.file != "" {
			isData[l.file] = false
		}
		for _, e := range l.entries {
			for _, file := range e.files {
				earlier, known := isData[file]
				isData[file] = e.holds == data && (earlier || !known)
			}
		}
	})
	return isData
}
