package cluster

import (
	"bytes"
	"cmp"
	"context"
	"errors"
	"slices"
	"strconv"
	"strings"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
)

// hookEvent is what an apply is to Helm's hooks.
type hookEvent string

const (
	installEvent hookEvent = "install"
	upgradeEvent hookEvent = "upgrade"
)

// hook is what an object's annotations tell Helm.
type hook struct {
	// events are such as "pre-install".
	events []string
	weight int
}

func (o *Object) hook() (h hook) {
	const annotation = "helm.sh/hook"
	if !bytes.Contains(o.Manifest, []byte(annotation)) {
		return h
	}
	annotations := (&unstructured.Unstructured{Object: o.Content()}).GetAnnotations()
	for event := range strings.SplitSeq(annotations[annotation], ",") {
		h.events = append(h.events, strings.ToLower(strings.TrimSpace(event)))
	}
	h.weight, _ = strconv.Atoi(annotations["helm.sh/hook-weight"]) // Helm takes anything else for 0
	return h
}

func (h hook) has(when string, event hookEvent) bool {
	return slices.Contains(h.events, when+"-"+string(event))
}

func (h hook) runsOn(event hookEvent) bool { return h.has("pre", event) || h.has("post", event) }

func (h hook) isHook() bool { return h.runsOn(installEvent) || h.runsOn(upgradeEvent) }

// phase goes by the hook's other event if it does not run on this one.
func (h hook) phase(event hookEvent) phase {
	isPre := h.has("pre", event)
	if !h.runsOn(event) {
		isPre = h.has("pre", installEvent) || h.has("pre", upgradeEvent)
	}
	if isPre {
		return preHookPhase
	}
	return postHookPhase
}

// isHookRun reports whether the object is a hook that runs. Other hooks are ordinary objects but for their order.
func (o *Object) isHookRun() bool { return o.is(jobKind, "Pod") && o.hook().isHook() }

// isIdleHook reports whether a recorded hook is left as the cluster has it: it has never been due, or runs only once.
func (o *Object) isIdleHook() bool {
	return o.isHookRun() && !o.MustRun && (o.IsSkipped || !o.hook().runsOn(upgradeEvent))
}

// inHookOrder sorts by weight. Among equals, a Job comes after what it may need.
func inHookOrder(hooks []*Object) []*Object {
	return slices.SortedFunc(slices.Values(hooks), func(a, b *Object) int {
		return cmp.Or(cmp.Compare(a.hook().weight, b.hook().weight),
			cmp.Compare(installRank(a), installRank(b)), cmp.Compare(a.Name, b.Name))
	})
}

// adoption is what a first apply finds of the release. Users' clusters hold it as JSON.
type adoption struct {
	IsInstalled bool `json:"installed,omitempty"`
	// Differs is set if the input is not what is installed.
	Differs bool `json:"differs,omitempty"`
}

// scheduleHooks marks the hooks that are due.
func (s *Set) scheduleHooks(ctx context.Context, wanted []*Object) (hookEvent, error) {
	hooks := filter(wanted, (*Object).isHookRun)
	release := filter(wanted, func(o *Object) bool { return !o.hook().isHook() })
	event := upgradeEvent
	isChanged := slices.ContainsFunc(release, func(o *Object) bool { return !o.hasManifestOf(s.recorded(o)) })
	if s.isFirstApply() && len(release) < len(wanted) {
		found, err := s.findRelease(ctx, release)
		if err != nil {
			return event, err
		}
		s.inventory.entry.Adoption = found
		isChanged = found.Differs
		if !found.IsInstalled {
			event = installEvent
		}
	}
	for _, o := range hooks {
		h, previous := o.hook(), s.recorded(o)
		switch {
		case event == installEvent:
			o.isDue = h.runsOn(installEvent)
		case previous != nil && previous.MustRun:
			o.isDue = true
		case !h.runsOn(upgradeEvent):
			if previous == nil {
				s.warn(HookSkipped, o.Key, "to run it, remove its annotation helm.sh/hook")
			}
		case s.isFirstApply():
			o.isDue = isChanged
		default:
			o.isDue = !o.hasManifestOf(previous) || previous.IsDrifted || previous.IsSkipped && isChanged
		}
	}
	return event, nil
}

// findRelease takes the release for installed if Helm has installed one of its objects, or if all its workloads
// exist. What holds data tells nothing, since it outlives a release.
func (s *Set) findRelease(ctx context.Context, release []*Object) (adoption, error) {
	release = filter(release, func(o *Object) bool { return !o.HoldsData() && len(o.Kept) == 0 })
	isWorkload := func(o *Object) bool { return o.is("Deployment.apps", statefulSetKind, "DaemonSet.apps") }
	hasWorkloads := slices.ContainsFunc(release, isWorkload)
	earlier := s.inventory.entry.Adoption
	isHelms, isComplete, differs := false, len(release) > 0, earlier.Differs
	for _, o := range release {
		c, err := s.change(ctx, o)
		if err != nil && !errors.Is(err, errNotServed) {
			return adoption{}, failure(o, "cannot be read", err)
		}
		found, _ := s.history.atStart(c.Ref, c.live)
		isOwn := s.isOwner(c.Ref, nil, found.owners)
		if c.live == nil || !found.exists || isOwn && !earlier.IsInstalled {
			isComplete = isComplete && hasWorkloads && !isWorkload(o)
			differs = true
			continue
		}
		isHelms = isHelms || !c.owners.isShared() && c.live.GetAnnotations()["meta.helm.sh/release-name"] != ""
		if !differs {
			updated, err := c.update(ctx, metav1.DryRunAll)
			differs = err != nil || differsInContent(c.live, updated)
		}
	}
	isInstalled := isHelms || isComplete
	return adoption{isInstalled, isInstalled && differs}, nil
}

// skipHook records a hook that is not due. If an earlier installer has left it, the set only becomes its owner.
func (s *Set) skipHook(ctx context.Context, o *Object) error {
	if previous := s.recorded(o); previous != nil {
		o.IsSkipped = previous.IsSkipped
		o.NotSoleOwner = previous.NotSoleOwner
		o.FirstToken = previous.FirstToken
		o.Digest = previous.Digest
		s.record(o)
		return nil
	}
	return failure(o, "was not adopted", retry(ctx, patienceToWrite, func() error {
		c, err := s.change(ctx, o)
		if c.live != nil {
			s.history.touch(c.Ref, c.live)
			err = c.setOwners(ctx, c.live, c.owners)
		}
		if err == nil {
			o.IsSkipped = true
			o.NotSoleOwner = c.live == nil || c.owners.isShared()
			s.record(o)
		}
		return err
	}))
}
