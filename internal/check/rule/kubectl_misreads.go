package rule

import (
	"bytes"

	"yamlsplit/internal/document"
	"yamlsplit/internal/problem"
	"yamlsplit/internal/split"
)

var kubectlMisreads = Rule{
	Name:      problem.KubectlMisreads,
	Summary:   "kubectl drops or refuses a valid document",
	Help:      "Put a plain \"---\" line between documents, and use no other marker or directive.",
	AppliesTo: wholeObjects,
	gatherer:  onlyAmongObjects(findMisreadings),
}

// findMisreadings follows kubectl's reader, which cuts at every line that starts
// with "---", knows no other boundary, and reads only the first value of each part.
func findMisreadings(s *subject) (found []*problem.Problem) {
	d := s.document
	report := func(offset int, message, hint string) {
		found = append(found, d.Problem(offset, message, hint))
	}
	items := s.Root.Get("items")
	if items.Kind() != document.Missing && s.IsKubernetes() && !s.InList && !s.IsList() {
		report(items.Key().Offset(),
			`kubectl takes any object with a top-level "items" for a List, and drops or refuses it`,
			`move "items" under "spec"`)
	}
	from, to := max(d.Start, s.From), min(d.End, s.To)
	if i := split.IndexDashedLine(d.Text[from:max(from, to)]); i >= 0 {
		report(from+i, `kubectl takes any line that starts with "---" for a separator`, "indent the line")
	}
	for _, r := range s.Deferred() {
		if r.Kind == document.Misread {
			report(r.Offset, r.Message, r.Hint)
		}
	}
	if s.From > 0 {
		return found
	}
	if p := document.TabAboveContent(d.Origin); p != nil {
		found = append(found, p)
	}
	const addMarker = `put a "---" line above it`
	switch {
	case d.Directive >= 0:
		report(d.Directive, "kubectl refuses a directive", "delete the line")
	case d.ContentOnMarker():
		report(d.Marker, `kubectl refuses content on the line of "---"`, "move the content to the next line")
	case d.Marker < 0 && d.Follows == split.EndMarker:
		report(d.Start, `kubectl silently drops a document that follows "..."`, addMarker)
	case d.InJSONStream() && !d.OnlyJSON:
		report(d.Start, `after a "---" or a comment, kubectl silently drops every JSON value but the first`,
			addMarker)
	case d.Marker < 0:
	case d.Follows == split.JSONValue && d.JSONValues >= 2:
		report(d.Marker, `kubectl refuses "---" once it has read two JSON values`,
			`put "---" between all the documents, or between none`)
	case bytes.HasSuffix(d.Text[:d.Marker], []byte(split.BOM)) && d.Place(d.Marker).Line > 1:
		report(d.Marker, `a byte order mark hides this "---" from kubectl`,
			"delete the mark, which came from joining files")
	case d.MarkerEndsInLoneCR():
		report(d.Marker, `kubectl does not see this "---", because the lines end in CR alone`,
			"save the file with LF line ends")
	}
	return withoutRepeats(found)
}
