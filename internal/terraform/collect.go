// Package terraform owns what Terraform's providers need of an object. It
// returns values and writes nothing.
package terraform

import (
	"bytes"
	"cmp"
	"slices"
	"strings"

	"golang.org/x/text/unicode/norm"

	"yamlsplit/internal/emit"
	"yamlsplit/internal/kube"
	"yamlsplit/internal/pipeline"
	"yamlsplit/internal/problem"
)

// Options says what is collected.
type Options struct {
	KeepHooks bool
}

// Manifest is a normalised object.
type Manifest = pipeline.Item[details]

type details struct {
	ComputedFields []string
	defines        string // the kind, if the object is a CRD
}

// GroupNames are the groups, in the order in which they are applied.
var GroupNames = []string{"first", "secrets", "main", "custom"}

// Documents returns every document, sorted by key.
func (t Options) Documents(in *pipeline.Options) ([]Manifest, error) { return t.collect(in, false) }

// Groups returns the objects of each group, sorted by key.
func (t Options) Groups(in *pipeline.Options) (map[string][]Manifest, error) {
	manifests, err := t.collect(in, true)
	defined := map[string]bool{}
	for _, m := range manifests {
		defined[m.Value.defines] = m.IsCRD()
	}
	groups := map[string][]Manifest{}
	for _, m := range manifests {
		name := groupOf(m.ID, defined)
		groups[name] = append(groups[name], m)
	}
	return groups, err
}

func groupOf(id kube.ID, defined map[string]bool) string {
	switch {
	case id.IsCRD(), id.Is("", "Namespace"):
		return "first"
	case id.IsSecret():
		return "secrets"
	case defined[id.GroupKind()]:
		return "custom"
	}
	return "main"
}

// collect returns the normalised objects, sorted by key. If strict, it refuses
// what kubernetes_manifest cannot apply; otherwise other documents pass unchanged.
func (t Options) collect(in *pipeline.Options, strict bool) (manifests []Manifest, err error) {
	err = pipeline.Run(in, &pipeline.Stage[details]{
		NeedsJSON: true, NeedsInput: true, Unique: true, WaitsForCRDs: true, ForServer: true,
		Work: func(dst []byte, o *kube.Object) (_ []byte, d details, _ error) {
			if events := idleHook(o); events != "" && !t.KeepHooks {
				o.Note(o.Root.Problem("left out "+cmp.Or(o.Key(), "this document")+", a Helm hook that runs only on "+problem.Quote(events), "--keep-hooks keeps it"))
				return nil, d, pipeline.ErrSkip
			}
			if strict {
				if fault := unfit(o, in.ClusterScoped); fault != nil {
					return nil, d, fault
				}
			}
			noteUnicodeForm(o)
			if o.IsKubernetes() {
				if fault := normalise(o); fault != nil {
					return nil, d, fault
				}
			}
			if d.ComputedFields = computedFields(o); o.IsCRD() {
				d.defines = o.DefinedKind()
			}
			return emit.JSON(dst, o.Root), d, nil
		},
		Emit: func(m *Manifest) error {
			manifests = append(manifests, *m)
			manifests[len(manifests)-1].Text = bytes.Clone(m.Text)
			return nil
		},
	})
	slices.SortFunc(manifests, func(a, b Manifest) int { return strings.Compare(a.Key, b.Key) })
	return manifests, err
}

func unfit(o *kube.Object, clusterScoped []string) *problem.Problem {
	switch {
	case !o.IsKubernetes():
		return o.Root.MaskedProblem("this document has no apiVersion or no kind, so Terraform cannot apply it",
			"add them, or leave such documents out with -s; --format map takes any YAML")
	case o.IsList():
		return o.Root.Problem("Terraform cannot apply a List", "leave out --keep-lists")
	case o.Name == "":
		return o.Root.Problem("this "+o.Kind+" has no name, so Terraform cannot apply it", "add metadata.name")
	case o.Generated:
		return o.Root.Problem(o.Key()+" has only a generateName, and Terraform needs a fixed name", "add metadata.name, or leave it out with --exclude")
	case o.Namespace == "" && !o.IsClusterScoped(clusterScoped):
		hint := "give one with -n NAMESPACE"
		if o.IsCustom() && o.Definition == nil {
			hint += ", or say --cluster-scoped " + o.Kind + " if the kind has none"
		}
		return o.Root.Problem(o.Key()+" has no namespace, and Terraform has no default", hint)
	}
	return nil
}

// noteUnicodeForm warns of text that Terraform would change: it turns every string into Unicode form NFC.
func noteUnicodeForm(o *kube.Object) {
	if o.IsSecret() { // its values travel as base64
		return
	}
	for n := range o.Root.Scalars() {
		if !norm.NFC.IsNormal(n.Bytes()) {
			o.Note(n.Problem("Terraform will change this text's bytes, because it composes accents (Unicode NFC)", "if the bytes matter, use binaryData"))
			return
		}
	}
}
