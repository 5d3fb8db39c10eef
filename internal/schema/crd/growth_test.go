package crd

import (
	"fmt"
	"strings"
	"testing"
)

// Without its bound, each of these schemas would take hours or all the memory.
func TestSmallSchemasTakeLittleWork(t *testing.T) {
	const hasA = `x-kubernetes-validations: [{rule: "has(self.a)"}]`
	nest := func(depth int, opening, core, closing string) string {
		return strings.Repeat(opening, depth) + core + strings.Repeat(closing, depth)
	}
	numbered := func(count int, format string) string {
		var text strings.Builder
		for i := range count {
			fmt.Fprintf(&text, format+",", i)
		}
		return text.String()
	}
	list := func(count int, item string) string { return "[" + strings.Repeat(item+",", count) + "]" }
	defaults := func(depth int) string {
		return "{type: object, " + hasA + ", properties: {a: " +
			nest(depth, "{type: array, default: [{}, {}], items: {type: object, properties: {a: ",
				"{type: string}", "}}}") + "}}"
	}
	bigDefault := "properties: {a: {type: array, items: {type: integer}, default: " + list(3000, "1") + "}}"
	for name, c := range map[string]struct{ schema, spec, says string }{
		"nested anyOf": {
			"{type: string, allOf: [" +
				nest(100, "{anyOf: [{allOf: [", "{minLength: 5}", "]}, {maxLength: 0}]}") + "]}",
			"a", "none of the forms",
		},
		"a few nested defaults": {defaults(10), "{}", ""},
		"nested defaults":       {defaults(100), "{}", "limit of 1000000 values"},
		"a large default": {
			"{type: array, items: {type: object, " + hasA + ", " + bigDefault + "}}", list(3000, "{}"), "limit of",
		},
		"a large default under allOf": {
			"{type: array, items: {type: object, allOf: [{properties: {a: {items: {minimum: 0}}}}], " +
				bigDefault + "}}",
			list(3000, "{}"), "",
		},
		"a long enum": {
			"{type: array, items: {type: string, enum: [" + numbered(40_000, "v%d") + "]}}", list(40_000, "v39999"), "",
		},
		"many branches": {
			"{type: array, items: {type: integer, allOf: " + list(3000, "{minimum: 0}") + "}}", list(3000, "1"),
			"limit of 2000000 steps",
		},
	} {
		wantOnly(t, name, checkSpec(t, c.schema, "spec: "+c.spec), c.says)
	}
	required := "{type: array, items: {type: object, required: [" + numbered(3000, "v%d") + "]}}"
	if faults := checkSpec(t, required, "spec: "+list(3000, "{}")); len(faults) == 0 || len(faults) > 100_000 {
		t.Errorf("the missing fields gave %d faults", len(faults))
	}
}
