package crd

import (
	"fmt"
	"math"
	"regexp"
	"strconv"
	"strings"
	"sync"

	"yamlsplit/internal/document"
	"yamlsplit/internal/emit"
	"yamlsplit/internal/problem"
	"yamlsplit/internal/schema"
)

func number(n document.Node) float64 {
	f, _ := strconv.ParseFloat(n.Text(), 64) // the nearest is good enough for one that is too large
	return f
}

func matchPattern(pattern string) []schema.Check {
	if pattern == "" {
		return nil
	}
	compile := sync.OnceValues(func() (*regexp.Regexp, error) { return regexp.Compile(pattern) })
	return []schema.Check{ifSound(func(v schema.Value) {
		if compiled, err := compile(); err == nil && !compiled.Match(v.Bytes()) {
			v.Report(schema.BadValue, fmt.Sprintf("%s is not valid for %s", v.Show(), v.Label()),
				"its CRD wants a match for "+shorten(pattern))
		}
	})}
}

// shorten makes a CRD's text fit for one line of a report.
func shorten(text string) string {
	const most = 300
	letters := []rune(strings.Join(strings.Fields(text[:min(len(text), 20*most)]), " "))
	if len(letters) > most {
		return string(letters[:most]) + "..."
	}
	return string(letters)
}

func multipleOf(factor document.Node) []schema.Check {
	if factor.Kind() != document.Number || number(factor) <= 0 {
		return nil
	}
	return []schema.Check{ifSound(func(v schema.Value) {
		const tolerance = 1e-9 // the server's
		if times := number(v.Node) / number(factor); math.Abs(times-math.Round(times)) > tolerance*math.Abs(times) {
			v.Report(schema.BadValue, fmt.Sprintf("%s must be a multiple of %s", v.Label(), factor.Text()), "round it")
		}
	})}
}

// amongValues is enum for what need not be a string.
func amongValues(enum document.Node) schema.Check {
	identity := func(n document.Node) uint64 {
		if n.Kind() == document.Number { // 1.0 is 1
			return math.Float64bits(number(n))
		}
		return n.Digest()
	}
	choices := map[uint64]bool{}
	for choice := range enum.Items() {
		choices[identity(choice)] = true
	}
	hint := sync.OnceValue(func() string { return "use one of " + shorten(string(emit.JSON(nil, enum))) })
	return func(v schema.Value) {
		if !choices[identity(v.Node)] {
			v.Report(schema.BadValue, v.Label()+" is not one of the values that its CRD allows", hint())
		}
	}
}

// countProperties counts as the server does: with the defaults, and without the nulls that it drops.
func countProperties(k *keywords, m *model) []schema.Check {
	limit := bounds(k.minProperties, k.maxProperties)
	if limit == nil {
		return nil
	}
	return []schema.Check{ifSound(func(v schema.Value) {
		count := 0
		for range m.entries(v.Node) {
			count++
		}
		has := fmt.Sprintf("%s has %s", v.Label(), problem.Count(count, "key"))
		if float64(count) < limit.Min {
			v.Report(schema.Conflict, fmt.Sprintf("%s, and needs %g", has, limit.Min), "add to it, or delete it")
		} else if float64(count) > limit.Max {
			v.Report(schema.Conflict, fmt.Sprintf("%s, and may have %g", has, limit.Max), "delete some")
		}
	})}
}

// onlyFieldNames is for a status that the server decodes and then throws away.
func onlyFieldNames(t *schema.Type) *schema.Type {
	return &schema.Type{Null: schema.NullIsDropped, Checks: []schema.Check{func(v schema.Value) {
		for _, fault := range v.Try(t) {
			if fault.Class == schema.UnknownField {
				v.Add(fault)
			}
		}
	}}}
}

// replicasAt checks the field that a CRD's scale subresource reads.
func replicasAt(path string) schema.Check {
	replicas := &schema.Type{Shape: schema.Int32, Range: &schema.Range{Min: 0, Max: math.Inf(1)}}
	steps := strings.Split(strings.TrimPrefix(path, "."), ".")
	return ifSound(func(v schema.Value) {
		if n := v.Get(steps...); !n.IsNull() {
			hold(v.Child(n.Key(), n, replicas), replicas)
		}
	})
}

// IsKindName reports whether a CRD could give its kind this name.
func IsKindName(name string) bool { return schema.IsLetterLabel(strings.ToLower(name)) }

// embeddedHeader checks what makes a value a whole object.
func embeddedHeader(v schema.Value) {
	for _, name := range []string{"apiVersion", "kind"} {
		switch n := v.Get(name); {
		case !v.Sound():
		case n.IsNull() && !v.Fields[name].Default.IsNull():
		case n.Text() == "":
			fault := missing(v.Node, name, v.Label()+" is a whole object, and needs "+problem.Quote(name))
			fault.At = pointAt(v.Node, v.Above)
			v.Add(fault)
		case name == "kind" && !IsKindName(n.Text()), name == "apiVersion" && strings.Count(n.Text(), "/") > 1:
			field := v.Child(n.Key(), n, v.Fields[name].Type)
			field.Report(schema.BadValue, fmt.Sprintf("%s is not a valid %s", field.Show(), name),
				"write it as in a manifest of its own")
		}
	}
	if name := v.Get("metadata", "name"); name.Kind() == document.String && hasContent(name) {
		if fault, found := schema.SegmentName.Called("name").Judge(name, name.Text()); found {
			v.Add(fault)
		}
	}
}
