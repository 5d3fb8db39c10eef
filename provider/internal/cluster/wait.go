package cluster

import (
	"context"
	"errors"
	"fmt"
	"slices"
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

// awaitReady polls, since a watch may close at any time. A CRD is waited for even without s.Wait.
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
		if !s.Wait && !o.is(crdKind) || !hasStatus(o) {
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

// hasStatus reports whether there is something to wait for. A claim may stay unbound until a Pod uses it.
func hasStatus(o *Object) bool {
	return !scheme.Scheme.Recognizes(o.groupVersionKind()) || o.is("Deployment.apps", "StatefulSet.apps",
		"DaemonSet.apps", "ReplicaSet.apps", "Job.batch", "Pod")
}

func (s *Set) whyNotReady(ctx context.Context, o *Object) error {
	_, live, err := s.find(ctx, o.Ref)
	switch {
	case err != nil:
		return err
	case live == nil && o.deletesItself():
		return nil
	case live == nil:
		return errors.New("something has deleted it")
	case !o.ID().IsCustom() && isOnHold(live.Object["spec"]):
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

// isOnHold reports whether a workload's spec tells its controller not to roll it out.
func isOnHold(spec any) bool {
	return Child(spec, "paused") == true || Child(spec, "suspend") == true ||
		Child(Child(spec, "updateStrategy"), "type") == "OnDelete"
}

// cause adds what a workload's counts do not say: why it has no Pods, or why one of them is not ready.
func (s *Set) cause(ctx context.Context, o *Object, live *unstructured.Unstructured) string {
	conditions, _ := Child(live.Object["status"], "conditions").([]any)
	for _, c := range conditions {
		if Child(c, "type") == "ReplicaFailure" {
			return fmt.Sprint("; ", Child(c, "message"))
		}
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
