//go:build e2e

package e2e

import (
	"encoding/json"
	"fmt"
	"maps"
	"path"
	"regexp"
	"slices"
	"strings"

	"yamlsplit/internal/testkit"
)

// These mistakes add a field, and so reach what no manifest of the inputs has.

func isMapping(p place) bool {
	_, ok := p.value.(map[string]any)
	return ok
}

func (p place) add(key string, value any) string {
	p.value.(map[string]any)[key] = value
	text, _ := json.Marshal(value) // it is all JSON
	return fmt.Sprintf("gains %s: %.200s", key, text)
}

var indexes = regexp.MustCompile(`\[\d+\]`)

// borrowedField copies a field from a mapping under the same key in any object, even one that the server refuses.
func borrowedField(objects []object) mistake {
	above := func(p place) string { return path.Ext(indexes.ReplaceAllString(p.path, "")) }
	fields := map[string]map[string][]any{} // the values of each field, by the key above it
	for _, o := range objects {
		if o.text("kind") == "CustomResourceDefinition" {
			continue
		}
		for _, p := range slices.DeleteFunc(fieldPlaces("", o, nil), func(p place) bool { return !isMapping(p) }) {
			if fields[above(p)] == nil {
				fields[above(p)] = map[string][]any{}
			}
			for key, value := range p.value.(map[string]any) {
				fields[above(p)][key] = append(fields[above(p)][key], value)
			}
		}
	}
	suits := func(p place) bool { return isMapping(p) && len(fields[above(p)]) > 0 }
	return mistake{"borrowed field", 4, suits, func(g *testkit.Generator, p place) string {
		key := g.Pick(slices.Sorted(maps.Keys(fields[above(p)]))...)
		values := fields[above(p)][key]
		return p.add(key, values[g.IntN(len(values))])
	}}
}

// addedField adds a field that the server's OpenAPI document allows there, with a value of the right type.
func (c court) addedField() mistake {
	documents := map[string]openAPI{}
	return mistake{"added field", 14, isMapping, func(g *testkit.Generator, p place) string {
		version := p.object.text("apiVersion")
		if documents[version] == nil {
			documents[version] = c.openAPI(version)
		}
		api := documents[version]
		properties := api.at(api.kind(p.object.text("kind")), p.path).at("properties")
		if len(properties) == 0 {
			return ""
		}
		key := g.Pick(slices.Sorted(maps.Keys(properties))...)
		return p.add(key, api.invent(g, properties.at(key), 0))
	}}
}

// openAPI holds the schemas of an apiVersion, by name.
type openAPI map[string]object

func (c court) openAPI(apiVersion string) openAPI {
	address := "/openapi/v3/apis/" + apiVersion
	if apiVersion == "v1" {
		address = "/openapi/v3/api/v1"
	}
	var document struct{ Components struct{ Schemas openAPI } }
	c.await(address, func() bool {
		answer, err := c.request("GET", address, nil)
		return err == nil && json.Unmarshal(answer, &document) == nil
	})
	return document.Components.Schemas
}

func (api openAPI) kind(kind string) object {
	for _, name := range slices.Sorted(maps.Keys(api)) {
		if strings.HasSuffix(name, "."+kind) && api[name]["x-kubernetes-group-version-kind"] != nil {
			return api[name]
		}
	}
	return nil
}

func (api openAPI) resolve(schema object) object {
	if all, _ := schema["allOf"].([]any); len(all) == 1 && schema["type"] == nil {
		schema, _ = all[0].(map[string]any)
	}
	if reference := schema.text("$ref"); reference != "" {
		return api[path.Base(reference)]
	}
	return schema
}

// at returns the schema of a place's path, or nil if that leads through a map.
func (api openAPI) at(schema object, path string) object {
	if path == "" {
		return schema
	}
	for step := range strings.SplitSeq(indexes.ReplaceAllString(path, ".[]")[1:], ".") {
		if step == "[]" {
			schema = api.resolve(schema.at("items"))
		} else {
			schema = api.resolve(schema.at("properties", step))
		}
	}
	return schema
}

var (
	someTexts = []any{
		"a", "a", "a", "web", "data", "", "A b", "a.example.org", "example.org/a", "/a", "../a", "10.0.0.1",
		"10.0.0.0/8", "1", "50%", "Always", "In", "*",
	}
	someNumbers    = []any{1, 1, 2, 0, -1, 30, 80, 600, 3600, 100000}
	someQuantities = []any{"1", "0", "100m", "1Gi", "-1"}
)

// invent returns a value of a schema's type, with the fields that it requires and a few others.
func (api openAPI) invent(g *testkit.Generator, schema object, depth int) any {
	schema = api.resolve(schema)
	pick := func(values ...any) any { return values[g.IntN(len(values))] }
	if choices, _ := schema["enum"].([]any); len(choices) > 0 && g.IntN(8) > 0 {
		return pick(choices...)
	}
	switch kind := schema.text("type"); {
	case schema.text("format") == "date-time":
		return "2025-01-31T12:00:00Z"
	case kind == "string":
		return pick(someTexts...)
	case kind == "integer", kind == "number":
		return pick(someNumbers...)
	case kind == "boolean":
		return pick(true, false)
	case kind == "array":
		items := []any{api.invent(g, schema.at("items"), depth+1)}
		if g.IntN(4) == 0 {
			items = append(items, api.invent(g, schema.at("items"), depth+1))
		}
		return items
	case kind != "object":
		return pick(pick(someNumbers...), pick(someQuantities...), "web", "50%")
	case schema.at("additionalProperties") != nil:
		key := g.Pick("a", "cpu", "memory", "example.org/a", "A b")
		return map[string]any{key: api.invent(g, schema.at("additionalProperties"), depth+1)}
	}
	fields, properties := map[string]any{}, schema.at("properties")
	required, _ := schema["required"].([]any)
	for _, key := range slices.Sorted(maps.Keys(properties)) {
		if slices.Contains(required, any(key)) || depth < 4 && g.IntN(len(properties)+1) < 2 {
			fields[key] = api.invent(g, properties.at(key), depth+1)
		}
	}
	return fields
}
