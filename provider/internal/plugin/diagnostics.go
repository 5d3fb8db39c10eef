package plugin

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"maps"
	"regexp"
	"slices"
	"strings"
	"sync"

	"github.com/hashicorp/terraform-plugin-framework/diag"

	"yamlsplit/internal/problem"
	"yamlsplit/internal/terraform"
	"yamlsplit/terraform-provider-yamlsplit/internal/cluster"
)

// mostListed bounds the errors of one step, and the lines of one warning.
const mostListed = 30

// listed returns the lines sorted, each once.
func listed(lines []string) string {
	slices.Sort(lines)
	return shortened(slices.Compact(lines), "\n")
}

func shortened(parts []string, separator string) string {
	if len(parts) > mostListed {
		parts = append(parts[:mostListed:mostListed], fmt.Sprintf("There are %d more.", len(parts)-mostListed))
	}
	return strings.Join(parts, separator)
}

var (
	flagsAsArguments = strings.NewReplacer("--kubernetes-version", "kubernetes_version")
	namesAFlag       = regexp.MustCompile(`(^| )--[a-z]{2}|(^|with )-[a-z]\b`)
)

// withoutFlags leaves out the parts of a hint that only the program's users can follow.
func withoutFlags(hint string) string {
	var parts []string
	for part := range strings.SplitSeq(flagsAsArguments.Replace(hint), "; ") {
		if choices := slices.DeleteFunc(strings.Split(part, ", or "), namesAFlag.MatchString); len(choices) > 0 {
			parts = append(parts, strings.Join(choices, ", or "))
		}
	}
	return strings.Join(parts, "; ")
}

// describe returns an error with its place, excerpt and remedy, if it has them.
func describe(err error) string {
	p, ok := errors.AsType[*problem.Problem](err)
	if !ok {
		return err.Error()
	}
	text := problem.Printable(p.Error())
	if p.Excerpt != (problem.Excerpt{}) {
		text += fmt.Sprintf("\n  %d | %s", p.Line, problem.Printable(p.Excerpt.Before+p.Excerpt.After))
	}
	if p.Source != "" {
		text += "\nTemplate: " + problem.Printable(p.Source)
	}
	hint := withoutFlags(p.Hint)
	if p.Rule == "secret-whitespace" {
		hint += ", or set trim_secrets = true"
	}
	if hint != "" {
		text += "\nHint: " + problem.Printable(hint)
	}
	return text
}

// addFindings joins the warnings, since Terraform would show only the first of several.
func addFindings(diags *diag.Diagnostics, findings []*problem.Problem) {
	bySeverity := map[problem.Severity][]string{}
	for _, p := range findings {
		named := *p
		if p.Key != "" && !strings.Contains(p.Message, p.Key) {
			named.Message = p.Key + ": " + named.Message
		}
		if p.Rule != "" {
			named.Message += " [" + p.Rule + "]"
		}
		bySeverity[p.Severity] = append(bySeverity[p.Severity], describe(&named))
	}
	if errs := bySeverity[problem.Error]; errs != nil {
		diags.AddError("The manifests have "+problem.Count(len(errs), "error"),
			shortened(errs, "\n\n")+"\n\ndisable_rules turns a rule off.")
	}
	if warnings := bySeverity[problem.Warning]; warnings != nil {
		diags.AddWarning("The manifests have "+problem.Count(len(warnings), "warning"), shortened(warnings, "\n\n"))
	}
}

func addFailures(diags *diag.Diagnostics, err error, redactor func() *terraform.Redactor) {
	redactor = sync.OnceValue(redactor)
	failures := cluster.Failures(err)
	for i, f := range failures {
		switch {
		case i == mostListed:
			diags.AddError(fmt.Sprintf("%d more objects failed", len(failures)-i), "")
			return
		case f.Object == nil:
			diags.AddError("Cannot go on", f.Err.Error())
		case errors.Is(f.Err, context.Canceled) && i > 0:
		default:
			place := cmp.Or(f.Object.Place, f.Object.Key)
			diags.AddError(problem.Printable(f.Object.Key)+" "+f.What,
				problem.Printable(place+": "+redactReason(f.Err, redactor)))
		}
	}
}

// redactReason leaves an error as it is if it holds only keys and field names.
func redactReason(err error, redactor func() *terraform.Redactor) string {
	if public, ok := errors.AsType[cluster.PublicError](err); ok {
		return string(public)
	}
	return redactor().Redact(cluster.Reason(err))
}

// addWarnings gives one warning for each topic.
func addWarnings(diags *diag.Diagnostics, warnings []cluster.Warning, redactor func() *terraform.Redactor) {
	redactor = sync.OnceValue(redactor)
	byTopic := map[cluster.Topic][]string{}
	for _, w := range warnings {
		if w.Topic.QuotesServer() {
			w.Text = redactor().Redact(w.Text)
		}
		byTopic[w.Topic] = append(byTopic[w.Topic], problem.Printable(w.Key+": "+w.Text))
	}
	for _, topic := range slices.Sorted(maps.Keys(byTopic)) {
		diags.AddWarning(string(topic), listed(byTopic[topic]))
	}
}

// hideNothing is for the errors of requests that send no manifest.
func hideNothing() *terraform.Redactor { return &terraform.Redactor{} }
