package helm

import (
	"cmp"
	"slices"
	"strings"

	"yamlsplit/internal/document"
	"yamlsplit/internal/problem"
	"yamlsplit/internal/render"
)

// This file finds the place in the user's repository for a finding in a chart that was pulled: the value
// that causes it, or else the chart's name.

// ownValues returns the layers that are in the user's repository.
func (r *Release) ownValues() []Values {
	return slices.DeleteFunc(slices.Clone(r.layers()), func(v Values) bool { return v.isPulled || v.root.IsNull() })
}

// nameSpot returns where the user names the chart that has a template.
func (r *Rendering) nameSpot(template string) render.Spot {
	spot := r.Chart.start()
	_, inSubchart, _ := strings.Cut(template, "/charts/")
	subchart, _, _ := strings.Cut(inSubchart, "/")
	if entry := r.Chart.dependency(subchart); r.Chart.IsPulled() {
		spot = render.At(r.ChartAt)
	} else if !entry.IsNull() {
		spot = render.At(cmp.Or(entry.Get("version"), entry.Get("name")))
	}
	spot.Template = template
	spot.Traits = problem.InRemoteChart
	return spot
}

// causeOfField takes a place in the output of a pulled chart's template, and the template's line, which may be nil.
func (r *Rendering) causeOfField(p *part, line *templateLine, at, lacking problem.Place) render.Spot {
	spot := r.nameSpot(p.name)
	if line != nil && line.action == 0 &&
		strings.TrimSpace(p.lines[min(max(0, at.Line-p.firstLine), len(p.lines)-1)]) == line.start {
		return spot // the template has it as it stands
	}
	spot.Traits |= problem.FromValues
	reading := asHelm
	reading.LinesAbove = p.firstLine - 1
	objects := render.Parse(at.File, []byte(strings.Join(p.lines, "\n")), reading).Objects
	if len(objects) == 0 {
		return spot
	}
	field := render.FieldAt(objects, at, lacking)
	m := matcher{Field: field, mentioned: valuesMentioned(line)}
	if field.IsLack {
		m.Path = field.Lacking
	}
	for _, values := range r.ownValues() {
		m.visit(values.root, nil)
	}
	for _, parameter := range r.Parameters {
		m.visit(parameter.At, strings.Split(parameter.Name, "."))
	}
	if m.score < enough {
		return spot
	}
	if m.best.Key().Kind() != document.Missing && (field.IsKey || field.IsLack) && m.isKeyed {
		m.best = m.best.Key()
	}
	spot = render.At(m.best)
	spot.Template = p.name
	return spot
}

// valuesMentioned returns the words of a template's line, and of the two above it, which may have a "with".
func valuesMentioned(line *templateLine) []string {
	if line == nil {
		return nil
	}
	from := line.file.Offset(problem.Place{Line: max(1, line.number-2), Column: 1})
	end, _, _ := strings.Cut(string(line.file.Text[line.offset:min(len(line.file.Text), line.offset+500)]), "\n")
	return strings.FieldsFunc(string(line.file.Text[min(from, line.offset):line.offset])+end, func(r rune) bool {
		return strings.ContainsRune(" .\"()|\n{}", r)
	})
}

// matcher looks among the values for the one that is most like a field of the output.
type matcher struct {
	render.Field
	mentioned []string

	best    document.Node
	score   int
	isKeyed bool
}

// The scores of a value. A short one, such as 1 or true, is too common to count without its key.
const (
	forShortValue = 2
	forLongValue  = 4
	forPart       = 2 // of the field's text, as a tag is of an image
	forKey        = 2 // each that the two paths end in
	forMention    = 2
	enough        = 4
)

// visit takes a value with the keys that lead to it. An item of a list has the key "". Of equals, the last wins.
func (m *matcher) visit(n document.Node, keys []string) {
	if score := m.scoreOf(n, keys); score >= m.score && len(keys) > 0 {
		m.best = n
		m.score = score
		m.isKeyed = keys[len(keys)-1] != ""
	}
	for key, value := range n.Pairs() {
		m.visit(value, append(keys, key.Text()))
	}
	for item := range n.Items() {
		m.visit(item, append(keys, ""))
	}
}

func (m *matcher) scoreOf(n document.Node, keys []string) (score int) {
	const long = 4
	built, shared := m.Path.Value(m.Root), m.sharedKeys(keys)
	isScalar := n.Kind() < document.Sequence
	switch {
	case isScalar && !built.IsNull() && !n.IsNull() && !render.IsEqual(n, built):
		if len(n.Bytes()) < 2 || !strings.Contains(built.Text(), n.Text()) {
			return 0
		}
		score = forPart + min(forPart, 2*forPart*len(n.Bytes())/len(built.Bytes()))
	case render.IsEqual(n, built) && (len(n.Bytes()) >= long || !isScalar && n.Len() > 0):
		score = forLongValue
	case render.IsEqual(n, built), shared > 0 && (m.IsKey || m.IsLack) && n.Kind() == built.Kind():
		score = forShortValue
	default:
		return 0
	}
	if len(keys) > 0 && slices.Contains(m.mentioned, keys[len(keys)-1]) {
		score += forMention
	}
	return score + forKey*shared
}

// sharedKeys counts the keys that a value's path and the field's both end in.
func (m *matcher) sharedKeys(keys []string) (count int) {
	for i := 1; i <= min(len(keys), len(m.Path)) && keys[len(keys)-i] == m.Path[len(m.Path)-i].Key; i++ {
		if keys[len(keys)-i] != "" {
			count++
		}
	}
	return count
}
