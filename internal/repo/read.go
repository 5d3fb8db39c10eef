package repo

import (
	"os"
	"strings"

	"yamlsplit/internal/document"
	"yamlsplit/internal/kube"
	"yamlsplit/internal/pipeline"
	"yamlsplit/internal/problem"
)

// LargeFile is the size above which a file is taken for a stream in its own right: rendered output, or a dump.
const LargeFile = 8 << 20

func isFolder(path string) bool {
	info, err := os.Stat(path)
	return err == nil && info.IsDir()
}

// isSmallFile also keeps the tree from opening a pipe or a device, which could block.
func isSmallFile(path string) bool {
	info, err := os.Stat(path)
	return err == nil && info.Mode().IsRegular() && info.Size() <= LargeFile
}

// readSmall returns nil for a file that is large or cannot be read.
func readSmall(path string) []byte {
	if !isSmallFile(path) {
		return nil
	}
	text, _ := os.ReadFile(path)
	return text
}

// readEach returns what keep makes of each object in a file. Documents that cannot be read are passed over.
func readEach[T any](t *Tree, file string, keep func(*kube.Object) (T, bool)) []T {
	finder := pipeline.Finder{Stdout: t.finder.Stdout, Skip: func(c pipeline.Candidate) bool { return c.IsFolder }}
	sources, err := finder.Find([]string{file})
	if err != nil || len(sources) == 0 || !sources[0].IsFile() {
		return nil
	}
	return parseEach(sources[0], keep)
}

func parseEach[T any](source pipeline.Source, keep func(*kube.Object) (T, bool)) (kept []T) {
	options := pipeline.Options{
		Sources: []pipeline.Source{source}, MaxDocumentSize: LargeFile, Workers: 1,
		Warn: func(*problem.Problem) {}, Progress: func(int) {},
	}
	_ = pipeline.Run(&options, &pipeline.Stage[T]{
		Work: func(dst []byte, o *kube.Object) ([]byte, T, error) {
			value, wanted := keep(o)
			if !wanted {
				return dst, value, pipeline.ErrSkip
			}
			return dst, value, nil
		},
		Emit: func(item *pipeline.Item[T]) error {
			kept = append(kept, item.Value)
			return nil
		},
		Broken: func(*problem.Problem) {},
	})
	return kept
}

func keepNode(o *kube.Object) (document.Node, bool) { return o.Root.Clone(), true }

func (t *Tree) readNodes(file string) []document.Node { return readEach(t, file, keepNode) }

func parseNodes(text string) []document.Node {
	if text == "" {
		return nil
	}
	return parseEach(pipeline.FromReader("", strings.NewReader(text)), keepNode)
}
