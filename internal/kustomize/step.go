package kustomize

import (
	"cmp"
	"fmt"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strconv"

	"sigs.k8s.io/kustomize/api/resource"
	"sigs.k8s.io/kustomize/kyaml/yaml"

	"yamlsplit/internal/document"
	"yamlsplit/internal/emit"
	"yamlsplit/internal/kube"
	"yamlsplit/internal/problem"
)

// step is the least part of a kustomization that a build can do without.
type step struct {
	*entry
	id   int
	kind stepKind
	// node is what it says: an object, a patch, or else its entry.
	node document.Node
	// value is the JSON that stands for it in its field. It is "" if the step is left out.
	value string
	// text is an object or a merge patch as kustomize is given it, with its mark.
	text   string
	faults []*problem.Problem
	lacks  string
}

type stepKind uint8

const (
	setting stepKind = iota
	object
	generator
	mergePatch
	jsonPatch
)

const (
	// markPrefix and a step's id make an annotation. kustomize keeps those with its own prefix through any patch.
	markPrefix = "internal.config.kubernetes.io/yamlsplit-"
	// objectFile and a step's id make the name under which kustomize reads an object.
	objectFile = "yamlsplit-object-"
	// kustomize writes out every alias, at a thousand bytes for each value. That
	// may make a file mostGrowth times as large, and add mostAdded bytes to that.
	mostGrowth = 8
	mostAdded  = 128 << 10
)

func (s *step) mark() string { return markPrefix + strconv.Itoa(s.id) }

func (s *step) target() document.Node { return get(s.entry.node, "target") }

func (s *step) deletes() bool { return s.kind == mergePatch && s.node.Get("$patch").Is("delete") }

func (s *step) makesSecret() bool {
	return s.name == "secretGenerator" || s.node.Get("kind").Is("Secret")
}

func (s *step) copies() bool {
	return s.name == "replacements" || s.name == "vars" || s.name == "transformers"
}

func (b *builder) newStep(e *entry, kind stepKind, n document.Node) *step {
	s := &step{entry: e, id: len(b.steps), kind: kind, node: n}
	b.steps = append(b.steps, s)
	e.steps = append(e.steps, s)
	return s
}

// stepsOf returns an entry's steps. It reads the entry's file, the first time.
func (b *builder) stepsOf(e *entry, folder string) []*step {
	isEncrypted := func() bool { return slices.ContainsFunc(e.files, b.tree.IsEncrypted) }
	switch {
	case e.steps != nil:
	case e.fault != nil:
		b.newStep(e, setting, e.node).faults = []*problem.Problem{e.fault}
	case e.lacks != "" || isEncrypted():
		b.newStep(e, setting, e.node).lacks = cmp.Or(e.lacks, lacksFile)
	case e.child != nil:
		relative, _ := filepath.Rel(folder, e.child.folder)
		b.newStep(e, setting, e.node).value = quote("./" + relative) // which kustomize cannot take for a repository
	case e.holds == data && e.node.Kind() == document.Mapping:
		s := b.newStep(e, generator, e.node)
		s.value = toJSON(e.node.With("1", "options", "annotations", s.mark()))
	case e.holds == patches:
		b.addPatch(e, b.sourceOf(e, cmp.Or(get(e.node, "patch"), e.node)))
	case e.holds == objects && len(e.files) == 0:
		b.newStep(e, setting, e.node).faults = []*problem.Problem{
			b.fault(e.node, BuildError, "this entry is empty", "give it a path, or delete it"),
		}
	case e.holds == objects || e.holds == plugins:
		b.addObjects(e, object, b.sourceOf(e, e.node))
	case len(e.files) > 0:
		s := b.newStep(e, setting, e.node)
		s.value = toJSON(e.node)
		if read := b.sourceOf(e, e.node).objects; len(read) > 0 {
			s.node = read[0].Root
		}
	default:
		b.newStep(e, setting, e.node).value = toJSON(e.node)
	}
	return e.steps
}

// sourceOf reads an entry's file or, if it names none, some text in it.
func (b *builder) sourceOf(e *entry, inline document.Node) *source {
	if len(e.files) == 0 {
		s := b.parseInline(inline)
		for _, fault := range s.faults {
			fault.Excerpt = problem.Excerpt{} // a JSON patch does not say whether it is for a Secret
		}
		return s
	}
	text := b.tree.Read(e.files[0])
	if text == nil {
		text, _ = os.ReadFile(e.files[0])
	}
	return b.parse(e.files[0], text, 0, document.Core)
}

func (b *builder) addPatch(e *entry, src *source) {
	hasTarget := !get(e.node, "target").IsNull()
	hasBoth := get(e.node, "path").Text() != "" && get(e.node, "patch").Text() != ""
	switch {
	case len(src.faults) > 0:
		b.addObjects(e, mergePatch, &source{faults: src.faults})
	case len(src.objects) > 0 && src.objects[0].Root.Kind() == document.Sequence:
		b.newStep(e, jsonPatch, src.objects[0].Root).value = toJSON(e.node)
	case len(src.objects) == 0, hasBoth, hasTarget && len(src.objects) > 1, e.name == "patchesJson6902":
		b.newStep(e, setting, e.node).value = toJSON(e.node) // kustomize says what is wrong with it
	default:
		b.addObjects(e, mergePatch, src)
	}
}

// addObjects makes a step of each object in a source.
func (b *builder) addObjects(e *entry, kind stepKind, src *source) {
	weight := 0
	for _, o := range src.objects {
		weight += o.Root.Weight()
	}
	limit := mostGrowth*len(src.text) + mostAdded
	if weight > limit {
		src = &source{faults: []*problem.Problem{b.fault(e.node, BuildError,
			"with its aliases written out, this is over the limit of "+problem.Size(limit),
			"look for aliases that repeat other aliases")}}
	}
	resources, isWhole := src.decodeEach()
	for i, o := range src.objects {
		s := b.newStep(e, kind, o.Root)
		if fault := b.prepare(s, o, resources[i]); fault != nil {
			s.faults = append(s.faults, fault)
		}
	}
	switch {
	case len(src.faults) > 0 && len(e.files) > 0 && weight <= limit:
		b.newStep(e, setting, e.node) // the check of the file's text says why it is left out
	case len(src.faults) > 0:
		b.newStep(e, setting, e.node).faults = src.faults
	case !isWhole && !slices.Contains(resources, nil):
		b.newStep(e, setting, e.node).faults = []*problem.Problem{b.fault(
			src.objects[min(1, len(src.objects)-1)].Root.FirstKey(), BuildError,
			"kustomize does not find this file's documents where YAML does",
			`put a plain "---" line between documents, and use no other marker`)}
	}
}

// prepare gives a step its marked text and its value, or returns why kustomize refuses its object.
func (b *builder) prepare(s *step, o *kube.Object, r *resource.Resource) *problem.Problem {
	if r == nil {
		return b.describeUnread(o)
	}
	if s.holds == plugins && o.APIVersion != "builtin" {
		if !o.IsCustom() && o.Root.Get("metadata", "annotations").IsNull() { // an annotation may name a function
			return b.fault(s.entry.node, BuildError, "this is an ordinary object, and not a plugin's settings",
				`list it under "resources"`)
		}
		s.lacks = lacksPlugin
		return nil
	}
	for _, deferred := range o.Deferred() {
		if deferred.Kind == document.Repeat || deferred.Kind == document.Conflict {
			p := o.Document().Problem(deferred.Offset, deferred.Message, "delete one: kustomize refuses a repeated key")
			if anchor, isInline := b.anchors[o.Document()]; isInline {
				p = anchor.MaskedProblem(p.Message, p.Hint)
			}
			p.Rule = problem.DuplicateKey
			if _, err := r.MarshalJSON(); err != nil {
				return p
			}
		}
	}
	if err := r.PipeE(yaml.SetAnnotation(s.mark(), "1")); err != nil {
		return b.fault(cmp.Or(o.Root.Get("metadata", "annotations"), o.Root), problem.FieldType,
			`"annotations" must be a mapping`, "write each as KEY: VALUE")
	}
	s.text, _ = r.RNode.String()
	switch {
	case s.kind == object:
		s.value = quote("./" + objectFile + strconv.Itoa(s.id))
	case s.name == "patchesStrategicMerge":
		s.value = quote(s.text)
	default:
		s.value = s.patchWith(s.text, toJSON(s.target()))
	}
	return nil
}

// patchWith returns an entry of "patches" that has the step's options.
func (s *step) patchWith(text, target string) string {
	return fmt.Sprintf(`{"patch":%s,"target":%s,"options":%s}`,
		quote(text), target, toJSON(get(s.entry.node, "options")))
}

// ownTarget selects the object that a merge patch names. With a target, it is no error that there is none.
func (s *step) ownTarget() string {
	id := kube.Identify(s.node)
	exactly := func(text string) string { return quote(regexp.QuoteMeta(text)) }
	return fmt.Sprintf(`{"group":%s,"kind":%s,"name":%s,"namespace":%s}`,
		exactly(id.Group), exactly(id.Kind), exactly(id.Name), exactly(id.Namespace))
}

// marker returns a patch that only marks what the step's target selects.
func (s *step) marker() string {
	path := "/metadata/annotations/" + escapePointer.Replace(s.mark())
	return s.patchWith(`[{"op":"add","path":`+quote(path)+`,"value":"1"}]`, toJSON(s.target()))
}

func quote(text string) string { return string(emit.String(nil, []byte(text))) }

func toJSON(n document.Node) string {
	if n.IsNull() {
		return "null"
	}
	return string(emit.JSON(nil, n))
}
