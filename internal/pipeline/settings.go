package pipeline

import (
	"yamlsplit/internal/document"
	"yamlsplit/internal/kube"
	"yamlsplit/internal/problem"
)

// ReadSettings reads a file of one document, such as a config file. An empty file gives the zero Node.
func ReadSettings(path string) (settings document.Node, err error) {
	options := Options{
		Sources: []Source{{Name: path}}, MaxDocumentSize: 1 << 20, Workers: 1, KeepLists: true,
		Warn: func(*problem.Problem) {}, Progress: func(int) {},
	}
	err = Run(&options, &Stage[document.Node]{
		Work: func(dst []byte, o *kube.Object) ([]byte, document.Node, error) { return dst, o.Root.Clone(), nil },
		Emit: func(item *Item[document.Node]) error {
			settings = item.Value
			if item.Number > 1 {
				return problem.New(item.Place, "this file takes only one document", "")
			}
			return nil
		},
	})
	return settings, err
}
