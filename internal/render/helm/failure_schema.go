package helm

import (
	"slices"
	"strconv"
	"strings"

	"yamlsplit/internal/document"
	"yamlsplit/internal/problem"
	"yamlsplit/internal/unchecked"
)

// schemaFailure opens Helm's message for values that break a values.schema.json.
const schemaFailure = "values don't meet the specifications"

// explainSchema reports each violation at the last of the values that sets it.
func (r *Rendering) explainSchema(failure string) {
	lines := strings.Split(failure, "\n")[1:]
	for _, v := range parseViolations(lines, r.Chart.Name()) {
		for _, cause := range v.causes() {
			r.reportViolation(*cause)
		}
	}
	isNotRendered := func(item unchecked.Item) bool { return item.Reason == unchecked.NotRendered }
	if len(r.Problems) > 0 {
		r.Unchecked = slices.DeleteFunc(r.Unchecked, isNotRendered)
	} else if !slices.ContainsFunc(r.Unchecked, isNotRendered) {
		schema := r.Chart.readValues(valuesSchema)
		p := schema.problem(document.Node{}, "Helm cannot use the schema: "+r.fromHelm(strings.Join(lines, " ")), "")
		if schema.Problem != nil && schema.text != nil {
			p = schema.Problem
		}
		r.fail(p)
	}
}

func (r *Rendering) reportViolation(v violation) {
	subject := "the top level of the values"
	if len(v.path) > 0 {
		subject = "the value " + problem.Quote(strings.Join(v.path, "."))
	}
	extra := extraProperty().FindStringSubmatch(v.reason)
	if extra != nil {
		v.path = append(slices.Clip(v.path), extra[1])
	}
	values, n, isSet := r.findValue(v.path)
	at := n
	if isSet && extra != nil || n.Len() > 0 {
		at = keyOr(values.root, n)
	}
	hint := "correct the value, or the schema"
	if r.Chart.IsPulled() {
		hint = correctValues
	}
	p := values.problem(at, subject+" breaks "+valuesSchema+": "+r.fromHelm(v.reason), hint)
	isMissing := strings.HasPrefix(v.reason, "missing propert") || strings.HasSuffix(v.reason, " is required")
	switch {
	case isMissing, extra == nil && isSet && isBlank(n) && values.start == r.Chart.defaults.start:
		r.needValue(p, p.Message)
	case r.HasUnknownValues && strings.Contains(n.Text(), "${"):
		r.notRendered(subject + " has a variable that is not known")
	default:
		r.fail(p)
	}
}

// isBlank reports whether a value is written, and left for the chart's user to fill in.
func isBlank(n document.Node) bool {
	return n.Kind() != document.Missing && n.Len() == 0 && len(n.Bytes()) == 0
}

// findValue returns the values that set a path last. If none does, it returns those that come nearest.
func (r *Release) findValue(path []string) (values Values, n document.Node, isSet bool) {
	values = r.Chart.defaults
	if values.text == nil {
		values = r.Chart.metadata
	}
	reached := 0
	for _, layer := range r.layers() {
		if found, steps := follow(layer.root, path); steps >= reached && !layer.root.IsNull() {
			values, n, reached = layer, found, steps
		}
	}
	return values, n, reached == len(path)
}

// follow goes along a path as far as it can.
func follow(n document.Node, path []string) (last document.Node, steps int) {
	for _, step := range path {
		next := n.Get(step)
		if i, err := strconv.Atoi(step); err == nil && n.Kind() == document.Sequence && i >= 0 && i < n.Len() {
			next = slices.Collect(n.Items())[i]
		}
		if next.Kind() == document.Missing {
			break
		}
		n = next
		steps++
	}
	return n, steps
}
