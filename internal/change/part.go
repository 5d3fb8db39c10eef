package change

import (
	"cmp"
	"path/filepath"
	"slices"

	"yamlsplit/internal/gitops"
	"yamlsplit/internal/kube"
	"yamlsplit/internal/pipeline"
	"yamlsplit/internal/problem"
	"yamlsplit/internal/render"
	"yamlsplit/internal/render/helm"
	"yamlsplit/internal/secret"
	"yamlsplit/internal/unchecked"
)

// Part is some objects that are applied together: all of one deployer's, or those of a kustomization, a chart, a file
// or a stream that nothing here deploys.
type Part struct {
	// Deployment is the first of its deployer's. That of a file or a stream has only a Cluster.
	*gitops.Deployment
	// File is the name of a file or a stream.
	File   string
	Parent *Part
	Inputs []Input
	// Lacks has the reasons why it was not built in full.
	Lacks []unchecked.Reason
	// LeftOut has the templates of its chart that were not rendered, although others were.
	LeftOut []string
	// ChartOutput is what its chart gives, if it has one, before any post-renderer.
	ChartOutput *render.Output

	// IsWanted is set if it concerns the files that the user asked for.
	IsWanted bool
	// IsOff is set if nothing applies it. IsUnlisted is set for a deployer that the kustomization beside it leaves out.
	IsOff, IsUnlisted bool
	// IsEntryUnshared is set if the other side lacks the file with which the way to it begins.
	IsEntryUnshared bool

	twin    *Part // on the other side
	objects []*object
	byKey   map[string]*object // nil until it is read
	gains   map[string]gain    // see gained
	sources map[string]string  // the template of each CRD of its chart
}

// Input is a file, a stream or some output.
type Input struct {
	Name         string
	Text         []byte
	IsOutput     bool
	HasVariables bool
	// Secrets returns the values that a build may have copied into it. It is nil for a file or a stream.
	Secrets func() []*secret.Values
}

// object is an object with the namespace that it gets in the cluster.
type object struct {
	*kube.Object
	part       *Part
	input      *Input
	writtenKey string
}

// name tells a part from the others of its cluster.
func (p *Part) name() string {
	switch {
	case p.File != "":
		return filepath.Base(p.File)
	case p.Owner != nil:
		return p.Owner.Title()
	case p.Chart != nil:
		return "chart " + p.Chart.Chart.Name()
	}
	return "kustomization"
}

// title names a part for a message.
func (p *Part) title() string {
	if p.Owner != nil {
		return "the " + p.Owner.Title()
	}
	return cmp.Or(p.File, p.Title())
}

// read leaves out what cannot be read, which the rules report.
func (p *Part) read(options pipeline.Options) {
	if p.byKey != nil {
		return
	}
	p.byKey = map[string]*object{}
	options.Workers = 1
	options.Warn = func(*problem.Problem) {}
	options.Progress = func(int) {}
	options.Sources = nil
	inputs := map[string]*Input{}
	for i, in := range p.Inputs {
		source := pipeline.FromText(in.Name, in.Text)
		source.IsOutput = in.IsOutput
		options.Sources = append(options.Sources, source)
		inputs[in.Name] = &p.Inputs[i]
	}
	_ = pipeline.Run(&options, &pipeline.Stage[*kube.Object]{ // with Report set, a text gives no error
		Lint: true, IgnoresKeys: true, Work: keep,
		Emit: func(item *pipeline.Item[*kube.Object]) error {
			p.add(item.Value, inputs[item.Place.File])
			return nil
		},
		Report: p.noteUnread,
	})
}

func (p *Part) noteUnread(found *problem.Problem) {
	if found.Rule != problem.KubectlMisreads {
		p.Lacks = append(slices.Clip(p.Lacks), unchecked.FailedBuild)
	}
}

func keep(dst []byte, o *kube.Object) ([]byte, *kube.Object, error) {
	if !o.IsKubernetes() || !o.IsNamed() || o.Generated || o.IsForAnotherTool() {
		return dst, nil, pipeline.ErrSkip
	}
	kept := *o
	kept.Root = o.Root.Clone()
	return dst, &kept, nil
}

func (p *Part) add(written *kube.Object, in *Input) {
	o := &object{written, p, in, written.Key()}
	o.Namespace = cmp.Or(o.Namespace, p.Namespace)
	if o.IsClusterScoped(nil) {
		o.Namespace = ""
	}
	p.objects = append(p.objects, o)
	if p.byKey[o.Key()] == nil || o.HookEvents() == 0 { // a hook may have the key of another object
		p.byKey[o.Key()] = o
	}
}

// isInCRDsFolder reports whether a chart has the object in crds/, which Helm installs and then leaves alone.
func (o *object) isInCRDsFolder() bool {
	if !o.IsCRD() || o.part.ChartOutput == nil {
		return o.IsCRD() && o.part.File != "" && helm.IsInCRDsFolder(o.Document().Source())
	}
	if o.part.sources == nil {
		o.part.sources = map[string]string{}
		for _, crd := range o.part.ChartOutput.Objects(o.Kind) {
			o.part.sources[crd.Name] = crd.Document().Source()
		}
	}
	return helm.IsInCRDsFolder(o.part.sources[o.Name])
}

// isFromHelm reports whether a file or a stream has Helm's output.
func (o *object) isFromHelm() bool { return o.part.File != "" && o.Document().Source() != "" }
