package check

import (
	"bytes"
	"slices"

	"yamlsplit/internal/document"
	"yamlsplit/internal/problem"
	"yamlsplit/internal/repo"
	"yamlsplit/internal/schema"
)

// flaw is a schema.Fault without its nodes: enough to tell, later, whether completing the file could cure it.
type flaw struct {
	class schema.Class
	field repo.Field
	lacks []string
	kind  document.Kind
	value string // of a scalar; it may be a Secret's
}

// isRelation reports whether the fault depends on other fields than its own.
func (f *flaw) isRelation() bool {
	isSize := f.class == schema.BadValue && f.kind >= document.Sequence
	return f.class == schema.Missing || f.class == schema.Conflict || isSize
}

// describe adds to the object's problems what their faults say, and settles
// those that a variable causes: in a file it is yet to be filled in, and in a pipe it is the real fault.
func (s *subject) describe(problems []*problem.Problem, isFile bool) (findings []finding) {
	var fields map[document.Node]step
	var hasVariables map[document.Node]bool
	for _, p := range problems {
		fault, isFault := s.faultOf[p]
		if !isFault && (p.Rule == "unknown-kind" || p.Rule == "no-schema") && repo.HasVariable([]byte(s.APIVersion+" "+s.Kind)) {
			if isFile {
				continue
			}
			blameVariable(p)
		}
		if !isFault {
			findings = append(findings, finding{Problem: p})
			continue
		}
		n := fault.Node
		if !isFile {
			if repo.HasVariable(n.Bytes()) {
				blameVariable(p)
			}
			findings = append(findings, finding{Problem: p})
			continue
		}
		if fields == nil {
			fields = stepsBelow(s.Root)
			hasVariables = variablesIn(s.Root, fields)
		}
		f := &flaw{fault.Class, fieldOf(n, fields), fault.Lacks, n.Kind(), textOf(n)}
		switch {
		case len(f.lacks) > 0:
			n = document.Node{}
		case f.class == schema.Missing: // what it refers to may be the one that has the variable
			n = s.Root
		case n.Kind() >= document.Sequence && !f.isRelation():
			n = document.Node{}
		}
		if !hasVariables[n] {
			findings = append(findings, finding{Problem: p, flaw: f})
		}
	}
	return findings
}

// textOf returns a scalar's text, or that of a blank such as [PROJECT_ID], which YAML takes for a collection.
func textOf(n document.Node) string {
	if n.Len() == 1 {
		for inner := range n.Scalars() {
			return "[" + shortText(inner) + "]"
		}
	}
	return shortText(n)
}

// shortText bounds what each of many faults under one long key may keep.
func shortText(n document.Node) string {
text := n.Bytes()
return string(text[:min(len(text), longestName)])
}

func blameVariable(p *problem.Problem) {
	p.Message += ": a variable in it was not substituted"
	p.Hint = "substitute it first, as envsubst or flux envsubst does; in a file that is named, check lets it pass"
}

// step leads from a node to the one that holds it.
type step struct {
	parent document.Node
	key    document.Node // missing for an item of a list
}

// stepsBelow is made once for an object, so that many faults in a large one take linear time.
func stepsBelow(root document.Node) map[document.Node]step {
	steps := map[document.Node]step{}
	var visit func(document.Node)
	visit = func(n document.Node) {
		for item := range n.Items() {
			steps[item] = step{parent: n}
			visit(item)
		}
		for key, value := range n.Pairs() {
			steps[key] = step{n, key}
			steps[value] = step{n, key}
			visit(value)
		}
	}
	visit(root)
	return steps
}

func fieldOf(n document.Node, steps map[document.Node]step) (field repo.Field) {
	for at, found := steps[n]; found; at, found = steps[at.parent] {
		if at.key.Kind() != document.Missing {
			field = append(field, shortText(at.key))
		}
	}
	slices.Reverse(field)
	return field
}

// variablesIn returns the nodes that hold a variable, at any depth. Text of several lines is a script, and has its own.
func variablesIn(root document.Node, steps map[document.Node]step) map[document.Node]bool {
	holders := map[document.Node]bool{}
	for n := range root.Scalars() {
		if !repo.HasVariable(n.Bytes()) {
			continue
		}
		holders[n] = true
		if bytes.Count(n.Bytes(), []byte("\n")) > 1 {
			continue
		}
		for at, found := steps[n]; found && !holders[at.parent]; at, found = steps[at.parent] {
			holders[at.parent] = true
		}
	}
	return holders
}
