package reference

import (
	"hash/maphash"
	"iter"

	"yamlsplit/internal/kube"
	"yamlsplit/internal/problem"
	"yamlsplit/internal/schema"
)

// findTypos returns, for those of some missing objects that are one typo away from another, that one's name.
func findTypos(missing []clusterName, all []*Facts) map[clusterName]string {
	if len(missing) == 0 {
		return nil
	}
	meant := map[uint64]string{}      // by each variant of a missing name
	isAsked := map[clusterName]bool{} // with no name
	for _, each := range missing {
		isAsked[clusterName{each.cluster, name{kind: each.kind, namespace: each.namespace}}] = true
		for variant := range variantsOf(each) {
			meant[variant] = ""
		}
	}
	for _, f := range all {
		for _, t := range f.targets {
			if !isAsked[clusterName{f.in.Cluster, name{kind: t.kind, namespace: t.namespace}}] {
				continue
			}
			plain := kube.WithoutHash(t.name.name)
			for variant := range variantsOf(clusterName{f.in.Cluster, name{t.kind, t.namespace, plain}}) {
				if other, isWanted := meant[variant]; isWanted && other == "" {
					meant[variant] = plain
				}
			}
		}
	}
	typos := map[clusterName]string{}
	for _, each := range missing {
		for variant := range variantsOf(each) {
			if problem.IsMisspeltName(each.name.name, meant[variant]) {
				typos[each] = meant[variant]
				break
			}
		}
	}
	return typos
}

var seed = maphash.MakeSeed()

// variantsOf yields the hash of a name, and then of the name without each of its letters.
// Two names that are one edit apart share a variant, so none need be compared with all the others.
func variantsOf(n clusterName) iter.Seq[uint64] {
	return func(yield func(uint64) bool) {
		text := n.name.name
		place := maphash.Comparable(seed, clusterName{n.cluster, name{kind: n.kind, namespace: n.namespace}})
		more := len(text) <= schema.SubdomainName.Longest && yield(place+maphash.String(seed, text))
		variant := make([]byte, 0, 256)
		for i := 0; more && i < len(text); i++ {
			variant = append(append(variant[:0], text[:i]...), text[i+1:]...)
			more = yield(place + maphash.Bytes(seed, variant))
		}
	}
}
