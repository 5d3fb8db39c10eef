package helm

import (
	"regexp"
	"slices"
	"strconv"
	"strings"
	"sync"

	"yamlsplit/internal/document"
	"yamlsplit/internal/problem"
	"yamlsplit/internal/unchecked"
)

// schemaFailure opens Helm's message for values that break a values.schema.json.
const schemaFailure = "values don't meet the specifications"

// violation is one line of that message.
type violation struct {
	path   []string
	reason string
}

var schemaPatterns = sync.OnceValue(func() (p struct{ pointer, dotted, extra, value *regexp.Regexp }) {
	p.pointer = regexp.MustCompile(`^\s*- at '(.*?)': (.*)`)
	p.dotted = regexp.MustCompile(`^- (\S+): (.*)`) // before Helm 3.18.5
	p.extra = regexp.MustCompile(`^[aA]dditional propert(?:y|ies) '?([^' ]+)`)
	p.value = regexp.MustCompile(`^'.*' (does not match pattern|is not valid \S+?)(:.*|( .*))?$`)
	return p
})

func parseViolation(line string) (v violation, ok bool) {
	if match := schemaPatterns().pointer.FindStringSubmatch(line); match != nil {
		for _, step := range strings.Split(match[1], "/")[1:] {
			v.path = append(v.path, strings.NewReplacer("~1", "/", "~0", "~").Replace(step))
		}
		v.reason = schemaPatterns().value.ReplaceAllString(match[2], "it $1$3") // the value may be a password
		return v, true
	}
	match := schemaPatterns().dotted.FindStringSubmatch(line)
	if match == nil {
		return v, false
	}
	if match[1] != "(root)" {
		v.path = strings.Split(match[1], ".")
	}
	v.reason = match[2]
	return v, true
}

// explainSchema reports each violation at the last of the values that sets it.
func (r *Rendering) explainSchema(failure string) {
	var subchart []string // a subchart's values stand under its name
	lines := strings.Split(failure, "\n")[1:]
	for i, line := range lines {
		if strings.Contains(line, "is not valid against metaschema") { // what follows is about the schema itself
			break
		}
		v, isViolation := parseViolation(line)
		switch name, isChart := strings.CutSuffix(line, ":"); {
		case isViolation && isGroup(v, lines[i+1:]):
		case isViolation && !isAlternative(lines[:i+1]):
			v.path = slices.Concat(subchart, v.path)
			r.reportViolation(v)
		case !isViolation && isChart && r.Chart.metadata.root.Get("name").Is(name):
			subchart = nil
		case !isViolation && isChart:
			subchart = []string{name}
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

func indentOf(line string) int { return len(line) - len(strings.TrimLeft(line, " ")) }

// isGroup reports whether a line only introduces the violations below it, all of which must be fixed.
func isGroup(v violation, below []string) bool {
	return len(below) > 0 && indentOf(below[0]) > 0 && strings.HasSuffix(v.reason, "failed") && !offersChoice(v.reason)
}

func offersChoice(text string) bool {
	return strings.Contains(text, "anyOf' failed") || strings.Contains(text, "oneOf' failed") ||
		strings.Contains(text, "anyOf failed") || strings.Contains(text, "oneOf failed")
}

// isAlternative reports whether the last line stands under an anyOf or a oneOf, which is reported instead.
func isAlternative(lines []string) bool {
	depth := indentOf(lines[len(lines)-1])
	for _, line := range slices.Backward(lines) {
		if indentOf(line) < depth {
			if offersChoice(line) {
				return true
			}
			depth = indentOf(line)
		}
	}
	return false
}

func (r *Rendering) reportViolation(v violation) {
	subject := "the top level of the values"
	if len(v.path) > 0 {
		subject = "the value " + problem.Quote(strings.Join(v.path, "."))
	}
	extra := schemaPatterns().extra.FindStringSubmatch(v.reason)
	if extra != nil {
		v.path = append(v.path, extra[1])
	}
	values, n, isSet := r.findValue(v.path)
	p := values.problem(n, subject+" breaks "+valuesSchema+": "+r.fromHelm(v.reason),
		"correct the value, or the schema")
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
