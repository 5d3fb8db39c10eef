package plugin

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"regexp"
	"slices"
	"strings"
	"sync"

	"github.com/hashicorp/terraform-plugin-framework/diag"
	apierrors "k8s.io/apimachinery/pkg/api/errors"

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
	failures := cluster.Failures(err)
	for i, f := range failures {
		switch {
		case i == mostListed:
			diags.AddError(fmt.Sprintf("%d more objects failed", len(failures)-i), "")
			return
		case f.Object == nil:
			diags.AddError("Cannot apply the manifests", f.Err.Error())
		case errors.Is(f.Err, context.Canceled) && i > 0:
		default:
			place := cmp.Or(f.Object.Place, f.Object.Key)
			diags.AddError(problem.Printable(f.Object.Key)+" "+f.What,
				problem.Printable(place+": "+redactor().Redact(reason(f.Err))))
		}
	}
}

// dumpedValue is a whole object or a large part of one, which the server prints with its old values.
var dumpedValue = regexp.MustCompile(`(?s)Invalid value: (?:"?(?:\{|\[|map\[|[\w.]+\{).*[}\]]"?|"[^"]{200,}"): `)

// reason returns an error on one line, without what the server quotes at length.
func reason(err error) string {
	lines := strings.Split(strings.ReplaceAll(err.Error(), context.Canceled.Error(), "Terraform was interrupted"), "\n")
	if refusal, ok := errors.AsType[*apierrors.StatusError](err); ok {
		lines = causes(refusal)
	}
	return strings.Join(lines, "; ")
}

func causes(refusal *apierrors.StatusError) (lines []string) {
	messages := []string{refusal.Error()}
	details := refusal.ErrStatus.Details
	if details != nil && len(details.Causes) > 0 && details.Causes[0].Field != "" {
		messages = nil
		for _, cause := range details.Causes {
			message, _, _ := strings.Cut(cause.Message, "\n") // the rest is a diff against the old values
			messages = append(messages, cause.Field+": "+message)
		}
	}
	for _, message := range messages {
		lines = append(lines, dumpedValue.ReplaceAllString(message, ""))
	}
	return lines
}

// notes are what a set has to say, other than its failures.
type notes struct {
	lock            sync.Mutex
	warnings, letGo []note
}

type note struct{ key, text string }

func collectNotes(set *cluster.Set) *notes {
	n := &notes{}
	addTo := func(list *[]note) func(*cluster.Object, string) {
		return func(o *cluster.Object, text string) {
			n.lock.Lock()
			defer n.lock.Unlock()
			*list = append(*list, note{o.Key, text})
		}
	}
	set.Warn = addTo(&n.warnings)
	set.LetGo = addTo(&n.letGo)
	return n
}

func (n *notes) report(diags *diag.Diagnostics, redactor func() *terraform.Redactor) {
	var warnings, letGo []string
	for _, each := range n.warnings {
		warnings = append(warnings, problem.Printable(each.key+": "+redactor().Redact(each.text)))
	}
	for _, each := range n.letGo {
		letGo = append(letGo, problem.Printable(each.key+": "+each.text))
	}
	if warnings != nil {
		diags.AddWarning("The server gave warnings", listed(warnings))
	}
	if letGo != nil {
		diags.AddWarning("Objects were left in the cluster, and are no longer managed", listed(letGo))
	}
}
