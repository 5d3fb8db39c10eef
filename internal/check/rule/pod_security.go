package rule

import (
	"fmt"
	"slices"
	"strings"

	"yamlsplit/internal/placeholder"
	"yamlsplit/internal/problem"
	"yamlsplit/internal/repo"
	"yamlsplit/internal/schema/lifecycle"
)

var podSecurity = Rule{
	Name:      "pod-security",
	Summary:   "A Pod breaks the Pod Security level that its Namespace enforces",
	Help:      "The server stores the workload, and refuses its Pods. Change the Pod, or the Namespace's level.",
	AppliesTo: wholeObjects,
	gatherer:  func() gatherer { return &podSecurityGatherer{policies: map[string]enforcement{}} },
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
}

type podSecurityGatherer struct {
	policies map[string]enforcement // by Namespace
	pods     []insecurePod
}

func (g *podSecurityGatherer) gather(s *subject) fact {
	if s.goesToServer && s.Is("", "Namespace") {
		policy := enforcedBy(s)
		return func(e entry) {
			// Of two Namespaces with one name, either may be the one that is applied.
			if other, found := g.policies[e.Name]; found {
				policy = enforcement{
					min(policy.level, other.level), min(policy.oldest, other.oldest), max(policy.newest, other.newest),
				}
			}
			g.policies[e.Name] = policy
		}
	}
	pod := s.pod()
	if s.Namespace == "" || s.Kind == "PodTemplate" || pod.Get("spec", "containers").IsNull() {
		return nil
	}
	violations := violationsOf(pod)
	if len(violations) == 0 {
		return nil
	}
	return func(e entry) { g.pods = append(g.pods, insecurePod{violations, e}) }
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

func (g *podSecurityGatherer) finish() (findings []Finding) {
	for _, pod := range g.pods {
		policy := g.policies[pod.from.Namespace]
		enforces := fmt.Sprintf("the Namespace %s enforces the %s level",
			problem.Quote(pod.from.Namespace), levelNames[policy.level])
		var lacking []string
		var containers *problem.Problem
		for _, v := range pod.violations {
			switch {
			case !policy.forbids(v):
			case v.isOmission:
				lacking, containers = append(lacking, v.setting), v.at
			default:
				v.at.Key, v.at.Message = pod.from.key, enforces+", which forbids "+v.setting
				v.at.Hint = "change it, or lower the Namespace's pod-security.kubernetes.io/enforce label"
				findings = append(findings, Finding{Problem: v.at, Symptoms: repo.Incomplete | repo.FineInPatch})
			}
		}
		if lacking != nil { // this is a warning, since a mutating webhook may add them
			findings = append(findings, warningAt(containers, pod.from.key, enforces+", and will refuse these Pods",
				`set in each container's "securityContext": `+strings.Join(lacking, ", ")))
		}
	}
	return findings
}
