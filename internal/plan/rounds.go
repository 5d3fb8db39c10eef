package plan

import (
	"bytes"
	"errors"
	"fmt"
	"slices"

	"yamlsplit/internal/gitops"
	"yamlsplit/internal/problem"
)

// mostDeployments bounds deployers that deploy ever more of their like.
const mostDeployments = 100_000

var errTooMany = errors.New("the repository is over the limit of 100,000 deployments; check its parts one by one")

// deploy builds some deployments, and then all that they and the waiting deployers lead to.
func (p *planner) deploy(round []*Result) error {
	for round = append(round, p.nextRound()...); len(round) > 0 || len(p.waiting) > 0; round = p.nextRound() {
		if len(p.Results) > mostDeployments {
			return errTooMany
		}
		round = slices.DeleteFunc(round, func(r *Result) bool { return !r.isStarted && !p.isNeeded(r) })
		if err := p.pull(round); err != nil {
			return err
		}
		for _, r := range p.largestFirst(round) {
			if err := p.start(r); err != nil {
				return err
			}
		}
		for _, r := range round {
			if err := p.finish(r); err != nil {
				return err
			}
			if err := p.follow(r); err != nil {
				return err
			}
		}
	}
	return nil
}

// largestFirst keeps a long build from running alone at the end of its round.
func (p *planner) largestFirst(round []*Result) []*Result {
	sizes := make(map[*Result]int, len(round))
	for _, r := range round {
		for file := range r.Uses {
			sizes[r] += len(p.tree.Read(file))
		}
	}
	return slices.SortedStableFunc(slices.Values(round), func(a, b *Result) int { return sizes[b] - sizes[a] })
}

// follow takes the deployers in a deployment's output. If a kustomization that was built for its own
// sake has a deployer that deploys it, it takes only that one, whose build has the others as they really are.
func (p *planner) follow(r *Result) error {
	var deployers []*gitops.Object
	for _, output := range r.Outputs {
		p.makers[output] = r
		deployers = append(deployers, p.reader.Add(r.Deployment, output)...)
	}
	for _, o := range deployers {
		if r.Owner != nil || r.Build == nil || o.IsSet() {
			continue
		}
		foreseen, err := p.foresee(o)
		if err != nil {
			return err
		}
		readsEntry := func(d *gitops.Deployment) bool { return d.Build != nil && has(p.usesOf(d), r.EntryFile()) }
		if slices.ContainsFunc(foreseen, readsEntry) {
			deployers = []*gitops.Object{o}
			break
		}
	}
	if !r.IsTest {
		p.waiting = append(p.waiting, deployers...)
	}
	return nil
}

// nextRound takes the deployers that have all which they refer to. If there are none, it takes the builds that
// were put off and may make such an object. Then it takes the rest, with the releases last.
func (p *planner) nextRound() (round []*Result) {
	var names []string
	isReady := func(o *gitops.Object) bool {
		lacking := p.reader.Lacks(o)
		names = append(names, lacking...)
		return len(lacking) == 0 && !o.IsSet() && !o.IsRelease()
	}
	taken := p.takeWaiting(isReady)
	if len(taken) == 0 {
		if round = p.mayMake(names); len(round) > 0 {
			return round
		}
	}
	for _, isNext := range []func(*gitops.Object) bool{not((*gitops.Object).IsRelease), (*gitops.Object).IsRelease} {
		if len(taken) == 0 {
			taken = p.takeWaiting(isNext)
		}
	}
	for _, o := range taken {
		if p.isNew(o) {
			for _, d := range p.reader.Deployments(o) {
				round = append(round, p.add(d))
			}
		}
	}
	return round
}

func (p *planner) takeWaiting(isChosen func(*gitops.Object) bool) (taken []*gitops.Object) {
	p.waiting = slices.DeleteFunc(p.waiting, func(o *gitops.Object) bool {
		isTaken := isChosen(o)
		if isTaken {
			taken = append(taken, o)
		}
		return isTaken
	})
	return taken
}

// mayMake returns the builds that were not needed so far, and whose files have one of some names.
func (p *planner) mayMake(names []string) (round []*Result) {
	slices.Sort(names)
	names = slices.Compact(names)
	for _, r := range p.Results {
		for file := range r.Uses {
			hasName := func(name string) bool { return bytes.Contains(p.tree.Read(file), []byte(name)) }
			if !r.isStarted && slices.ContainsFunc(names, hasName) {
				r.isStarted = true
				round = append(round, r)
			}
		}
	}
	return round
}

type deployerKey struct {
	cluster, title string
	spec           uint64
}

// isNew reports whether a deployer would do anything that no earlier one has. A
// Flux Kustomization may deploy itself, with patches that change it each time.
func (p *planner) isNew(o *gitops.Object) bool {
	key := deployerKey{cluster: o.Cluster(), title: o.Title()}
	if o.IsImplied() {
		return true
	}
	if spec := o.Root.Get("spec"); !spec.IsNull() {
		key.spec = spec.Digest()
	}
	rounds := 0
	for above := o.By; above != nil; above = above.Parent() {
		if above.Owner != nil && above.Owner.Title() == o.Title() {
			rounds++
		}
	}
	if first := p.seen[key]; first != nil {
		p.twins[first] = append(p.twins[first], o)
		return false
	}
	p.seen[key] = o
	return rounds < 2
}

func (p *planner) add(d *gitops.Deployment) *Result {
	r := &Result{Deployment: d, Above: p.results[d.Parent()], Uses: p.usesOf(d)}
	for file := range r.Uses {
		p.reached[file] = true
	}
	r.isWanted = p.isWanted(r)
	p.results[d] = r
	p.Results = append(p.Results, r)
	return r
}

// overLimit reports that a deployment's work was stopped.
func (r *Result) overLimit(what string, err error) {
	p := r.Build.At.Problem(fmt.Sprintf("%s %s", what, err), "look for variables that repeat other variables")
	r.Problems = append(r.Problems, p.Under(problem.TooLarge, problem.Unread))
}
