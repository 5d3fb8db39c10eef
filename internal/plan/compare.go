package plan

import (
	"maps"
	"slices"

	"yamlsplit/internal/gitops"
	"yamlsplit/internal/problem"
	"yamlsplit/internal/render/helm"
)

// compareDeployments finds the faults that show only beside the other deployments, wanted or not.
func (p *planner) compareDeployments() {
	var deployments []*gitops.Deployment
	var renderings []*helm.Rendering
	byCluster := map[string][]*Result{}
	for _, r := range p.Results {
		deployments = append(deployments, r.Deployment)
		renderings = append(renderings, r.renderings...)
		if r.Variables != nil {
			byCluster[r.Cluster] = append(byCluster[r.Cluster], r)
		}
	}
	for _, results := range byCluster {
		findUnsubstituted(results)
	}
	p.HasInstaller = len(byCluster) > 0 && p.hasInstaller()
	p.Problems = slices.Concat(p.Problems, gitops.DependencyCycles(deployments), gitops.Rivals(deployments),
		helm.UnreadValues(renderings))
}

// findUnsubstituted takes one cluster's Flux Kustomizations. If most that have variables leave them, something else
// substitutes those.
func findUnsubstituted(results []*Result) {
	isDefined := map[string]bool{}
	substituting := 0
	for _, r := range results {
		for name := range r.Variables.Values {
			isDefined[name] = true
		}
		if r.Variables.IsOpen && len(r.Outputs) > 0 {
			maps.Copy(isDefined, gitops.VariablesLeftIn(r.Outputs[0]))
		}
		if len(r.Variables.Values) > 0 || r.Variables.IsOpen {
			substituting++
		}
	}
	found := map[*Result][]*problem.Problem{}
	for _, r := range results {
		if len(r.Outputs) == 0 || r.Above != nil && r.Above.LacksChanges {
			continue
		}
		if warnings := r.Variables.Unsubstituted(r.Outputs[0], isDefined); warnings != nil {
			found[r] = warnings
		}
	}
	for r, warnings := range found {
		if len(found) <= substituting {
			r.Problems = append(r.Problems, warnings...)
		}
	}
}
