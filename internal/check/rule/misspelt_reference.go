package rule

import (
	"fmt"
	"iter"
	"slices"
	"strings"
	"unicode"

	"yamlsplit/internal/document"
	"yamlsplit/internal/kube"
	"yamlsplit/internal/problem"
	"yamlsplit/internal/schema"
)

var misspeltReference = Rule{
	Name:      "misspelt-reference",
	Summary:   "A Pod names a ConfigMap or Secret that is one typo away from one in the input",
	Help:      "Unless the cluster has one of that name, the Pod will not start. Correct the name.",
	AppliesTo: wholeObjects,
	gatherer:  func() gatherer { return &typos{isKnown: map[target]bool{}, hashed: map[target]target{}} },
}

type typos struct {
	objects []target
	// isKnown holds the objects, and with no kind or namespace the names of those that a controller may make.
	isKnown map[target]bool
	// hashed has the objects that kustomize generated, by their kind and the name without the hash.
	hashed map[target]target
	uses   []reference // the first of each target in each object
}

func (g *typos) gather(s *subject) fact {
	switch {
	case !s.IsKubernetes():
		return nil
	case s.IsSecret(), s.Is("", "ConfigMap"):
		self, isBuilt := target{s.Kind, s.Namespace, s.Name}, s.input.Role == Output
		return func(entry) {
			plain := kube.WithoutHash(self.name)
			g.isKnown[self] = true
			g.objects = append(g.objects, target{self.kind, self.namespace, plain})
			if isBuilt && plain != self.name {
				g.hashed[target{kind: self.kind, name: plain}] = self
			}
		}
	case s.IsCustom():
		spec := s.Root.Get("spec")
		made := [...]string{s.Name, spec.Get("secretName").Text(), spec.Get("target", "name").Text()}
		return func(entry) {
			for _, name := range made {
				g.isKnown[target{name: name}] = true
			}
		}
	}
	var uses []reference
	seen := map[target]bool{}
	for source := range s.podSources() {
		if to := source.target(s); !seen[to] && source.name.Kind() == document.String && schema.IsSubdomain(to.name) {
			seen[to] = true
			uses = append(uses, reference{target: to, at: source.name.PublicProblem("", "")})
		}
	}
	if uses == nil {
		return nil
	}
	return func(e entry) {
		for _, use := range uses {
			use.from = &e
			g.uses = append(g.uses, use)
		}
	}
}

func (g *typos) finish() (findings []*problem.Problem) {
	unknown := slices.DeleteFunc(g.uses, func(use reference) bool {
		return g.isKnown[use.target] || g.isKnown[target{name: use.name}]
	})
	if len(unknown) == 0 {
		return nil
	}
	meant := map[target]string{} // by each variant of an unknown name
	for _, use := range unknown {
		for variant := range variantsOf(use.target) {
			meant[variant] = ""
		}
	}
	for _, object := range g.objects {
		for variant := range variantsOf(object) {
			if name, isWanted := meant[variant]; isWanted && name == "" {
				meant[variant] = object.name
			}
		}
	}
	for _, use := range unknown {
		if generated, isHashed := g.hashed[target{kind: use.kind, name: use.name}]; isHashed {
			message := fmt.Sprintf("the build has no %s %s, but only %s",
				use.kind, problem.Quote(use.name), problem.Quote(generated.name))
			findings = append(findings, warningAt(use.at, use.from.key, message,
				"kustomize adds the hash only within one namespace: give the generator this object's"))
			continue
		}
		for variant := range variantsOf(use.target) {
			if name := meant[variant]; isTypo(use.name, name) {
				message := fmt.Sprintf("the input has no %s %s", use.kind, problem.Quote(use.name))
				hint := fmt.Sprintf("did you mean %q?", name)
				findings = append(findings, warningAt(use.at, use.from.key, message, hint))
				break
			}
		}
	}
	return findings
}

// variantsOf yields a target, and then the target without each letter of its name.
// Two names that are one edit apart share a variant, so none need be compared with all the others.
func variantsOf(t target) iter.Seq[target] {
	return func(yield func(target) bool) {
		more := len(t.name) <= schema.SubdomainName.Longest && yield(t)
		for i := 0; more && i < len(t.name); i++ {
			more = yield(target{t.kind, t.namespace, t.name[:i] + t.name[i+1:]})
		}
	}
}

// isTypo leaves out the names that differ on purpose, as db-1 and db-2 or zone-a and zone-b do.
func isTypo(written, meant string) bool {
	const shortest = 5
	series := func(name string) string {
		words := strings.FieldsFunc(name, func(r rune) bool { return !unicode.IsLetter(r) })
		return strings.Join(slices.DeleteFunc(words, func(word string) bool { return len(word) <= 2 }), "-")
	}
	isSeparator := strings.ReplaceAll(written, ".", "-") == strings.ReplaceAll(meant, ".", "-")
	return len(meant) >= shortest && isOneEditFrom(written, meant) && (isSeparator || series(written) != series(meant))
}

// isOneEditFrom reports whether a letter was dropped, added or changed, or two were swapped.
func isOneEditFrom(a, b string) bool {
	if a == b {
		return false
	}
	for a != "" && b != "" && a[0] == b[0] {
		a, b = a[1:], b[1:]
	}
	for a != "" && b != "" && a[len(a)-1] == b[len(b)-1] {
		a, b = a[:len(a)-1], b[:len(b)-1]
	}
	return len(a) <= 1 && len(b) <= 1 || len(a) == 2 && b == a[1:]+a[:1]
}
