// Package gitops reads the objects of Flux and Argo CD as Deployment values, as their controllers' source reads them.
// It builds nothing: a Deployment says what to build, and package plan has that done.
package gitops

import (
	"cmp"
	"path/filepath"
	"slices"

	"yamlsplit/internal/document"
	"yamlsplit/internal/kube"
	"yamlsplit/internal/problem"
	"yamlsplit/internal/render"
	"yamlsplit/internal/render/helm"
	"yamlsplit/internal/render/kustomize"
	"yamlsplit/internal/unchecked"
)

// Deployment is what one Flux Kustomization, HelmRelease, source of an Application or ApplicationSet puts into a
// cluster. A kustomization or a chart that nothing here deploys is one too, with no Owner.
type Deployment struct {
	kube.Delivery
	Owner *Object
	// Source is where its files come from, and Folder is the one that it deploys, if that is here.
	Source Source
	Folder string
	// IsPinned is set if it takes files of this repository from another revision than the main branch.
	IsPinned bool
	// After names the deployments that it waits for, and Prunes is set if it deletes what it no longer has.
	After  []string
	Prunes bool

	// It has one of these, unless there is nothing to build here.
	Build *kustomize.Request
	Chart *helm.Release
	Files []string // that are applied as they stand
	Set   *ApplicationSet

	// Remote is set if its chart is in a Helm or OCI repository. It has a Chart only after UsePulled.
	Remote   *helm.Remote
	complete func(*helm.Chart)

	// Variables are substituted after Build. It is nil unless Flux does that.
	Variables *Variables
	// PostRenderers are applied after Chart, each to the output of the one before.
	PostRenderers []kustomize.Request

	Problems  []*problem.Problem
	Unchecked []unchecked.Item
	// Settings are the values that it takes from objects, and Reads are the files that it takes any from.
	Settings []document.Node
	Reads    []string

	// release tells a HelmRelease's release from another. If it changes, Flux uninstalls the old one.
	release string
	title   string
	// anchor is a file of the repository, from which its top is found.
	anchor string
}

// Object is an object that may deploy others, or that one of those refers to.
type Object struct {
	*kube.Object
	// By is the deployment that makes it. It is nil for an object as a file has it.
	By *Deployment
	// IsAssumed is set if it is made only in a cluster that is as the repository suggests.
	IsAssumed bool

	// values stand for the spec of a FluxInstance that the operator's chart would make.
	values document.Node
}

// The API groups.
const (
	fluxGroup   = "kustomize.toolkit.fluxcd.io"
	helmGroup   = "helm.toolkit.fluxcd.io"
	sourceGroup = "source.toolkit.fluxcd.io"
	argoGroup   = "argoproj.io"
)

// Clues are texts of which any deployer has one.
var Clues = []string{"toolkit.fluxcd.io/v", argoGroup + "/v", operatorGroup + "/v"}

// IsDeployer reports whether the object deploys others.
func (o *Object) IsDeployer() bool {
	return o.Is(fluxGroup, "Kustomization") || o.IsRelease() || o.Is(argoGroup, "Application") || o.IsSet() ||
		o.isInstance() || o.isResourceSet()
}

// IsRelease reports whether the object is a HelmRelease of Flux's.
func (o *Object) IsRelease() bool { return o.Is(helmGroup, "HelmRelease") }

// IsSet reports whether the object is an ApplicationSet.
func (o *Object) IsSet() bool { return o.Is(argoGroup, "ApplicationSet") }

// File returns the file of an object that no deployment made.
func (o *Object) File() string { return o.Document().File }

func (o *Object) spec() document.Node { return cmp.Or(o.values, o.Root.Get("spec")) }

// Cluster returns the one that the object is in. The objects in the files of one folder are taken to be in one.
func (o *Object) Cluster() string {
	if o.By != nil {
		return o.By.Cluster
	}
	return filepath.Dir(o.File())
}

func (o *Object) anchor() string {
	if o.By != nil {
		return o.By.anchor
	}
	return o.File()
}

// Title names the object for a message.
func (o *Object) Title() string {
	if o.Namespace == "" {
		return o.Kind + " " + o.Name
	}
	return o.Kind + " " + o.Namespace + "/" + o.Name
}

// OfKustomization returns the deployment of a kustomization that nothing here deploys.
func (r *Reader) OfKustomization(file string) *Deployment {
	folder := filepath.Dir(file)
	return &Deployment{
		Delivery: kube.Delivery{Cluster: folder}, Folder: folder, title: r.tree.Shown(folder), anchor: file,
		Build: &kustomize.Request{Folder: folder, OutsideFile: problem.Warning},
	}
}

// OfChart returns the deployment of a chart with its own defaults, or with the values of one of its tests.
func OfChart(release *helm.Release) *Deployment {
	folder := release.Chart.Folder
	return &Deployment{
		Delivery: kube.Delivery{Tool: kube.Helm, Cluster: release.Title, Method: kube.HelmApply},
		Folder:   folder, Chart: release, title: release.Title, anchor: filepath.Join(folder, "Chart.yaml"),
	}
}

func newDeployment(owner *Object, tool kube.Tool) *Deployment {
	return &Deployment{
		Delivery: kube.Delivery{Tool: tool, Cluster: owner.Cluster()}, Owner: owner,
		title: "the " + owner.Kind + " " + owner.Name, anchor: owner.anchor(),
	}
}

// Title names the deployment for a finding.
func (d *Deployment) Title() string { return d.title }

// Parent returns the deployment that makes this one's owner, or nil.
func (d *Deployment) Parent() *Deployment {
	if d.Owner == nil {
		return nil
	}
	return d.Owner.By
}

// EntryFile returns the kustomization, the Chart.yaml or the deployer's file with which the way to it begins.
func (d *Deployment) EntryFile() string { return d.anchor }

// Name tells the deployment from others in a list.
func (d *Deployment) Name() string {
	if d.Owner == nil {
		return d.title
	}
	if d.Source.Path == "" {
		return d.Owner.Title()
	}
	return d.Owner.Title() + " (" + d.Source.Path + ")"
}

func (d *Deployment) skip(reason unchecked.Reason, detail string) {
	d.Unchecked = append(d.Unchecked, unchecked.One(reason, d.Name(), detail))
}

// fail records an error that only the deployer's way of working causes.
func (d *Deployment) fail(n document.Node, rule, message, hint string) {
	p := cmp.Or(n, d.Owner.Root.FirstKey()).Problem(message, hint)
	d.Problems = append(d.Problems, p.Under(rule, problem.WhenDeployed))
}

// from returns the output that the deployment's settings stand in.
func (r *Reader) from(d *Deployment) (outputs []*render.Output) {
	for _, n := range d.Settings {
		if o := r.outputs.Of(n); o != nil && !slices.Contains(outputs, o) {
			outputs = append(outputs, o)
		}
	}
	return outputs
}

// take notes that the deployment depends on a value, if there is one.
func (d *Deployment) take(n document.Node) document.Node {
	if !n.IsNull() {
		d.Settings = append(d.Settings, n)
	}
	return n
}
