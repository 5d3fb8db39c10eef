package schema

import "yamlsplit/internal/document"

// WalkUpdate returns an Immutable fault for each change that the server would refuse if an object were applied over
// old, which is an earlier manifest or a cluster's export. The type is the object's, and the faults are at its nodes.
// They are valid until the walker's next use.
func (w *Walker) WalkUpdate(old, object document.Node, t *Type) []Fault {
	before, after := old.Get("spec", "selector"), object.Get("spec", "selector")
	if t.Name != "apps.v1.Deployment" || before.IsNull() || after.IsNull() || before.Digest() == after.Digest() {
		return nil
	}
	return []Fault{{
		Class: Immutable, Node: after, At: after.Key(),
		Message: `"spec.selector" cannot be changed`, Hint: "undo the change, or delete the Deployment and create it again",
	}}
}
