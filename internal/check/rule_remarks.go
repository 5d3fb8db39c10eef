package check

import (
	"bytes"

	"yamlsplit/internal/document"
	"yamlsplit/internal/problem"
)

// These rules report what parsing noticed.

func duplicateKeys(s *subject) {
	for _, r := range s.Remarks() {
		switch r.Kind {
		case document.Conflict:
			s.add(s.document.Problem(r.Offset, r.Message, r.Hint))
		case document.Repeat:
			s.warn(s.document.Problem(r.Offset, r.Message, r.Hint))
		default:
		}
	}
}

// ambiguousScalars runs last, so that it can keep quiet where there is an error already.
func ambiguousScalars(s *subject) {
	if !s.IsKubernetes() || len(s.Remarks()) == 0 {
		return
	}
	reported := map[problem.Place]bool{}
	for _, p := range s.findings {
		reported[p.Place] = reported[p.Place] || p.Severity == problem.Error
	}
	for _, r := range s.Remarks() {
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
