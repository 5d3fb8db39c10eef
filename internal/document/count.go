package document

import (
	"bytes"

	"yamlsplit/internal/problem"
	"yamlsplit/internal/split"
)

// CountSyntaxErrors returns how many documents of a text are not YAML.
func CountSyntaxErrors(text []byte) (count int) {
	var parser Parser
	splitter := split.New(bytes.NewReader(text), MaxSize)
	splitter.Expect(int64(len(text)))
	for {
		piece, err := splitter.Next()
		if err != nil {
			return count
		}
		if _, prob := parser.Parse(Input{Piece: piece}); prob != nil && prob.Rule == problem.Syntax {
			count++
		}
	}
}
