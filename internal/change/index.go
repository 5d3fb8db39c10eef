package change

import (
	"slices"

	"yamlsplit/internal/kube"
)

// index finds the objects of one side. Thousands of them may have one kind and name.
type index struct {
	byPlace       map[place][]*object
	byKey, byName map[string][]*object
}

// place is an object's key, and the head's name for its cluster.
type place struct{ cluster, key string }

func newIndex() index {
	return index{map[place][]*object{}, map[string][]*object{}, map[string][]*object{}}
}

func (x index) add(cluster string, o *object) {
	at, name := place{cluster, o.Key()}, withoutNamespace(o.ID)
	x.byPlace[at] = append(x.byPlace[at], o)
	x.byKey[at.key] = append(x.byKey[at.key], o)
	x.byName[name] = append(x.byName[name], o)
}

// alike returns the objects of any cluster that may be the same, once Helm or kubectl has given each a namespace.
func (x index) alike(o *object) []*object {
	if o.Namespace == "" {
		return x.byName[o.Key()]
	}
	return slices.Concat(x.byKey[o.Key()], x.byKey[withoutNamespace(o.ID)])
}

func withoutNamespace(id kube.ID) string {
	id.Namespace = ""
	return id.Key()
}
