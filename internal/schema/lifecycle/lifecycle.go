// Package lifecycle knows which releases of Kubernetes serve each version of each built-in kind.
package lifecycle

import (
	"cmp"
	_ "embed"
	"fmt"
	"maps"
	"slices"
	"strconv"
	"strings"
	"sync"
)

// Release is a release of Kubernetes 1, by its minor version.
type Release int

// The releases that the table covers. Newest is that of the k8s.io/api from which it is made.
const (
	Oldest Release = 16
	Newest Release = 37
)

func (r Release) String() string { return fmt.Sprintf("1.%d", int(r)) }

// ParseRelease reads a version as people write it and servers report it: 1.31, v1.31.2 or v1.31.2-gke.100.
func ParseRelease(text string) (Release, error) {
	rest, isOne := strings.CutPrefix(strings.TrimPrefix(text, "v"), "1.")
	if end := strings.IndexAny(rest, ".+-"); end >= 0 {
		rest = rest[:end]
	}
	minor, err := strconv.ParseUint(rest, 10, 8)
	if !isOne || err != nil {
		return 0, fmt.Errorf("write a version like %s", Newest)
	}
	if Release(minor) < Oldest {
		return 0, fmt.Errorf("the oldest version that is known is %s", Oldest)
	}
	return Release(minor), nil
}

// API is one version of a built-in kind. An event that is not planned is 0.
type API struct {
	APIVersion, Group, Kind         string
	Introduced, Deprecated, Removed Release
	// Successor is what to use instead, where that is not another version of the kind.
	Successor string
}

// IsRemovedIn reports whether the release has stopped serving it.
func (a API) IsRemovedIn(r Release) bool { return a.Removed != 0 && a.Removed <= r }

// IsDeprecatedIn reports whether the release warns of it, if it serves it at all.
func (a API) IsDeprecatedIn(r Release) bool { return a.Deprecated != 0 && a.Deprecated <= r }

// IsOffByDefault reports whether a server serves it only when told to. That holds for every alpha version and,
// since 1.24, for every new beta version but those of flow control, which replaced one that was on.
func (a API) IsOffByDefault() bool {
	isNewBeta := strings.Contains(a.APIVersion, "beta") && a.Introduced >= 24
	return strings.Contains(a.APIVersion, "alpha") || isNewBeta && a.Group != "flowcontrol.apiserver.k8s.io"
}

// maturity orders the versions of a kind: alpha, beta, then stable.
func (a API) maturity() int {
	switch {
	case strings.Contains(a.APIVersion, "alpha"):
		return 0
	case strings.Contains(a.APIVersion, "beta"):
		return 1
	}
	return 2
}

// generated has a line for each API: its apiVersion, its kind, and the three releases.
//
//go:embed table.txt
var generated string

// amendments are what k8s.io/api does not say, or no longer has. A successor may follow the releases.
const amendments = `
autoscaling/v2beta1 HorizontalPodAutoscaler 8 22 25
autoscaling/v2beta2 HorizontalPodAutoscaler 12 23 26
extensions/v1beta1 PodSecurityPolicy 2 11 16 Pod Security admission, which a Namespace's labels turn on
policy/v1beta1 PodSecurityPolicy 10 21 25 Pod Security admission, which a Namespace's labels turn on
v1 Endpoints 0 33 0 an EndpointSlice of discovery.k8s.io/v1
`

type index struct {
	byKind           map[string][]API
	groups, versions map[string]bool
}

var table = sync.OnceValue(func() index {
	t := index{map[string][]API{}, map[string]bool{}, map[string]bool{}}
	for line := range strings.Lines(generated + amendments) {
		words := strings.Fields(line)
		if len(words) == 0 || words[0] == "#" {
			continue
		}
		a := API{APIVersion: words[0], Kind: words[1], Successor: strings.Join(words[5:], " ")}
		if group, _, hasGroup := strings.Cut(a.APIVersion, "/"); hasGroup {
			a.Group = group
		}
		for i, event := range []*Release{&a.Introduced, &a.Deprecated, &a.Removed} {
			minor, _ := strconv.Atoi(words[2+i]) // the table is ours
			*event = Release(minor)
		}
		others := slices.DeleteFunc(t.byKind[a.Kind], func(b API) bool { return b.APIVersion == a.APIVersion })
		t.byKind[a.Kind] = append(others, a)
		t.groups[a.Group] = true
		t.versions[a.APIVersion] = true
	}
	return t
})

// Find returns the API, if any release has had it.
func Find(apiVersion, kind string) (API, bool) {
	for _, a := range table().byKind[kind] {
		if a.APIVersion == apiVersion {
			return a, true
		}
	}
	return API{}, false
}

// Versions returns every version of the kinds that have this name, in any group. The caller must not change them.
func Versions(kind string) []API { return table().byKind[kind] }

// Kinds returns the names of the built-in kinds, in order.
func Kinds() []string { return slices.Sorted(maps.Keys(table().byKind)) }

// IsBuiltIn reports whether the API group is one of Kubernetes' own. The core group is "".
func IsBuiltIn(group string) bool { return table().groups[group] }

// IsVersion reports whether any release has had the apiVersion.
func IsVersion(apiVersion string) bool { return table().versions[apiVersion] }

// Best returns the most mature version of a kind that a release serves, from the given group if that has one.
func Best(group, kind string, r Release) (API, bool) {
	served := slices.DeleteFunc(slices.Clone(Versions(kind)), func(a API) bool {
		return a.Introduced > r || a.IsRemovedIn(r)
	})
	if len(served) == 0 {
		return API{}, false
	}
	isHome := func(a API) int {
		if a.Group == group {
			return 1
		}
		return 0
	}
	return slices.MaxFunc(served, func(a, b API) int {
		return cmp.Or(a.maturity()-b.maturity(), isHome(a)-isHome(b), cmp.Compare(a.APIVersion, b.APIVersion))
	}), true
}
