package rule

import (
	"bytes"

	"yamlsplit/internal/document"
	"yamlsplit/internal/problem"
)

var ambiguousScalar = Rule{
	Name:      "ambiguous-scalar",
	Summary:   "kubectl and YAML 1.2 tools read a value differently",
	Help:      "Put the value in quotes if it is text, or write it in a form that all tools read alike.",
	AppliesTo: Manifest,
	inspect:   ambiguousScalars,
}

func ambiguousScalars(s *subject) {
	if !s.IsKubernetes() || len(s.Deferred()) == 0 {
		return
	}
	reported := map[problem.Place]bool{}
	for _, p := range s.findings {
		reported[p.Place] = reported[p.Place] || p.Severity == problem.Error
	}
	for _, r := range s.Deferred() {
		isMode := r.Field == "defaultMode" || r.Field == "mode"
		isFileMode := isMode && bytes.HasPrefix(s.document.Text[r.Offset:], []byte("0"))
		if r.Kind == document.DroppedTag {
			r.Message = `a leading "!" makes a tag, which kubectl drops from the value`
		} else if r.Kind != document.Ambiguity || isFileMode {
			continue
		}
		if p := s.document.Problem(r.Offset, r.Message, r.Hint); !reported[p.Place] {
			s.warn(p)
		}
	}
}
