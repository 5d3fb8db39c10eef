package schema

import (
	"strings"
	"sync"

	"yamlsplit/internal/schema/lifecycle"
)

// namesakes is the built-in kinds of one name.
type namesakes struct {
	scopes   []groupScope
	versions []kindVersion
}

type groupScope struct {
	group     string
	isCluster bool
}

type kindVersion struct{ apiVersion, typeName string }

// kinds indexes the table by kind alone, since each object is looked up many times.
var kinds = sync.OnceValue(func() map[string]namesakes {
	index := map[string]namesakes{}
	for name, value := range definitions() {
		end := strings.LastIndexAny(name, ":/")
		if end < 0 {
			continue
		}
		prefix, kind := name[:end], name[end+1:]
		all := index[kind]
		if name[end] == ':' {
			all.scopes = append(all.scopes, groupScope{prefix, value == "cluster"})
		} else {
			all.versions = append(all.versions, kindVersion{prefix, value})
		}
		index[kind] = all
	}
	return index
})

// Scope reports whether the table has the kind and, if so, whether it is cluster-scoped.
func Scope(group, kind string) (clusterScoped, builtIn bool) {
	for _, s := range kinds()[kind].scopes {
		if s.group == group {
			return s.isCluster, true
		}
	}
	return false, false
}

// Of returns the type of a kind in the newest release. For one that is not built in, only the metadata is known.
func Of(apiVersion, kind string) *Type { return tables[lifecycle.Newest].of(apiVersion, kind) }

func (tb *table) of(apiVersion, kind string) *Type {
	for _, v := range kinds()[kind].versions {
		if v.apiVersion == apiVersion {
			return tb.named(v.typeName)
		}
	}
	return tb.named(customResource)
}
