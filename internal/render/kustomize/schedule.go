package kustomize

import (
	"cmp"

	"yamlsplit/internal/problem"
	"yamlsplit/internal/unchecked"
)

// These limits give a quick refusal where the worker's would give a slow one. kustomize's time grows as the square
// of the objects, and it reads a kustomization anew each time that it is listed, so layers can double its work.
const (
	mostObjects = 5000
	mostVisits  = 2000
)

// schedule is the steps of a build. It is made anew after each refusal.
type schedule struct {
	stepsOf map[*entry][]*step
	order   []*step // as kustomize applies them
	// isOpen says, of each step, whether objects that it would see have been left out. It may then find no target.
	isOpen map[*step]bool
	// visited is like order, but has a step again each time that its layer is listed.
	visited []*step
	// sees gives, for each step, the part of visited that has the objects which it sees.
	sees map[*step][]*step
	// within gives, for each step, the layer whose build has all those objects.
	within map[*step]*layer

	active              map[*layer]bool
	objectCount, visits int
}

// position is where a layer stands in a build.
type position struct {
	isOpen    bool
	start     int    // the first step of visited that the layer's own steps see
	layer     *layer // the nearest that is no component
	namespace string // of the nearest layer above that has one
}

func (b *Build) plan() error {
	b.schedule = schedule{
		stepsOf: b.stepsOf, isOpen: map[*step]bool{}, sees: map[*step][]*step{},
		within: map[*step]*layer{}, active: map[*layer]bool{},
	}
	_, err := b.visit(b.root, position{layer: b.root, isOpen: b.root.IsComponent || b.IsInputPartial})
	return err
}

// replan is plan once every entry has its steps. Only making those can fail.
func (b *Build) replan() { _ = b.plan() }

func (b *Build) isTooLarge() bool { return b.objectCount > mostObjects || b.visits > mostVisits }

// isOff reports whether the build does without a step.
func (b *Build) isOff(s *step) bool {
	return s.lacks != "" || s.isBarred || b.refused[s] || s.isDoubted && b.diagnoses
}

// visit adds a layer's steps to the schedule. It returns whether objects have been left out.
func (b *Build) visit(l *layer, at position) (isOpen bool, err error) {
	b.visits++
	if b.active[l] || b.isTooLarge() { // kustomize reports a cycle
		return at.isOpen, nil
	}
	b.active[l] = true
	defer delete(b.active, l)
	if l.isBroken && b.diagnoses {
		at.isOpen = true
		b.LacksChanges = true
	}
	at.namespace = cmp.Or(l.namespace(), at.namespace)
	for _, e := range l.entries {
		if err := b.makeSteps(e, l, at.namespace); err != nil {
			return false, err
		}
		for _, s := range b.stepsOf[e] {
			if at.isOpen, err = b.visitStep(s, at); err != nil {
				return false, err
			}
		}
	}
	return at.isOpen, nil
}

func (b *Build) visitStep(s *step, at position) (isOpen bool, err error) {
	wasOpen, isPlanned := b.isOpen[s]
	if !isPlanned {
		b.sees[s] = b.visited[at.start:]
		b.within[s] = at.layer
		b.order = append(b.order, s)
	}
	b.visited = append(b.visited, s)
	b.isOpen[s] = wasOpen || at.isOpen
	switch {
	case b.isOff(s):
		b.LacksChanges = b.LacksChanges || s.changesObjects()
		return at.isOpen || s.holds != settings && s.holds != patches, nil
	case s.child != nil && s.name == "components":
		return b.visit(s.child, at)
	case s.child != nil:
		isOpen, err = b.visit(s.child, position{layer: s.child, start: len(b.visited), namespace: at.namespace})
		return isOpen || at.isOpen, err
	case s.kind == object || s.kind == generator:
		b.objectCount++
	}
	return at.isOpen, nil
}

// makeSteps gives an entry the steps that it has in this build. Most entries have the same ones in every build.
func (b *Build) makeSteps(e *entry, l *layer, namespace string) (err error) {
	if _, isMade := b.stepsOf[e]; isMade {
		return nil
	}
	switch lacking, isAdded := b.askSource(e); {
	case lacking != nil:
		b.stepsOf[e] = []*step{b.builder.barredStep(e, lacking)}
	case isAdded:
		b.stepsOf[e] = []*step{b.builder.lackingStep(e, unchecked.RemoteBase)}
	case e.isChart() && b.NoCharts != "":
		p := problemAt(e.node.FirstKey(), problem.BuildError, "this build cannot render a Helm chart", b.NoCharts)
		b.stepsOf[e] = []*step{b.builder.barredStep(e, p.Under(p.Rule, problem.WhenDeployed))}
	case e.name == "helmCharts" && e.problem == nil && e.lacks == "":
		b.stepsOf[e], err = b.chartSteps(e, l, namespace)
	default:
		b.stepsOf[e] = b.builder.sharedSteps(e)
	}
	return err
}

// askSource returns the problem of the first path of an entry's that the build does not get.
func (b *Build) askSource(e *entry) (lacking *problem.Problem, isAdded bool) {
	if b.Source == nil {
		return nil, false
	}
	for _, named := range e.named {
		if b.Source.Adds(named.path) {
			return nil, true
		}
		if reason := b.Source.Lacks(named.path); reason != "" && e.problem == nil {
			p := problemAt(named.node, problem.MissingFile, named.shown+" is not in what is deployed, since "+reason,
				"commit the file where the deployer gets it, or delete the line")
			return p.Under(p.Rule, problem.WhenDeployed), false
		}
	}
	return nil, false
}
