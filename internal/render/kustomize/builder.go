// Package kustomize builds one folder with some settings, and leads each built field back to its source line. It
// runs kustomize's own library in a worker, where that can fetch and run nothing. It knows nothing of Flux or Argo CD.
//
// The way through is:
//
//  1. Read each kustomization into entries (layer.go), and each entry into steps (step.go). A step is one object,
//     one patch or one setting.
//  2. Give kustomize the files as they are written, less what cannot be had here (job.go, task.go). That run is
//     the verdict, and its objects are the output (build.go).
//  3. If it fails, find the step that it fails at, report that, and build again without it (refusal.go).
//  4. Once a finding needs its source, find the steps that wrote its object (writers.go), and look for the field
//     in those (trace.go).
package kustomize

import (
	"yamlsplit/internal/document"
	"yamlsplit/internal/problem"
	"yamlsplit/internal/render"
	"yamlsplit/internal/render/helm"
	"yamlsplit/internal/repo"
	"yamlsplit/internal/worker"
)

// Request says what to build. Its paths are absolute, with their links resolved.
type Request struct {
	Folder string
	// At is what asks for the build. It is the zero Node for a kustomization that is built for its own sake.
	At document.Node
	// From is the output that the settings were read from.
	From []*render.Output

	// IsListed has the build take Resources, or else the objects of Input, in place of the folder's kustomization.
	IsListed  bool
	Resources []string
	Input     *render.Output
	// IsInputPartial is set if Input may lack objects, so that a patch need not find its own.
	IsInputPartial bool

	Settings []Setting
	// Metadata has "labels" and "annotations" that are set on each object after the build.
	Metadata document.Node

	// OutsideFile is the severity for a file outside its kustomization's folder. With "", that is allowed.
	OutsideFile problem.Severity
	// NoCharts is the hint for an entry of "helmCharts", if those are refused.
	NoCharts   string
	MayBeEmpty bool
	// Source, if set, says which of the checkout's files the build gets.
	Source Source
}

// Source is the files that a build is made from, where those are not simply the checkout's.
type Source interface {
	// Lacks returns why the build does not get a path, as in "git ignores it", or "".
	Lacks(path string) string
	// Adds reports whether the build gets a path from somewhere else.
	Adds(path string) bool
}

// Setting is a change to the folder's kustomization. It replaces a field, or adds an item to a list.
type Setting struct {
	Field string
	Node  document.Node // the value or the item, as it is written
	// JSON is what kustomize gets, if that is not simply Node.
	JSON string
	// Replaces is the "name" of the item whose place this one takes, if any.
	Replaces string
}

// Use is what a build does with a file.
type Use struct {
	// IsData is set if the file is only copied into an object, and so need not be YAML.
	IsData  bool
	IsPatch bool
}

// And returns the use of a file that is used in both ways.
func (u Use) And(other Use) Use { return Use{u.IsData && other.IsData, u.IsPatch && other.IsPatch} }

// Builder builds the folders of one tree. It reads each kustomization once. It belongs to one goroutine.
type Builder struct {
	tree    *repo.Tree
	pool    *worker.Pool
	outputs *render.Outputs
	helm    *helm.Renderer // nil if charts are not rendered

	layers    map[string]*layer // by folder; nil if it has no kustomization
	steps     []*step           // by id
	commented map[string]bool
	secret    map[string]bool // the files that a Secret is generated from
}

// NewBuilder returns a Builder. With no renderer, builds lack their charts.
func NewBuilder(tree *repo.Tree, pool *worker.Pool, outputs *render.Outputs, renderer *helm.Renderer) *Builder {
	return &Builder{
		tree: tree, pool: pool, outputs: outputs, helm: renderer,
		layers: map[string]*layer{}, commented: map[string]bool{}, secret: map[string]bool{},
	}
}

// Kustomization is what a folder's kustomization says.
type Kustomization struct {
	File string
	Root document.Node // the zero Node if the file cannot be read
	// IsUsed is set if another that has been read lists it.
	IsUsed      bool
	IsComponent bool
}

// Read returns a folder's kustomization, or nil. It reads those that that lists, too.
func (b *Builder) Read(folder string) *Kustomization {
	if l := b.layerIn(folder); l != nil {
		return &l.Kustomization
	}
	return nil
}

// IsCommentedOut reports whether a kustomization lists a path in a comment, as a scaffold does its options.
func (b *Builder) IsCommentedOut(path string) bool { return b.commented[path] }

// Files returns what a build would read, as far as that is known without building.
func (b *Builder) Files(r Request) map[string]Use { return b.rootOf(r).files() }

// MayReadMore reports whether a build has built-in plugins or charts, whose files only building shows.
// If so, it returns the folders of the kustomizations that have them.
func (b *Builder) MayReadMore(r Request) (folders []string) {
	b.rootOf(r).each(func(l *layer) {
		for _, e := range l.entries {
			if e.holds == plugins || e.name == "helmCharts" {
				folders = append(folders, l.folder)
			}
		}
	})
	return folders
}
