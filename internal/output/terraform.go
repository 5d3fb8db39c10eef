package output

import (
	"bytes"
	"cmp"
	"encoding/json"
	"io"
	"slices"
	"strings"

	"golang.org/x/text/unicode/norm"

	"yamlsplit/internal/emit"
	"yamlsplit/internal/kube"
	"yamlsplit/internal/pipeline"
	"yamlsplit/internal/problem"
)

// Terraform writes manifests in the form that kubernetes_manifest needs.
type Terraform struct {
	KeepHooks bool
	// Say receives advice for the user.
	Say func(string)
}

// groups are the parts of the output, in the order in which they are applied.
var groups = []string{"first", "secrets", "main", "custom"}

// manifest is a normalised object.
type manifest = pipeline.Item[details]

type details struct {
	computedFields []string
	defines        string // the kind, if the object is a CRD
}

// Write writes the four groups. They are always indented and sorted by key, so that they diff well.
func (t Terraform) Write(w io.Writer, in *pipeline.Options) error {
	grouped, err := t.grouped(in)
	if err != nil {
		return err
	}
	var compact []byte
	for i, group := range groups {
		compact = append(compact, "{,"[min(i, 1)])
		compact = append(append(compact, `"`+group+`":`...), grouped[group]...)
	}
	var pretty bytes.Buffer
	if err := json.Indent(&pretty, append(compact, "}\n"...), "", "  "); err != nil {
		return err
	}
	_, err = pretty.WriteTo(w)
	return err
}

// grouped returns each group as compact JSON.
func (t Terraform) grouped(in *pipeline.Options) (map[string][]byte, error) {
	manifests, err := t.collect(in, true)
	if err != nil {
		return nil, err
	}
	defined := map[string]bool{}
	for _, m := range manifests {
		defined[m.Value.defines] = m.IsCRD()
	}
	entries := map[string][][]byte{}
	for _, m := range manifests {
		entry := append(emit.String(nil, []byte(m.Key)), `:{"manifest":`...)
		entry = append(append(entry, m.Text...), `,"computed_fields":["`+strings.Join(m.Value.computedFields, `","`)+`"]}`...)
		group := groupOf(m.ID, defined)
		entries[group] = append(entries[group], entry)
	}
	grouped := map[string][]byte{}
	for _, group := range groups {
		grouped[group] = slices.Concat([]byte("{"), bytes.Join(entries[group], []byte(",")), []byte("}"))
	}
	if n := len(entries["custom"]); n > 0 {
		t.Say("the input has CRDs and " + problem.Count(n, "custom resource") + " that Terraform can plan only once they exist, so the first apply takes two steps:")
		t.Say("  terraform apply -target=module.NAME.kubernetes_manifest.first")
		t.Say("  terraform apply")
	}
	return grouped, nil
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
func (t Terraform) collect(in *pipeline.Options, strict bool) (manifests []manifest, err error) {
	err = pipeline.Run(in, &pipeline.Stage[details]{
		NeedsJSON: true, NeedsInput: true, Unique: true, WaitsForCRDs: true, ForServer: true,
		Work: func(dst []byte, o *kube.Object) (_ []byte, d details, _ error) {
			if events := o.IdleHook(); events != "" && !t.KeepHooks {
				o.Note(o.Root.Problem("left out "+cmp.Or(o.Key(), "this document")+", a Helm hook that runs only on "+problem.Quote(events), "--keep-hooks keeps it"))
				return nil, d, pipeline.ErrSkip
			}
			if strict {
				if fault := unfitForTerraform(o, in.ClusterScoped); fault != nil {
					return nil, d, fault
				}
			}
			noteUnicodeForm(o)
			if o.IsKubernetes() {
				if fault := o.Normalise(); fault != nil {
					return nil, d, fault
				}
			}
			if d.computedFields = o.ComputedFields(); o.IsCRD() {
				d.defines = o.DefinedKind()
			}
			return emit.JSON(dst, o.Root), d, nil
		},
		Emit: func(m *manifest) error {
			manifests = append(manifests, *m)
			manifests[len(manifests)-1].Text = bytes.Clone(m.Text)
			return nil
		},
	})
	slices.SortFunc(manifests, func(a, b manifest) int { return strings.Compare(a.Key, b.Key) })
	return manifests, err
}

func unfitForTerraform(o *kube.Object, clusterScoped []string) *problem.Problem {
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
