package kube

import "yamlsplit/internal/document"

// customField adds a field of a custom resource, unless it is a null that the
// server would prune. Schema is that of the mapping that holds it, or the zero Node.
func (n *normaliser) customField(key, value, schema document.Node) {
	own := schema.Get("properties", key.Text())
	if own.IsNull() {
		own = schema.Get("additionalProperties")
	}
	freeForm := own.Kind() != document.Mapping && schema.Get("x-kubernetes-preserve-unknown-fields").Is("true")
	switch {
	case freeForm:
		n.Copy(key, value)
	case !value.IsNull() || own.Get("nullable").Is("true"):
		n.Copy(key)
		n.customValue(value, own)
	}
}

func (n *normaliser) customValue(v, schema document.Node) {
	if v.Len() == 0 {
		n.Copy(v)
		return
	}
	n.Open(v.Kind())
	for key, value := range v.Pairs() {
		n.customField(key, value, schema)
	}
	for item := range v.Items() {
		n.customValue(item, schema.Get("items"))
	}
	n.Close()
}
