package rule

import (
	"bytes"

	"yamlsplit/internal/pattern"
)

var templateResidue = Rule{
	Name:      "template-residue",
	Summary:   "A value has the text that Go prints for a value that is missing or of the wrong type",
	Help:      "The template that wrote it lacked a value. Give the value, or a default.",
	AppliesTo: wholeObjects,
	inspect:   inspectResidue,
}

var (
	residue  = pattern.Lazy(`%![a-zA-Z]\((<nil>\)|\w+=|MISSING\))|<no value>`)
	compares = pattern.Lazy(`\{\{|(=|grep.*) ["']<no value>`)
)

func inspectResidue(s *subject) {
	text := s.document.Text[s.From:min(s.To, len(s.document.Text))]
	hasClue := bytes.Contains(text, []byte("%!")) || bytes.Contains(text, []byte("<no")) ||
		bytes.Contains(text, []byte(`\u003cno`))
	if !hasClue || !s.goesToServer || s.IsCRD() {
		return
	}
	for n := range s.Root.Scalars() {
		// A template or a script may compare with such a text, and another rule has the images.
		if !bytes.ContainsAny(n.Bytes(), "%<") || !residue().Match(n.Bytes()) || compares().Match(n.Bytes()) ||
			n.Key().Is("image") {
			continue
		}
		line := 1 + bytes.Count(n.Bytes()[:residue().FindIndex(n.Bytes())[0]], []byte("\n"))
		s.warn(
			n.ProblemWithin(line, "this has the text that Go prints for a value that is missing or of the wrong type",
				`give the template that value, or pipe it through "default" or "toString"`))
	}
}
