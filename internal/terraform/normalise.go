package terraform

import (
	"encoding/base64"

	"k8s.io/apimachinery/pkg/api/resource"

	"yamlsplit/internal/document"
	"yamlsplit/internal/kube"
	"yamlsplit/internal/problem"
	"yamlsplit/internal/schema"
)

// zeros says what becomes of a value that the server does not store, such as "readOnly: false" or "env: []".
type zeros int

const (
	dropZeros zeros = iota
	// keepZeros is for a patch, in which such a value undoes what another has set.
	keepZeros
)

// filledByCluster are the fields in which an empty value asks the cluster for one, and so is always dropped.
var filledByCluster = []string{"caBundle", "clusterIP", "clusterIPs", "nodePort", "volumeName"}

// normalise rewrites a Kubernetes object into the form that the API server
// hands back, with its meaning unchanged. Terraform's kubernetes_manifest fails,
// or plans a change for ever, wherever the two differ. docs/terraform-module.md lists
// the changes.
func normalise(o *kube.Object, zeros zeros) *problem.Problem {
	n := normaliser{Builder: document.NewBuilder(o.Root), object: o, zeros: zeros}
	t := o.Type()
	n.Open(document.Mapping)
	for key, value := range o.Root.Pairs() {
		switch {
		case key.Is("status"), o.IsSecret() && (key.Is("data") || key.Is("stringData")):
		case key.Is("metadata") && value.Kind() == document.Mapping:
			n.Copy(key)
			n.metadata(value, t.Fields["metadata"].Type)
		default:
			n.field(key, value, t)
		}
	}
	if o.IsSecret() {
		if fault := n.secretData(); fault != nil {
			return fault
		}
	}
	n.Close()
	o.Edit(n.Root())
	return nil
}

type normaliser struct {
	*document.Builder
	object *kube.Object
	zeros  zeros
}

func (n *normaliser) metadata(metadata document.Node, t *schema.Type) {
	n.Open(document.Mapping)
	for key, value := range metadata.Pairs() {
		switch {
		case key.IsOneOf(kube.ServerMetadata), key.Is("namespace") && n.object.Namespace == "":
		case key.Is("annotations") && value.Kind() == document.Mapping:
			if written := n.writtenAnnotations(value); value.Len() > len(written) {
				n.Copy(key)
				n.mapOf(value, t.Fields["annotations"].Elem, written...)
			}
		default:
			n.field(key, value, t)
		}
	}
	n.Close()
}

// writtenAnnotations returns the keys that a cluster or kubectl wrote. A controller would change them after
// every apply, and kubectl's copy of a Secret holds its values, which a plan would print.
func (n *normaliser) writtenAnnotations(annotations document.Node) (keys []string) {
	if annotations.Len() == 0 {
		return nil
	}
	written := map[document.Node]bool{}
	for _, node := range n.object.WrittenByCluster() {
		written[node] = true
	}
	for key, value := range annotations.Pairs() {
		if written[value] {
			keys = append(keys, key.Text())
		}
	}
	return keys
}

// field adds a field of a struct, unless the server would drop it.
func (n *normaliser) field(key, value document.Node, parent *schema.Type) {
	field, known := parent.Fields[string(key.Bytes())]
	// The server prints this field even when it is empty, but fills it in first.
	field.DropsZero = field.DropsZero || key.Is("apiGroup") && parent.Name == "rbac.v1.RoleRef"
	switch {
	case value.IsNull():
	case !known:
		n.Copy(key)
		n.untyped(value)
	case !isDropped(value, field), n.zeros == keepZeros && !key.IsOneOf(filledByCluster):
		n.Copy(key)
		n.value(value, field.Type)
	}
}

func isDropped(value document.Node, field schema.Field) bool {
	kind := value.Kind()
	emptyText := kind == document.String && value.Is("")
	zero := kind == document.Number && value.Is("0")
	switch field.Shape {
	case schema.List:
		return kind == document.Sequence && value.Len() == 0
	case schema.Map:
		return kind == document.Mapping && value.Len() == 0
	case schema.String, schema.Bytes:
		return field.DropsZero && emptyText
	case schema.Bool:
		return field.DropsZero && kind == document.Bool && value.Is("false")
	case schema.Int32, schema.Int64, schema.Float:
		return field.DropsZero && zero
	case schema.IntOrString:
		return field.DropsZero && (zero || emptyText)
	default:
		return false
	}
}

// value adds a value of a known type. One that does not fit is left for the server to refuse.
func (n *normaliser) value(v document.Node, t *schema.Type) {
	switch kind := v.Kind(); {
	case t.Shape == schema.Struct && kind == document.Mapping:
		n.Open(kind)
		for key, value := range v.Pairs() {
			n.field(key, value, t)
		}
		n.Close()
	case t.Shape == schema.Map && kind == document.Mapping:
		n.mapOf(v, t.Elem)
	case t.Shape == schema.List && kind == document.Sequence:
		n.Open(kind)
		for item := range v.Items() {
			n.value(item, t.Elem)
		}
		n.Close()
	default:
		if text, ok := storedText(v, t); ok {
			n.Strings(text)
		} else {
			n.untyped(v)
		}
	}
}

// untyped adds a value less its null fields, which both kubectl apply and the provider leave out.
func (n *normaliser) untyped(v document.Node) {
	if v.Len() == 0 {
		n.Copy(v)
		return
	}
	n.Open(v.Kind())
	for key, value := range v.Pairs() {
		if !value.IsNull() {
			n.Copy(key)
			n.untyped(value)
		}
	}
	for item := range v.Items() {
		n.untyped(item)
	}
	n.Close()
}

func (n *normaliser) mapOf(m document.Node, elem *schema.Type, without ...string) {
	n.Open(document.Mapping)
	for key, value := range m.Pairs() {
		if !key.IsOneOf(without) {
			n.Copy(key)
			n.value(value, elem)
		}
	}
	n.Close()
}

// storedText returns the string that the server stores for a scalar, where that may differ from it.
func storedText(v document.Node, t *schema.Type) (string, bool) {
	switch {
	case t.Shape == schema.String:
		return "", v.IsNull()
	case t.Shape == schema.Bytes:
		data, ok := schema.DecodeBytes(v)
		return base64.StdEncoding.EncodeToString(data), ok
	case t.Shape == schema.Quantity && v.IsNull():
		return "0", true
	case t.Shape == schema.Quantity:
		q, ok := schema.ParseQuantity(v)
		if t.Name == schema.ResourceAmount {
			q.RoundUp(resource.Milli)
		}
		return q.String(), ok
	}
	return "", false
}

// secretData adds data with stringData folded in. A value that does not fit is
// refused now, because Terraform's error would print it.
func (n *normaliser) secretData() *problem.Problem {
	var keys []string
	values := map[string][]byte{}
	for _, field := range []string{"data", "stringData"} {
		m := n.object.Root.Get(field)
		if !m.IsNull() && m.Kind() != document.Mapping {
			return m.Key().Problem("a Secret's "+field+" must be a mapping", `write "key: value" lines under it`)
		}
		for key, value := range m.Pairs() {
			data, ok := value.Bytes(), value.IsNull() || value.Kind() == document.String
			fault, hint := " is not a string", "put the value in quotes"
			if field == "data" {
				data, ok = schema.DecodeBytes(value)
				fault, hint = " is not valid base64", "encode it, or move it to stringData"
			}
			if !ok {
				return key.Problem("the value of "+problem.Quote(key.Text())+fault, hint)
			}
			if _, seen := values[key.Text()]; !seen {
				keys = append(keys, key.Text())
			}
			values[key.Text()] = data
		}
	}
	if len(keys) > 0 {
		n.Strings("data")
		n.Open(document.Mapping)
		for _, key := range keys {
			n.Strings(key, base64.StdEncoding.EncodeToString(values[key]))
		}
		n.Close()
	}
	return nil
}
