package repo

import (
	"bytes"
	"io"
	"os"
	"strings"

	"yamlsplit/internal/document"
	"yamlsplit/internal/kube"
	"yamlsplit/internal/split"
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

// eachObject visits the objects of a file. It passes over the documents that cannot be read.
func (t *Tree) eachObject(file string, visit func(*kube.Object)) {
	info, err := os.Stat(file)
	if err != nil || !info.Mode().IsRegular() || t.finder.IsStdout(info) {
		return
	}
	if opened, err := os.Open(file); err == nil {
		defer opened.Close()
		t.eachObjectIn(opened, file, visit)
	}
}

func (t *Tree) eachObjectIn(r io.Reader, name string, visit func(*kube.Object)) {
	splitter := split.New(r, LargeFile)
	for {
		piece, err := splitter.Next()
		if err != nil {
			return
		}
		// A kustomization is small and is kept, which must not keep the splitter's buffer too.
		piece.Text = bytes.Clone(piece.Text)
		if doc, _ := t.parser.Parse(document.Input{Piece: piece, File: name}); doc != nil && !doc.Root.IsNull() {
			kube.EachObject(doc, kube.AllLists, func(o *kube.Object) bool {
				visit(o)
				return true
			})
		}
	}
}

func (t *Tree) readObjects(file string) (objects []Object) {
	t.eachObject(file, func(o *kube.Object) {
		if summary, canCollide := Summarise(o); canCollide {
			objects = append(objects, summary)
		}
	})
	return objects
}

func (t *Tree) readNodes(file string) (nodes []document.Node) {
	t.eachObject(file, func(o *kube.Object) { nodes = append(nodes, o.Root.Clone()) })
	return nodes
}

func (t *Tree) parseNodes(text string) (nodes []document.Node) {
	if text != "" {
		t.eachObjectIn(strings.NewReader(text), "", func(o *kube.Object) { nodes = append(nodes, o.Root.Clone()) })
	}
	return nodes
}
