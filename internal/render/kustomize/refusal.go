package kustomize

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"yamlsplit/internal/document"
	"yamlsplit/internal/kube"
	"yamlsplit/internal/pattern"
	"yamlsplit/internal/problem"
	"yamlsplit/internal/repo"
	"yamlsplit/internal/unchecked"
	"yamlsplit/internal/worker"
)

// This file words what kustomize refuses. Its own errors quote whole objects, Secrets too, and so are never shown.

// refusal is a kind of error of kustomize's.
type refusal struct {
	clues         []string // of which its text has one
	message, hint string
	// isNoTarget is set if other objects could cure it.
	isNoTarget bool
	isNoField  bool             // a patch could cure it
	isInEntry  bool             // it is not in the file that the entry names
	lacks      unchecked.Reason // set if it is no fault
}

const checkNames = "check the kind, name and namespace, and that a resource has the object"

var refusals = []refusal{
	{clues: []string{worker.ErrNoNetwork.Error(), "no 'git' program on path"}, lacks: unchecked.RemoteBase},
	{clues: []string{"external plugins disabled"}, lacks: unchecked.Plugin},
	{clues: []string{"must specify --enable-helm"}, lacks: unchecked.Plugin},
	{clues: []string{repo.ErrOutside.Error()}, message: "this needs a file outside the repository", hint: outsideHint},
	{clues: []string{"no matches for Id"}, isNoTarget: true,
		message: "the build has no object that this patch names", hint: checkNames},
	{clues: []string{"nothing selected by"}, isNoTarget: true,
		message: "the build has no object that this replacement's source selects", hint: checkNames},
	{clues: []string{"does not match a config with the following GVK"}, isNoTarget: true,
		message: "the build has no workload of this name", hint: "correct the name"},
	{clues: []string{"cannot be mapped to a field"}, isNoTarget: true,
		message: "the build has no object that this var names", hint: checkNames},
	{clues: []string{"cannot merge or replace"}, isNoTarget: true,
		message: "the build has no object for this generator to merge with or replace",
		hint:    `correct the name and namespace, or delete "behavior"`},
	{clues: []string{"behavior must be merge or replace"},
		message: "the build already has an object of this generator's name",
		hint:    `rename one, or set "behavior: merge"`},
	{clues: []string{"multiple matches for", "resId matches for var", "found multiple objects"},
		message: "this names more than one object of the build", hint: "give its namespace too"},
	{clues: []string{"is missing for replacement source", "unable to find field", "field specified in var"},
		isNoField: true,
		message:   "the selected object has no field at this path",
		hint:      `correct the path; for a target, "create: true" in its options adds the field`},
	{clues: []string{"operation does not apply", "Unable to access invalid index", "testing value", "nonexistent key"},
		isNoField: true,
		message:   "this operation of a JSON patch does not apply to its target",
		hint:      `correct the path: all of it must exist, but for the last key of an "add"`},
	{clues: []string{"Unexpected kind:", "unable to parse SM or JSON patch", "failed to decode path"},
		message: "this is neither a strategic merge patch nor a JSON patch",
		hint:    `write an object with a kind and a name, or a list with "op" and "path" in each item`},
	{clues: []string{"must specify a target for JSON patch", "must specify the target name"}, isInEntry: true,
		message: "a JSON patch needs a target", hint: `add "target", with the object's kind and name`},
	{clues: []string{"error parsing regexp", "unable to parse requirement"}, isInEntry: true,
		message: "this target is not a valid regular expression or selector", hint: `for any name, write ".*"`},
	{clues: []string{"must specify one of patch and path", "patch and path can't be set"},
		message: `a patch needs one of "patch" and "path"`, hint: "check the indentation and the dashes"},
	{clues: []string{"Multiple Strategic-Merge Patches"},
		message: "a patch with a target can have only one document", hint: "make each an entry of its own"},
	{clues: []string{"expected kind 'Component'"},
		message: "this folder's kustomization is not a Component", hint: `list it under "resources"`},
	{clues: []string{"expected kind != 'Component'"},
		message: "this folder's kustomization is a Component", hint: `list it under "components"`},
	{clues: []string{"cycle detected"},
		message: "this folder is, or holds, a kustomization that lists it", hint: "move the shared part beside them"},
	{clues: []string{"must specify a source and at least one target", "unsupported replacement type"},
		message: "a replacement needs a source and a target", hint: `check the indentation of "source" and "targets"`},
	{clues: []string{"unknown patch strategy"},
		message: `kustomize does not know this "$patch"`, hint: "write delete, replace or merge"},
	{clues: []string{"invalid literal source"}, message: "a literal has no \"=\"", hint: "write KEY=VALUE"},
	{clues: []string{"illegally repeats the key"}, message: "this generator has one key twice", hint: "delete one"},
	{clues: []string{"must have a name"}, message: "this generator has no name", hint: `add "name"`},
	{clues: []string{"produces ID conflict"},
		message: "in this namespace, two objects have one kind and name", hint: "rename or delete one"},
	{clues: []string{"wrong node kind", "expected sequence or mapping node", "expect a mapping node"},
		message: "kustomize finds a list, a mapping or a single value where it needs another of these",
		hint:    "check the indentation and the dashes, here and in the object that this changes"},
}

func (b *Build) reportRefusal(s *step, text string) {
	if match := repeatedID().FindStringSubmatch(text); match != nil {
		b.report(b.describeRepeat(s, match[1], match[2]))
		return
	}
	if text == errUnwritable.Error() {
		b.report(describeUnwritable(s))
		return
	}
	r := refusal{
		message: "kustomize refuses this entry of " + problem.Quote(s.name),
		hint:    "run kustomize build on the folder for its reason",
	}
	if s.kind == object {
		r.message = "kustomize refuses this object"
	}
	hasClue := func(clue string) bool { return strings.Contains(text, clue) }
	if i := slices.IndexFunc(refusals, func(r refusal) bool { return slices.ContainsFunc(r.clues, hasClue) }); i >= 0 {
		r = refusals[i]
	}
	p := problemAt(blame(s, r, text), problem.BuildError, r.message, r.hint)
	if s.kind == jsonPatch { // it does not say whether it is for a Secret
		p = blame(s, r, text).MaskedProblem(r.message, r.hint).Under(problem.BuildError, 0)
	}
	if r.isNoTarget || r.isNoField && b.LacksChanges {
		p.Traits |= problem.Incomplete
	}
	if !b.LacksChanges || r.isNoTarget && len(b.refused) > 0 { // a patch that was refused makes no object
		p.Traits |= problem.Refused
	}
	switch {
	case r.lacks != "":
		b.lack(r.lacks, s)
	case !r.isNoTarget || !b.isOpen[s]:
		b.report(p)
	}
}

// blame returns the part of a step that an error is about: the longest value that it quotes, if any.
func blame(s *step, r refusal, text string) document.Node {
	switch {
	case r.isInEntry:
		return s.entry.node.FirstKey()
	case s.kind == mergePatch && r.isNoTarget:
		return s.node.Get("metadata", "name")
	case s.kind == mergePatch, s.kind == object:
		return s.node.FirstKey()
	}
	candidates := slices.Collect(s.node.Scalars())
	if s.kind == jsonPatch {
		candidates = valuesAt(s.node, "path")
	}
	var best document.Node
	for _, n := range candidates {
		isSpecific := strings.ContainsAny(n.Text(), "/.-") || r.isNoTarget
		if isSpecific && len(n.Bytes()) > len(best.Bytes()) && strings.Contains(text, n.Text()) {
			best = n
		}
	}
	return cmp.Or(best, s.node.FirstKey())
}

// repeatedID finds the kind, and the name and namespace, in "ConfigMap.v1.[noGrp]/name.namespace".
var repeatedID = pattern.Lazy(`already registered id: ([^.]*)\.[^/]*/(\S*)`)

func (b *Build) describeRepeat(s *step, kind, nameAndNamespace string) *problem.Problem {
	name := nameAndNamespace[:max(0, strings.LastIndex(nameAndNamespace, "."))]
	message := fmt.Sprintf("the build already has the %s %s", kind, problem.Quote(name))
	if b.mayCopySecret() { // a replacement may have made the name
		message = "the build already has an object of this kind and name"
	}
	for _, earlier := range b.order[:slices.Index(b.order, s)] {
		if id := kube.Identify(earlier.node); earlier.kind == object && id.Kind == kind && id.Name == name {
			place := b.builder.outputs.Place(earlier.node.Place())
			if earlier.node.Place() == s.node.Place() {
				return problemAt(s.entry.node, problem.DuplicateResource,
					"the build already has this file", "delete the entry")
			}
			message += fmt.Sprintf(", from %s:%d", b.builder.tree.Shown(place.File), place.Line)
			break
		}
	}
	return problemAt(s.node.FirstKey(), problem.DuplicateResource, message, "delete or rename one of the two")
}

// describeUnread says why kustomize's reader refuses an object.
func describeUnread(o *kube.Object) *problem.Problem {
	at := o.Root.FirstKey()
	message := "kustomize cannot read this document"
	hint := "look for a dash with nothing after it, and for metadata of the wrong shape"
	switch {
	case o.Root.Kind() != document.Mapping:
		message = "this document is " + o.Root.Kind().String() + ", and kustomize needs an object"
		hint = "delete it, or do not list the file"
	case o.Kind == "":
		message = "this document has no kind, which kustomize needs"
		hint = `add it, delete a stray "---" above it, or do not list the file`
	case o.Root.Get("metadata", "name").Text() == "":
		at = cmp.Or(o.Root.Get("metadata").FirstKey(), at)
		message = "this object has no metadata.name, which kustomize needs"
		hint = "add it, or check the spelling and indentation"
	}
	return at.MaskedProblem(message, hint).Under(problem.BuildError, 0)
}

var plainNumberOrBool = pattern.Lazy(`^(?i:[-+]?[0-9.]+|true|false|null|~)\s*:`)

// describeUnwritable looks for the key that JSON cannot have.
func describeUnwritable(s *step) *problem.Problem {
	const message = "kustomize cannot write this object"
	for n := range s.node.Scalars() {
		if plainNumberOrBool().Match(n.Document().Text[n.Offset():]) {
			return problemAt(n, problem.BuildError, message+", since this key is not text", "put it in quotes")
		}
	}
	return problemAt(s.node.FirstKey(), problem.BuildError, message,
		"look for a key that is not text, such as an unrendered {{ template }}")
}
