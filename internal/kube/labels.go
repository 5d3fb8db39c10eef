package kube

import (
	"fmt"
	"regexp"
	"slices"
	"strconv"
	"strings"

	"yamlsplit/internal/document"
	"yamlsplit/internal/schema"
)

// requirement is one term of a label selector. apimachinery's parser is only
// the tests' oracle, because linking it adds half a millisecond to every run.
type requirement struct {
	key, operator string // the operator is "" if the key need only exist, and "!" if it must not
	values        []string
}

func parseSelector(text string) (terms []requirement, err error) {
	if strings.TrimSpace(text) == "" {
		return nil, nil
	}
	const word = `[^\s!=<>(),]`
	term := regexp.MustCompile(`^\s*(?:(!?)\s*(` + word + `+)|(` + word + `+)\s*(==?|!=|<|>)\s*(` + word + `*)|(` + word + `+)\s+(in|notin)\s*\(([^()]*)\))\s*(,|$)`)
	for rest, more := text, true; more; {
		m := term.FindStringSubmatch(rest)
		if m == nil {
			return nil, fmt.Errorf("the label selector %q is not of the form 'a=b,c!=d,e in (f,g),h,!i'", text)
		}
		r := requirement{key: m[2] + m[3] + m[6], operator: m[1] + m[4] + m[7]}
		for value := range strings.SplitSeq(m[5]+m[8], ",") {
			r.values = append(r.values, strings.TrimSpace(value))
		}
		_, notNumber := strconv.ParseInt(r.values[0], 10, 64)
		if !schema.IsLabelKey(r.key) || slices.ContainsFunc(r.values, func(v string) bool { return !schema.IsLabelValue(v) }) || strings.ContainsAny(r.operator, "<>") && notNumber != nil {
			return nil, fmt.Errorf("the label selector %q has an invalid key or value", text)
		}
		terms, rest, more = append(terms, r), rest[len(m[0]):], m[9] == ","
	}
	return terms, nil
}

func (r requirement) matches(labels document.Node) bool {
	label := labels.Get(r.key)
	exists := label.Kind() != document.Missing
	switch r.operator {
	case "", "!":
		return exists == (r.operator == "")
	case "<", ">":
		value, err := strconv.ParseInt(label.View(), 10, 64)
		bound, _ := strconv.ParseInt(r.values[0], 10, 64)
		return err == nil && (r.operator == "<" && value < bound || r.operator == ">" && value > bound)
	}
	wanted := r.operator != "!=" && r.operator != "notin"
	return wanted == (exists && slices.ContainsFunc(r.values, label.Is))
}
