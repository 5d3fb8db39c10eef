package schema

import (
	"fmt"

	"yamlsplit/internal/document"
)

// ServerSideFaults returns what only server-side apply refuses in an update of a built-in kind, beyond WalkUpdate's
// faults. That keeps the rollingUpdate that the server filled in, which another type of strategy forbids.
func ServerSideFaults(old, object document.Node, t *Type) []Fault {
	var field, other string
	switch t.Name {
	case "apps.v1.Deployment":
		field, other = "strategy", "Recreate"
	case "apps.v1.StatefulSet":
		field, other = "updateStrategy", "OnDelete"
	default:
		return nil
	}
	before := old.Get("spec", field)
	after := object.Get("spec", field)
	// A StatefulSet gets a rollingUpdate only together with its type.
	isFilledIn := before.Get("type").IsNull() || field == "strategy" && !before.Get("type").Is(other)
	isWritten := !before.Get("rollingUpdate").IsNull() || after.Get("rollingUpdate").Kind() != document.Missing
	newType := after.Get("type")
	if !newType.Is(other) || !isFilledIn || isWritten {
		return nil
	}
	return []Fault{{
		Class: Immutable, Node: newType, At: newType,
		Message: fmt.Sprintf(
			`"spec.%s.type" cannot become %s, because server-side apply keeps the default rollingUpdate`,
			field, other),
		Hint: "first make the same change with kubectl patch, and set rollingUpdate to null in that patch",
	}}
}
