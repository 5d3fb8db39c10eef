package schema

import (
	"fmt"
	"slices"
	"strconv"
	"strings"

	"yamlsplit/internal/document"
)

// selectorMatchesTemplate checks the spec of a workload that has a LabelSelector.
func selectorMatchesTemplate(spec Value) {
	selector := spec.field("selector")
	if !selector.isSet() {
		return
	}
	labels := spec.field("template", "metadata", "labels").byKey()
	if !spec.has("template", "spec") || !matchLabels(selector.field("matchLabels"), labels) {
		return
	}
	for expression := range selector.field("matchExpressions").items() {
		label, exists := labels.get(expression.field("key").text())
		isListed := exists && slices.ContainsFunc(slices.Collect(expression.field("values").items()),
			func(v Value) bool { return string(v.Bytes()) == string(label.Bytes()) })
		holds := map[string]bool{"In": isListed, "NotIn": !isListed, "Exists": exists, "DoesNotExist": !exists}
		if !holds[expression.field("operator").text()] {
			expression.Report(Conflict, "the template's labels do not meet this part of the selector",
				"change one of the two")
			return
		}
	}
}

// matchLabels reports the first label of a selector that a template lacks, and whether there is none.
func matchLabels(wanted Value, labels keyIndex) bool {
	for key, v := range wanted.entries() {
		label, exists := labels.get(key)
		switch {
		case !exists:
			v.key().Report(Missing,
				fmt.Sprintf("the selector asks for the label %s, which the template lacks", v.Label()),
				"add it to the template's metadata.labels")
		case label.Text() != v.Text():
			v.Report(Conflict, fmt.Sprintf("the selector asks for %s to be %s, but the template's label on %s is %s",
				v.Label(), v.Show(), lineOf(label), label.Show()), "make the two equal")
		default:
			continue
		}
		return false
	}
	return true
}

// controllerSelector checks a ReplicationController, whose selector defaults to its template's labels.
func controllerSelector(spec Value) {
	labels := spec.field("template", "metadata", "labels").byKey()
	if spec.has("template") && len(labels) == 0 && !spec.has("selector") {
		spec.lacks("selector", "template.metadata.labels")
	}
	matchLabels(spec.field("selector"), labels)
}

// percentOrCount returns the number in "25%" or 25, or in the default.
func (v Value) percentOrCount() int {
	n, _ := strconv.Atoi(strings.TrimSuffix(v.text(), "%"))
	return n
}

func rolloutCanProceed(update Value) {
	if update.field("maxUnavailable").percentOrCount() == 0 && update.field("maxSurge").percentOrCount() == 0 {
		update.field("maxUnavailable").Report(Conflict,
			`"maxUnavailable" and "maxSurge" are both 0, so no pod could be replaced`, "raise one of the two")
	}
}

func surgeOrUnavailable(update Value) {
	surge := update.field("maxSurge")
	if surge.percentOrCount() != 0 && update.field("maxUnavailable").percentOrCount() != 0 {
		surge.Report(Conflict, `a DaemonSet's "maxSurge" needs "maxUnavailable" to be 0`, "set maxUnavailable: 0")
	}
}

func deadlineAfterReady(spec Value) {
	deadline, ready := spec.field("progressDeadlineSeconds"), spec.field("minReadySeconds")
	limit, _ := deadline.number()
	if seconds, _ := ready.number(); seconds < limit {
		return
	}
	at := deadline
	if !at.isSet() {
		at = ready
	}
	at.Report(Conflict, fmt.Sprintf(`"progressDeadlineSeconds" (%s) must be above "minReadySeconds" (%s)`,
		deadline.Show(), ready.Show()), "raise the deadline")
}

// scaleTarget applies the rule, new in 1.34, that the target names its API group.
func scaleTarget(target Value) {
	version := target.field("apiVersion")
	group, _, hasGroup := strings.Cut(version.text(), "/")
	switch {
	case target.before(34), hasGroup && group != "", target.field("kind").is("ReplicationController"):
	case version.isSet():
		version.Report(BadValue, version.Show()+" names no API group", `write it like "apps/v1"`)
	default:
		target.lacks("apiVersion")
	}
}

func scalingToZero(spec Value) {
	least := spec.field("minReplicas")
	if !least.is("0") {
		return
	}
	if spec.before(37) {
		least.Report(BadValue, `before Kubernetes 1.37, "minReplicas" must be at least 1`, "raise it")
		return
	}
	for metric := range spec.field("metrics").items() {
		if kind := metric.field("type"); kind.is("Object") || kind.is("External") {
			return
		}
	}
	least.Report(Conflict, `"minReplicas" can be 0 only with an Object or External metric`, "raise it to 1")
}

// scalingPolicies refuses an empty list. Only a list that is not written gets the default.
func scalingPolicies(rules Value) {
	if policies := rules.Get("policies"); policies.Kind() == document.Sequence && policies.Len() == 0 {
		rules.lacks("policies")
	}
}

func isOnDelete(v Value) bool { return v.object().Get("spec", "updateStrategy", "type").Is("OnDelete") }
