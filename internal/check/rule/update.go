package rule

import (
	"slices"
	"strings"

	"yamlsplit/internal/document"
	"yamlsplit/internal/kube"
	"yamlsplit/internal/placeholder"
	"yamlsplit/internal/problem"
	"yamlsplit/internal/render"
	"yamlsplit/internal/schema"
	"yamlsplit/internal/secret"
)

var immutableField = Rule{
	Name:      problem.ImmutableField,
	Summary:   "The server would refuse this change to an object that it already has",
	Help:      "The deploy fails. Undo the change, give the object a new name, or have it deleted and created again.",
	AppliesTo: wholeObjects,
	inspect:   reportImmutableFields,
}

var deletesData = Rule{
	Name:      problem.DeletesData,
	Summary:   "Merging the change would delete a claim, a volume, a Namespace or a CRD",
	Help:      "The data goes with it. To keep it, merge a mark that stops the deletion first, and this change later.",
	AppliesTo: wholeObjects,
	inspect:   reportForcedReplacement,
}

// Update is an object's version in the base, and how the new one is applied over it.
type Update struct {
	Old *kube.Object
	// IsForced is set if the deployer deletes the object when the server refuses the update.
	IsForced bool
	// IsUnsure is set if nothing applied the old version, or if one build failed or lacks more than the other.
	IsUnsure bool
	// LeftAlone has the JSON pointers of the fields that the deployer does not update.
	LeftAlone []string
	// HasVariables and Secrets are those of the old version's input.
	HasVariables bool
	Secrets      []*secret.Values
}

func reportImmutableFields(s *subject) {
	u := s.update()
	if u == nil || u.IsForced {
		return
	}
	for _, f := range s.refusedChanges(u) {
		if u.IsUnsure || deletesItself(u.Old) {
			f.Traits |= problem.MayBeNew
		}
		if mark := forceMarks[s.input.Tool]; mark != "" && !s.HoldsData() {
			f.AddHint("the annotation " + problem.Quote(mark) + " has it deleted and created again")
		}
		s.add(f)
	}
}

var forceMarks = map[kube.Tool]string{
	kube.Flux:   "kustomize.toolkit.fluxcd.io/force: enabled",
	kube.ArgoCD: "argocd.argoproj.io/sync-options: Force=true,Replace=true",
}

func reportForcedReplacement(s *subject) {
	u := s.update()
	if u == nil || !u.IsForced || !u.Old.HoldsData() {
		return
	}
	for _, f := range s.refusedChanges(u) {
		f.Message += ", and the update is forced, so merging deletes this " + s.Kind + " with its data"
		f.Hint = "undo the change, or add a new " + s.Kind + " and move the data there"
		s.warn(f)
	}
}

func (s *subject) update() *Update {
	if s.input.Updates == nil || !s.goesToServer {
		return nil
	}
	return s.input.Updates[kube.Identify(s.Root).Key()]
}

func (s *subject) refusedChanges(u *Update) (findings []*problem.Problem) {
	for _, fault := range s.updateFaults(u.Old.Root) {
		path := render.PathTo(s.Root, fault.Node)
		old := render.Descend(render.Match{Node: u.Old.Root}, path, true).Node
		switch {
		case slices.ContainsFunc(u.LeftAlone, func(pointer string) bool { return overlaps(pointer, path) }):
		case (u.HasVariables || s.input.HasVariables) && !slices.Equal(variablesIn(old), variablesIn(fault.Node)):
			s.hasUnknownValue = true
		default:
			f := fault.At.Problem(fault.Message, fault.Hint)
			if s.input.Deployment != nil {
				f.Traits |= problem.WhenDeployed
			}
			f.Secrets = slices.Concat(f.Secrets, u.Secrets)
			findings = append(findings, f)
		}
	}
	return findings
}

func (s *subject) updateFaults(old document.Node) (faults []schema.Fault) {
	isServerSide := s.input.MethodFor(s.Object) == kube.ServerSide
	if s.version != nil {
		if isServerSide {
			faults = s.version.ServerSideFaults(s.cluster.Release, old, s.Root)
		}
		return append(faults, s.version.CheckUpdate(old, s.Root)...)
	}
	if isServerSide {
		faults = schema.ServerSideFaults(old, s.Root, s.Type())
	}
	return append(faults, s.shared.walker.WalkUpdate(old, s.Root, s.Type())...)
}

// overlaps reports whether a JSON pointer leads to a field, or to a place above or within it.
func overlaps(pointer string, path render.Path) bool {
	keys := strings.Split(strings.TrimPrefix(pointer, "/"), "/")
	for i, hop := range path[:min(len(path), len(keys))] {
		if hop.Index < 0 && hop.Key != keys[i] {
			return false
		}
	}
	return true
}

// variablesIn returns the values, at any depth, that are not known yet.
func variablesIn(n document.Node) (texts []string) {
	for scalar := range n.Scalars() {
		if placeholder.HasVariable(scalar.Bytes()) && !strings.Contains(scalar.Text(), "\n") {
			texts = append(texts, scalar.Text())
		}
	}
	slices.Sort(texts)
	return texts
}

func deletesItself(o *kube.Object) bool {
	return o.Is("batch", "Job") && !o.Root.Get("spec", "ttlSecondsAfterFinished").IsNull()
}
