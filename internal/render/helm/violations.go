package helm

import (
	"slices"
	"strings"

	"yamlsplit/internal/pattern"
)

// This file reads Helm's list of the ways in which values break a values.schema.json.

// violation is one line of that list, with the lines that are indented below it.
type violation struct {
	path   []string
	reason string
	indent int
	below  []*violation
}

var (
	pointerLine   = pattern.Lazy(`^( *)- at '(.*?)': (.*)`)
	dottedLine    = pattern.Lazy(`^- (\S+): (.*)`) // before Helm 3.18.5
	extraProperty = pattern.Lazy(`^[aA]dditional propert(?:y|ies) '?([^' ]+)`)
	quotesValue   = pattern.Lazy(`^'.*' (does not match pattern|is not valid \S+?)(:.*|( .*))?$`)
	offersChoice  = pattern.Lazy(`^'?(?:anyOf|oneOf)'? failed`)
)

// parseViolations returns the outermost ones. Their paths begin at the top chart's values.
func parseViolations(lines []string, topChart string) []*violation {
	top := &violation{indent: -1}
	var subchart []string // a subchart's values stand under its name
	for _, line := range lines {
		if strings.Contains(line, "is not valid against metaschema") { // what follows is about the schema itself
			break
		}
		switch name, isChart := strings.CutSuffix(line, ":"); {
		case strings.HasPrefix(strings.TrimSpace(line), "- "):
			if v := parseViolation(line); v != nil {
				v.path = slices.Concat(subchart, v.path)
				top.add(v)
			}
		case isChart && name == topChart:
			subchart = nil
		case isChart:
			subchart = []string{name}
		}
	}
	return top.below
}

// parseViolation returns nil for any other line.
func parseViolation(line string) *violation {
	v := &violation{}
	if match := pointerLine().FindStringSubmatch(line); match != nil {
		v.indent = len(match[1])
		for _, step := range strings.Split(match[2], "/")[1:] {
			v.path = append(v.path, strings.NewReplacer("~1", "/", "~0", "~").Replace(step))
		}
		v.reason = quotesValue().ReplaceAllString(match[3], "it $1$3") // the value may be a password
		v.reason = withSortedProperties(v.reason)
		return v
	}
	match := dottedLine().FindStringSubmatch(line)
	if match == nil {
		return nil
	}
	if match[1] != "(root)" {
		v.path = strings.Split(match[1], ".")
	}
	v.reason = match[2]
	return v
}

// withSortedProperties keeps a finding at one place from run to run. Helm lists extra keys in no fixed order.
func withSortedProperties(reason string) string {
	const before, after = "additional properties '", "' not allowed"
	if !strings.HasPrefix(reason, before) {
		return reason
	}
	names := strings.Split(strings.TrimSuffix(reason[len(before):], after), "', '")
	slices.Sort(names)
	return before + strings.Join(names, "', '") + after
}

func (v *violation) add(next *violation) {
	if last := len(v.below) - 1; last >= 0 && v.below[last].indent < next.indent {
		v.below[last].add(next)
	} else {
		v.below = append(v.below, next)
	}
}

// causes returns what the user has to fix.
func (v *violation) causes() (causes []*violation) {
	switch {
	case len(v.below) > 0 && offersChoice().MatchString(v.reason):
		return v.causesOfChoice()
	case len(v.below) == 0 || !strings.HasSuffix(v.reason, "failed"):
		return []*violation{v}
	}
	for _, each := range v.below {
		causes = append(causes, each.causes()...)
	}
	return causes
}

// causesOfChoice takes an anyOf or a oneOf, and goes by the alternative that the value is nearest to.
// If several are as near, it returns the choice itself, at the path that their causes share.
func (v *violation) causesOfChoice() []*violation {
	var nearest []*violation
	least, count := otherType, 0
	for _, alternative := range v.below {
		causes := alternative.causes()
		switch distance := v.distance(causes); {
		case distance < least:
			nearest = causes
			least = distance
			count = 1
		case distance == least && count > 0:
			nearest = append(nearest, causes...)
			count++
		}
	}
	switch count {
	case 0:
		return []*violation{v}
	case 1:
		return nearest
	}
	shared := nearest[0].path
	for _, each := range nearest {
		for len(shared) > len(each.path) || !slices.Equal(shared, each.path[:len(shared)]) {
			shared = shared[:len(shared)-1]
		}
	}
	return []*violation{{path: shared, reason: v.reason}}
}

// How far some violations put a value from an alternative.
const (
	otherType     = 100
	otherConstant = 3 // such as its "type", which says that another alternative is meant
)

func (v *violation) distance(causes []*violation) (distance int) {
	for _, cause := range causes {
		switch {
		case len(cause.path) == len(v.path) && strings.HasPrefix(cause.reason, "got "):
			distance += otherType
		case strings.HasPrefix(cause.reason, "value must be '"):
			distance += otherConstant
		case strings.Contains(cause.reason, " properties '"):
			distance += strings.Count(cause.reason, ", ") + 1
		default:
			distance++
		}
	}
	return distance
}
