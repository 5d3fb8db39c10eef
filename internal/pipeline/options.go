// Package pipeline owns the path that all four commands share: it reads the
// inputs, parses and selects objects on several goroutines, gives them keys,
// and hands them to a command's Stage in order.
package pipeline

import (
	"errors"

	"yamlsplit/internal/document"
	"yamlsplit/internal/edit"
	"yamlsplit/internal/kube"
	"yamlsplit/internal/naming"
	"yamlsplit/internal/problem"
)

// Options is what the user asks of the pipeline.
type Options struct {
	Sources         []Source
	MaxDocumentSize int
	Workers         int
	Document        document.Options

	// FrontMatter reads only the YAML at the head of each source.
	FrontMatter bool
	// ExpandArrays takes each item of a top-level sequence as a document.
	ExpandArrays bool

	KeepEmpty  bool
	KeepLists  bool
	AllowEmpty bool
	Selector   kube.Selector
	SortByKind bool
	Editor     *edit.Editor
	Keyer      naming.Keyer

	// Prepare, if set, sees each object first, on any goroutine. It may edit the object, or leave it out.
	Prepare func(o *kube.Object) (keep bool)

	Namespace       string // for namespaced objects that lack one
	CreateNamespace bool
	ClusterScoped   []string

	// Locate, if set, leads a place in a build's output back to its source. That is slow.
	Locate func(problem.Place) problem.Place

	// Warn and Progress are called in order, on the goroutine that called Run.
	Warn     func(*problem.Problem)
	Progress func(documents int)
}

// SourceOf returns a place as the user knows it. It is called on the goroutine that called Run.
func (o *Options) SourceOf(at problem.Place) problem.Place {
	if o.Locate == nil {
		return at
	}
	return o.Locate(at)
}

// Stage is a command's part in a run.
type Stage[T any] struct {
	// Work is called for each selected object, on any goroutine. It may append
	// text to dst. The object's nodes are valid only during the call.
	Work func(dst []byte, o *kube.Object) ([]byte, T, error)
	// WorkTogether, if set, may be called in place of Work, for a stage that writes no text and leaves its errors to
	// Emit. It returns a value for each object.
	WorkTogether func(objects []kube.Object) []T
	// Define, if set, is called for each CRD, selected or not, on any goroutine.
	Define func(crd *kube.Object)
	// Emit receives the results in order, on the goroutine that called Run.
	Emit func(*Item[T]) error
	// Flush, if set, is called whenever the next Item may be a while coming.
	Flush func() error
	// Report, if set, receives each problem of the input, and the run goes on.
	Report func(*problem.Problem)

	// Lint reads the input as kubectl would send it: every List is expanded, and documents carry all their
	// deferred problems. A key repeated with another value is left to Work.
	Lint bool

	NeedsJSON   bool // refuse what JSON cannot express, and warn of dropped tags
	NeedsYAML   bool // Work writes each object's own text
	NeedsInput  bool // having no objects is an error
	Unique      bool // two different objects with one key are an error, and a repeat is dropped
	NeedsNumber bool // Work reads the object's Number, and so runs in order
	KeepsAll    bool // Emit keeps every item, so what aliases add to them is limited
	IgnoresKeys bool // Emit does not read an Item's Key
	// HooksShareKeys exempts Helm hooks for different events from Unique.
	HooksShareKeys bool
	// KeepsFolders lets objects share a key if their sources have different folders.
	KeepsFolders bool
	// WaitsForCRDs holds every custom resource back until the input has ended,
	// so that Work sees its Definition wherever the CRD stands.
	WaitsForCRDs bool
	// CustomResourcesLast lets the other objects pass those that wait, so that they need not be kept too.
	CustomResourcesLast bool
	// ForServer takes the namespace out of a cluster-scoped object's ID.
	ForServer bool
}

// ErrSkip is returned by Work to leave an object out.
var ErrSkip = errors.New("skip this object")

// Item is an object after Work.
type Item[T any] struct {
	kube.ID
	Key    string
	Number int // its place among the run's documents, from 1, selected or not
	Place  problem.Place
	Folder string          // its source's
	Hook   kube.HookEvents // only if the stage sets HooksShareKeys
	Text   []byte          // what Work appended; valid only during Emit
	Value  T
	// IsNullItem is set for a null item of an array. Its Number counts only those, and no template makes its Key.
	IsNullItem bool
}
