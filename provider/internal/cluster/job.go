package cluster

import (
	"context"
	"errors"
	"fmt"

	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"k8s.io/apimachinery/pkg/watch"
)

const jobKind = "Job.batch"

// runsToCompletion reports whether the object is a Job, or a Pod that is a Helm hook.
func (o *Object) runsToCompletion() bool { return o.is(jobKind) || o.isHookRun() }

// runsOnInstall reports whether the object runs to completion in a new cluster.
func (o *Object) runsOnInstall() bool {
	return o.runsToCompletion() && (!o.hook().isHook() || o.hook().runsOn(installEvent))
}

// deletesItself reports whether the object is a Job that the cluster deletes once it has finished.
func (o *Object) deletesItself() bool {
	return o.is(jobKind) && Child(o.Content()["spec"], "ttlSecondsAfterFinished") != nil
}

// isExpiredJob reports whether a recorded object may be gone without having to be created again.
func (o *Object) isExpiredJob() bool { return o.Digest != "" && !o.MustRun && o.deletesItself() }

func hasCompleted(live *unstructured.Unstructured) bool {
	return condition(live, "Complete")["status"] == "True" || Child(live.Object["status"], "phase") == "Succeeded"
}

func hasFailed(live *unstructured.Unstructured) bool {
	return condition(live, "Failed")["status"] == "True" || Child(live.Object["status"], "phase") == "Failed"
}

// awaitsCompletion reports whether an apply goes on only once the object has completed.
func (s *Set) awaitsCompletion(o *Object) bool {
	return o.runsToCompletion() && (s.Wait || o.WaitFor != "")
}

// recordOutcome notes how a Job has ended, while it is still there to tell.
func (s *Set) recordOutcome(o *Object, live *unstructured.Unstructured) {
	if hasCompleted(live) {
		o.MustRun = false
	} else if hasFailed(live) && s.Wait {
		o.MustRun = true
	}
}

// reasonToRunAgain is empty unless the live Job or hook must make way for a new run.
func (s *Set) reasonToRunAgain(c change) string {
	const applied = corev1.LastAppliedConfigAnnotation
	switch {
	case s.awaitsCompletion(c.object) && hasFailed(c.live):
		return "it has failed, and must run again"
	case c.object.isDue && c.live.GetAnnotations()[applied] != c.wanted().GetAnnotations()[applied]:
		return "it is a hook that must run again"
	}
	return ""
}

// whyNotComplete takes nil for a Job that is gone.
func (s *Set) whyNotComplete(ctx context.Context, o *Object, e endpoint, live *unstructured.Unstructured) error {
	isGone := live == nil
	if isGone {
		live = e.lastState(ctx, o.resourceVersion)
	}
	switch {
	case live != nil && hasFailed(live):
		return fmt.Errorf("it has failed%s; the next apply runs it again", explanation(condition(live, "Failed")))
	case live != nil && hasCompleted(live):
	case isGone:
		return errors.New("it was deleted, and was not seen to complete; the next apply runs it again")
	case o.WaitFor == "" && isOnHold(live.Object["spec"]):
	case o.WaitFor == "" || whyNotTrue(live, o.WaitFor) != nil:
		return pending{errors.New("it has not completed" + s.cause(ctx, o, live))}
	}
	o.MustRun = false
	return nil
}

// lastState replays the changes since a resourceVersion, and returns the object as it was deleted, or nil.
// A short ttlSecondsAfterFinished can delete a Job between two polls.
func (e endpoint) lastState(ctx context.Context, since string) *unstructured.Unstructured {
	watcher, err := e.Watch(ctx, metav1.ListOptions{
		FieldSelector: "metadata.name=" + e.Name, ResourceVersion: since, TimeoutSeconds: new(int64(5)),
	})
	if err != nil {
		return nil
	}
	defer watcher.Stop()
	for event := range watcher.ResultChan() {
		if last, ok := event.Object.(*unstructured.Unstructured); ok && event.Type == watch.Deleted {
			return last
		}
	}
	return nil
}
