package problem

import "strings"

// Hidden stands in a message for text that may be secret.
const Hidden = "<hidden>"

// Redacted returns a copy of the problem that shows none of its Secrets. All that prints a problem calls it.
func (p *Problem) Redacted() *Problem {
	shown := *p
	shown.Secrets = nil
	for _, values := range p.Secrets {
		shown.Message = values.ReplaceInSentence(shown.Message, Hidden)
		shown.Hint = values.ReplaceInSentence(shown.Hint, Hidden)
		shown.Source = values.Replace(shown.Source, Hidden)
		shown.Build = values.Replace(shown.Build, Hidden)
		parts := strings.Split(values.Replace(shown.Key, Hidden), "/")
		for i, part := range parts {
			if values.Hides(part) {
				parts[i] = Hidden
			}
		}
		shown.Key = strings.Join(parts, "/")
		if line := shown.Excerpt.Before + shown.Excerpt.After; values.Replace(line, Hidden) != line {
			shown.Excerpt = Excerpt{}
		}
	}
	return &shown
}
