package output

import (
	"bytes"
	"encoding/json"
	"io"
	"slices"
	"strings"

	"yamlsplit/internal/emit"
	"yamlsplit/internal/pipeline"
	"yamlsplit/internal/problem"
	"yamlsplit/internal/terraform"
)

// Terraform writes manifests in the form that kubernetes_manifest needs.
type Terraform struct {
	terraform.Options
	// Say receives advice for the user.
	Say func(string)
}

// Write writes the four groups. They are always indented and sorted by key, so that they diff well.
func (t Terraform) Write(w io.Writer, in *pipeline.Options) error {
	grouped, err := t.grouped(in)
	if err != nil {
		return err
	}
	var compact []byte
	for i, group := range terraform.GroupNames {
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
	groups, err := t.Groups(in)
	if err != nil {
		return nil, err
	}
	entries := map[string][][]byte{}
	for group, manifests := range groups {
		for _, m := range manifests {
			entry := append(emit.String(nil, []byte(m.Key)), `:{"manifest":`...)
			entry = append(append(entry, m.Text...), `,"computed_fields":["`+strings.Join(m.Value.ComputedFields, `","`)+`"]}`...)
			entries[group] = append(entries[group], entry)
		}
	}
	grouped := map[string][]byte{}
	for _, group := range terraform.GroupNames {
		grouped[group] = slices.Concat([]byte("{"), bytes.Join(entries[group], []byte(",")), []byte("}"))
	}
	if n := len(entries["custom"]); n > 0 {
		t.Say("the input has CRDs and " + problem.Count(n, "custom resource") + " that Terraform can plan only once they exist, so the first apply takes two steps:")
		t.Say("  terraform apply -target=module.NAME.kubernetes_manifest.first")
		t.Say("  terraform apply")
	}
	return grouped, nil
}
