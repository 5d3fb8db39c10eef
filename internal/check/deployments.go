package check

import (
	"path"
	"path/filepath"
	"slices"

	"yamlsplit/internal/check/reference"
	"yamlsplit/internal/kube"
	"yamlsplit/internal/plan"
	"yamlsplit/internal/unchecked"
)

// This file tells the rules how the deployments stand to each other, and which were not built in full.

func (r *run) linkDeployments() map[*plan.Result]*reference.Deployment {
	type title struct{ cluster, text string }
	linked := map[*plan.Result]*reference.Deployment{}
	byTitle := map[title][]*reference.Deployment{}
	isHelmfile := func(item unchecked.Item) bool { return item.Reason == unchecked.Helmfile }
	hasHelmfile := slices.ContainsFunc(r.plan.Unchecked, isHelmfile)
	hasDeployers := slices.ContainsFunc(slices.Concat(r.plan.Results, r.plan.Others), func(result *plan.Result) bool {
		return result.Owner != nil && !r.isSwitchedOff(result)
	})
	for _, result := range r.plan.Results {
		d := &reference.Deployment{Delivery: result.Delivery, IsPartial: !r.plan.IsWhole, Folders: map[string]bool{}}
		for file := range result.Uses {
			d.ReadsPrivate = d.ReadsPrivate || r.Tree.IsPrivate(file)
			d.Folders[filepath.Dir(r.nameOf(file))] = true
		}
		d.LacksTemplates = result.LacksTemplates
		d.IsOff = hasDeployers && r.isSwitchedOff(result)
		d.WaitsForApplications = result.Tool == kube.ArgoCD && r.plan.WaitsForApplications()
		linked[result] = d
		if result.Owner != nil {
			d.Deployer = result.Owner.Object
			key := title{result.Owner.Cluster(), result.Owner.Title()}
			byTitle[key] = append(byTitle[key], d)
		}
		if gap, isGap := gapOf(result); isGap {
			d.IsPartial = true
			gap.Of = d
			if hasHelmfile || r.plan.HasInstaller { // those may install the CRDs first
				gap.Charts = nil
			}
			r.Cluster.Gaps = append(r.Cluster.Gaps, gap)
		}
	}
	for result, d := range linked {
		d.Parent = linked[result.Above]
		for _, name := range result.After {
			d.After = append(d.After, byTitle[title{result.Owner.Cluster(), name}]...)
		}
	}
	return linked
}

func gapOf(result *plan.Result) (gap reference.Gap, isGap bool) {
	gap = reference.Gap{Cluster: result.Cluster, Namespace: result.Namespace}
	mayDeploy := []unchecked.Reason{
		unchecked.OtherRepository, unchecked.UnknownPath, unchecked.ResourceSet, unchecked.ClusterGenerator,
		unchecked.FailedBuild, unchecked.IgnorePath,
	}
	for _, item := range result.Unchecked {
		isGap = isGap || item.Reason != unchecked.RemoteSchema
		gap.MayMakeAny = gap.MayMakeAny || item.Reason == unchecked.ResourceSet
		gap.MayDeploy = gap.MayDeploy || result.Tool != kube.FluxHelm && slices.Contains(mayDeploy, item.Reason)
	}
	if result.Owner != nil {
		gap.Names = []string{
			result.Owner.Name, path.Base(result.Source.Path), result.Owner.Root.Get("spec", "releaseName").Text(),
		}
	}
	charts, releases := result.RemoteCharts()
	gap.Charts = charts
	gap.Names = slices.Concat(gap.Names, charts, releases)
	return gap, isGap
}
