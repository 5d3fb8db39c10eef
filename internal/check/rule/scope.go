package rule

import (
	"cmp"
	"slices"

	"yamlsplit/internal/check/reference"
	"yamlsplit/internal/kube"
	"yamlsplit/internal/problem"
	"yamlsplit/internal/schema"
	"yamlsplit/internal/secret"
)

// Scope runs the rules over objects that may refer to each other: one build's, or all that are in no build.
type Scope struct {
	cluster   *Cluster
	rules     []Rule // those that inspect
	gatherers []ruleGatherer
	ruleOf    map[schema.Class]string
}

type ruleGatherer struct {
	Rule
	gatherer
	isBorrowed bool // from the first Scope, which finishes it
}

// Role is what an input is for. It comes from evidence, and decides which rules apply. Roles combine as bits.
type Role uint8

// The roles.
const (
	Manifest Role = 1 << iota // it is applied as it stands
	Output                    // a build made it, and it is applied as it stands
	Patch                     // it is part of an object that no build here has
	Text                      // another program reads it, so it only has to be YAML
)

// Input is what the rules know of the file, stream or output that an object comes from.
type Input struct {
	Role Role
	kube.Delivery
	// Deployment is nil for a file or a stream that none has.
	Deployment *reference.Deployment
	// HasVariables is set if a ${VAR} stands for a value that is not known yet. Otherwise it should be gone.
	HasVariables bool
	// IsTestData is set if its objects say nothing of what the repository's clusters have.
	IsTestData bool
	// Folder is the same for the files that may be applied together. It is "" for an input that stands alone.
	Folder string
	// IsUnlisted is set for a file that lies beside a kustomization, and that no deployment reads.
	IsUnlisted bool
	// Locate leads a place in output back to its source. It is nil for other inputs.
	Locate func(problem.Place) problem.Place
	// Secrets are the values that may have been copied into it.
	Secrets []*secret.Values
	// Updates has the objects that differ from their versions in the base, by their keys as they are written.
	Updates map[string]*Update
}

// HidesKind reports whether a secret may have been copied into an object's kind or API version.
func (in *Input) HidesKind(id kube.ID) bool { return in.hides(id.APIVersion) || in.hides(id.Kind) }

func (in *Input) hides(text string) bool {
	return slices.ContainsFunc(in.Secrets, func(v *secret.Values) bool { return v.IsIn(text) })
}

func (in *Input) locate(at problem.Place) problem.Place {
	if in.Locate == nil {
		return at
	}
	return in.Locate(at)
}

// NewScope returns the first Scope of a run, which runs some of the rules.
func NewScope(rules []Rule, cluster *Cluster) *Scope {
	c := &Scope{cluster: cluster, ruleOf: map[schema.Class]string{}}
	for _, rule := range rules {
		for _, class := range rule.classes {
			c.ruleOf[class] = rule.Name
		}
		if rule.inspect != nil {
			c.rules = append(c.rules, rule)
		}
		isShared := func(other ruleGatherer) bool { return rule.family != "" && other.family == rule.family }
		if rule.gatherer != nil && !slices.ContainsFunc(c.gatherers, isShared) {
			c.gatherers = append(c.gatherers, ruleGatherer{Rule: rule, gatherer: rule.gatherer()})
		}
	}
	return c
}

// Next returns a Scope for other objects. It shares the gatherers of the rules that look at all of a run.
func (c *Scope) Next() *Scope {
	next := *c
	next.gatherers = slices.Clone(c.gatherers)
	for i, each := range next.gatherers {
		next.gatherers[i].isBorrowed = each.acrossScopes
		if !each.acrossScopes {
			next.gatherers[i].gatherer = each.Rule.gatherer()
		}
	}
	return &next
}

// Finish returns the findings that needed all the objects.
func (c *Scope) Finish() (findings []*problem.Problem) {
	for _, each := range c.gatherers {
		if each.isBorrowed {
			continue
		}
		for _, f := range each.finish() {
			f.Rule = cmp.Or(f.Rule, each.Name)
			findings = append(findings, f)
		}
	}
	return findings
}
