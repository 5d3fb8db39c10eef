package crd

import (
	"fmt"
	"strings"
	"testing"
	"time"

	"yamlsplit/internal/schema"
	"yamlsplit/internal/schema/lifecycle"
	"yamlsplit/internal/testkit/trees"
)

// updateSpec judges an update of a kind whose spec has a schema. Each object is given from its metadata on.
func updateSpec(t *testing.T, specSchema, old, object string) []schema.Fault {
	definition := `{apiVersion: apiextensions.k8s.io/v1, spec: {group: a.b, names: {kind: Kiln}, versions: [
		{name: v1, served: true, schema: {openAPIV3Schema: {type: object, properties: {spec: %s}}}}]}}`
	version := firstVersion(trees.Parse(t, fmt.Sprintf(definition, specSchema)).Root, lifecycle.Newest)
	const resource = "{apiVersion: a.b/v1, kind: Kiln, %s}"
	before := trees.Parse(t, fmt.Sprintf(resource, old)).Root
	after := trees.Parse(t, fmt.Sprintf(resource, object)).Root
	return append(version.CheckUpdate(before, after), version.ServerSideFaults(lastToNullEmptied, before, after)...)
}

const (
	immutable = "x-kubernetes-validations: [{rule: self == oldSelf}]"
	mapList   = `{type: array, x-kubernetes-list-type: map, x-kubernetes-list-map-keys: [k], items: {type: object,
		properties: {k: {type: string, default: a}, v: {type: integer, ` + immutable + `}}}}`
)

func TestRulesThatUseOldSelf(t *testing.T) {
	const (
		broken    = "breaks a rule of its CRD"
		text      = "{type: string, " + immutable + "}"
		defaulted = "{type: object, properties: {a: {type: string, default: a, " + immutable + "}}}"
		whole     = "{type: object, properties: {a: {type: string}, b: {type: string, default: b}}, " + immutable + "}"
		set       = "{type: array, x-kubernetes-list-type: set, items: {type: string}, " + immutable + "}"
		byKey     = "{type: object, additionalProperties: " + text + "}"
		optional  = `{type: integer, x-kubernetes-validations: [{rule: "self >= oldSelf.orValue(0)",
			optionalOldSelf: true, messageExpression: "'it was ' + string(oldSelf.orValue(0))"}]}`
		failing = `{type: object, properties: {a: {type: string}, b: {type: string}},
			x-kubernetes-validations: [{rule: self.a == oldSelf.a, message: a stays}]}`
		export = "metadata: {uid: u}, "
	)
	for _, c := range []struct{ schema, old, object, says string }{
		{text, "spec: a", "spec: b", `the change to "spec" breaks a rule of its CRD: self == oldSelf`},
		{text, "spec: a", "spec: a", ""},
		{text, "", "spec: a", ""},
		{text, "spec: a", "", ""},
		{text, "spec: 1", "spec: a", ""},
		{text, "spec: a", "spec: 1", ""},
		{defaulted, "spec: {}", "spec: {a: a}", ""},
		{defaulted, "spec: {}", "spec: {a: b}", broken},
		{defaulted, "spec: {a: b}", "spec: {a: null}", broken},
		{whole, "spec: {a: a}", "spec: {a: a, b: b}", ""},
		{whole, "spec: {a: a}", "spec: {}", broken},
		{byKey, "spec: {a: a}", "spec: {}", "server-side apply then makes it null"},
		{byKey, export + "spec: {a: a}", "spec: {}", ""},
		{whole, export + "spec: {a: a, b: b}", "spec: {}", ""},
		{whole, export + "spec: {a: a, b: b}", "spec: {a: b}", broken},
		{set, "spec: [a, b]", "spec: [b, a]", ""},
		{set, "spec: [a, b]", "spec: [a]", broken},
		{byKey, "spec: {a: a}", "spec: {b: b}", ""},
		{byKey, "spec: {a: a}", "spec: {a: b}", broken},
		{mapList, "spec: [{k: a, v: 1}, {k: b, v: 2}]", "spec: [{k: b, v: 2}, {k: c, v: 3}]", ""},
		{mapList, "spec: [{k: b, v: 2}, {v: 1}]", "spec: [{k: a, v: 2}]", broken},
		{"{type: array, items: " + text + "}", "spec: [a]", "spec: [b]", ""},
		{optional, "spec: 2", "spec: 3", ""},
		{optional, "spec: 2", "spec: 1", "it was 2"},
		{failing, "spec: {a: a}", "spec: {b: b}", "a stays"},
		{failing, "spec: {b: a}", "spec: {b: b}", ""},
		{text, "", "metadata: {deletionGracePeriodSeconds: 1}", "cannot be added"},
	} {
		faults := updateSpec(t, c.schema, c.old, c.object)
		wantOnly(t, c.schema+"\n"+c.old+" => "+c.object, faults, c.says)
		if len(faults) > 0 && faults[0].Class != schema.Immutable {
			t.Errorf("%q is not Immutable", faults[0].Message)
		}
	}
}

func TestALongListIsPairedInLinearTime(t *testing.T) {
	var items strings.Builder
	for i := range 30_000 {
		fmt.Fprintf(&items, "{k: a%d, v: 1}, ", i)
	}
	start := time.Now()
	faults := updateSpec(t, mapList, "spec: ["+items.String()+"{v: 1}]", "spec: [{v: 2}, "+items.String()+"]")
	if len(faults) != 1 || time.Since(start) > time.Minute {
		t.Errorf("got %d faults in %s", len(faults), time.Since(start))
	}
}
