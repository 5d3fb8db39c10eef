// Package kustomize owns the builds of a source tree. It runs kustomize's own library, which never fetches or runs
// anything here, and leads each built field back to its source line.
//
// The way through is:
//
//  1. Find the roots: the folders that Flux or Argo CD deploys, and the kustomizations that nothing uses (roots.go).
//  2. Read each kustomization into entries (layer.go), and each entry into steps (step.go). A step is one object,
//     one patch or one setting, and marks the objects that it writes with an annotation.
//  3. Give kustomize the steps through a file system of our own (sandbox.go). If it fails, find the step that
//     it fails at, report that, and build again without it (attempt.go).
//  4. Take the marks off the output and keep them, so that Build.Locate can tell which step wrote a field
//     (output.go, trace.go).
package kustomize

import (
	"path/filepath"
	"runtime/debug"

	"yamlsplit/internal/document"
	"yamlsplit/internal/kube"
	"yamlsplit/internal/problem"
	"yamlsplit/internal/repo"
)

// The rules under which a build's own findings are reported.
const (
	BuildError        = "build-error"
	MissingFile       = "missing-file"
	UnmatchedPatch    = "unmatched-patch"
	OutsideFile       = "outside-file"
	MissingPath       = "missing-path"
	MissingDependency = "missing-dependency"
	UndefinedVariable = "undefined-variable"
)

// Result is what came of building a tree. Its paths are absolute.
type Result struct {
	Builds []*Build
	// Findings stand at their source lines. One may come from several builds.
	Findings []*problem.Problem
	// Files are those that the builds read.
	Files map[string]Use
	// Directories gives, for each file that Argo CD applies as it stands, the folder that it is applied with.
	Directories map[string]string
	// Partial counts the builds that lack something, by what they lack.
	Partial map[string]int
	// Commented has the paths that a kustomization lists in a comment, as a scaffold does its options.
	Commented map[string]bool
	Charts    ChartDeployers
	// Err is set if a build could not be stopped. Nothing else then counts, and the program must end.
	Err error
}

// Use is what builds do with a file.
type Use struct {
	// IsData is set if the file is only copied into an object, and so need not be YAML.
	IsData bool
	// Excuse is why its errors may do no harm, if every build that reads it has such a reason.
	Excuse string
}

// builder is the state of one call of Run.
type builder struct {
	Result
	tree   *repo.Tree
	parser document.Parser

	inputs, inputFolders map[string]bool // the second has every folder above an input

	layers  map[string]*layer // by folder; nil if it has no kustomization
	steps   []*step           // by id
	outputs map[string]*Build // by StreamName
	// anchors leads from an inline patch whose lines are not its file's to the value that holds it.
	anchors map[*document.Document]document.Node
	// isIdle is false for a patch that has selected an object in some build.
	isIdle map[*step]bool

	// written is the objects of Flux and Argo CD as their files have them, and built is those that builds made.
	written  map[string][]*kube.Object
	built    []*kube.Object
	isLocal  map[string]bool // by a deployer's source
	seen     map[string]bool // the signatures of the roots so far
	reached  map[*layer]bool
	wasBuilt map[string]bool // by file
	// missingPaths are those of the deployers as they are written.
	missingPaths []*problem.Problem
}

// gcPercent holds during builds, since kustomize makes much garbage and keeps little.
const gcPercent = 300

// Run builds the roots that read any of the inputs, which are absolute paths.
func Run(tree *repo.Tree, inputs []string) Result {
	b := &builder{
		Result: Result{
			Files: map[string]Use{}, Directories: map[string]string{}, Partial: map[string]int{},
			Commented: map[string]bool{},
		},
		tree: tree, inputs: map[string]bool{}, inputFolders: map[string]bool{},
		layers: map[string]*layer{}, outputs: map[string]*Build{},
		anchors: map[*document.Document]document.Node{}, isIdle: map[*step]bool{},
		written: map[string][]*kube.Object{}, isLocal: map[string]bool{}, seen: map[string]bool{},
		reached: map[*layer]bool{}, wasBuilt: map[string]bool{},
	}
	for _, file := range inputs {
		b.inputs[file] = true
		for folder := filepath.Dir(file); !b.inputFolders[folder]; folder = filepath.Dir(folder) {
			b.inputFolders[folder] = true
		}
	}
	defer debug.SetGCPercent(debug.SetGCPercent(gcPercent))
	b.buildRoots(tree.Around(inputs))
	for _, p := range b.missingPaths {
		if !b.wasBuilt[p.File] {
			b.warnInInput(p)
		}
	}
	b.reportIdlePatches()
	b.reportMissingDependencies()
	b.Charts = ChartDeployers{b}
	return b.Result
}

// origin leads a node of a build's output, or of an inline patch, back to a file.
func (b *builder) origin(n document.Node) document.Node {
	if anchor, isInline := b.anchors[n.Document()]; isInline {
		return b.origin(anchor)
	}
	if build := b.outputs[n.Document().File]; build != nil {
		return b.origin(build.trace(n.Place(), problem.Place{}))
	}
	return n
}

// fileOf returns the absolute path of the file that a node comes from.
func (b *builder) fileOf(n document.Node) string { return b.origin(n).Document().File }

// fault returns an error at the source of a node.
func (b *builder) fault(n document.Node, rule, message, hint string) *problem.Problem {
	p := b.origin(n).Problem(message, hint)
	p.Rule = rule
	return p
}

// warnInInput records a warning, unless it is about a file that the user did not ask for.
func (b *builder) warnInInput(p *problem.Problem) {
	if b.inputs[p.File] {
		b.Findings = append(b.Findings, asWarning(p))
	}
}

func asWarning(p *problem.Problem) *problem.Problem {
	p.Severity = problem.Warning
	return p
}
