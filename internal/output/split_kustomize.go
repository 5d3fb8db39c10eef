package output

import (
	"bytes"
	"cmp"
	"fmt"
	"slices"
	"strings"

	"gopkg.in/yaml.v3"

	"yamlsplit/internal/document"
	"yamlsplit/internal/kube"
	"yamlsplit/internal/problem"
)

// What kustomize refuses was measured with version 5.8.1, and e2e checks that.

const withoutKustomization = "exclude it, or do without --kustomization"

// checkForKustomize returns why kustomize would refuse a Kubernetes object that is written as this text.
func (s Split) checkForKustomize(o *kube.Object, text []byte) *problem.Problem {
	refuse := func(at document.Node, why, remedy string) *problem.Problem {
		return at.Problem("kustomize would refuse this "+o.Kind+": "+why, remedy+"; or "+withoutKustomization)
	}
	if items := o.Root.Get("items"); strings.HasSuffix(o.Kind, "List") && items.Kind() != document.Missing {
		for item := range items.Items() {
			if id := kube.Identify(item); !id.IsNamed() || id.Generated {
				return refuse(item, "it takes it for a List, whose items need a kind and a name", "fix this item")
			}
		}
	} else if o.Name == "" || o.Generated {
		return refuse(o.Root, "it has no metadata.name", "give it a name")
	}
	for _, field := range []string{"labels", "annotations"} {
		if n := o.Root.Get("metadata", field); !n.IsNull() && n.Kind() != document.Mapping {
			return refuse(n, "its "+field+" are no mapping", `write "key: value" lines`)
		}
	}
	if s.JSON {
		return nil
	}
	if prob := o.Document().NotJSON; prob != nil && !o.InList {
		return prob
	}
	// kustomize cuts at such lines, and reads the parts with yaml.v3.
	var root yaml.Node
	if o.HasMarker() || bytes.Contains(text, []byte("\n---")) || yaml.Unmarshal(text, &root) != nil {
		return refuse(o.Root, "it cannot read some of its YAML", "use --format json")
	}
	quote := problem.Quote
	if o.HoldsSecret() { // where a damaged value can turn up as a key
		quote = func(string) string { return "of one entry" }
	}
	if why := refusedKey(&root, quote); why != "" {
		return refuse(o.Root, why, "fix the key, or use --format json")
	}
	return nil
}

// refusedKey describes the first key in or below n that kustomize cannot put into JSON, if there is one.
func refusedKey(n *yaml.Node, quote func(string) string) string {
	if n.Kind == yaml.MappingNode {
		seen := make(map[string]bool, len(n.Content)/2)
		for pair := range slices.Chunk(n.Content, 2) {
			key := cmp.Or(pair[0].Alias, pair[0])
			if tag := key.ShortTag(); tag != "!!str" && tag != "!!merge" {
				return "the key " + quote(key.Value) + " needs quotes"
			}
			if seen[key.Value] {
				return "the key " + quote(key.Value) + " is repeated"
			}
			seen[key.Value] = true
		}
	}
	for _, child := range n.Content {
		if why := refusedKey(child, quote); why != "" {
			return why
		}
	}
	return ""
}

// resourceList gathers the files for a Kustomization, and refuses those that kustomize would not read in full.
type resourceList struct {
	json  bool
	names []string
	seen  map[kube.ID]problem.Place
}

func (l *resourceList) add(name string, group []*spooled) error {
	if !slices.ContainsFunc(group, func(d *spooled) bool { return d.IsKubernetes() }) {
		return nil
	}
	if l.json && len(group) > 1 {
		return problem.New(group[1].place, "kustomize would read only the first JSON value in "+name,
			"give each object a file of its own, or use --format yaml")
	}
	for _, d := range group {
		if !d.IsKubernetes() {
			return problem.New(d.place, "kustomize would refuse "+name+", since this is no Kubernetes object",
				"give it a file of its own; or "+withoutKustomization)
		}
		id := d.ID
		if clusterScoped, _ := id.BuiltInScope(); clusterScoped || id.Namespace == "default" {
			id.Namespace = ""
		}
		if earlier, isRepeat := l.seen[id]; isRepeat && id.Name != "" {
			return problem.New(d.place, fmt.Sprintf("kustomize would take %s for the object at %s", d.Key(), earlier),
				"rename one; or "+withoutKustomization)
		}
		l.seen[id] = d.place
	}
	l.names = append(l.names, name)
	return nil
}
