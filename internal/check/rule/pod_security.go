package rule

import (
	"fmt"
	"slices"
	"strings"

	"yamlsplit/internal/placeholder"
	"yamlsplit/internal/problem"
	"yamlsplit/internal/schema/lifecycle"
)

var podSecurity = Rule{
	Name:      "pod-security",
	Summary:   "A Pod breaks the Pod Security level that its Namespace enforces",
	Help:      "The server stores the workload, and refuses its Pods. Change the Pod, or the Namespace's level.",
	AppliesTo: wholeObjects,
	gatherer:  func() gatherer { return &podSecurityGatherer{policies: map[namespaceIn]enforcement{}} },
	// A Namespace is often made by another deployment than its Pods.
	acrossScopes: true,
}

// securityPolicy is a level of the Pod Security Standards, as one release defines it.
type securityPolicy struct {
	level   securityLevel
	version lifecycle.Release
}

// enforcement is what a Namespace enforces. Its version may be known only to lie in a range.
type enforcement struct {
	level          securityLevel
	oldest, newest lifecycle.Release
}

// forbids reports whether every version in the range refuses a setting.
func (e enforcement) forbids(v violation) bool {
	isAllowedByNow := v.allowedFrom != 0 && e.newest >= v.allowedFrom
	return e.level >= v.since.level && e.oldest >= v.since.version && !isAllowedByNow
}

// insecurePod is a pod with what would keep it out of a stricter Namespace.
type insecurePod struct {
	violations []violation
	from       entry
	in         *Input
}

// namespaceIn is a Namespace of one cluster, or of any.
type namespaceIn struct {
	name, cluster string
	isAnywhere    bool
	isTestData    bool
}

// namespaceOf keeps loose test data apart from the other loose files, which have no cluster to do that.
func namespaceOf(name string, in *Input) namespaceIn {
	return namespaceIn{name: name, cluster: in.Cluster, isTestData: in.Cluster == "" && in.IsTestData}
}

type podSecurityGatherer struct {
	policies map[namespaceIn]enforcement
	pods     []insecurePod
}

func (g *podSecurityGatherer) gather(s *subject) fact {
	if s.goesToServer && s.Is("", "Namespace") {
		policy, in := enforcedBy(s), s.input
		return func(e entry) {
			g.add(namespaceOf(e.Name, in), policy)
			if !in.IsTestData && e.Name != "default" && e.Name != "kube-system" { // every cluster has its own of these
				g.add(namespaceIn{name: e.Name, isAnywhere: true}, policy)
			}
		}
	}
	pod := s.pod
	if s.Namespace == "" || s.Kind == "PodTemplate" || pod.Get("spec", "containers").IsNull() {
		return nil
	}
	violations := violationsOf(pod)
	if len(violations) == 0 {
		return nil
	}
	in := s.input
	return func(e entry) { g.pods = append(g.pods, insecurePod{violations, e, in}) }
}

// add keeps the less strict of two Namespaces with one name, since either may be the one that is applied.
func (g *podSecurityGatherer) add(namespace namespaceIn, policy enforcement) {
	if other, found := g.policies[namespace]; found {
		policy = enforcement{
			min(policy.level, other.level), min(policy.oldest, other.oldest), max(policy.newest, other.newest),
		}
	}
	g.policies[namespace] = policy
}

// policyOf prefers the Namespace of the pod's own cluster. If that is not in the input, it takes any of the name.
func (g *podSecurityGatherer) policyOf(pod insecurePod) (enforcement, problem.Trait) {
	if policy, found := g.policies[namespaceOf(pod.from.Namespace, pod.in)]; found {
		return policy, 0
	}
	return g.policies[namespaceIn{name: pod.from.Namespace, isAnywhere: true}], problem.OtherCluster
}

func enforcedBy(namespace *subject) enforcement {
	labels := namespace.Root.Get("metadata", "labels")
	level := slices.Index(levelNames, labels.Get("pod-security.kubernetes.io/enforce").Text())
	release := namespace.cluster.Release
	policy := enforcement{securityLevel(max(level, 0)), release, release}
	if pinned := labels.Get("pod-security.kubernetes.io/enforce-version"); !pinned.IsNull() && !pinned.Is("latest") {
		version, _ := lifecycle.ParseRelease(pinned.Text()) // 0 stands for any that is older than those known
		policy.oldest = min(release, version)
		if strings.HasPrefix(pinned.Text(), "v1.") && !placeholder.HasVariable(pinned.Bytes()) {
			policy.newest = policy.oldest
		}
	}
	return policy
}

func (g *podSecurityGatherer) finish() (findings []*problem.Problem) {
	for _, pod := range g.pods {
		policy, traits := g.policyOf(pod)
		enforces := fmt.Sprintf("the Namespace %s enforces the %s level",
			problem.Quote(pod.from.Namespace), levelNames[policy.level])
		var lacking []string
		var containers problem.Site
		for _, v := range pod.violations {
			switch {
			case !policy.forbids(v):
			case v.isOmission:
				lacking, containers = append(lacking, v.setting), v.at
			default:
				p := v.at.Problem(enforces+", which forbids "+v.setting,
					"change it, or lower the Namespace's pod-security.kubernetes.io/enforce label")
				p.Key = pod.from.key
				findings = append(findings, p.With(traits|problem.Incomplete|problem.FineInPatch))
			}
		}
		if lacking != nil { // this is a warning, since a mutating webhook may add them
			findings = append(findings, containers.Warning(pod.from.key, enforces+", and will refuse these Pods",
				`set in each container's "securityContext": `+strings.Join(lacking, ", ")))
		}
	}
	return findings
}
