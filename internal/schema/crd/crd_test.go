package crd

import (
	"fmt"
	"slices"
	"strings"
	"testing"

	"yamlsplit/internal/document"
	"yamlsplit/internal/schema"
	"yamlsplit/internal/schema/lifecycle"
	"yamlsplit/internal/testkit/crdcases"
	"yamlsplit/internal/testkit/trees"
	"yamlsplit/internal/testkit/verdicts"
)

func wantOnly(t *testing.T, text string, faults []schema.Fault, says string) {
	t.Helper()
	if says == "" && len(faults) == 0 || says != "" && len(faults) == 1 && strings.Contains(faults[0].Message, says) {
		return
	}
	var messages []string
	for _, f := range faults {
		messages = append(messages, f.Message)
	}
	t.Errorf("%.300s\ngave %q, want %q", text, messages, says)
}

func firstVersion(root document.Node, release lifecycle.Release) *Version {
	c := Catalog{Release: release}
	c.Add(root)
	return c.Versions(Name{root.Get("spec", "group").Text(), "Kiln"})[0]
}

func isNullOnApply(f schema.Fault) bool {
	return f.Class.IsWarning() && strings.Contains(f.Message, "is null, which server-side apply refuses")
}

// The verdicts are those of kubectl apply --server-side, on kube-apiserver 1.34.3.
func TestNullsThatServerSideApplyRefuses(t *testing.T) {
	for field, isRefused := range map[string]bool{
		"{type: object}":                               true,
		"{type: string}":                               true,
		"{type: array, items: {type: string}}":         true,
		"{x-kubernetes-int-or-string: true}":           true,
		"{type: string, default: a}":                   false,
		"{type: object, nullable: true}":               false,
		"{x-kubernetes-preserve-unknown-fields: true}": false,
	} {
		for _, holder := range []string{"properties: {a: %s}", "additionalProperties: %s"} {
			faults := checkSpec(t, fmt.Sprintf("{type: object, "+holder+"}", field), "spec: {a: null}")
			if len(faults) > 1 || slices.ContainsFunc(faults, isNullOnApply) != isRefused {
				t.Errorf("%s gave %d faults", fmt.Sprintf(holder, field), len(faults))
			}
		}
	}
}

func TestCases(t *testing.T) {
	for _, c := range crdcases.All(t) {
		t.Run(c.Name, func(t *testing.T) {
			root := trees.Parse(t, string(c.CRD.JSON)).Root
			for range 2 { // the second time, the sound parts are remembered
				wantOnly(t, "the CRD", Vet(root, lifecycle.Newest), c.CRD.Says)
			}
			version := firstVersion(root, lifecycle.Newest)
			for _, r := range c.Resources {
				text := string(r.JSON)
				faults := version.Check(new(schema.Walker), trees.Parse(t, text).Root)
				wantOnly(t, text, slices.DeleteFunc(faults, isNullOnApply), r.Says)
			}
		})
	}
}

func TestRecordedVerdicts(t *testing.T) {
	record := verdicts.Read()
	for _, c := range record.Cases {
		if !strings.Contains(c.Object, "kind: CustomResourceDefinition") {
			continue
		}
		for i, verdict := range c.Verdicts {
			release, _ := lifecycle.ParseRelease(record.Releases[i])
			faults := Vet(trees.Parse(t, c.Object).Root, release)
			if verdict.IsGiven() && (len(faults) > 0) != (verdict == verdicts.Refused) {
				t.Errorf("verdicts.txt:%d in %s: %c, but %d faults", c.Line, release, verdict, len(faults))
			}
		}
	}
}

const kilns = `apiVersion: apiextensions.k8s.io/v1
kind: CustomResourceDefinition
metadata: {name: kilns.example.org}
spec:
  group: example.org
  scope: Namespaced
  names: {kind: Kiln, plural: kilns, shortNames: [ki]}
  conversion:
    strategy: Webhook
    webhook: {conversionReviewVersions: [v1], clientConfig: {service: {name: a, namespace: b, path: /convert}}}
  versions:
    - name: v1
      served: true
      storage: true
      additionalPrinterColumns: [{name: Heat, type: integer, jsonPath: .spec.heat}]
      selectableFields: [{jsonPath: .spec}]
      subresources: {scale: {specReplicasPath: .spec.shelves, statusReplicasPath: .status.shelves}}
      schema:
        openAPIV3Schema:
          type: object
          description: A kiln.
          properties:
            spec: {type: integer, format: int32}
`

func edited(t *testing.T, old, replacement string) document.Node {
	t.Helper()
	if !strings.Contains(kilns, old) {
		t.Fatalf("the CRD has no %q", old)
	}
	return trees.Parse(t, strings.Replace(kilns, old, replacement, 1)).Root
}

func TestVetPointsAtTheMistake(t *testing.T) {
	for _, c := range []struct {
		old, replacement, says string
		line                   int
	}{
		{"name: kilns.", "name: kiln.", "its plural and its group", 3},
		{"group: example.org", "group: example", "not a valid group", 5},
		{"example.org}\nspec:\n  group: example.org", "k8s.io}\nspec:\n  group: k8s.io", "api-approved", 3},
		{"Namespaced", "namespaced", "not a choice", 6},
		{"  scope: Namespaced\n", "", `"scope" is missing`, 4},
		{"plural: kilns", "plural: Kilns", "not a valid plural", 7},
		{"[ki]", "[ki], listKind: Kiln", "must differ", 7},
		{"strategy: Webhook", "strategy: None", "needs the strategy", 10},
		{"[v1]", "[v2]", "must include v1", 10},
		{"/convert", "convert", "not a valid path", 10},
		{"service: {name: a, namespace: b, path: /convert}", `url: "http://a"`, "must be https", 10},
		{"storage: true", "storage: false", "and 0 have", 11},
		{"- name: v1", "- name: V1", "name for a version", 12},
		{"served: true", "deprecationWarning: old", "only a deprecated", 13},
		{"jsonPath: .spec.heat", "jsonPath: spec.heat", "must begin with", 15},
		{"jsonPath: .spec}", "jsonPath: .speck}", "selected", 16},
		{".status.shelves", ".spec.shelves", "must begin with .status.", 17},
		{"{type: integer, format: int32}", "\n              format: int32", "not structural", 23},
	} {
		faults := Vet(edited(t, c.old, c.replacement), lifecycle.Newest)
		wantOnly(t, c.replacement, faults, c.says)
		if len(faults) == 1 && faults[0].At.Place().Line != c.line {
			t.Errorf("%s: the fault is on line %d, want %d", c.replacement, faults[0].At.Place().Line, c.line)
		}
	}
}

func TestCatalogKeepsEachSchemaOnce(t *testing.T) {
	var c Catalog
	c.Add(edited(t, "A kiln.", "An oven."))
	c.Add(edited(t, "A kiln.", "A furnace."))
	c.Add(edited(t, "  names: {kind: Kiln,", "  names: {"))
	name := Name{"example.org", "Kiln"}
	if kinds, _ := c.Neighbours(name); len(kinds) != 1 || len(c.Versions(name)) != 1 {
		t.Fatalf("the catalog has %v, with %d versions", kinds, len(c.Versions(name)))
	}
	c.Add(edited(t, "int32", "int64"))
	if len(c.Versions(name)) != 2 {
		t.Errorf("two schemas made %d versions", len(c.Versions(name)))
	}
}

func TestInt32IsBoundedOnlyByNewerServers(t *testing.T) {
	const text = "spec: 4294967296"
	for release, says := range map[lifecycle.Release]string{35: "", 36: `"spec"`} {
		version := firstVersion(trees.Parse(t, kilns).Root, release)
		wantOnly(t, text, version.Check(new(schema.Walker), trees.Parse(t, text).Root), says)
	}
}

func checkSpec(t *testing.T, specSchema, object string) []schema.Fault {
	t.Helper()
	version := firstVersion(edited(t, "{type: integer, format: int32}", specSchema), lifecycle.Newest)
	return version.Check(new(schema.Walker), trees.Parse(t, object).Root)
}

func TestRulesThatWeCannotRunAreSkipped(t *testing.T) {
	for _, rule := range []string{
		"isSemver(self)", "self.fromTheFuture()", "self >",
		"size([quantity('1e999999999').asInteger()].distinct()) > 0",
	} {
		specSchema := fmt.Sprintf("{type: string, x-kubernetes-validations: [{rule: %q}]}", rule)
		wantOnly(t, rule, checkSpec(t, specSchema, "spec: a"), "")
	}
}

func TestFunctionsDependOnTheRelease(t *testing.T) {
	for _, c := range []struct {
		rule    string
		release lifecycle.Release
		says    string
	}{
		{"self.toLower() == self", lifecycle.Newest, `no CEL function "toLower"`},
		{"self.toLower() == self", lifecycle.Newest + 1, ""},
		{"isIP(self)", 31, ""},
		{"isIP(self)", 30, `cannot use "isIP" before Kubernetes 1.31`},
		{"[self].all(i, a, i == 0)", 32, `"all" with two variables`},
	} {
		spec := fmt.Sprintf("{type: string, maxLength: 9, x-kubernetes-validations: [{rule: %q}]}", c.rule)
		text := strings.Replace(kilns, "{type: integer, format: int32}", spec, 1)
		text = strings.Replace(text, "      selectableFields: [{jsonPath: .spec}]\n", "", 1)
		wantOnly(t, c.rule, Vet(trees.Parse(t, text).Root, c.release), c.says)
	}
}

// A function that compiles here and that the table lacks would be refused for every release but the newest.
func TestEveryFunctionHasARelease(t *testing.T) {
	for name, function := range baseEnv().Functions() {
		call := trees.Parse(t, fmt.Sprintf("%q", name+"()")).Root
		if f, found := schema.FunctionFault(call, lifecycle.Newest); found && !function.IsDeclarationDisabled() {
			t.Error(f.Message)
		}
	}
}

func TestCostIsBoundedForEachObject(t *testing.T) {
	const specSchema = `{type: array, items: {type: array, items: {type: integer},
              x-kubernetes-validations: [{rule: "self.all(a, self.all(b, self.all(c, a + b + c == 0)))"}]}}`
	row := "[" + strings.Repeat("0,", 1000) + "],"
	faults := checkSpec(t, specSchema, "spec: ["+strings.Repeat(row, 100)+"]")
	wantOnly(t, "rows", faults, "cost too much")
	if len(faults) == 1 && !faults[0].Class.IsWarning() {
		t.Error("it must be a warning")
	}
}

func TestAListTooLongForARuleSkipsIt(t *testing.T) {
	const specSchema = `{type: array, items: {type: integer}, x-kubernetes-validations: [{rule: "self.all(n, n > 0)"}]}`
	for length, says := range map[int]string{mostItems: "breaks a rule", mostItems + 1: ""} {
		wantOnly(t, fmt.Sprint(length), checkSpec(t, specSchema, "spec: ["+strings.Repeat("0,", length)+"]"), says)
	}
}

func TestFunctionsPayForWhatTheyRead(t *testing.T) {
	const specSchema = `{type: array, items: {type: integer},
              x-kubernetes-validations: [{rule: "self.all(n, self.isSorted())"}]}`
	wantOnly(t, "sorted", checkSpec(t, specSchema, "spec: ["+strings.Repeat("0,", 2000)+"]"), "cost too much")
}

func TestRulesThatWouldBlowUpDoNotRun(t *testing.T) {
	object := "spec: " + strings.Repeat("a,", 3000)
	doubling := strings.Repeat("[[self, self]].all(self, ", 30) + "false" + strings.Repeat(")", 30)
	for rule, says := range map[string]string{
		"self.replace('a', self).replace('a', self) == ''":            "",
		"self.split(',').join(self) == ''":                            "",
		"'%.999999999f'.format([1.0]) == ''":                          "",
		"size([1]" + strings.Repeat(".map(a, {a: a})", 30) + ") == 0": "",
		"size(self.split('').distinct()) == 0":                        "cost too much",
		doubling:                                                      "",
		"size(lists.range(900000).distinct()) == 0":                   "cost too much",
		"self.split(',').map(a, self.split(',').map(b, self)) == []":  "cost too much",
		"self.replace('a', 'bb').split(',').join('-') + self == ''":   "breaks a rule",
	} {
		specSchema := fmt.Sprintf("{type: string, x-kubernetes-validations: [{rule: %q}]}", rule)
		wantOnly(t, rule, checkSpec(t, specSchema, object), says)
	}
}

func TestABoundBeyond64BitsIsLeftOut(t *testing.T) {
	wantOnly(t, "1", checkSpec(t, "{type: integer, minimum: 9223372036854775808}", "spec: 1"), "")
}

func TestAMisspeltKeywordIsNotTheResourcesFault(t *testing.T) {
	wantOnly(t, "a", checkSpec(t, "{type: object, propertes: {a: {type: string}}}", "spec: {a: b}"), "")
}
