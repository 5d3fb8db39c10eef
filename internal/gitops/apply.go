package gitops

import (
	"slices"
	"strings"

	"yamlsplit/internal/document"
	"yamlsplit/internal/kube"
	"yamlsplit/internal/pattern"
)

// This file says what a deployer does with an object that it has applied before. An "old" object stands for the live
// one. The zero Deployment is for objects whose deployer is not known, and goes by the marks of every tool.

// Update is what becomes of a live object when a new version is applied.
type Update uint8

// The updates.
const (
	Patched   Update = iota // the server may refuse it
	Forced                  // if the server refuses it, the object is deleted and created again
	Recreated               // it is always deleted and created again
	Skipped
)

func (d *Deployment) mayBe(tools ...kube.Tool) bool {
	return d.Tool == kube.AnyTool || slices.Contains(tools, d.Tool)
}

func (d *Deployment) spec() document.Node {
	if d.Owner == nil {
		return document.Node{}
	}
	return d.Owner.spec()
}

// UpdateOf returns how an object is applied over its old version.
func (d *Deployment) UpdateOf(old, o *kube.Object) Update {
	eitherHas := func(name, value string) bool { return hasFluxMark(old, name, value) || hasFluxMark(o, name, value) }
	options := slices.Concat(d.syncOptions(), syncOptionsOf(old), syncOptionsOf(o))
	isForced := d.mayBe(kube.ArgoCD) && slices.Contains(options, "Force=true")
	isReplaced := slices.Contains(options, "Replace=true")
	switch {
	case d.mayBe(kube.ArgoCD) && annotation(o, hookKey).Is("Skip"):
		return Skipped
	case d.IsHook(o):
		return Recreated
	case d.mayBe(kube.Flux) &&
		(eitherHas("reconcile", "disabled") || eitherHas("ssa", "Ignore") || eitherHas("ssa", "IfNotPresent")):
		return Skipped
	case d.mayBe(kube.Flux) && (d.spec().Get("force").Is("true") || eitherHas("force", "enabled")):
		return Forced
	case isReplaced && (o.IsCRD() || o.Is("", "Namespace")): // Argo CD only updates these
		return Patched
	case isForced && isReplaced:
		return Recreated
	case isForced && d.MethodFor(o) != kube.ServerSide:
		return Forced
	}
	return Patched
}

// UpdatesCRDsFolder reports whether an upgrade applies the files in a chart's crds/.
func (d *Deployment) UpdatesCRDsFolder() bool {
	return d.Tool == kube.ArgoCD || d.spec().Get("upgrade", "crds").Is("CreateReplace")
}

const hookKey = "argocd.argoproj.io/hook"

// IsHook reports whether the deployer takes an object for a hook.
func (d *Deployment) IsHook(o *kube.Object) bool {
	return d.Tool != kube.Flux && o.HookEvents() != 0 ||
		d.mayBe(kube.ArgoCD) && !annotation(o, hookKey).IsNull()
}

var jqPath = pattern.Lazy(`^(\.\w+)+`)

// LeavesAlone returns the fields of an object that the deployer never updates, as JSON pointers.
func (d *Deployment) LeavesAlone(o *kube.Object) (pointers []string) {
	entries := d.spec().Get("ignore")
	if slices.Contains(d.syncOptions(), "RespectIgnoreDifferences=true") {
		entries = d.spec().Get("ignoreDifferences")
	}
	for entry := range entries.Items() {
		selects := func(key, value string) bool {
			wanted := entry.Get(key).Text() + entry.Get("target", key).Text()
			return wanted == "" || kube.MatchAny([]string{strings.ReplaceAll(wanted, ".*", "*")}, value)
		}
		if !selects("kind", o.Kind) || !selects("name", o.Name) {
			continue
		}
		for _, list := range []string{"paths", "jsonPointers"} {
			for pointer := range entry.Get(list).Items() {
				pointers = append(pointers, pointer.Text())
			}
		}
		for expression := range entry.Get("jqPathExpressions").Items() {
			if start := jqPath().FindString(expression.Text()); start != "" {
				pointers = append(pointers, strings.ReplaceAll(start, ".", "/"))
			}
		}
	}
	return pointers
}

// WouldPrune reports whether the deployment deletes an old object that it no longer has.
func (d *Deployment) WouldPrune(old *kube.Object) bool {
	switch {
	case d.IsHook(old):
		return false
	case d.Set != nil:
		policy := d.spec().Get("syncPolicy", "applicationsSync")
		return !policy.Is("create-only") && !policy.Is("create-update")
	case d.Tool == kube.Flux:
		return d.Prunes && !isKeptByFlux(old)
	case d.Tool == kube.ArgoCD:
		return d.Prunes && !d.argoKeeps(old, "Prune")
	}
	return d.Tool != kube.AnyTool && !isKeptByHelm(old)
}

// WouldPruneAll reports whether the deployment still prunes when it has no object left.
func (d *Deployment) WouldPruneAll() bool {
	return d.Tool != kube.ArgoCD || d.Set != nil || d.spec().Get("syncPolicy", "automated", "allowEmpty").Is("true")
}

// DeletesWithOwner reports whether an old object goes when the deployment's owner does.
func (d *Deployment) DeletesWithOwner(old *kube.Object) bool {
	policy := d.spec().Get("deletionPolicy")
	switch {
	case d.Owner == nil, d.spec().Get("suspend").Is("true"), d.IsHook(old):
		return false
	case d.Set != nil:
		return true
	case d.Tool == kube.ArgoCD:
		return d.hasResourcesFinalizer() && !old.IsCRD() && !d.argoKeeps(old, "Delete") && !isKeptByHelm(old)
	case d.Tool == kube.FluxHelm:
		return !isKeptByHelm(old)
	case d.Owner.isInstance(): // the operator takes the finalizers off before it uninstalls Flux
		return false
	case policy.IsNull() || policy.Is("MirrorPrune"):
		return d.Prunes && !isKeptByFlux(old)
	}
	return !policy.Is("Orphan") && !isKeptByFlux(old)
}

// Replaces reports whether Flux uninstalls a HelmRelease's old release, and then installs this one.
func (d *Deployment) Replaces(old *Deployment) bool {
	isOtherChart := d.Chart != nil && old.Chart != nil && d.Chart.Chart.Name() != old.Chart.Chart.Name()
	return d.Tool == kube.FluxHelm && !isUnknown(d.release) && !isUnknown(old.release) &&
		(d.release != old.release || isOtherChart)
}

// KeepMark returns the annotation that keeps an object when it is pruned, or else when its deployer is deleted.
func (d *Deployment) KeepMark(isPruned bool) string {
	switch {
	case d.Tool == kube.Flux:
		return fluxGroup + "/prune: disabled"
	case d.Tool != kube.ArgoCD:
		return "helm.sh/resource-policy: keep"
	case isPruned:
		return syncOptionsKey + ": Prune=false"
	}
	return syncOptionsKey + ": Delete=false"
}

func (d *Deployment) hasResourcesFinalizer() bool {
	finalizers := d.Owner.Root.Get("metadata", "finalizers")
	if set := d.Parent(); set != nil && set.Set != nil && finalizers.Len() == 0 {
		return !set.spec().Get("syncPolicy", "preserveResourcesOnDeletion").Is("true")
	}
	return slices.ContainsFunc(slices.Collect(finalizers.Items()), func(n document.Node) bool {
		return strings.HasPrefix(n.Text(), "resources-finalizer.argocd.argoproj.io")
	})
}

// argoKeeps reads the option Prune or Delete. An object's own beats the Application's, and "confirm" waits for a
// person.
func (d *Deployment) argoKeeps(old *kube.Object, name string) bool {
	for _, option := range slices.Concat(syncOptionsOf(old), d.syncOptions()) {
		if value, isSet := strings.CutPrefix(option, name+"="); isSet {
			return value == "false" || value == "confirm"
		}
	}
	return false
}

func (d *Deployment) syncOptions() (options []string) {
	for option := range d.spec().Get("syncPolicy", "syncOptions").Items() {
		options = append(options, option.Text())
	}
	return options
}

const syncOptionsKey = "argocd.argoproj.io/sync-options"

func syncOptionsOf(o *kube.Object) []string {
	return strings.FieldsFunc(annotation(o, syncOptionsKey).Text(), func(r rune) bool { return r == ',' || r <= ' ' })
}

func isKeptByFlux(old *kube.Object) bool {
	return hasFluxMark(old, "prune", "disabled") || hasFluxMark(old, "reconcile", "disabled") ||
		hasFluxMark(old, "ssa", "Ignore")
}

func isKeptByHelm(old *kube.Object) bool {
	return annotation(old, "helm.sh/resource-policy").Is("keep")
}

func hasFluxMark(o *kube.Object, name, value string) bool {
	key := fluxGroup + "/" + name
	return strings.EqualFold(annotation(o, key).Text(), value) ||
		strings.EqualFold(o.Root.Get("metadata", "labels", key).Text(), value)
}

func annotation(o *kube.Object, key string) document.Node {
	return o.Root.Get("metadata", "annotations", key)
}
