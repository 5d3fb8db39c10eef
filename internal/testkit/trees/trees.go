// Package trees owns the tests' short ways from text to a tree and back. It lies
// apart from testkit, which the tests of the parser itself import.
package trees

import (
	"strings"
	"testing"

	"yamlsplit/internal/document"
	"yamlsplit/internal/emit"
	"yamlsplit/internal/testkit"
)

// Parse returns the first document of a stream.
func Parse(tb testing.TB, text string) *document.Document {
	tb.Helper()
	doc, prob := new(document.Parser).Parse(document.Input{Piece: testkit.Pieces(text)[0], File: "f"})
	if doc == nil {
		tb.Fatalf("%.200q holds no document: %v", text, prob)
	}
	return doc
}

// ToJSON converts a stream to NDJSON, or returns its first problem.
func ToJSON(text string, options document.Options) (string, error) {
	var out []byte
	parser := document.Parser{Options: options}
	for _, p := range testkit.Pieces(text) {
		doc, prob := parser.Parse(document.Input{Piece: p, File: "f"})
		switch {
		case prob != nil:
			return "", prob
		case doc == nil:
		case doc.NotJSON != nil:
			return "", doc.NotJSON
		default:
			out = append(emit.JSON(out, doc.Root), '\n')
		}
	}
	return strings.TrimSuffix(string(out), "\n"), nil
}
