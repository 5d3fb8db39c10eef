package output

import (
	"encoding/json"
	"errors"
	"io"
	"io/fs"
	"os"

	"yamlsplit/internal/emit"
	"yamlsplit/internal/pipeline"
	"yamlsplit/internal/schema"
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

// ReadQuery reads and checks a Query. Its errors quote no part of it: a
// manifest may have been put in the wrong field, and Terraform prints them.
func ReadQuery(r io.Reader) (Query, error) {
	var q Query
	decoder := json.NewDecoder(r)
	decoder.DisallowUnknownFields()
	var fault string
	switch err := decoder.Decode(&q); {
	case err != nil:
		fault = `it must be a JSON object of strings, with no keys but "yaml", "path", "namespace" and "format"`
	case (q.YAML == nil) == (q.Path == ""):
		fault = `it needs either "yaml" or "path"`
	case q.Format != "" && q.Format != "terraform":
		fault = `"format" can only be "terraform"`
	case q.Namespace != "" && !schema.IsLabel(q.Namespace):
		fault = `"namespace" must be at most 63 lower-case letters, digits and "-"`
	default:
		return q, q.checkPath()
	}
	return q, errors.New(
		`--format external reads a query such as {"path": "app.yaml", "namespace": "shop"} from stdin: ` + fault)
}

func (q Query) checkPath() error {
	if q.YAML != nil {
		return nil
	}
	_, err := os.Stat(q.Path)
	if pathErr, failed := errors.AsType[*fs.PathError](err); failed {
		return errors.New(`cannot read the query's "path": ` + pathErr.Err.Error() +
			`; it takes the name of a file or folder, and "yaml" takes text`)
	}
	return err
}

// Answer writes the flat object of strings that the external data source expects.
func (t Terraform) Answer(w io.Writer, in *pipeline.Options, q Query) error {
	t.isSensitive = q.YAML != nil
	documents, err := t.answers(in, q)
	if err != nil {
		return err
	}
	answer := []byte("{")
	for _, d := range documents {
		answer = emit.String(appendKey(answer, d.Key), d.Text)
	}
	_, err = w.Write(append(answer, "}\n"...))
	return err
}

func (t Terraform) answers(in *pipeline.Options, q Query) ([]terraform.Document, error) {
	switch {
	case t.Form == terraform.AsWritten && q.Format != "":
		return nil, errors.New("--documents as-written is not for the module, which needs normalised objects")
	case t.Form == terraform.AsWritten:
		return t.Documents(in)
	case q.Format == "":
		return convertAndCheck(t, in, t.Documents)
	}
	groups, err := t.groups(in)
	var documents []terraform.Document
	for _, g := range groups {
		documents = append(documents, terraform.Document{Key: g.name, Text: appendEntries(nil, g.entries)})
	}
	return documents, err
}
