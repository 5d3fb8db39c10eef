package main

import (
	"strings"

	"yamlsplit/internal/check"
	"yamlsplit/internal/check/rule"
	"yamlsplit/internal/output/report"
	"yamlsplit/internal/problem"
)

// report writes the findings to stdout, and ends with what was and was not checked on stderr.
func (c *checker) report(result check.Result) error {
	r := report.New(result.Findings)
	r.Unchecked = result.Unchecked
	r.ListsUnchecked = c.showSkipped
	r.IsStrict = c.strict
	r.Version = version()
	for _, each := range rule.All() {
		r.Rules = append(r.Rules, report.Rule{Name: each.Name, Summary: each.Summary, Help: each.Help})
	}
	if c.showDeployments {
		for _, d := range result.Deployments {
			r.Deployments = append(r.Deployments, describeDeployment(d))
		}
	}
	if omission := r.SARIFOmission(); omission != "" && c.format == "sarif" {
		c.console.Say(omission)
	}
	verdict := "no problems in "
	if c.base != "" {
		verdict = "no new problems in "
	}
	if len(result.Findings) == 0 && c.format == "text" {
		c.console.Say(verdict + describeChecked(result))
	}
	if err := r.Write(c.stdout, c.format, c.stdoutStyle); err != nil {
		return err
	}
	if result.OldFindings > 0 {
		c.console.Say("not shown: " + problem.Count(result.OldFindings, "finding") + " that the base has too")
	}
	for _, line := range r.Summary() {
		c.console.Say(line)
	}
	return nil
}

func describeChecked(result check.Result) string {
	built := map[string]int{}
	for _, d := range result.Deployments {
		if d.IsChecked {
			built[d.Builder]++
		}
	}
	counts := []string{problem.Count(result.Documents, "document")}
	if built["kustomize"] > 0 {
		counts = append(counts, problem.Count(built["kustomize"], "build"))
	}
	if built["helm"] > 0 {
		counts = append(counts, problem.Count(built["helm"], "rendered chart"))
	}
	last := len(counts) - 1
	if last == 0 {
		return counts[0]
	}
	return strings.Join(counts[:last], ", ") + " and " + counts[last]
}

func describeDeployment(d check.Deployment) report.Deployment {
	described := report.Deployment{
		Name: d.Name, Status: "checked", Tool: string(d.Tool), Builder: d.Builder, Folder: d.Folder, Parent: d.Parent,
		Cluster: d.Cluster, Namespace: d.Namespace, Apply: string(d.Method), After: d.After, Prunes: d.Prunes,
		Unchecked: d.Unchecked,
	}
	switch {
	case !d.IsChecked:
		described.Status = "not checked"
	case len(d.Unchecked) > 0:
		described.Status = "partly checked"
	}
	return described
}
