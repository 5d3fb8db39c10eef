package kustomize

import (
	"errors"
	"fmt"
	"slices"

	"yamlsplit/internal/document"
	"yamlsplit/internal/emit"
	"yamlsplit/internal/problem"
	"yamlsplit/internal/render"
	"yamlsplit/internal/render/helm"
	"yamlsplit/internal/unchecked"
	"yamlsplit/internal/worker"
)

// Build is the work on one request. Its exported fields are complete once Finish has returned.
type Build struct {
	Request
	// Output is nil if nothing could be built. If kustomize refused a part, it is the rest.
	Output *render.Output
	// Patches are those that may have had no object to apply to. It is nil if there are none.
	Patches  *render.Output
	Problems []*problem.Problem
	// Lacks has the reasons why a part was left out, each with the first such part.
	Lacks map[unchecked.Reason]string
	// IsRefused is set if kustomize refuses the build as it is written.
	IsRefused bool
	// LacksChanges is set if a step that changes objects was left out.
	LacksChanges bool
	Files        map[string]Use
	Charts       []*helm.Rendering
	// RemoteCharts are the entries of "helmCharts" that were left out.
	RemoteCharts []document.Node

	builder *Builder
	root    *layer
	schedule
	refused map[*step]bool
	// diagnoses is set once the run is no longer of the files as they are written.
	// What our own reading finds wrong is then reported and left out.
	diagnoses bool

	budget  worker.Budget
	wait    func() (result, error)
	objects []builtObject
	writers map[objectID][]*step        // as far as they were asked for
	marks   func() map[objectID][]*step // set once a run with marks has started
}

func (b *Builder) newBuild(r Request, root *layer) *Build {
	return &Build{
		Request: r, Lacks: map[unchecked.Reason]string{}, Files: root.files(), builder: b, root: root,
		schedule: schedule{stepsOf: map[*entry][]*step{}}, refused: map[*step]bool{}, writers: map[objectID][]*step{},
	}
}

// Start begins a build.
func (b *Builder) Start(r Request) (*Build, error) {
	build := b.newBuild(r, b.rootOf(r))
	if err := build.plan(); err != nil {
		return nil, err
	}
	if build.isTooLarge() {
		build.report(build.rootProblem(problem.TooLarge,
			fmt.Sprintf("this build is over the limit of %d objects or %d kustomizations", mostObjects, mostVisits),
			"look for a base that is listed again and again, or divide the build"))
		return build, nil
	}
	if slices.ContainsFunc(build.order, build.isOff) || build.root.isRewritten && build.root.hasErrors() {
		build.diagnoses = true
		build.replan()
	}
	build.wait = b.start(build.job(len(build.order), plain), &build.budget)
	return build, nil
}

// Finish waits for the build. It returns an error only if the run cannot go on.
func (b *Build) Finish() error {
	if b.wait == nil {
		return nil
	}
	built, err := b.wait()
	if err == nil && built.Failure != "" {
		built, err = b.diagnose()
	}
	b.reportKnownProblems()
	b.noteFiles(built.asked)
	switch {
	case errors.Is(err, worker.ErrLimit):
		b.report(b.rootProblem(problem.TooLarge, "this build "+err.Error(),
			"look for patches or replacements that copy an object into itself, or divide the build"))
	case err != nil:
		return err
	case built.Failure != "":
		b.report(
			b.rootProblem(problem.BuildError, "kustomize refuses too much of this build for the rest to be checked",
				"fix the other errors first, or see what kustomize build says"))
	default:
		b.objects = built.Objects
		b.Output = b.Rewritten(b.Texts(), 0)
		b.Output.FindSecrets = b.findSecrets
		b.Patches = b.unappliedPatches()
	}
	return nil
}

// Texts returns each built object as JSON.
func (b *Build) Texts() [][]byte {
	texts := make([][]byte, len(b.objects))
	for i, o := range b.objects {
		texts[i] = o.Text
	}
	return texts
}

// Rewritten returns the output with another text for each object. A field still leads to the step that wrote it.
// One whose value is no longer the same has the trait.
func (b *Build) Rewritten(texts [][]byte, changed problem.Trait) *render.Output {
	objects := make([]render.Object, len(texts))
	for i, text := range texts {
		objects[i] = render.Object{Kind: b.objects[i].ID.Kind, Text: b.withMetadata(text)}
	}
	o := b.builder.outputs.AddObjects(objects, func(f render.Field) render.Spot {
		spot := b.trace(b.writersOf(b.objects[f.Index].ID), f)
		built := render.Descend(render.Match{Node: b.Output.Root(f.Index)}, f.Path, true)
		if built.Depth == len(f.Path) && !render.IsEqual(built.Node, f.Path.Value(f.Root)) {
			spot.Traits |= changed
		}
		return spot
	})
	o.From = slices.Clone(b.From)
	for _, from := range []*render.Output{b.Output, b.Input} {
		if from != nil {
			o.From = append(o.From, from)
		}
	}
	for _, chart := range b.Charts {
		if chart.Output != nil {
			o.From = append(o.From, chart.Output)
		}
	}
	return o
}

func (b *Build) withMetadata(text []byte) []byte {
	if b.Metadata.Len() == 0 {
		return text
	}
	doc := document.ParseText(text, document.Options{Typing: document.Kubernetes})
	if doc == nil {
		return text
	}
	root := doc.Root
	for _, field := range []string{"labels", "annotations"} {
		for key, value := range b.Metadata.Get(field).Pairs() {
			root = root.With(value.Text(), "metadata", field, key.Text())
		}
	}
	return emit.JSON(nil, root)
}

// noteFiles takes the files that kustomize asked for, as a built-in plugin makes it do.
func (b *Build) noteFiles(asked []string) {
	generatesSecret := slices.ContainsFunc(b.order, func(s *step) bool { return s.holds == plugins && s.makesSecret() })
	for _, file := range asked {
		file = b.builder.tree.Resolve(file)
		if _, known := b.Files[file]; !known {
			b.Files[file] = Use{IsData: true}
			b.builder.secret[file] = b.builder.secret[file] || generatesSecret
		}
	}
}

// reportKnownProblems reports what was found when the layers and their files were read.
// If kustomize took the files as they are written, it has overruled the errors.
func (b *Build) reportKnownProblems() {
	b.root.each(func(l *layer) {
		for _, p := range l.problems {
			if b.diagnoses || p.Severity == problem.Warning {
				b.report(p)
			}
		}
		switch p := fileProblem(l.File, "kustomize refuses an empty kustomization", `write "resources: []"`); {
		case l.isEmpty && l == b.root && b.MayBeEmpty:
			p.AddHint("it deploys nothing")
			b.report(p.AsWarning())
		case l.isEmpty && b.diagnoses:
			b.report(p)
		}
		b.IsRefused = b.IsRefused || l.isBroken && b.diagnoses
	})
	for _, s := range b.order {
		b.IsRefused = b.IsRefused || s.isDoubted && !s.isBarred && b.isOff(s)
		if s.problem != nil && b.isOff(s) {
			b.report(s.problem)
		}
		if s.outside != nil && b.OutsideFile != "" {
			outside := *s.outside
			outside.Severity = b.OutsideFile
			b.report(&outside)
		}
		if s.lacks != "" {
			b.lack(s.lacks, s)
		}
		if s.lacks == unchecked.RemoteChart {
			b.RemoteCharts = append(b.RemoteCharts, s.node)
		}
	}
}

func (b *Build) lack(reason unchecked.Reason, s *step) {
	if _, known := b.Lacks[reason]; !known {
		b.Lacks[reason] = "an entry of " + problem.Quote(s.name)
	}
}

// at returns the place for what is about the build as a whole. It is the zero Node if the kustomization is unreadable.
func (b *Build) at() document.Node {
	if b.At.Kind() != document.Missing {
		return b.At
	}
	return b.root.Root.FirstKey()
}

func (b *Build) rootProblem(rule, message, hint string) *problem.Problem {
	if b.At.Kind() != document.Missing {
		return problemAt(b.At, rule, message, hint)
	}
	return fileProblem(b.root.File, message, hint).Under(rule, 0)
}

// report records a copy of a problem, which other builds may share.
func (b *Build) report(shared *problem.Problem) {
	p := *shared
	if p.Rule == problem.BuildError || p.Rule == problem.TooLarge {
		p.Traits |= problem.Unread // the objects are not those that would be deployed
	}
	b.IsRefused = b.IsRefused || p.Severity == problem.Error
	b.Problems = append(b.Problems, &p)
}

func problemAt(n document.Node, rule, message, hint string) *problem.Problem {
	return n.Problem(message, hint).Under(rule, 0)
}

func fileProblem(file, message, hint string) *problem.Problem {
	return problem.New(problem.Place{File: file, Line: 1, Column: 1}, message, hint).Under(problem.BuildError, 0)
}
