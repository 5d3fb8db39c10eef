package jsonschema

import (
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"yamlsplit/internal/schema"
	"yamlsplit/internal/schema/lifecycle"
	"yamlsplit/internal/testkit"
	"yamlsplit/internal/testkit/trees"
)

// faults returns the messages for a Kiln with some more lines.
func faults(t *testing.T, text, lines string) (messages []string) {
	t.Helper()
	version, err := Load([]byte(text), "v1", "kiln_v1.json", lifecycle.Newest)
	if err != nil {
		t.Fatal(err)
	}
	kiln := trees.Parse(t, "apiVersion: example.org/v1\nkind: Kiln\nmetadata: {name: a}\n"+lines)
	for _, f := range version.Check(new(schema.Walker), kiln.Root) {
		messages = append(messages, f.Message)
	}
	return messages
}

func TestKeywords(t *testing.T) {
	const number, low = `{"type": "integer"}`, `"properties": {"low": {"type": "integer"}}`
	for _, c := range []struct{ schema, good, bad string }{
		{`{"type": "object", ` + low + `}`, `{low: 1, other: 2}`, `{low: hot}`},
		{`{` + low + `, "additionalProperties": false}`, `{low: 1}`, `{lwo: 1}`},
		{`{"type": "object", ` + low + `, "x-kubernetes-map-type": "atomic"}`, `{low: 1}`, `{lwo: 1}`},
		{
			`{"type": "object", ` + low + `, "additionalProperties": false, ` +
				`"x-kubernetes-preserve-unknown-fields": true}`,
			`{other: 1}`, `{low: a}`,
		},
		{`{` + low + `, "additionalProperties": {"type": "string"}}`, `{low: 1, a: b}`, `{a: 1}`},
		{`{"type": "object", "additionalProperties": ` + number + `}`, `{a: 1}`, `{a: b}`},
		{`{"patternProperties": {"^x": ` + number + `}}`, `{x1: 1, b: c}`, `{x1: a}`},
		{`{"patternProperties": {"^x": true}, "additionalProperties": false}`, `{x1: 1}`, `{b: 1}`},
		{`{"type": "object", "properties": {"old": false}}`, `{}`, `{old: 1}`},
		{
			`{"properties": {"properties": {}, "additionalProperties": false}, "additionalProperties": false}`,
			`{properties: 1}`, `{additionalProperties: 1}`,
		},
		{`{"type": "array", "items": {"type": ["string", "null"]}}`, `[a, null]`, `[1]`},
		{`{"type": "array", "uniqueItems": true}`, `[a, b]`, `[a, a]`},
		{`{"type": ["integer", "string"]}`, `a`, `true`},
		{`{"type": ["object", "boolean"]}`, `{a: 1}`, `[a]`},
		{`{"type": "string", "format": "int-or-string"}`, `1`, `1.5`},
		{`{"oneOf": [{"type": "string"}, {"type": "integer"}, {"type": "null"}]}`, `1`, `[]`},
		{`{"oneOf": [{"type": "string"}, {"type": "array", "items": {"type": "string"}}]}`, `a`, `{}`},
		{`{"oneOf": [{"type": "null"}, {"type": "string", "minLength": 2}]}`, `ab`, `a`},
		{`{"type": "object", "oneOf": [{"required": ["a"]}, {"required": ["b"]}]}`, `{a: 1}`, `{a: 1, b: 2}`},
		{`{"const": "a"}`, `a`, `b`},
		{`{"type": "number", "exclusiveMinimum": 0}`, `0.1`, `0`},
		{`{"type": "number", "maximum": 1, "exclusiveMaximum": true}`, `0`, `1`},
		{`{"if": {"required": ["a"]}, "then": {"required": ["b"]}}`, `{c: 1}`, `{a: 1}`},
		{`{"if": {"required": ["a"]}, "else": {"required": ["b"]}}`, `{a: 1}`, `{c: 1}`},
		{`{"$ref": "#/$defs/a~1b", "minimum": 2}`, `2`, `1`},
		{`{"$ref": "#/$defs/tree"}`, `{next: {next: {next: {next: {}}}}}`, `{next: {next: {nxet: {}}}}`},
		{`{"type": "integer", "x-kubernetes-validations": [{"rule": "self > 1"}]}`, `2`, `1`},
		{`{"type": "integer", "examples": [1], "x-vendor": true}`, `2`, `a`},
	} {
		text := `{"properties": {"spec": ` + c.schema + `}, "$defs": {"a/b": {"type": "integer"}, "tree":
			{"type": "object", "properties": {"next": {"$ref": "#/$defs/tree"}}, "additionalProperties": false}}}`
		if got := faults(t, text, "spec: "+c.good); len(got) > 0 {
			t.Errorf("%s refuses %s: %q", c.schema, c.good, got)
		}
		if got := faults(t, text, "spec: "+c.bad); len(got) != 1 {
			t.Errorf("%s has %q for %s, want one fault", c.schema, got, c.bad)
		}
	}
}

func TestTheTopLevelIsClosedOnlyInASchemaFromACRD(t *testing.T) {
	const format = `{"type": "object", "properties": {"spec": {}, "apiVersion": {"description": %q}}}`
	for description, want := range map[string]int{"APIVersion defines the versioned schema of it": 1, "Ours": 0} {
		if got := faults(t, fmt.Sprintf(format, description), "extra: 1"); len(got) != want {
			t.Errorf("%q: got %q", description, got)
		}
	}
}

func TestWhatIsNoSchemaIsRefused(t *testing.T) {
	bomb := `{"$ref": "#/0", "40": {}`
	for i := range 40 {
		bomb += fmt.Sprintf(`, "%d": {"default": "%s", "allOf": [{"$ref": "#/%d"}, {"$ref": "#/%[3]d"}]}`,
			i, strings.Repeat("a", 1000), i+1)
	}
	for text, want := range map[string]string{
		``:                                 "no JSON Schema",
		`<html>Sign in</html>`:             "no JSON Schema",
		`{"message": "rate limit"}`:        "no JSON Schema",
		`{"type": "object"`:                "not JSON",
		`{"$ref": "#/definitions/gone"}`:   "leads nowhere",
		`{"$ref": "_definitions.json#/a"}`: "standalone",
		bomb + "}":                         "limit",
	} {
		_, err := Load([]byte(text), "v1", "f", lifecycle.Newest)
		if err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("%.40q: got %v, want %q", text, err, want)
		}
	}
}

func TestASchemaIsToldFromOtherJSON(t *testing.T) {
	for text, want := range map[string]bool{
		`{"type": "object"}`: true,
		`{"type": ["object", "null"], "$schema": "a", "description": "b", "x-kubernetes-map-type": "atomic"}`: true,
		`{"properties": {"spec": {}}, "vendor": 1}`:                                                           true,

		`{}`: false,
		`{"type": "error", "message": "slow down"}`:     false,
		`{"type": "about:blank", "title": "Not Found"}`: false,
		`{"type": "object", "message": "slow down"}`:    false,
		`{"type": "string"}`:                            false,
		`{"type": 429}`:                                 false,
		`{"type": "Feature", "properties": {"a": {}}}`:  false,
		`{"description": "Not found"}`:                  false,
		`{"error": "sign in", "required": ["token"]}`:   false,
		`{"required": true}`:                            false,
		`{"error": "busy", "properties": {}}`:           false,
		`{"properties": {"retryAfter": 5}}`:             false,
		`{"oneOf": ["a", "b"]}`:                         false,
	} {
		if _, err := Load([]byte(text), "v1", "f", lifecycle.Newest); (err == nil) != want {
			t.Errorf("%s: got %v", text, err)
		}
	}
}

// TestACatalogueLoads reads every schema below the folder that SCHEMA_CATALOGUE names.
func TestACatalogueLoads(t *testing.T) {
	folder := os.Getenv("SCHEMA_CATALOGUE")
	if folder == "" {
		t.Skip("SCHEMA_CATALOGUE is not set")
	}
	loaded := 0
	err := filepath.WalkDir(folder, func(path string, _ fs.DirEntry, err error) error {
		if filepath.Ext(path) != ".json" {
			return err
		}
		if _, err := Load(testkit.Read(t, path), "v1", path, lifecycle.Newest); err != nil {
			t.Errorf("%s: %v", path, err)
		} else {
			loaded++
		}
		return nil
	})
	if err != nil || loaded == 0 {
		t.Errorf("no schemas: %v", err)
	}
	t.Logf("loaded %d schemas", loaded)
}
