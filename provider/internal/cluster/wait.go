package cluster

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"
	"sync"
	"time"

	"github.com/fluxcd/cli-utils/pkg/kstatus/status"
	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"k8s.io/apimachinery/pkg/runtime"
	"k8s.io/client-go/kubernetes/scheme"
)

// stalled is an object that reports a failure.
type stalled struct{ error }

var errAnotherFailed = errors.New("the wait ended because another object failed")

// awaitReady polls, since a watch may close at any time.
func (s *Set) awaitReady(ctx context.Context, objects []*Object) error {
	ctx, cancel := context.WithCancelCause(ctx)
	defer cancel(nil)
	patience := func(err error) time.Duration {
		if errors.As(err, new(stalled)) { // a controller takes a moment to withdraw an old failure
			return 5 * time.Second
		}
		return patienceToWrite(err)
	}
	errs := make([]error, len(objects))
	requests := make(chan struct{}, parallelRequests)
	var group sync.WaitGroup
	for i, o := range objects {
		if !s.waitsFor(o) {
			continue
		}
		group.Go(func() {
			err := retry(ctx, patience, func() error {
				requests <- struct{}{}
				defer func() { <-requests }()
				return s.whyNotReady(ctx, o)
			})
			if err == nil {
				return
			}
			o.Digest = ""
			if !errors.Is(err, errAnotherFailed) {
				errs[i] = failure(o, "is not ready", err)
				cancel(errAnotherFailed)
			}
		})
	}
	group.Wait()
	return errors.Join(errs...)
}

// waitsFor is true of a CRD, and of an object with a condition to meet, even without s.Wait.
func (s *Set) waitsFor(o *Object) bool {
	if o.runsToCompletion() {
		return o.MustRun
	}
	return o.WaitFor != "" || o.is(crdKind) || s.Wait && hasStatus(o)
}

// hasStatus reports whether there is something to wait for. A claim may stay unbound until a Pod uses it.
func hasStatus(o *Object) bool {
	return !scheme.Scheme.Recognizes(o.groupVersionKind()) || o.is("Deployment.apps", "StatefulSet.apps",
		"DaemonSet.apps", "ReplicaSet.apps", "Pod")
}

func (s *Set) whyNotReady(ctx context.Context, o *Object) error {
	e, live, err := s.find(ctx, o.Ref)
	switch {
	case err != nil:
		return err
	case o.runsToCompletion():
		return s.whyNotComplete(ctx, o, e, live)
	case live == nil:
		return errors.New("something has deleted it")
	case o.WaitFor != "":
		return whyNotTrue(live, o.WaitFor)
	case isOnHold(live.Object["spec"]):
		return nil
	case o.is("Pod") && Child(live.Object["status"], "phase") == "Failed":
		return stalled{errors.New("the Pod has failed")}
	}
	result, err := status.Compute(live)
	if err != nil && o.ID().IsCustom() { // its status does not follow the conventions
		return nil
	} else if err != nil || result.Status == status.CurrentStatus {
		return err
	}
	reason := errors.New(result.Message + s.cause(ctx, o, live))
	if result.Status == status.FailedStatus && !o.is("Pod") { // a Pod may yet get its node, or stop crashing
		return stalled{reason}
	}
	return pending{reason}
}

// whyNotTrue returns nil if the condition is true of the object's current generation.
func whyNotTrue(live *unstructured.Unstructured, conditionType string) error {
	c := condition(live, conditionType)
	switch {
	case c == nil:
		return pending{fmt.Errorf("it has no condition %s", conditionType)}
	case isStale(c, live), isStale(live.Object["status"], live):
		return pending{fmt.Errorf("its condition %s is about an earlier generation", conditionType)}
	case c["status"] != "True":
		return pending{fmt.Errorf("its condition %s is %v%s", conditionType, c["status"], explanation(c))}
	}
	return nil
}

// condition returns nil if the object has none of that type. As in kubectl wait, letter case does not count.
func condition(live *unstructured.Unstructured, conditionType string) map[string]any {
	conditions, _ := Child(live.Object["status"], "conditions").([]any)
	for _, item := range conditions {
		if c, _ := item.(map[string]any); strings.EqualFold(fmt.Sprint(c["type"]), conditionType) {
			return c
		}
	}
	return nil
}

// explanation returns a condition's message, ready to be appended to a sentence.
func explanation(c map[string]any) string {
	if message, _ := c["message"].(string); message != "" {
		return "; " + message
	}
	return ""
}

// isStale reports whether a status or a condition says that it is about an earlier generation of the object.
func isStale(report any, live *unstructured.Unstructured) bool {
	seen, ok := Child(report, "observedGeneration").(int64)
	return ok && seen < live.GetGeneration()
}

// isOnHold reports whether an object's spec tells its controller not to roll it out.
func isOnHold(spec any) bool {
	return Child(spec, "paused") == true || Child(spec, "suspend") == true ||
		Child(Child(spec, "updateStrategy"), "type") == "OnDelete"
}

// cause adds what a workload's counts do not say: why it has no Pods, or why one of them is not ready.
func (s *Set) cause(ctx context.Context, o *Object, live *unstructured.Unstructured) string {
	if c := condition(live, "ReplicaFailure"); c != nil {
		return explanation(c)
	}
	labels, _, _ := unstructured.NestedStringMap(live.Object, "spec", "template", "metadata", "labels")
	if len(labels) == 0 || o.ID().IsCustom() {
		return ""
	}
	selector := metav1.FormatLabelSelector(&metav1.LabelSelector{MatchLabels: labels})
	pods, err := s.dynamic.Resource(corev1.SchemeGroupVersion.WithResource("pods")).Namespace(o.Namespace).
		List(ctx, metav1.ListOptions{LabelSelector: selector, ResourceVersion: "0"})
	if err != nil {
		return ""
	}
	for _, item := range pods.Items {
		var pod corev1.Pod
		if runtime.DefaultUnstructuredConverter.FromUnstructured(item.Object, &pod) == nil && podTrouble(&pod) != "" {
			return "; Pod " + pod.Name + ": " + podTrouble(&pod)
		}
	}
	return ""
}

func podTrouble(pod *corev1.Pod) string {
	for _, container := range slices.Concat(pod.Status.InitContainerStatuses, pod.Status.ContainerStatuses) {
		if waiting := container.State.Waiting; waiting != nil {
			return waiting.Reason + " " + waiting.Message
		}
	}
	for _, condition := range pod.Status.Conditions {
		if condition.Status == corev1.ConditionFalse {
			return condition.Reason + " " + condition.Message
		}
	}
	if pod.Status.Phase == corev1.PodPending {
		return "Pending"
	}
	return ""
}
