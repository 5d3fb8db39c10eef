// Package crd owns CustomResourceDefinitions: what the server asks of one, and the
// type, with its CEL rules, to which it holds the resources that it defines.
package crd

import (
	"cmp"
	"fmt"
	"maps"
	"slices"
	"strings"
	"sync"

	"yamlsplit/internal/document"
	"yamlsplit/internal/emit"
	"yamlsplit/internal/problem"
	"yamlsplit/internal/schema"
	"yamlsplit/internal/schema/lifecycle"
)

// APIVersion is the only form of CRD that is read.
const APIVersion = "apiextensions.k8s.io/v1"

// Catalog holds the custom kinds that a run has seen. It is safe for concurrent use.
// It keeps each distinct schema once, as compact text, and builds a type only when one is asked for.
type Catalog struct {
	Release lifecycle.Release

	mutex sync.RWMutex
	kinds map[Name][]*Version // each list is in order, and is replaced rather than changed
	// Each kind is listed under its group, and each group under its kinds.
	kindsIn, groupsOf map[string][]string
}

// Name is a custom kind.
type Name struct{ Group, Kind string }

// Version is what one CRD says of one version of its kind.
type Version struct {
	Name                              string
	Served, Deprecated, ClusterScoped bool
	Warning                           string // the CRD's own words on the deprecation
	// Location is the file or URL of the JSON Schema that stands in for a CRD, if one does. That gives no scope.
	Location string
	// Kind is how that JSON Schema spells its kind, if it says.
	Kind string

	text string
	root func() *model
}

// HasSchema reports whether the CRD describes the version's objects.
func (v *Version) HasSchema() bool { return v.root() != nil }

// Declares reports whether the schema lists a field at the top of an object. The version must have a schema.
func (v *Version) Declares(field string) bool { return !v.root().k.properties.Get(field).IsNull() }

// Check returns the faults of an object of a version that has a schema. They are valid until the walker's next use.
func (v *Version) Check(w *schema.Walker, object document.Node) []schema.Fault {
	return v.root().check(w, object)
}

// CheckUpdate returns an Immutable fault for each change that the server would refuse if an object were applied over
// old: in its metadata, or by a rule that uses oldSelf. The version is the object's, and must have a schema.
func (v *Version) CheckUpdate(old, object document.Node) []schema.Fault {
	inMetadata := new(schema.Walker).WalkUpdate(old, object, v.root().Type)
	return append(inMetadata, v.root().checkUpdate(old, object)...)
}

// Add takes in a CRD. A fragment that does not name its kind, as in a patch, adds nothing.
func (c *Catalog) Add(root document.Node) {
	spec := root.Get("spec")
	name := Name{spec.Get("group").Text(), spec.Get("names", "kind").Text()}
	if name.Group == "" || name.Kind == "" || !root.Get("apiVersion").Is(APIVersion) {
		return
	}
	for entry := range spec.Get("versions").Items() {
		v := &Version{
			Name:          entry.Get("name").Text(),
			Served:        isSet(entry.Get("served")),
			Deprecated:    isSet(entry.Get("deprecated")),
			ClusterScoped: spec.Get("scope").Is("Cluster"),
			Warning:       entry.Get("deprecationWarning").Text(),
			text:          string(appendCompact(nil, entry)),
		}
		v.root = sync.OnceValue(func() *model { return loadVersion(parseJSON(v.text), c.Release) })
		c.insert(name, v)
	}
}

// Clone returns a catalog that has the same kinds to begin with.
func (c *Catalog) Clone() *Catalog {
	clone := &Catalog{Release: c.Release}
	c.mutex.RLock()
	defer c.mutex.RUnlock()
	for _, group := range slices.Sorted(maps.Keys(c.kindsIn)) {
		for _, kind := range c.kindsIn[group] {
			for _, v := range c.kinds[Name{group, kind}] {
				clone.insert(Name{group, kind}, v)
			}
		}
	}
	return clone
}

func (c *Catalog) insert(name Name, v *Version) {
	c.mutex.Lock()
	defer c.mutex.Unlock()
	if c.kinds == nil {
		c.kinds = map[Name][]*Version{}
		c.kindsIn = map[string][]string{}
		c.groupsOf = map[string][]string{}
	}
	if c.kinds[name] == nil {
		c.kindsIn[name.Group] = append(c.kindsIn[name.Group], name.Kind)
		c.groupsOf[name.Kind] = append(c.groupsOf[name.Kind], name.Group)
	}
	// The order comes from the content, and so not from which goroutine was first.
	i, found := slices.BinarySearchFunc(c.kinds[name], v, func(a, b *Version) int {
		return cmp.Or(strings.Compare(a.Name, b.Name), strings.Compare(a.text, b.text), a.scopeRank()-b.scopeRank())
	})
	if !found {
		c.kinds[name] = slices.Insert(slices.Clip(c.kinds[name]), i, v)
	}
}

func (v *Version) scopeRank() int {
	if v.ClusterScoped {
		return 1
	}
	return 0
}

// mostAlike bounds what one resource is compared with: the versions of its kind, and the kinds and groups near its own.
const mostAlike = 500

// CheckLimits returns an error if too many CRDs concern a kind. Call it only once they have all been added.
func (c *Catalog) CheckLimits(name Name) error {
	kinds, groups := c.Neighbours(name)
	if max(len(c.Versions(name)), len(kinds), len(groups)) <= mostAlike {
		return nil
	}
	return fmt.Errorf(
		"the CRDs for the group or kind of %s are over the limit of %d; leave some out with --ignore-path",
		problem.Quote(name.Kind+"."+name.Group), mostAlike)
}

// Versions returns all that the CRDs say of a kind, by the versions' names. A name
// comes more than once if the CRDs differ. The caller must not change the list.
func (c *Catalog) Versions(name Name) []*Version {
	c.mutex.RLock()
	defer c.mutex.RUnlock()
	return c.kinds[name]
}

// IsEmpty reports whether no CRD has been added.
func (c *Catalog) IsEmpty() bool {
	c.mutex.RLock()
	defer c.mutex.RUnlock()
	return len(c.kinds) == 0
}

// Neighbours returns the kinds in a name's group, and the groups that have its kind, in no fixed order.
// The caller must not change the lists.
func (c *Catalog) Neighbours(name Name) (kinds, groups []string) {
	c.mutex.RLock()
	defer c.mutex.RUnlock()
	return c.kindsIn[name.Group], c.groupsOf[name.Kind]
}

// appendCompact writes JSON without the descriptions, which are most of a CRD.
func appendCompact(dst []byte, n document.Node) []byte {
	if n.Kind() != document.Mapping {
		return emit.JSON(dst, n)
	}
	dst = append(dst, '{')
	start := len(dst)
	for key, value := range n.Pairs() {
		if key.Is("description") && value.Kind() == document.String {
			continue
		}
		if len(dst) > start {
			dst = append(dst, ',')
		}
		dst = append(emit.String(dst, key.Bytes()), ':')
		if key.Is("default") {
			dst = emit.JSON(dst, value)
		} else {
			dst = appendCompact(dst, value)
		}
	}
	return append(dst, '}')
}

// parseJSON returns a tree that stays valid, or the zero Node if the text holds what JSON lacks, such as .inf.
func parseJSON(text string) document.Node {
	doc := document.ParseText([]byte(text), document.Options{})
	if doc == nil {
		return document.Node{}
	}
	return doc.Root
}
