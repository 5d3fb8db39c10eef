package check

import (
	"path/filepath"

	"yamlsplit/internal/kube"
	"yamlsplit/internal/plan"
)

// isSwitchedOff reports whether there is evidence that nothing applies a deployment.
func (r *run) isSwitchedOff(result *plan.Result) bool {
	f, top := &finding{by: result}, result.Top()
	return result.IsTest || top.IsOverridden || isUnlisted(r, f) && !r.mayBeAppliedByHand(top) ||
		isBesideBootstrap(r, f) || isCommentedOut(r, f) || isInComponent(r, f)
}

// mayBeAppliedByHand takes a deployer that is in no list, as Argo CD's first Application often is. That one leads to
// other deployers, or else lies in a folder that no other deploys.
func (r *run) mayBeAppliedByHand(top *plan.Result) bool {
	if r.reach == nil {
		r.reach = reachOf(r.plan)
	}
	return top.Tool == kube.ArgoCD && (r.reach.isAbove[top] || !r.reach.isDeployed[filepath.Dir(top.EntryFile())])
}

// reach says where a plan's deployers lead.
type reach struct {
	isAbove map[*plan.Result]bool
	// isDeployed has the folders that a deployer from another folder takes.
	isDeployed map[string]bool
}

func reachOf(p *plan.Plan) *reach {
	found := &reach{map[*plan.Result]bool{}, map[string]bool{}}
	for _, results := range [][]*plan.Result{p.Results, p.Others} {
		for _, result := range results {
			found.isAbove[result.Above] = true
			if result.Owner != nil && filepath.Dir(result.EntryFile()) != result.Folder {
				found.isDeployed[result.Folder] = true
			}
		}
	}
	return found
}
