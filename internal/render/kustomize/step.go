package kustomize

import (
	"cmp"
	"errors"
	"io/fs"
	"slices"
	"strings"

	"yamlsplit/internal/document"
	"yamlsplit/internal/emit"
	"yamlsplit/internal/kube"
	"yamlsplit/internal/problem"
	"yamlsplit/internal/render"
	"yamlsplit/internal/repo"
	"yamlsplit/internal/unchecked"
)

// step is the least part of a kustomization that a build can do without.
type step struct {
	*entry
	id   int
	kind stepKind
	// node is what it says: an object, a patch, or else its entry.
	node document.Node
	// source and object are set for an object and a merge patch.
	source *source
	object *kube.Object
	// text is an object or a merge patch as a file of its own, and markedText is that with its mark. See prepare.
	text, markedText string
	selects          *selector // of a patch, once it is needed
	images           []string  // see imageNames

	// isDoubted is set if our own reading says that kustomize will refuse it, and isBarred if it must not be tried.
	// If there is no problem, the check of the file's text says why.
	isDoubted, isBarred bool
	problem             *problem.Problem
	lacks               unchecked.Reason
}

type stepKind uint8

const (
	setting stepKind = iota
	object
	generator
	mergePatch
	jsonPatch
)

// source is the text of some steps.
type source struct {
	*render.Parsed
	steps      []*step
	isPrepared bool
	isChart    bool
}

// kustomize writes out every alias, at a thousand bytes for each value. That
// may make a file mostGrowth times as large, and add mostAdded bytes to that.
const (
	mostGrowth = 8
	mostAdded  = 128 << 10
)

func (s *step) target() document.Node { return get(s.entry.node, "target") }

func (s *step) deletes() bool { return s.kind == mergePatch && s.node.Get("$patch").Is("delete") }

func (s *step) makesSecret() bool {
	return s.name == "secretGenerator" || s.node.Get("kind").Is("Secret") || s.node.Get("kind").Is("SecretGenerator")
}

func (s *step) copies() bool {
	return s.name == "replacements" || s.name == "vars" || s.name == "transformers" || s.kind == jsonPatch && s.moves()
}

func (s *step) moves() bool { return len(valuesAt(s.node, "from")) > 0 }

func (b *Builder) newStep(e *entry, kind stepKind, n document.Node) *step {
	s := &step{entry: e, id: len(b.steps), kind: kind, node: n}
	b.steps = append(b.steps, s)
	return s
}

func (b *Builder) doubtedStep(e *entry, p *problem.Problem) *step {
	s := b.newStep(e, setting, e.node)
	s.isDoubted = true
	s.problem = p
	return s
}

func (b *Builder) barredStep(e *entry, p *problem.Problem) *step {
	s := b.doubtedStep(e, p)
	s.isBarred = true
	return s
}

func (b *Builder) lackingStep(e *entry, reason unchecked.Reason) *step {
	s := b.newStep(e, setting, e.node)
	s.lacks = reason
	return s
}

// sharedSteps returns the steps that an entry has in any build. It reads the entry's file, the first time.
func (b *Builder) sharedSteps(e *entry) []*step {
	if e.steps == nil {
		e.steps = b.readSteps(e)
	}
	return e.steps
}

func (b *Builder) readSteps(e *entry) []*step {
	switch {
	case e.problem != nil && e.problem.Rule == problem.OutsideFile:
		return []*step{b.barredStep(e, e.problem)}
	case e.problem != nil:
		return []*step{b.doubtedStep(e, e.problem)}
	case e.lacks != "" || slices.ContainsFunc(e.files, b.tree.IsEncrypted):
		return []*step{b.lackingStep(e, cmp.Or(e.lacks, unchecked.MadeLater))}
	case e.input != nil:
		return b.objectSteps(e, object, render.Parse(e.input.Name, e.input.Text, render.Reading{Typing: document.Core}))
	case e.child != nil:
		return []*step{b.newStep(e, setting, e.node)}
	case e.holds == data && e.node.Kind() == document.Mapping:
		return []*step{b.newStep(e, generator, e.node)}
	case e.holds == patches:
		return b.patchSteps(e, b.parseEntry(e, cmp.Or(get(e.node, "patch"), e.node)))
	case e.holds == objects && len(e.files) == 0:
		p := problemAt(e.node, problem.BuildError, "this entry is empty", "give it a path, or delete it")
		return []*step{b.doubtedStep(e, p)}
	case e.holds == objects || e.holds == plugins:
		return b.objectSteps(e, object, b.parseEntry(e, e.node))
	case len(e.files) > 0:
		return []*step{b.newStep(e, setting, cmp.Or(b.parseEntry(e, e.node).First(), e.node))}
	}
	return []*step{b.newStep(e, setting, e.node)}
}

// parseEntry reads an entry's file or, if it names none, some text in it.
func (b *Builder) parseEntry(e *entry, inline document.Node) *render.Parsed {
	reading := render.Reading{Typing: document.Core}
	if len(e.files) == 0 {
		parsed := b.outputs.ParseInline(inline, reading)
		for _, p := range parsed.Problems {
			p.IsSecret = true // a JSON patch does not say whether it is for a Secret
		}
		return parsed
	}
	reading.IsPrivate = b.tree.IsPrivate(e.files[0])
	text := b.tree.Read(e.files[0])
	if text == nil {
		text, _ = e.gate.ReadUpTo(e.files[0], largestFile)
	}
	return render.Parse(e.files[0], text, reading)
}

func (b *Builder) patchSteps(e *entry, parsed *render.Parsed) []*step {
	hasTarget := !get(e.node, "target").IsNull()
	hasBoth := get(e.node, "path").Text() != "" && get(e.node, "patch").Text() != ""
	switch {
	case len(parsed.Problems) > 0:
		return b.objectSteps(e, mergePatch, &render.Parsed{Problems: parsed.Problems})
	case parsed.First().Kind() == document.Sequence:
		return []*step{b.newStep(e, jsonPatch, parsed.First())}
	case len(parsed.Objects) == 0, hasBoth, hasTarget && len(parsed.Objects) > 1, e.name == "patchesJson6902":
		return []*step{b.newStep(e, setting, e.node)} // kustomize says what is wrong with it
	}
	return b.objectSteps(e, mergePatch, parsed)
}

// objectSteps makes a step of each object in a text, and one of whatever else it has.
func (b *Builder) objectSteps(e *entry, kind stepKind, parsed *render.Parsed) (steps []*step) {
	weight := 0
	for _, o := range parsed.Objects {
		weight += o.Root.Weight()
	}
	if limit := mostGrowth*len(parsed.Text) + mostAdded; weight > limit {
		return []*step{b.barredStep(e, problemAt(e.node, problem.BuildError,
			"with its aliases written out, this is over the limit of "+problem.Size(limit),
			"look for aliases that repeat other aliases"))}
	}
	if p := droppedDocument(parsed); p != nil && len(e.files) > 0 {
		return []*step{b.barredStep(e, p)}
	}
	src := &source{Parsed: parsed}
	for _, o := range parsed.Objects {
		s := b.newStep(e, kind, o.Root)
		s.source = src
		s.object = o
		if e.holds == plugins && o.APIVersion != "builtin" && o.IsKubernetes() && o.IsNamed() {
			s.notePlugin()
			b.findFilesOfKSOPS(s)
		}
		src.steps = append(src.steps, s)
	}
	steps = slices.Clone(src.steps)
	if len(parsed.Problems) > 0 && len(e.files) > 0 {
		return append(steps, b.doubtedStep(e, nil))
	}
	for _, p := range parsed.Problems {
		steps = append(steps, b.doubtedStep(e, p))
	}
	if len(steps) == 0 { // kustomize may find fault with a text that has no object
		return []*step{b.newStep(e, setting, e.node)}
	}
	return steps
}

func (s *step) notePlugin() {
	if s.object.IsCustom() || !s.node.Get("metadata", "annotations").IsNull() { // an annotation may name a function
		s.lacks = unchecked.Plugin
		return
	}
	s.isBarred = true
	s.problem = problemAt(s.entry.node, problem.BuildError, "this is an ordinary object, and not a plugin's settings",
		`list it under "resources"`)
}

func quote(text string) string { return string(emit.String(nil, []byte(text))) }

func toJSON(n document.Node) string {
	if n.IsNull() {
		return "null"
	}
	return string(emit.JSON(nil, n))
}

// get is Node.Get in any letter case, as kustomize reads its own files.
func get(n document.Node, name string) document.Node {
	for key, value := range n.Pairs() {
		if strings.EqualFold(key.Text(), name) {
			return value
		}
	}
	return document.Node{}
}

// valuesAt follows keys through mappings, and through each item of a list.
func valuesAt(n document.Node, keys ...string) (values []document.Node) {
	switch {
	case n.IsNull():
	case n.Kind() == document.Sequence:
		for item := range n.Items() {
			values = append(values, valuesAt(item, keys...)...)
		}
	case len(keys) == 0 || keys[0] == "":
		return []document.Node{n}
	default:
		return valuesAt(get(n, keys[0]), keys[1:]...)
	}
	return values
}

// findFilesOfKSOPS gives a step the problem of a file that this common plugin would not find.
func (b *Builder) findFilesOfKSOPS(s *step) {
	if !s.object.Is("viaduct.ai", "ksops") {
		return
	}
	files := slices.Collect(s.node.Get("files").Items())
	for secret := range s.node.Get("secretFrom").Items() {
		for _, field := range []string{"files", "binaryFiles", "envs"} {
			files = slices.AppendSeq(files, secret.Get(field).Items())
		}
	}
	for _, n := range files {
		path := repo.JoinUnlessAbsolute(s.folder, n.Text()[strings.Index(n.Text(), "=")+1:])
		if _, err := s.gate.Follow(path); errors.Is(err, fs.ErrNotExist) && !b.isMadeLater(path) && s.problem == nil {
			s.problem = problemAt(n, problem.MissingFile, "ksops will not find this file",
				cmp.Or(b.tree.Suggest(path), "correct the path, which starts at the kustomization's folder"))
		}
	}
}
