package check

import (
	"yamlsplit/internal/document"
	"yamlsplit/internal/problem"
	"yamlsplit/internal/repo"
	"yamlsplit/internal/schema"
)

// flaw is a schema.Fault without its nodes: enough to tell, later, whether completing the file could cure it.
type flaw struct {
	class schema.Class
	field repo.Field
	items []repo.Item
	lacks []string
	kind  document.Kind
	// isGuess is set if the kind has no schema, and so may be another tool's.
	isGuess bool
	value   string // of a scalar; it may be a Secret's
}

// isRelation reports whether the fault depends on other fields than its own.
func (f *flaw) isRelation() bool {
	isSize := f.class == schema.BadValue && f.kind >= document.Sequence
	return f.class == schema.Missing || f.class == schema.Conflict || isSize
}

// describe adds to the object's problems what their faults say, and settles
// those that a variable causes: in a file it is yet to be filled in, and in a pipe it is the real fault.
func (s *subject) describe(problems []*problem.Problem, isFile bool) (findings []finding) {
	var layout *outline
	for _, p := range problems {
		f := finding{Problem: p}
		fault, isFault := s.faultOf[p]
		var hasVariable bool
		switch {
		case !isFault:
			isAboutKind := p.Rule == "unknown-kind" || p.Rule == "no-schema"
			hasVariable = isAboutKind && repo.HasVariable([]byte(s.APIVersion+" "+s.Kind))
		case !isFile:
			hasVariable = repo.HasVariable(fault.Node.Bytes())
		default:
			if layout == nil {
				layout = newOutline(s.Root)
			}
			f.flaw = newFlaw(fault, layout)
			f.flaw.isGuess = !s.hasSchema && s.IsCustom()
			hasVariable = layout.hasVariable(f.flaw.dependsOn(fault.Node, s.Root))
		}
		if hasVariable && isFile {
			continue
		}
		if hasVariable {
			blameVariable(p)
		}
		findings = append(findings, f)
	}
	return findings
}

func newFlaw(fault schema.Fault, layout *outline) *flaw {
	f := &flaw{class: fault.Class, lacks: fault.Lacks, kind: fault.Node.Kind(), value: textOf(fault.Node)}
	f.field, f.items = layout.locate(fault.Node)
	return f
}

// dependsOn returns the node in which a variable could be the cause of the fault, if there is one.
func (f *flaw) dependsOn(own, root document.Node) document.Node {
	switch {
	case len(f.lacks) > 0:
		return document.Node{}
	case f.class == schema.Missing: // what it refers to may be the one that has the variable
		return root
	case f.kind >= document.Sequence && !f.isRelation():
		return document.Node{}
	}
	return own
}

// textOf returns a scalar's text. YAML takes the blanks [MY_ID] and {MY_ID} for collections, and both give the first.
func textOf(n document.Node) string {
	if n.Len() != 1 {
		return shortText(n)
	}
	for item := range n.Items() {
		return "[" + shortText(item) + "]"
	}
	for key, value := range n.Pairs() {
		if value.IsNull() {
			return "[" + shortText(key) + "]"
		}
	}
	return ""
}

// shortText bounds what each of many faults under one long key may keep.
func shortText(n document.Node) string {
	text := n.Bytes()
	return string(text[:min(len(text), longestName)])
}

func blameVariable(p *problem.Problem) {
	p.Message += ": a variable in it was not substituted"
	p.Hint = "substitute it first, as envsubst or flux envsubst does, or give check the file by name"
}
