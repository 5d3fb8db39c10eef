package schema

import (
	"fmt"
	"strconv"
	"strings"
)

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
	selected, given := spec.field("selector", "matchLabels"), spec.field("template", "metadata", "labels")
	for _, labels := range []Value{selected, given} {
		for key, v := range labels.entries() {
			// A Job that was read from a cluster has the server's own labels, and can be applied to it again.
			switch strings.TrimPrefix(key, "batch.kubernetes.io/") {
			case "controller-uid":
				if !job.has("metadata", "uid") {
					v.key().Report(Conflict, "the server sets the label "+v.Label(), "delete it")
				}
			case "job-name":
				if !v.is(name.text()) {
					v.Report(Conflict, "the label "+v.Label()+" must be the Job's name",
						"delete it: the server sets it")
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
	isValid := IsSubdomain(name.text()) && len(name.Bytes()) <= 63 // or else that is the fault
	if !job.field("spec", "completionMode").is("Indexed") || count < 1 || !isValid {
		return
	}
	if host := fmt.Sprintf("%s-%.0f", name.text(), count-1); !IsLabel(host) {
		name.Report(BadName, fmt.Sprintf("an indexed Job's last pod would have the invalid host name %q", host),
			`shorten the name, and leave out "."`)
	}
}

// indexedCompletions allows for the default of 1 that a Job gets, if it sets no parallelism either.
func indexedCompletions(spec Value) {
	isDefaulted := spec.object().Name == "batch.v1.Job" && !spec.has("parallelism")
	if spec.field("completionMode").is("Indexed") && !spec.has("completions") && !isDefaulted {
		spec.lacksBecause(` when "completionMode" is Indexed`, "completions")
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
