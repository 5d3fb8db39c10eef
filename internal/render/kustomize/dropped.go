package kustomize

import (
	"yamlsplit/internal/problem"
	"yamlsplit/internal/render"
)

// droppedDocument returns the first document of a file that kustomize passes over, or nil. It cuts a file at each
// "---" after a line feed, and reads only the first value of each part.
func droppedDocument(parsed *render.Parsed) *problem.Problem {
	for i := 1; i < len(parsed.Objects); i++ {
		root := parsed.Objects[i].Root
		d := root.Document()
		hint := `put a "---" line above it`
		switch {
		case d.Origin == parsed.Objects[i-1].Document().Origin: // they are items of one List
			continue
		case d.Marker < 0:
		case d.MarkerEndsInLoneCR():
			hint = "save the file with LF line ends"
		default:
			continue
		}
		return problemAt(root.FirstKey(), problem.BuildError, "kustomize silently drops this document", hint)
	}
	return nil
}
