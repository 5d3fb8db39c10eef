package folder

import (
	"fmt"
	"slices"

	"yamlsplit/internal/problem"
)

// refuseLoss fails if the plan would destroy what the user most likely wants to keep. --force overrides it.
func (p *plan) refuseLoss(files []File) error {
	if err := p.refuseDeadUpstream(files); err != nil {
		return err
	}
	if err := p.refuseDecrypting(files); err != nil {
		return err
	}
	if err := p.refuseDroppingUnbuilt(files); err != nil {
		return err
	}
	if len(p.foreign) == 0 {
		return nil
	}
	which := p.shown(p.foreign[0])
	if others := len(p.foreign) - 1; others > 0 {
		which += " and " + problem.Count(others, "other file")
	}
	return fmt.Errorf("split did not write %s, and would change the content; --force overwrites", which)
}

// refuseDeadUpstream looks for the marks of a stream that was cut short, or of an error page in its place.
func (p *plan) refuseDeadUpstream(files []File) error {
	const few = 5
	recorded := len(p.claimed) + len(p.stale) + len(p.pruned)
	var message string
	switch removed := len(p.pruned); {
	case removed > few && removed*2 > recorded:
		message = fmt.Sprintf("--prune would remove %d of the %d files that split wrote here", removed, recorded)
	case p.losesEveryObject(files):
		message = "the input has no Kubernetes object, and the folder would lose all that it has"
	default:
		return nil
	}
	return problem.New(problem.Place{File: p.Dir}, message+"; nothing was changed",
		"check that the input is complete; --force goes ahead, and with --dry-run lists the changes")
}

func (p *plan) losesEveryObject(files []File) bool {
	holdsObjects := func(name string) bool {
		text, err := p.root.ReadFile(name)
		return err != nil || slices.ContainsFunc(contentsOf(name, text), func(c content) bool { return c.isObject })
	}
	return !slices.ContainsFunc(files, func(f File) bool { return f.Objects }) &&
		slices.ContainsFunc(slices.Concat(p.Removed, p.Replaced), holdsObjects) &&
		!slices.ContainsFunc(p.stale, func(e existing) bool { return holdsObjects(e.name) })
}
