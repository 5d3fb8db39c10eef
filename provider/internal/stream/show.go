package stream

import (
	"bytes"
	"encoding/json"
	"fmt"
	"reflect"
	"strings"

	"yamlsplit/internal/terraform"
	"yamlsplit/terraform-provider-yamlsplit/internal/cluster"
)

// This file decides what a plan prints of an object. Hidden content is replaced by the number of the apply that
// last changed it. A digest would let a short password be guessed.

const hiddenText = "(hidden, revision %d)"

// show returns JSON, which Terraform compares field by field, or else a stand-in for the whole object.
func (s *Stream) show(
	o *cluster.Object, template terraform.Object, kept []cluster.KeptField, previous *cluster.Object, revision int,
) string {
	if previous == nil {
		previous = &cluster.Object{}
	}
	if !s.ShowContent {
		if bytes.Equal(o.Manifest, previous.Manifest) && !json.Valid([]byte(previous.Shown)) {
			return previous.Shown
		}
		return fmt.Sprintf(hiddenText, revision)
	}
	shown := (&cluster.Object{Manifest: template.JSON}).Content()
	for _, field := range kept {
		field.Path.Set(shown, hidden{})
	}
	for _, secret := range secretsIn(shown) {
		annotations := cluster.Child(secret["metadata"], "annotations")
		for _, field := range []any{secret["data"], secret["stringData"], annotations} {
			values, _ := field.(map[string]any)
			for name := range values {
				values[name] = hidden{}
			}
		}
	}
	wasShown := (&cluster.Object{Manifest: []byte(previous.Shown)}).Content()
	return encode(mask(shown, versions{o.Content(), previous.Content(), wasShown}, revision))
}

// secretsIn returns the object if it is a Secret, and any that it holds, as a policy or a template may.
func secretsIn(value any) (secrets []map[string]any) {
	if fields, _ := value.(map[string]any); fields["kind"] == "Secret" {
		return append(secrets, fields)
	}
	for _, step := range cluster.Steps(value) {
		secrets = append(secrets, secretsIn(cluster.Child(value, step))...)
	}
	return secrets
}

// hidden stands in a template for a value of which nothing may be shown.
type hidden struct{}

// versions are one place in an object: its real value, its last one, and what was shown for that.
type versions struct{ value, was, wasShown any }

func (v versions) at(step string) versions {
	return versions{cluster.Child(v.value, step), cluster.Child(v.was, step), cluster.Child(v.wasShown, step)}
}

// mask adds a revision to each value of the template that is not the real one.
func mask(template any, v versions, revision int) any {
	if reflect.DeepEqual(template, v.value) {
		return template
	}
	if steps := cluster.Steps(template); steps != nil {
		for _, step := range steps {
			cluster.Path{step}.Set(template, mask(cluster.Child(template, step), v.at(step), revision))
		}
		return template
	}
	label := "(hidden"
	if _, isHidden := template.(hidden); !isHidden {
		label = fmt.Sprint(template, " (filled in")
	}
	if wasShown, _ := v.wasShown.(string); reflect.DeepEqual(v.value, v.was) && strings.HasPrefix(wasShown, label) {
		return wasShown
	}
	return fmt.Sprintf("%s, revision %d)", label, revision)
}

func encode(shown any) string { return string(terraform.Protect(cluster.ToJSON(shown))) }

// ShowDrift returns what the state says of an object that differs in the cluster. It names the fields,
// and never their values, which may be those of an interrupted apply.
func ShowDrift(o *cluster.Object, drift *cluster.Drift) string {
	const changed = "(changed in the cluster)"
	if o.Manifest == nil {
		return "(left by an interrupted apply)"
	}
	if o.IsLeaving {
		return "(waiting to be deleted)"
	}
	shown := (&cluster.Object{Manifest: []byte(o.Shown)}).Content()
	if shown == nil || len(drift.Fields) == 0 {
		return changed
	}
	for _, path := range drift.Fields {
		path.Set(shown, changed)
	}
	return encode(shown)
}
