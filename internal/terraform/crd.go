package terraform

import (
	"slices"
	"sync"

	"yamlsplit/internal/document"
	"yamlsplit/internal/kube"
)

// customDefaults is the part of a CRD's schema that leads to defaults. It is nil where there are none.
type customDefaults struct {
	defaults []*value                   // the fields' own, each under its key
	fields   map[string]*customDefaults // those further down
	each     *customDefaults            // of a list's items or a map's values
}

func readDefaults(schema document.Node) *customDefaults {
	if schema.Kind() != document.Mapping {
		return nil
	}
	d := &customDefaults{each: readDefaults(schema.Get("items")), fields: map[string]*customDefaults{}}
	if d.each == nil {
		d.each = readDefaults(schema.Get("additionalProperties"))
	}
	for name, property := range schema.Get("properties").Pairs() {
		if given := property.Get("default"); !given.IsNull() {
			field := valueOf(given)
			field.key = name.Text()
			d.defaults = append(d.defaults, field)
		}
		if below := readDefaults(property); below != nil {
			d.fields[name.Text()] = below
		}
	}
	if d.each == nil && len(d.fields) == 0 && len(d.defaults) == 0 {
		return nil
	}
	return d
}

// readVersionDefaults leaves out what cannot go stale: the status, and the scalars directly in the spec.
func readVersionDefaults(version document.Node) *customDefaults {
	root := readDefaults(version.Get("schema", "openAPIV3Schema"))
	if root == nil {
		return nil
	}
	root.defaults = slices.DeleteFunc(root.defaults, func(field *value) bool { return field.key == "status" })
	if spec := root.fields["spec"]; spec != nil {
		spec.defaults = slices.DeleteFunc(spec.defaults, func(field *value) bool { return !field.isCollection() })
	}
	return root
}

// fillCustom completes a part of a custom resource.
func (f *filler) fillCustom(v *value, d *customDefaults) {
	if d == nil || f.isFull() {
		return
	}
	if v.isMapping() && len(d.defaults) > 0 {
		present := v.byKey()
		for _, field := range d.defaults {
			if present[field.key] == nil {
				f.add(v, field.key, field)
			}
		}
	}
	for _, child := range v.children {
		f.fillCustom(child, d.fields[child.key])
		f.fillCustom(child, d.each)
	}
}

// definitions holds the defaults of the input's CRDs. It is safe for concurrent use.
type definitions struct {
	mutex    sync.Mutex
	versions map[versionedKind]definedVersion
}

type versionedKind struct{ apiVersion, groupKind string }

type definedVersion struct {
	defaults *customDefaults
	digest   uint64
}

func (d *definitions) define(crd *kube.Object) {
	spec := crd.Root.Get("spec")
	groupKind := crd.DefinedKind()
	for version := range spec.Get("versions").Items() {
		kind := versionedKind{spec.Get("group").Text() + "/" + version.Get("name").Text(), groupKind}
		d.keep(kind, definedVersion{readVersionDefaults(version), version.Digest()})
	}
}

// keep chooses between two definitions of one kind by their digests, so that the order of the calls does not matter.
func (d *definitions) keep(kind versionedKind, version definedVersion) {
	d.mutex.Lock()
	defer d.mutex.Unlock()
	if d.versions == nil {
		d.versions = map[versionedKind]definedVersion{}
	}
	if other, seen := d.versions[kind]; !seen || version.digest < other.digest {
		d.versions[kind] = version
	}
}

func (d *definitions) defaultsOf(id kube.ID) (defaults *customDefaults, known bool) {
	d.mutex.Lock()
	defer d.mutex.Unlock()
	version, known := d.versions[versionedKind{id.APIVersion, id.GroupKind()}]
	return version.defaults, known
}

// dropNullChoices takes the null out of each enum of a CRD, as the provider would.
// That changes nothing, since the server refuses a null even where an enum lists it.
func dropNullChoices(schema *value) {
	for _, property := range schema.get("properties").all() {
		dropNullChoices(property)
	}
	for _, name := range []string{"items", "additionalProperties"} {
		if below := schema.get(name); below != nil {
			dropNullChoices(below)
		}
	}
	enum := schema.get("enum")
	if others := slices.DeleteFunc(slices.Clone(enum.all()), (*value).isNull); len(others) > 0 {
		enum.children = others
	}
}
