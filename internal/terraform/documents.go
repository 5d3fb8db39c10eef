package terraform

import (
	"strings"

	"sigs.k8s.io/yaml"

	"yamlsplit/internal/document"
	"yamlsplit/internal/emit"
	"yamlsplit/internal/kube"
	"yamlsplit/internal/pipeline"
	"yamlsplit/internal/problem"
)

// Form is what the external data source gets for a Kubernetes object.
type Form string

// The forms.
const (
	// Normalised is JSON, as the server will hand it back.
	Normalised Form = "normalised"
	// AsWritten is the text that kubectl_file_documents gives, so that a move from it changes nothing.
	AsWritten Form = "as-written"
)

// Document is the text of one document for the external data source.
type Document struct {
	Key  string
	Text []byte
}

// Documents returns every document, sorted by key. One that is no Kubernetes object is unchanged JSON.
func (t Options) Documents(in *pipeline.Options) ([]Document, error) {
	results, err := collect(in, func(o *kube.Object) ([]byte, int, error) {
		if t.Form == "" && in.Keyer.IsProvider() {
			if fault := t.needsForm(o); fault != nil {
				return nil, 0, fault
			}
		}
		text, err := t.document(o)
		return text, len(text), err
	}, nil)
	documents := make([]Document, len(results))
	for i, r := range results {
		documents[i] = Document{r.key, r.result}
	}
	return documents, err
}

func (t Options) document(o *kube.Object) ([]byte, error) {
	switch {
	case !o.IsKubernetes():
		if text := firstUncomposed(o.Root); text.Kind() != document.Missing {
			o.Warn(text.Problem("jsondecode will change this text's bytes, because it composes accents (Unicode NFC)",
				"if the bytes matter, write them in base64"))
		}
	case t.Form == AsWritten:
		return asWritten(o.Root), nil
	case t.leavesOut(o):
		return nil, pipeline.ErrSkip
	default:
		if fault := normalise(o, dropZeros); fault != nil {
			return nil, fault
		}
	}
	return Protect(emit.JSON(nil, o.Root)), nil
}

// asWritten uses the provider's own YAML library. JSON means the same to
// kubectl_manifest, and serves where that YAML would be altered or huge.
func asWritten(root document.Node) []byte {
	const deepestYAML = 64
	text := emit.JSON(nil, root)
	if len(text) <= maxObjectSize && survivesComposing(root) && !isDeeper(root, deepestYAML) {
		if written, err := yaml.JSONToYAML(text); err == nil {
			return written
		}
	}
	return Protect(text)
}

func isDeeper(n document.Node, depth int) bool {
	for _, child := range n.Pairs() {
		if isDeeper(child, depth-1) {
			return true
		}
	}
	for item := range n.Items() {
		if isDeeper(item, depth-1) {
			return true
		}
	}
	return depth < 0
}

// needsForm refuses an object that Terraform would destroy if we guessed the wrong form. The provider's keys
// may name a state that kubectl_file_documents made, or one made from normalised documents.
func (t Options) needsForm(o *kube.Object) *problem.Problem {
	hint := "say --documents as-written, or --documents normalised if yamlsplit has fed this resource before"
	var reason string
	switch {
	case !o.IsKubernetes():
		return nil
	case o.Namespace == "" && o.Root.Get("metadata", "namespace").Text() != "":
		reason = "is cluster-scoped but has a namespace"
	case idleHook(o) != "" && !t.KeepHooks:
		reason = "is a Helm hook that runs on neither install nor upgrade"
	case strings.HasSuffix(o.Kind, "S"):
		reason = `has a key with "ss/", where yamlsplit 0.1.0 wrote "ses/"`
		hint += ", and then add a moved block for the key"
	default:
		return nil
	}
	message := o.Key() + " " + reason + ", so Terraform may destroy it unless you choose the documents' form"
	return o.Root.Problem(message, hint)
}
