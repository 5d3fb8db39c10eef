package cluster

import (
	"context"
	"maps"
	"slices"

	"yamlsplit/internal/kube"
)

// phase is a part of an apply. Its objects are ready before the next phase begins.
type phase int

const (
	// containerPhase has the Namespaces and CRDs.
	containerPhase phase = iota
	preHookPhase
	mainPhase
	// customPhase has the resources of an operator that is itself in the set.
	customPhase
	postHookPhase
)

func (c *Client) phaseOf(ctx context.Context, o *Object, event hookEvent) phase {
	switch h := o.hook(); {
	case o.isContainer():
		return containerPhase
	case h.isHook():
		return h.phase(event)
	case o.HasCRD, o.ID().IsCustom() && !c.serves(ctx, o.Ref): // an operator may install its CRDs itself
		return customPhase
	}
	return mainPhase
}

func inPhase(objects []*Object, p phase) []*Object {
	return filter(objects, func(o *Object) bool { return o.phase == p })
}

func (c *Client) serves(ctx context.Context, ref Ref) bool {
	_, err := c.resource(ctx, ref.groupVersionKind())
	return err == nil
}

// installRank is Helm's order, but for what can block other requests until its own Pods run.
func installRank(o *Object) int {
	const last = 1000
	switch {
	case o.ID().IsCustom():
		return last - 1
	case o.Kind == "RuntimeClass":
		return kube.InstallRank("PriorityClass")
	case o.Kind == "APIService", o.groupVersionKind().Group == "admissionregistration.k8s.io":
		return last
	}
	return kube.InstallRank(o.Kind)
}

// inInstallOrder returns steps, each of which may be applied in parallel.
func inInstallOrder(objects []*Object) (steps [][]*Object) {
	byRank := map[int][]*Object{}
	for _, o := range objects {
		byRank[installRank(o)] = append(byRank[installRank(o)], o)
	}
	for _, rank := range slices.Sorted(maps.Keys(byRank)) {
		steps = append(steps, byRank[rank])
	}
	return steps
}
