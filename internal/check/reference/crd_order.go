package reference

import (
	"fmt"
	"slices"
	"strings"

	"yamlsplit/internal/document"
	"yamlsplit/internal/kube"
	"yamlsplit/internal/problem"
)

// This file finds the custom resources that are applied before their CRD can be there.

// chartGroups has the API group whose CRDs each well-known chart installs.
var chartGroups = map[string]string{
	"cert-manager": certs, "external-secrets": secrets, "volsync": volsync,
	"kube-prometheus-stack": "monitoring.coreos.com", "prometheus-operator-crds": "monitoring.coreos.com",
	"cloudnative-pg": "postgresql.cnpg.io", "grafana-operator": "grafana.integreatly.org", "keda": "keda.sh",
	"kyverno": "kyverno.io", "longhorn": "longhorn.io", "metallb": "metallb.io", "rook-ceph": "ceph.rook.io",
	"sealed-secrets": "bitnami.com", "strimzi-kafka-operator": "kafka.strimzi.io", "velero": "velero.io",
}

func (f *Facts) readDefinition(o *kube.Object) {
	switch {
	case o.IsCRD():
		f.defines = o.Root.Get("spec", "names", "kind").Text() + "." + o.Root.Get("spec", "group").Text()
	case !f.in.isDeployed() || !o.IsCustom():
	case f.in.Tool == kube.Flux, f.in.Tool == kube.ArgoCD && !f.in.expectsMissingCRD(o):
		f.kindAt = new(o.Root.Get("kind").Site())
	}
}

// expectsMissingCRD reports whether Argo CD is told to go on with an object whose CRD is not there.
func (d *Deployment) expectsMissingCRD(o *kube.Object) bool {
	const option = "SkipDryRunOnMissingResource=true"
	found := strings.Contains(o.Root.Get("metadata", "annotations", "argocd.argoproj.io/sync-options").Text(), option)
	if d.Deployer != nil {
		each(d.Deployer.Root, "spec.syncPolicy.syncOptions", func(n document.Node) { found = found || n.Is(option) })
	}
	return found
}

// crdSources knows the deployments that install each CRD.
type crdSources struct {
	// These are by cluster, with a "Kind.group" or only a group for a kind.
	byKind, byGroup map[clusterName][]*Deployment
	// ofAny has, by cluster, those that are named for CRDs and were not rendered.
	ofAny     map[string][]*Deployment
	isDefined map[string]bool
}

func findCRDSources(all []*Facts, gaps []Gap) crdSources {
	s := crdSources{
		map[clusterName][]*Deployment{}, map[clusterName][]*Deployment{}, map[string][]*Deployment{}, map[string]bool{},
	}
	for _, f := range all {
		if key := (clusterName{f.in.Cluster, name{kind: f.defines}}); f.defines != "" {
			s.byKind[key] = append(s.byKind[key], f.in)
			s.isDefined[f.defines] = true
		}
	}
	for _, gap := range gaps {
		for _, chart := range gap.Charts {
			if key := (clusterName{gap.Cluster, name{kind: chartGroups[chart]}}); key.kind != "" {
				s.byGroup[key] = append(s.byGroup[key], gap.Of)
			}
		}
		if slices.ContainsFunc(gap.Names, func(name string) bool { return strings.Contains(name, "crd") }) {
			s.ofAny[gap.Cluster] = append(s.ofAny[gap.Cluster], gap.Of)
		}
	}
	return s
}

// of returns nil if it is not known where the CRD comes from. One in a file that nothing deploys is applied by hand.
func (s crdSources) of(f *Facts) []*Deployment {
	if s.isDefined[f.GroupKind()] {
		return s.byKind[clusterName{f.in.Cluster, name{kind: f.GroupKind()}}]
	}
	if charts := s.byGroup[clusterName{f.in.Cluster, name{kind: f.Group}}]; charts != nil {
		return slices.Concat(charts, s.ofAny[f.in.Cluster])
	}
	return nil
}

// resourcesBeforeTheirCRD gives one finding for each kind of a deployment. Flux and Argo CD try all of its objects
// before they apply any, and so never come to what waits for it.
func resourcesBeforeTheirCRD(all []*Facts, gaps []Gap) (findings []*problem.Problem) {
	sources := findCRDSources(all, gaps)
	isJudged := map[deployedName]bool{}
	for _, f := range all {
		if f.kindAt == nil || f.in.IsOff || isJudged[deployedName{f.in, name{kind: f.GroupKind()}}] {
			continue
		}
		isJudged[deployedName{f.in, name{kind: f.GroupKind()}}] = true
		isInTime := func(d *Deployment) bool {
			if f.in.Tool == kube.ArgoCD {
				return !f.in.WaitsForApplications || !isInLaterWave(d, f.in)
			}
			return !d.waitsFor(f.in)
		}
		if from := sources.of(f); from != nil && !slices.ContainsFunc(from, isInTime) {
			findings = append(findings, crdComesLater(f))
		}
	}
	return findings
}

func crdComesLater(f *Facts) *problem.Problem {
	when := "a deployment that waits for this one"
	hint := "Flux would fail in a new cluster; move this object to a Kustomization that depends on that deployment"
	if f.in.Tool == kube.ArgoCD {
		when = "an Application of a later sync wave"
		hint = "the sync would fail in a new cluster; install the CRD in an earlier wave, or this object in a later one"
	}
	message := fmt.Sprintf("the CRD of %s comes with %s", problem.Quote(f.Kind), when)
	return f.kindAt.Warning(f.Key, message, hint).Under(Order, 0)
}

// isInLaterWave compares the waves of the two deployers, of one Application, that lead to each deployment.
func isInLaterWave(d, other *Deployment) bool {
	for a := d; a.Parent != nil; a = a.Parent {
		for b := other; b.Parent != nil; b = b.Parent {
			if a.Parent == b.Parent {
				return a.Parent.Tool == kube.ArgoCD && a.Deployer != nil && b.Deployer != nil &&
					stageOf(b.Deployer, kube.ArgoCD).isBefore(stageOf(a.Deployer, kube.ArgoCD))
			}
		}
	}
	return false
}

// waitsFor reports whether another deployment must have been applied before this one begins.
// It looks at the nearest ones only, which keeps the work linear.
func (d *Deployment) waitsFor(other *Deployment) bool {
	const most = 100
	found := []*Deployment{d}
	for i := 0; i < len(found) && len(found) < most; i++ {
		for _, earlier := range append(slices.Clip(found[i].After), found[i].Parent) {
			if earlier != nil && !slices.Contains(found, earlier) {
				found = append(found, earlier)
			}
		}
	}
	return slices.Contains(found[1:], other)
}
