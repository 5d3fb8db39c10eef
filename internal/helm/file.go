package helm

import (
	"bytes"
	"errors"
	"io"
	"os"

	"yamlsplit/internal/document"
	"yamlsplit/internal/problem"
	"yamlsplit/internal/secret"
	"yamlsplit/internal/split"
)

// file is a YAML file of a chart, or the values that a deployer holds.
type file struct {
	path      string
	text      []byte
	root      document.Node    // of the first document
	documents []document.Node  // those that are not empty
	fault     *problem.Problem // why it cannot be read or parsed
	// locate leads a problem in a deployer's values to the source. It is nil for a file on disk.
	locate func(document.Node) *problem.Problem
}

// largestFile bounds what is read of a chart. Helm itself refuses a file of more than 5 MiB.
const largestFile = 32 << 20

func readRegular(path string) ([]byte, error) {
	info, err := os.Stat(path)
	if err != nil {
		return nil, errors.Unwrap(err)
	}
	if !info.Mode().IsRegular() || info.Size() > largestFile {
		return nil, errors.New("it is not a regular file of at most " + problem.Size(largestFile))
	}
	return os.ReadFile(path)
}

func readFile(path string) file {
	text, err := readRegular(path)
	if err != nil {
		return file{path: path, fault: problem.New(problem.Place{File: path}, "cannot read it: "+err.Error(), "")}
	}
	return parseFile(path, text)
}

// parseFile reads YAML as Helm does.
func parseFile(path string, text []byte) file {
	f := file{path: path, text: text}
	var trail secret.Trail
	for pieces := split.New(bytes.NewReader(text), len(text)); f.fault == nil; {
		piece, err := pieces.Next()
		if errors.Is(err, io.EOF) {
			break
		} else if err != nil {
			f.fault = problem.New(problem.Place{File: path, Line: 1}, err.Error(), "")
			break
		}
		parser := document.Parser{Options: document.Options{Typing: document.Kubernetes, LastKeyWins: true}}
		var doc *document.Document
		doc, f.fault = parser.Parse(document.Input{Piece: piece, File: path, AfterSecret: trail.AfterSecret(&piece)})
		if doc != nil && !doc.Root.IsNull() {
			f.documents = append(f.documents, doc.Root)
			f.root = f.documents[0]
		}
	}
	return f
}

// problem returns an error at a node, or at the first line for the zero Node. Values hold passwords, so it shows none.
func (f file) problem(n document.Node, message, hint string) *problem.Problem {
	p := problem.New(problem.Place{File: f.path, Line: 1}, "", "")
	switch {
	case f.locate != nil:
		p = f.locate(n)
	case n.Kind() != document.Missing:
		p = n.MaskedProblem("", "")
	}
	p.Message, p.Hint = message, hint
	return p
}
