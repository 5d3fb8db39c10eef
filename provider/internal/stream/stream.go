// Package stream reads YAML for the provider: as documents for its functions, and as checked objects for its
// resource. No problem that it returns holds a value that may be sensitive.
package stream

import (
	"errors"
	"regexp"
	"runtime"

	"yamlsplit/internal/document"
	"yamlsplit/internal/emit"
	"yamlsplit/internal/kube"
	"yamlsplit/internal/pipeline"
	"yamlsplit/internal/problem"
	"yamlsplit/internal/terraform"
)

func newOptions(sources ...pipeline.Source) *pipeline.Options {
	return &pipeline.Options{
		Sources: sources, MaxDocumentSize: 256 << 20, Workers: min(runtime.GOMAXPROCS(0), 4),
		Document: document.Options{Typing: document.Auto},
		Warn:     func(*problem.Problem) {}, Progress: func(int) {},
	}
}

// Decode returns the documents as one JSON array.
func Decode(text string) ([]byte, error) {
	array := []byte("[")
	err := runOnText(text, &pipeline.Stage[struct{}]{
		NeedsJSON: true, IgnoresKeys: true,
		Work: func(dst []byte, o *kube.Object) ([]byte, struct{}, error) {
			for n := range o.Root.Scalars() {
				if n.Kind() == document.Number && hugeExponent.Match(n.Bytes()) {
					return nil, struct{}{}, n.Problem("Terraform cannot hold this number", "put it in quotes")
				}
			}
			return emit.JSON(dst, o.Root), struct{}{}, nil
		},
		Emit: func(item *pipeline.Item[struct{}]) error {
			if len(array) > len("[") {
				array = append(array, ',')
			}
			array = append(array, item.Text...)
			if len(array) > maxDecodedSize {
				return problem.New(item.Place, "the decoded documents are over "+problem.Size(maxDecodedSize),
					"look for aliases that repeat other aliases, or divide the text")
			}
			return nil
		},
	})
	return append(array, ']'), err
}

// hugeExponent matches what Terraform would write out in full, such as a commit's hash 12e45678.
var hugeExponent = regexp.MustCompile(`[eE][-+]?0*[1-9]\d{4}`)

// maxDecodedSize is far more than Terraform can work with. Only aliases come near it.
const maxDecodedSize = 64 << 20

// Split returns each document's own text, by key.
func Split(text string) (map[string]string, error) {
	documents := map[string]string{}
	err := runOnText(text, &pipeline.Stage[struct{}]{
		NeedsYAML: true, Unique: true,
		Work: func(dst []byte, o *kube.Object) ([]byte, struct{}, error) { return o.AppendYAML(dst), struct{}{}, nil },
		Emit: func(item *pipeline.Item[struct{}]) error {
			documents[item.Key] = string(item.Text)
			return nil
		},
	})
	return documents, err
}

func runOnText(text string, stage *pipeline.Stage[struct{}]) error {
	in := newOptions(pipeline.FromText("text", []byte(text)))
	err := pipeline.Run(in, stage)
	if p, ok := errors.AsType[*problem.Problem](err); ok {
		var redactor terraform.Redactor
		redactor.HideInput(in)
		redactor.RedactProblem(p)
	}
	return err
}
