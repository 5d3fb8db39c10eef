package output

import (
	"encoding/json"
	"errors"
	"fmt"
	"io"

	"yamlsplit/internal/emit"
	"yamlsplit/internal/pipeline"
	"yamlsplit/internal/terraform"
)

// Query is what Terraform's external data source sends on stdin.
type Query struct {
	YAML      *string `json:"yaml"`
	Path      string  `json:"path"`
	Namespace string  `json:"namespace"`
	// Format is "terraform" to get the four groups, each as JSON text, in place of the documents.
	Format string `json:"format"`
}

// ReadQuery reads and checks a Query.
func ReadQuery(r io.Reader) (q Query, err error) {
	decoder := json.NewDecoder(r)
	decoder.DisallowUnknownFields()
	switch err = decoder.Decode(&q); {
	case err != nil:
	case (q.YAML == nil) == (q.Path == ""):
		err = errors.New(`it needs either "yaml" or "path"`)
	case q.Format != "" && q.Format != "terraform":
		err = errors.New(`"format" can only be "terraform"`)
	default:
		return q, nil
	}
	return q, fmt.Errorf(`--format external reads a query such as {"path": "app.yaml", "namespace": "shop"} from stdin: %w`, err)
}

// Answer writes the flat object of strings that the external data source expects.
func (t Terraform) Answer(w io.Writer, in *pipeline.Options, q Query) error {
	var answer emit.Record
	if q.Format == "terraform" {
		grouped, err := t.grouped(in)
		if err != nil {
			return err
		}
		for _, group := range terraform.GroupNames {
			answer.String(group, string(grouped[group]))
		}
	} else {
		manifests, err := t.Documents(in)
		if err != nil {
			return err
		}
		for _, m := range manifests {
			answer.String(m.Key, string(m.Text))
		}
	}
	_, err := w.Write(answer.Line())
	return err
}
