package kustomize

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"sigs.k8s.io/kustomize/api/types"

	"yamlsplit/internal/document"
	"yamlsplit/internal/emit"
	"yamlsplit/internal/problem"
)

// field is what we need to know of a field of a kustomization. What it does is left to kustomize.
type field struct {
	name  string
	holds content
	// paths are the keys of an entry that name files. "" is the entry itself.
	paths                     []string
	takesFolders, mayBeInline bool
	// writes are words of which the path of any field that this setting changes has one.
	writes []string
	// isList is set for the lists that a Setting may add to.
	isList bool
}

// content is what a field's entries, or the files that they name, hold.
type content uint8

const (
	settings content = iota
	objects
	plugins
	patches
	data
)

var (
	itself    = []string{""}
	atPath    = []string{"path"}
	generated = []string{"files", "envs", "env"}
	names     = []string{"name", "subjects"}
	labels    = []string{"label", "selector"}
	anyField  = []string{""}
)

// fields are in the order in which kustomize applies them.
var fields = []*field{
	{name: "metadata"}, {name: "buildMetadata"}, {name: "sortOptions"}, {name: "helmGlobals"},
	{name: "openapi", paths: atPath},
	{name: "generatorOptions", writes: []string{"label", "annotation"}},
	{name: "resources", holds: objects, paths: itself, takesFolders: true},
	{name: "bases", holds: objects, paths: itself, takesFolders: true},
	{name: "configurations", paths: itself},
	{name: "crds", paths: itself},
	{name: "configMapGenerator", holds: data, paths: generated},
	{name: "secretGenerator", holds: data, paths: generated},
	{name: "helmCharts", holds: data, paths: []string{"valuesFile", "additionalValuesFiles"}},
	{name: "helmChartInflationGenerator", holds: data},
	{name: "generators", holds: plugins, paths: itself, takesFolders: true, mayBeInline: true},
	{name: "components", holds: objects, paths: itself, takesFolders: true, isList: true},
	{name: "patchesStrategicMerge", holds: patches, paths: itself, mayBeInline: true},
	{name: "patches", holds: patches, paths: atPath, isList: true},
	{name: "namespace", writes: names},
	{name: "namePrefix", writes: names},
	{name: "nameSuffix", writes: names},
	{name: "labels", writes: labels, isList: true},
	{name: "commonLabels", writes: labels},
	{name: "commonAnnotations", writes: []string{"annotation"}},
	{name: "patchesJson6902", holds: patches, paths: atPath},
	{name: "replicas", writes: []string{"replicas"}, isList: true},
	{name: "images", writes: []string{"image"}, isList: true},
	{name: "imageTags", writes: []string{"image"}},
	{name: "replacements", paths: atPath, writes: anyField},
	{name: "transformers", holds: plugins, paths: itself, takesFolders: true, mayBeInline: true, writes: anyField},
	{name: "validators", holds: plugins, paths: itself, takesFolders: true, mayBeInline: true},
	{name: "vars"},
}

func fieldNamed(name string) *field {
	for _, f := range fields {
		if strings.EqualFold(f.name, name) {
			return f
		}
	}
	return nil
}

// changesObjects is false of a field that only adds some.
func (f *field) changesObjects() bool {
	return f.holds == patches || f.name == "components" || len(f.writes) > 0
}

func (f *field) rank() int { return slices.Index(fields, f) }

// validate has kustomize read a kustomization, and records what it refuses but for the entries' own problems.
func (b *Builder) validate(l *layer, text []byte) (isValid bool) {
	var k types.Kustomization
	isValid = k.Unmarshal(text) == nil
	if !isValid {
		l.isBroken = true
		b.validateKeys(l)
		k.Kind = get(l.Root, "kind").Text()
		k.APIVersion = get(l.Root, "apiVersion").Text()
	}
	k.FixKustomization()
	l.isEmpty = isValid && k.CheckEmpty() != nil
	for _, message := range k.EnforceFields() { // they hold only the kind, and constants
		key, _, _ := strings.Cut(message, " ")
		_, wanted, _ := strings.Cut(message, " should be ")
		at := cmp.Or(get(l.Root, key), l.Root)
		l.problems = append(l.problems,
			problemAt(at, problem.BuildError, "kustomize refuses this "+key, "it should be "+wanted))
	}
	return isValid
}

func (b *Builder) validateKeys(l *layer) {
	if l.Root.Kind() != document.Mapping {
		l.problems = append(l.problems, problemAt(l.Root, problem.BuildError, "a kustomization must be a mapping",
			`begin it with a field such as "resources"`))
	}
	for key, value := range l.Root.Pairs() {
		if fieldNamed(key.Text()) == nil {
			if found := b.findInvalid(key, value, func(json string) string { return json }); found != nil {
				l.problems = append(l.problems, found)
			}
		}
	}
}

func (b *Builder) validateEntry(e *entry) *problem.Problem {
	format := `{"` + e.name + `":%s}`
	if e.isItem {
		format = `{"` + e.name + `":[%s]}`
	}
	return b.findInvalidValue(e.name, e.node, func(json string) string { return fmt.Sprintf(format, json) })
}

// A wrapper makes a kustomization that has nothing but one value, in its place.
type wrapper func(json string) string

func (wrap wrapper) accepts(json string) bool {
	return new(types.Kustomization).Unmarshal([]byte(wrap(json))) == nil
}

// innerFields are only for suggestions.
var innerFields = strings.Fields(`apiVersion kind name namespace newName newTag digest path patch target options group
	version labelSelector annotationSelector behavior literals files envs type pairs includeSelectors includeTemplates
	fields annotations disableNameSuffixHash immutable count source targets select reject fieldPath fieldPaths delimiter
	index create allowNameChange allowKindChange repo releaseName valuesFile valuesInline includeCRDs objref fieldref`)

// findInvalid returns the problem of a mapping's key or value, or nil.
func (b *Builder) findInvalid(key, value document.Node, wrapMapping wrapper) *problem.Problem {
	name := string(emit.JSON(nil, key))
	var wrap wrapper = func(json string) string { return wrapMapping("{" + name + ":" + json + "}") }
	if wrap.accepts("null") {
		return b.findInvalidValue(key.Text(), value, wrap)
	}
	known := slices.Clone(innerFields)
	for _, f := range fields {
		known = append(known, f.name)
	}
	hint := "delete it, or check its indentation"
	if nearest := problem.Nearest(key.Text(), known); nearest != "" && nearest != key.Text() {
		hint = "did you mean " + problem.Quote(nearest) + "?"
	}
	what := "of this name"
	if !strings.Contains(key.Text(), "=") { // it may be a Secret's literal
		what = problem.Quote(key.Text())
	}
	return problemAt(key, problem.UnknownField, "a kustomization has no field "+what+" here", hint)
}

// findInvalidValue descends to the first part of a value that kustomize refuses on its own.
func (b *Builder) findInvalidValue(name string, n document.Node, wrap wrapper) *problem.Problem {
	if wrap.accepts(string(emit.JSON(nil, n))) {
		return nil
	}
	var found *problem.Problem
	switch {
	case n.Kind() == document.Mapping && wrap.accepts("{}"):
		for key, value := range n.Pairs() {
			if found = b.findInvalid(key, value, wrap); found != nil {
				return found
			}
		}
	case n.Kind() == document.Sequence && wrap.accepts("[]"):
		for item := range n.Items() {
			found = b.findInvalidValue(name, item, func(json string) string { return wrap("[" + json + "]") })
			if found != nil {
				return found
			}
		}
	}
	hint := "check its indentation, and the dashes of lists"
	if n.Kind() < document.Sequence && wrap.accepts(`""`) {
		hint = "put it in quotes"
	}
	message := fmt.Sprintf("kustomize does not take %s in %s", n.Kind(), problem.Quote(name))
	return problemAt(n, problem.FieldType, message, hint)
}
