package report

import (
	"encoding/json"
	"io"
	"path/filepath"

	"yamlsplit/internal/problem"
)

// fullMessage joins all that a format with one text field should say.
func fullMessage(p *problem.Problem) string {
	message := problem.Printable(p.Message)
	for _, detail := range [][2]string{{"object", p.Key}, {"template", p.Source}, {"hint", p.Hint}} {
		if detail[1] != "" {
			message += "\n" + detail[0] + ": " + problem.Printable(detail[1])
		}
	}
	return message
}

// slashPath returns a path as a forge matches it with a repository's files.
func slashPath(file string) string { return filepath.ToSlash(filepath.Clean(file)) }

func writeIndented[T any](w io.Writer, value T) error {
	encoder := json.NewEncoder(w)
	encoder.SetIndent("", "  ")
	encoder.SetEscapeHTML(false)
	return encoder.Encode(value)
}
