package schema

import "slices"

// allowGeneratedSelector leaves out the selector and the labels that the server made for a Job.
func allowGeneratedSelector(spec change) {
	if spec.old.get("manualSelector").value() == "true" {
		return
	}
	spec.field("template", "metadata", "labels").allow(
		"job-name", "controller-uid", "batch.kubernetes.io/job-name", "batch.kubernetes.io/controller-uid")
	labels := spec.new.get("selector", "matchLabels")
	mayBeGenerated := labels.get("controller-uid") != nil || labels.get("batch.kubernetes.io/controller-uid") != nil
	if spec.new.get("manualSelector").value() != "true" || mayBeGenerated {
		spec.allow("selector")
	}
}

func sameCompletions(spec change) {
	const elasticFrom = 27
	completions := spec.field("completions")
	switch {
	case spec.new.get("completionMode").value() != "Indexed" || spec.release < elasticFrom:
		completions.forbidChanges()
	case !completions.isInBoth() || completions.isUnknown() || completions.old.equals(completions.new):
	case completions.new.text != spec.new.get("parallelism").value():
		completions.refuseWithHint(`can be changed only together with "parallelism"`, "give both the same value")
	}
}

// isSuspended cannot tell whether the Job ran before it was suspended, and assumes that it did not.
func isSuspended(jobSpec *stored) bool { return jobSpec.get("suspend").value() == "true" }

func allowSchedulingIfSuspended(spec change) {
	if !isSuspended(spec.old) {
		return
	}
	spec.field("template", "metadata").allow("labels", "annotations")
	pod := spec.field("template", "spec")
	pod.allow("nodeSelector", "tolerations", "schedulingGates")
	allowNodeAffinity(pod)
}

func allowNodeAffinity(podSpec change) {
	podSpec.field("affinity").allow("nodeAffinity")
	for _, spec := range []*stored{podSpec.old, podSpec.new} {
		if len(spec.get("affinity").entries()) == 0 {
			spec.remove("affinity")
		}
	}
}

func allowResourcesIfSuspended(spec change) {
	if !isSuspended(spec.old) {
		return
	}
	pod := spec.field("template", "spec")
	for _, container := range slices.Concat(pod.field("containers").items(), pod.field("initContainers").items()) {
		container.allow("resources")
	}
}
