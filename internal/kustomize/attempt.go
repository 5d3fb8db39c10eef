package kustomize

import (
	"errors"
	"fmt"
	"slices"
	"sort"

	"sigs.k8s.io/kustomize/api/resmap"
	"sigs.k8s.io/kustomize/kyaml/filesys"

	"yamlsplit/internal/pipeline"
	"yamlsplit/internal/problem"
	"yamlsplit/internal/repo"
)

// The limits of one build. kustomize's time grows as the square of the objects, and
// it reads a kustomization anew each time that it is listed, so layers can double its work.
const (
	mostObjects  = 5000
	mostVisits   = 2000
	mostRefusals = 50
)

// attempt is the work on one root.
type attempt struct {
	*builder
	root     *root
	refused  map[*step]bool
	findings []*problem.Problem
	lacks    map[string]bool
	alsoRead []string // by built-in plugins
	// copiesSecrets is set if the build has a Secret, and a step that could copy its values into other objects.
	copiesSecrets bool

	// These are the plan, which is made anew after each refusal.
	order []*step // as kustomize applies them
	// isOpen says, of each step, whether objects that it would see have been left out. It may then find no target.
	isOpen map[*step]bool
	// lacksChanges is set if a step that changes objects has been left out.
	lacksChanges    bool
	active          map[*layer]bool
	objects, visits int
}

func (a *attempt) plan() {
	a.order = nil
	a.isOpen = map[*step]bool{}
	a.active = map[*layer]bool{}
	a.objects = 0
	a.visits = 0
	a.visit(a.root.layer, a.root.isComponent)
}

func (a *attempt) isTooLarge() bool { return a.objects > mostObjects || a.visits > mostVisits }

// visit adds a layer's steps to the plan. It is told, and returns, whether objects have been left out.
func (a *attempt) visit(l *layer, isOpen bool) bool {
	a.visits++
	if a.active[l] || a.isTooLarge() { // kustomize reports a cycle
		return isOpen
	}
	a.active[l] = true
	defer delete(a.active, l)
	isOpen = isOpen || l.isBroken
	a.lacksChanges = a.lacksChanges || l.isBroken
	for _, e := range l.entries {
		for _, s := range a.stepsOf(e, l.folder) {
			wasOpen, isPlanned := a.isOpen[s]
			if !isPlanned {
				a.order = append(a.order, s)
			}
			a.isOpen[s] = wasOpen || isOpen
			switch {
			case s.value == "" || a.refused[s]:
				isOpen = isOpen || s.holds != settings && s.holds != patches
				a.lacksChanges = a.lacksChanges || s.changesObjects()
			case s.child != nil && s.name == "components":
				isOpen = a.visit(s.child, isOpen)
			case s.child != nil:
				isOpen = a.visit(s.child, false) || isOpen
			case s.kind == object || s.kind == generator:
				a.objects++
			}
		}
	}
	return isOpen
}

// run has kustomize build the first steps of the plan.
func (a *attempt) run(count int, marksOnly bool) (resmap.ResMap, error) {
	if a.Err != nil {
		return nil, a.Err
	}
	included := make(map[*step]bool, count)
	for _, s := range a.order[:count] {
		included[s] = !a.refused[s]
	}
	files := &stepFiles{filesys.MakeFsOnDisk(), a, func(s *step) bool { return included[s] }, marksOnly}
	built, err := kustomize(files, a.root.folder)
	if errors.Is(err, errMemory) {
		a.Err = fmt.Errorf("the build of %s %w; look for patches or replacements that copy an object into itself",
			a.root.name, err)
	}
	return built, err
}

// build returns what kustomize makes of the steps that it accepts, or nil if it gave up.
func (a *attempt) build() resmap.ResMap {
	a.plan()
	if a.isTooLarge() {
		a.report(a.rootFault(pipeline.TooLarge,
			fmt.Sprintf("this build is over the limit of %d objects or %d kustomizations", mostObjects, mostVisits),
			"look for a base that is listed again and again, or divide the build"), 0)
		return nil
	}
	a.reportKnownFaults()
	a.copiesSecrets = slices.ContainsFunc(a.order, (*step).makesSecret) && slices.ContainsFunc(a.order, (*step).copies)
	for range mostRefusals {
		built, err := a.run(len(a.order), false)
		if err == nil {
			return built
		}
		s := a.findRefused(err)
		if s == nil {
			break
		}
		a.reportRefusal(s, err.Error())
		a.refuse(s)
		a.plan()
	}
	a.report(a.rootFault(BuildError, "kustomize refuses too much of this build for the rest to be checked",
		"mend the other errors first, or see what kustomize build says"), 0)
	return nil
}

// refuse leaves a step out. Each refusal takes several builds to find, so
// at a file's third, as when it repeats another file, the rest of that file goes too.
func (a *attempt) refuse(s *step) {
	const mostInFile = 3
	a.refused[s] = true
	refused := slices.DeleteFunc(slices.Clone(s.steps), func(other *step) bool { return !a.refused[other] })
	if len(refused) >= mostInFile && s.kind == object {
		for _, later := range s.steps[slices.Index(s.steps, s):] {
			a.refused[later] = true
		}
	}
}

var address = lazyPattern(`0x[0-9a-f]+`)

// findRefused returns the first step with which kustomize fails as it does with all of them.
func (a *attempt) findRefused(failure error) *step {
	want := address().ReplaceAllString(failure.Error(), "")
	i := sort.Search(len(a.order)-1, func(i int) bool {
		_, err := a.run(i+1, false)
		return err != nil && address().ReplaceAllString(err.Error(), "") == want
	})
	if len(a.order) == 0 || a.refused[a.order[i]] {
		return nil
	}
	return a.order[i]
}

// reportKnownFaults reports what was found when the layers and their files were read.
func (a *attempt) reportKnownFaults() {
	a.root.each(func(l *layer) {
		for _, fault := range l.faults {
			a.report(fault, 0)
		}
		if l.isEmpty {
			p := fileFault(l.file, "kustomize refuses an empty kustomization", `write "resources: []"`)
			if l == a.root.layer && a.root.isFlux() {
				p.Lower("Flux takes it, and deploys nothing")
			}
			a.report(p, 0)
		}
	})
	for _, s := range a.order {
		for _, fault := range s.faults {
			a.report(fault, 0)
		}
		if s.outside != nil && !a.root.isFlux() {
			a.report(s.outside, 0)
		}
		if s.lacks != "" {
			a.lacks[s.lacks] = true
		}
	}
}

func (a *attempt) rootFault(rule, message, hint string) *problem.Problem {
	if a.root.deployer != nil {
		return a.fault(a.root.deployer.path, rule, message, hint)
	}
	p := fileFault(a.root.file, message, hint)
	p.Rule = rule
	return p
}

// report records a copy of a fault, which other builds may share.
func (a *attempt) report(fault *problem.Problem, symptoms repo.Symptom) {
	p := *fault
	p.Build = a.root.name
	p.Lower(a.excuse(symptoms))
	a.findings = append(a.findings, &p)
}

// excuse returns why an error of this build may do no harm, or "".
func (a *attempt) excuse(symptoms repo.Symptom) string {
	isIncomplete := symptoms&repo.Incomplete != 0
	switch {
	case symptoms&repo.Unsubstituted != 0:
		return "something other than Flux may substitute it"
	case isIncomplete && a.lacksChanges:
		return "a part of the build that was left out may mend it"
	case a.root.deployer != nil:
		return ""
	case isIncomplete && a.root.isComponent:
		return "what uses this component may mend it"
	case isIncomplete && a.Commented[a.root.folder]:
		return "this is an optional part of another kustomization"
	}
	return a.tree.ExcuseRoot(a.root.file, symptoms)
}
