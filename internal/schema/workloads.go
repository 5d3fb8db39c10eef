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
	if !spec.has("template") || !matchLabels(selector.field("matchLabels"), labels) {
		return
	}
	for expression := range selector.field("matchExpressions").items() {
		label, exists := labels[expression.field("key").text()]
		isListed := exists && slices.ContainsFunc(slices.Collect(expression.field("values").items()),
			func(v Value) bool { return string(v.Bytes()) == string(label.Bytes()) })
		holds := map[string]bool{"In": isListed, "NotIn": !isListed, "Exists": exists, "DoesNotExist": !exists}
		if !holds[expression.field("operator").text()] {
			expression.Report(Conflict, "the template's labels do not meet this part of the selector", "change one of the two")
			return
		}
	}
}

// matchLabels reports the first label of a selector that a template lacks, and whether there is none.
func matchLabels(wanted Value, labels map[string]Value) bool {
	for key, v := range wanted.entries() {
		label, exists := labels[key]
		switch {
		case !exists:
			v.key().Report(Missing, fmt.Sprintf("the selector asks for the label %s, which the template lacks", v.Label()),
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
	if surge := update.field("maxSurge"); surge.percentOrCount() != 0 && update.field("maxUnavailable").percentOrCount() != 0 {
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

// jobSelector checks a Job. Unless its selector is manual, the server writes it and labels the pods to match.
func jobSelector(job Value) {
	spec := job.field("spec")
	if spec.field("manualSelector").is("true") {
		if !spec.has("selector") {
			spec.lacksBecause(` when "manualSelector" is true`, "selector")
		}
		selectorMatchesTemplate(spec)
		return
	}
	name := job.field("metadata", "name")
	for _, labels := range []Value{spec.field("selector", "matchLabels"), spec.field("template", "metadata", "labels")} {
		for key, v := range labels.entries() {
			// A Job that was read from a cluster has the server's own labels, and can be applied to it again.
			switch strings.TrimPrefix(key, "batch.kubernetes.io/") {
			case "controller-uid":
				if !job.has("metadata", "uid") {
					v.key().Report(Conflict, "the server sets the label "+v.Label(), "delete it")
				}
			case "job-name":
				if !v.is(name.text()) {
					v.Report(Conflict, "the label "+v.Label()+" must be the Job's name", "delete it: the server sets it")
				}
			default:
				if labels.Above.Is("matchLabels") {
					spec.field("selector").key().Report(Conflict, "the server writes a Job's selector",
						"delete it, or set manualSelector: true")
					return
				}
			}
		}
	}
}

func indexedJobName(job Value) {
	name, completions := job.field("metadata", "name"), job.field("spec", "completions")
	count, _ := completions.number()
	if !job.field("spec", "completionMode").is("Indexed") || count < 1 || !IsSubdomain(name.text()) || len(name.Bytes()) > 63 {
		return
	}
	if host := fmt.Sprintf("%s-%.0f", name.text(), count-1); !IsLabel(host) {
		name.Report(BadName, fmt.Sprintf("an indexed Job's last pod would have the invalid host name %q", host),
			`shorten the name, and leave out "."`)
	}
}

func failureRules(spec Value) {
	rules := spec.field("podFailurePolicy", "rules")
	if !rules.isSet() {
		return
	}
	containers := spec.field("template", "spec").containersByName()
	hasIndexLimit := spec.has("backoffLimitPerIndex")
	for rule := range rules.items() {
		if action := rule.field("action"); action.is("FailIndex") && !hasIndexLimit {
			action.Report(Missing, `FailIndex needs "backoffLimitPerIndex"`, "add it to the Job's spec")
		}
		if name := rule.field("onExitCodes", "containerName"); name.isSet() && !containers[name.text()].isSet() {
			refersToNothing(name, "container", containers, "name one of the template's containers")
		}
	}
}

func exitCodes(requirement Value) {
	var last Value
	isIn := requirement.field("operator").is("In")
	for code := range requirement.field("values").items() {
		if isIn && code.percentOrCount() == 0 {
			code.Report(BadValue, "0 is no failure, so In cannot list it", "delete it")
		} else if last.isSet() && last.percentOrCount() > code.percentOrCount() {
			code.Report(Conflict, "the exit codes must be in rising order", "sort them")
			return
		}
		last = code
	}
}

func successRules(spec Value) {
	completions := spec.field("completions")
	for rule := range spec.field("successPolicy", "rules").items() {
		indexes, count := rule.field("succeededIndexes"), rule.field("succeededCount")
		total, ok := countIndexes(indexes.text(), completions.percentOrCount())
		switch {
		case !completions.isSet():
		case !ok:
			indexes.Report(BadValue, indexes.Show()+" is not a valid list of indexes",
				`write rising numbers and ranges below "completions", like "0,2-4"`)
		case indexes.isSet() && count.percentOrCount() > total:
			count.Report(Conflict, `"succeededCount" is above the number of "succeededIndexes"`, "lower it")
		default:
			count.checkAtMost(completions)
		}
	}
}

// countIndexes reads a list such as "0,2-4".
func countIndexes(list string, limit int) (total int, ok bool) {
	if list == "" {
		return 0, true
	}
	next := 0
	for span := range strings.SplitSeq(list, ",") {
		from, to, isRange := strings.Cut(span, "-")
		first, err := strconv.Atoi(from)
		last := first
		if isRange && err == nil {
			last, err = strconv.Atoi(to)
		}
		if err != nil || first < next || last >= limit || isRange && last <= first {
			return 0, false
		}
		total += last - first + 1
		next = last + 1
	}
	return total, true
}

// scaleTarget applies the rule, new in 1.34, that the target names its API group.
func scaleTarget(target Value) {
	version := target.field("apiVersion")
	group, _, hasGroup := strings.Cut(version.text(), "/")
	switch {
	case target.before(34):
	case strings.Count(version.text(), "/") > 1:
		version.Report(BadValue, version.Show()+" is not a valid apiVersion", `write it like "apps/v1"`)
	case hasGroup && group != "", target.field("kind").is("ReplicationController"):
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

// daemonRollout checks a DaemonSet's "rollingUpdate", which the server overlooks under OnDelete.
func daemonRollout(strategy Value) {
	if update := strategy.field("rollingUpdate"); update.isSet() && !strategy.field("type").is("OnDelete") {
		checked := *update.Type
		checked.unchecked = false
		for _, f := range update.Try(&checked) {
			if f.Class != WrongType && f.Class != UnknownField { // the walk has found those
				strategy.Add(f)
			}
		}
	}
}

// indexedCompletions allows for the default of 1 that a Job gets, if it sets no parallelism either.
func indexedCompletions(spec Value) {
	isDefaulted := spec.object().Name == "batch.v1.Job" && !spec.has("parallelism")
	if spec.field("completionMode").is("Indexed") && !spec.has("completions") && !isDefaulted {
		spec.lacksBecause(` when "completionMode" is Indexed`, "completions")
	}
}

// scalingPolicies refuses an empty list. Only a list that is not written gets the default.
func scalingPolicies(rules Value) {
	if policies := rules.Get("policies"); policies.Kind() == document.Sequence && policies.Len() == 0 {
		rules.lacks("policies")
	}
}
