package report

import (
	"encoding/json"
	"io"

	"yamlsplit/internal/problem"
)

// fullMessage joins all that a format with one text field should say.
func fullMessage(p *problem.Problem) string {
	message := problem.Printable(p.Message)
	details := [][2]string{{"object", p.Key}, {"template", p.Source}, {"build", p.Build}, {"hint", p.Hint}}
	for _, detail := range details {
		if detail[1] != "" {
			message += "\n" + detail[0] + ": " + problem.Printable(detail[1])
		}
	}
	return message
}

func writeIndented[T any](w io.Writer, value T) error {
	encoder := json.NewEncoder(w)
	encoder.SetIndent("", "  ")
	encoder.SetEscapeHTML(false)
	return encoder.Encode(value)
}
