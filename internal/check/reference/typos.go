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
	meant := map[uint64]string{} // by each variant of a missing name
	isAsked := map[uint64]bool{} // by each end of one
	for _, each := range missing {
		first, last := endsOf(each)
		isAsked[first], isAsked[last] = true, true
		for variant := range variantsOf(each) {
			meant[variant] = ""
		}
	}
	for _, f := range all {
		for _, t := range f.targets {
			plain := kube.WithoutHash(t.name.name)
			candidate := clusterName{f.in.Cluster, name{t.kind, t.namespace, plain}}
			if first, last := endsOf(candidate); !isAsked[first] && !isAsked[last] {
				continue
			}
			for variant := range variantsOf(candidate) {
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

func placeOf(n clusterName) uint64 {
	n.name.name = ""
	return maphash.Comparable(seed, n)
}

// endsOf returns hashes of a name's first and last two letters. In a name of five or more, one edit leaves either.
func endsOf(n clusterName) (first, last uint64) {
	text, place := n.name.name, placeOf(n)
	size := min(2, len(text))
	return place + maphash.String(seed, text[:size]), place - maphash.String(seed, text[len(text)-size:])
}

// variantsOf yields the hash of a name, and then of the name without each of its letters.
// Two names that are one edit apart share a variant, so none need be compared with all the others.
func variantsOf(n clusterName) iter.Seq[uint64] {
	return func(yield func(uint64) bool) {
		text, place := n.name.name, placeOf(n)
		more := len(text) <= schema.SubdomainName.Longest && yield(place+maphash.String(seed, text))
		variant := make([]byte, 0, 256)
		for i := 0; more && i < len(text); i++ {
			variant = append(append(variant[:0], text[:i]...), text[i+1:]...)
			more = yield(place + maphash.Bytes(seed, variant))
		}
	}
}
