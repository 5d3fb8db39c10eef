// Package crdcases owns small CRDs and resources, each with its right verdict. The
// unit tests run yamlsplit on them, and the e2e tests ask a real server.
package crdcases

import (
	_ "embed"
	"encoding/json"
	"fmt"
	"testing"

	"sigs.k8s.io/yaml"
)

//go:embed cases.yaml
var text []byte

// Object is a manifest in JSON.
type Object struct {
	JSON []byte
	// Says is a part of its one error, or "" if the server accepts it.
	Says string
}

// Case is a CRD, and resources of its kind.
type Case struct {
	Name      string
	CRD       Object
	Resources []Object
}

// entry is a case as cases.yaml has it, where the fields are explained.
type entry struct {
	Name, Says         string
	Spec, Root, Status json.RawMessage
	Accepts            []json.RawMessage
	Refuses            []struct {
		Spec, Status json.RawMessage
		Says         string
	}
}

// All returns the cases.
func All(tb testing.TB) (cases []Case) {
	tb.Helper()
	var entries []entry
	if err := yaml.UnmarshalStrict(text, &entries); err != nil {
		tb.Fatal(err)
	}
	for i, e := range entries {
		group := fmt.Sprintf("case%d.example.org", i)
		resource := func(spec, status json.RawMessage) []byte {
			if status != nil {
				spec = fmt.Appendf(nil, `%s, "status": %s`, spec, status)
			}
			return fmt.Appendf(nil, `{"apiVersion": "%s/v1", "kind": "Kiln", "metadata": {"name": "a"}, "spec": %s}`,
				group, spec)
		}
		c := Case{Name: e.Name, CRD: Object{e.crd(group), e.Says}}
		for _, spec := range e.Accepts {
			c.Resources = append(c.Resources, Object{JSON: resource(spec, e.Status)})
		}
		for _, r := range e.Refuses {
			c.Resources = append(c.Resources, Object{resource(r.Spec, r.Status), r.Says})
		}
		cases = append(cases, c)
	}
	return cases
}

func (e entry) crd(group string) []byte {
	root := e.Root
	if root == nil {
		root = fmt.Appendf(nil, `{"type": "object", "properties": {"spec": %s}}`, e.Spec)
	}
	return fmt.Appendf(nil, `{"apiVersion": "apiextensions.k8s.io/v1", "kind": "CustomResourceDefinition",`+
		`"metadata": {"name": "kilns.%s"}, "spec": {"group": %[1]q, "scope": "Namespaced",`+
		`"names": {"kind": "Kiln", "plural": "kilns"}, "versions": [{"name": "v1", "served": true, "storage": true,`+
		`"subresources": {"status": {}}, "schema": {"openAPIV3Schema": %s}}]}}`, group, root)
}
