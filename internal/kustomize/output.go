package kustomize

import (
	"bytes"
	"cmp"
	"encoding/json"
	"fmt"
	"slices"
	"strconv"
	"strings"
	"unicode/utf8"

	"sigs.k8s.io/kustomize/api/resmap"
	"sigs.k8s.io/kustomize/api/resource"

	"yamlsplit/internal/document"
	"yamlsplit/internal/kube"
	"yamlsplit/internal/pipeline"
	"yamlsplit/internal/problem"
	"yamlsplit/internal/repo"
)

// Build is a stream of objects that kustomize made, and the way back to their sources.
type Build struct {
	Name string // for the user
	// StreamName is the name under which Text must be read. No file can have it.
	StreamName string
	Text       []byte
	// Role is repo.Output, or repo.Patch for the patches whose objects were left out of a build.
	Role repo.Role
	// HasVariables is set if a ${VAR} may yet be substituted.
	HasVariables bool

	attempt *attempt
	objects []*output
	lines   int
}

// output is an object of a Build.
type output struct {
	kind, name string
	line       int // of its "---"
	text       []byte
	writers    []*step      // those that marked it, in order
	parsed     *kube.Object // when first needed
	lines      []int        // their offsets, when first needed
}

// offset returns where a place is in the object's text. A column past the end of its line stands for that end.
func (o *output) offset(at problem.Place) int {
	if o.lines == nil {
		o.lines = []int{0}
		for line := range bytes.Lines(o.text) {
			o.lines = append(o.lines, o.lines[len(o.lines)-1]+len(line))
		}
	}
	offset := o.lines[min(max(0, at.Line-o.line), len(o.lines)-2)]
	for column := 1; column < at.Column && o.text[offset] != '\n'; column++ {
		_, size := utf8.DecodeRune(o.text[offset:])
		offset += size
	}
	return offset
}

// Excuse returns why an error in the build's objects may do no harm, or "".
func (b *Build) Excuse(symptoms repo.Symptom) string { return b.attempt.excuse(symptoms) }

func (a *attempt) newBuild(role repo.Role) *Build {
	b := &Build{
		Name: a.root.name, StreamName: "\x00" + strconv.Itoa(len(a.outputs)), Role: role,
		HasVariables: role == repo.Patch || a.root.variables == nil || a.root.variables.hasUnknown(), attempt: a,
	}
	a.outputs[b.StreamName] = b
	return b
}

// add appends an object, in JSON or YAML. JSON gets a line for each value, so that a line tells a field.
func (b *Build) add(text []byte, o *output) {
	indented := bytes.NewBufferString("---\n")
	if json.Indent(indented, text, "", "") != nil {
		indented.Write(text)
	}
	indented.WriteByte('\n')
	o.text = indented.Bytes()
	o.line = b.lines + 1
	b.objects = append(b.objects, o)
	b.Text = append(b.Text, o.text...)
	b.lines += bytes.Count(o.text, []byte("\n"))
}

// object returns an output as a tree, or nil if variables have broken its syntax.
func (b *Build) object(o *output) *kube.Object {
	if o.parsed == nil {
		if read := b.attempt.parse(b.StreamName, o.text, o.line-1, document.Kubernetes).objects; len(read) > 0 {
			o.parsed = read[0]
		}
	}
	return o.parsed
}

// takeMarks removes the marks from an object, and returns the steps that made them.
func (a *attempt) takeMarks(r *resource.Resource) (writers []*step) {
	annotations := r.GetAnnotations()
	for key := range annotations {
		if digits, isMark := strings.CutPrefix(key, markPrefix); isMark {
			if id, err := strconv.Atoi(digits); err == nil && id >= 0 && id < len(a.steps) {
				writers = append(writers, a.steps[id])
			}
			delete(annotations, key)
		}
	}
	if len(writers) > 0 {
		_ = r.SetAnnotations(annotations) // its metadata is a mapping, since it had marks
	}
	return writers
}

// collect turns what kustomize made into Builds: the objects, and the patches that had none to apply to.
func (a *attempt) collect(built resmap.ResMap) (objects, unapplied *Build) {
	rank := make(map[*step]int, len(a.order))
	for i, s := range a.order {
		rank[s] = i
	}
	objects = a.newBuild(repo.Output)
	marked := map[*step]bool{}
	resources := built.Resources()
	outputs := make([]*output, len(resources))
	pipeline.InParallel(len(resources), func(i int) {
		r := resources[i]
		outputs[i] = &output{kind: r.GetKind(), name: r.GetName(), writers: a.takeMarks(r)}
		outputs[i].text, _ = r.MarshalJSON()
	})
	for i, o := range outputs {
		slices.SortFunc(o.writers, func(a, b *step) int { return cmp.Compare(rank[a], rank[b]) })
		for _, s := range o.writers {
			marked[s] = true
		}
		if o.text == nil {
			a.report(a.describeUnwritable(o), 0)
			continue
		}
		objects.add(a.substitute(o.text, resources[i], o), o)
	}
	a.noteIdlePatches(marked)

	unapplied = a.newBuild(repo.Patch)
	for _, s := range a.order {
		if s.kind == mergePatch && s.value != "" && !marked[s] && !s.deletes() {
			unapplied.add(a.patchAsJSON(s), &output{writers: []*step{s}})
		}
	}
	return objects, unapplied
}

// patchAsJSON returns a patch as kustomize types it, which makes every annotation text.
func (a *attempt) patchAsJSON(s *step) []byte {
	if r, err := resource.NewFactory(nil).FromBytes([]byte(s.text)); err == nil {
		a.takeMarks(r)
		if text, err := r.MarshalJSON(); err == nil {
			return text
		}
	}
	return []byte(toJSON(s.node))
}

var plainNumberOrBool = lazyPattern(`^(?i:[-+]?[0-9.]+|true|false|null|~)\s*:`)

// describeUnwritable looks for the key that JSON cannot have.
func (a *attempt) describeUnwritable(o *output) *problem.Problem {
	message := fmt.Sprintf("kustomize cannot write the %s %s", problem.Printable(o.kind), problem.Quote(o.name))
	for _, s := range o.writers {
		for n := range s.node.Scalars() {
			if plainNumberOrBool().Match(n.Document().Text[n.Offset():]) {
				return a.fault(n, BuildError, message+", since this key is not text", "put it in quotes")
			}
		}
	}
	const hint = "look for a key that is not text, such as an unrendered {{ template }}"
	if len(o.writers) == 0 {
		return a.rootFault(BuildError, message, hint)
	}
	return a.fault(o.writers[0].node.FirstKey(), BuildError, message, hint)
}
