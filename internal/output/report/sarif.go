package report

import (
	"cmp"
	"fmt"
	"io"
	"net/url"
	"path/filepath"
	"slices"
	"strings"

	"yamlsplit/internal/problem"
)

// These types are the part of SARIF 2.1.0 that is used.
type (
	sarifLog struct {
		Schema  string     `json:"$schema"`
		Version string     `json:"version"`
		Runs    []sarifRun `json:"runs"`
	}
	sarifRun struct {
		Tool struct {
			Driver struct {
				Name    string      `json:"name"`
				Version string      `json:"version"`
				Rules   []sarifRule `json:"rules"`
			} `json:"driver"`
		} `json:"tool"`
		ColumnKind  string            `json:"columnKind"`
		Results     []sarifResult     `json:"results"`
		Invocations []sarifInvocation `json:"invocations,omitempty"`
	}
	sarifInvocation struct {
		Successful    bool                `json:"executionSuccessful"`
		Notifications []sarifNotification `json:"toolExecutionNotifications"`
	}
	sarifNotification struct {
		Level   problem.Severity `json:"level"`
		Message sarifText        `json:"message"`
	}
	sarifRule struct {
		ID               string    `json:"id"`
		ShortDescription sarifText `json:"shortDescription"`
		FullDescription  sarifText `json:"fullDescription"`
		Help             sarifText `json:"help"`
	}
	sarifResult struct {
		RuleID    string           `json:"ruleId"`
		Level     problem.Severity `json:"level"`
		Message   sarifText        `json:"message"`
		Locations [1]struct {
			Physical sarifLocation `json:"physicalLocation"`
		} `json:"locations"`
	}
	sarifLocation struct {
		Artifact struct {
			URI string `json:"uri"`
		} `json:"artifactLocation"`
		Region struct {
			Line   int `json:"startLine,omitempty"`
			Column int `json:"startColumn,omitempty"`
		} `json:"region"`
	}
	sarifText struct {
		Text string `json:"text"`
	}
)

// Rule describes a rule to the reader of a report.
type Rule struct {
	Name, Summary, Help string
}

// mostSARIFResults is GitHub's limit for a run. It refuses a whole log that has more.
const mostSARIFResults = 25_000

// SARIFOmission says how many findings a SARIF log leaves out, or returns "" if it has them all.
func (r *Report) SARIFOmission() string {
	if len(r.findings) <= mostSARIFResults {
		return ""
	}
	return fmt.Sprintf("the SARIF log leaves out %s, since GitHub takes at most 25,000; --format json has them all",
		problem.Count(len(r.findings)-mostSARIFResults, "finding"))
}

// sarif writes a SARIF 2.1.0 log. What was not checked becomes the notifications of its run.
func (r *Report) sarif(w io.Writer) error {
	// In a SARIF message, a single brace begins a placeholder and "[text](target)" is a link.
	literal := strings.NewReplacer("{", "{{", "}", "}}", "](", "] (")
	run, findings := sarifRun{ColumnKind: "unicodeCodePoints"}, r.findings
	var notifications []sarifNotification
	for _, line := range r.uncheckedLines() {
		notifications = append(notifications,
			sarifNotification{"note", sarifText{literal.Replace(problem.Printable(line))}})
	}
	if omission := r.SARIFOmission(); omission != "" {
		notifications = append(notifications, sarifNotification{problem.Warning, sarifText{omission}})
		errorsFirst := func(a, b *problem.Problem) int { return cmp.Compare(a.Severity, b.Severity) }
		findings = slices.SortedStableFunc(slices.Values(findings), errorsFirst)[:mostSARIFResults]
	}
	if notifications != nil {
		run.Invocations = []sarifInvocation{{true, notifications}}
	}
	run.Results = make([]sarifResult, len(findings))
	driver := &run.Tool.Driver
	driver.Name, driver.Version = "yamlsplit", r.Version
	for _, rule := range r.Rules {
		driver.Rules = append(driver.Rules, sarifRule{
			ID:               rule.Name,
			ShortDescription: sarifText{rule.Summary},
			FullDescription:  sarifText{rule.Summary + ". " + rule.Help},
			Help:             sarifText{rule.Help},
		})
	}
	for i, p := range findings {
		message := sarifText{literal.Replace(fullMessage(p))}
		run.Results[i] = sarifResult{RuleID: p.Rule, Level: p.Severity, Message: message}
		at := &run.Results[i].Locations[0].Physical
		at.Artifact.URI = fileURI(p.File)
		at.Region.Line, at.Region.Column = p.Line, p.Column
	}
	return writeIndented(w, sarifLog{
		Schema:  "https://docs.oasis-open.org/sarif/sarif/v2.1.0/errata01/os/schemas/sarif-schema-2.1.0.json",
		Version: "2.1.0",
		Runs:    []sarifRun{run},
	})
}

func fileURI(name string) string {
	uri := url.URL{Path: slashPath(name)}
	if filepath.IsAbs(name) {
		uri.Scheme = "file"
		uri.Path = "/" + strings.TrimPrefix(uri.Path, "/")
	}
	return uri.String()
}
