package terraform

import (
	"yamlsplit/internal/document"
	"yamlsplit/internal/kube"
	"yamlsplit/internal/pipeline"
	"yamlsplit/internal/problem"
)

// Groups are the objects of a --format terraform file, each group sorted by key.
// The groups are applied in the order of these fields.
type Groups struct {
	First   []*Entry // Namespaces and CRDs
	Secrets []*Entry
	Main    []*Entry
	Custom  []*Entry // resources whose CRD is in First
}

// Groups converts the input for the module. It refuses what Terraform cannot apply.
func (t Options) Groups(in *pipeline.Options) (Groups, error) {
	var crds definitions
	results, err := collect(in, func(o *kube.Object) (*Entry, int, error) {
		if t.leavesOut(o) {
			return nil, 0, pipeline.ErrSkip
		}
		e, fault := convert(o, in.ClusterScoped, &crds)
		if fault != nil {
			return nil, 0, fault
		}
		return e, len(e.Manifest) + len(e.Plain) + len(e.unscaled), nil
	}, crds.define)

	defined, autoscaled := map[string]bool{}, map[scaleTarget]bool{}
	for _, r := range results {
		defined[r.result.defines] = true
		autoscaled[r.result.scales] = true
	}
	var groups Groups
	for _, r := range results {
		e := r.result
		e.Key = r.key
		if autoscaled[scaleTarget{e.id.Kind, e.id.Namespace, e.id.Name}] {
			e.leaveReplicasToAutoscaler()
		}
		e.Manifest = Protect(e.Manifest)
		e.Plain = Protect(e.Plain)
		groups.add(e, defined[e.id.GroupKind()])
	}
	return groups, err
}

func (g *Groups) add(e *Entry, hasCRD bool) {
	switch {
	case e.id.IsCRD(), e.id.Is("", "Namespace"):
		g.First = append(g.First, e)
	case e.id.IsSecret():
		g.Secrets = append(g.Secrets, e)
	case hasCRD:
		g.Custom = append(g.Custom, e)
	default:
		g.Main = append(g.Main, e)
	}
}

func convert(o *kube.Object, clusterScoped []string, crds *definitions) (*Entry, *problem.Problem) {
	if fault := unfit(o, clusterScoped); fault != nil {
		return nil, fault
	}
	if fault := normalise(o, dropZeros); fault != nil {
		return nil, fault
	}
	if text := firstWithControl(o.Root); text.Kind() != document.Missing {
		return nil, text.Problem("this text has a control character that Terraform's providers cannot send",
			"remove it, or put the value in base64, as binaryData takes it")
	}
	e, fault := newEntry(o, crds)
	if fault == nil && e.Inexact != "" {
		o.Warn(o.Root.Problem("the kubernetes_manifest module will refuse "+o.Key()+": "+e.Inexact,
			"the yamlsplit provider applies it as it is"))
	}
	return e, fault
}

func unfit(o *kube.Object, clusterScoped []string) *problem.Problem {
	switch {
	case !o.IsKubernetes():
		return o.Root.MaskedProblem("this document has no apiVersion or no kind, so Terraform cannot apply it",
			"add them, or leave such documents out with -s; --format map takes any YAML")
	case o.IsList():
		return o.Root.Problem("Terraform cannot apply a List", "leave out --keep-lists")
	case o.Group == "kustomize.config.k8s.io":
		return o.Root.Problem("this "+o.Kind+" is for kustomize, which Terraform does not run",
			"give it the output of kustomize build")
	case o.Name == "":
		return o.Root.Problem("this "+o.Kind+" has no name, so Terraform cannot apply it", "add metadata.name")
	case o.Generated:
		return o.Root.Problem(o.Key()+" has only a generateName, and Terraform needs a fixed name",
			"add metadata.name, or leave it out with --exclude")
	case o.Namespace == "" && !o.IsClusterScoped(clusterScoped):
		hint := "give one with -n NAMESPACE"
		if o.IsCustom() && o.Definition == nil {
			hint += ", or say --cluster-scoped " + o.Kind + " if the kind has none"
		}
		return o.Root.Problem(o.Key()+" has no namespace, and Terraform has no default", hint)
	case o.Root.Weight() > maxObjectSize:
		return tooLarge(o)
	}
	return nil
}
