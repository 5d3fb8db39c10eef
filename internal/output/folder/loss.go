package folder

import (
	"bytes"
	"fmt"
	"io"
	"regexp"
	"slices"
	"sync"

	"yamlsplit/internal/problem"
)

// refuseLoss fails if the plan would destroy what the user most likely wants to keep. --force overrides it.
func (p *plan) refuseLoss(files []File) error {
	if err := p.refuseDeadUpstream(files); err != nil {
		return err
	}
	if err := p.refuseDecrypting(); err != nil {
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
		file, err := p.root.Open(name)
		if err != nil {
			return true // it may
		}
		defer file.Close()
		return p.HoldsObjects(file)
	}
	return !slices.ContainsFunc(files, func(f File) bool { return f.Objects }) &&
		slices.ContainsFunc(slices.Concat(p.Removed, p.Replaced), holdsObjects) &&
		!slices.ContainsFunc(p.stale, func(e existing) bool { return holdsObjects(e.name) })
}

// refuseDecrypting keeps plain text out of the place of a file that SOPS encrypted, where it would get committed.
func (p *plan) refuseDecrypting() error {
	var newSecrets []*File
	for _, w := range p.writes {
		if w.old != nil {
			if err := p.keepEncrypted([]string{w.Name}, w.File); err != nil {
				return err
			}
		} else if w.Private {
			newSecrets = append(newSecrets, w.File)
		}
	}
	if len(newSecrets) == 0 {
		return nil
	}
	// A file that goes while another comes may be one Secret under a new name, as when it gains a suffix.
	return p.keepEncrypted(p.Removed, newSecrets...)
}

// keepEncrypted fails if one of the old files is encrypted, and one of the files in their place is not.
func (p *plan) keepEncrypted(old []string, files ...*File) error {
	name, err := p.firstEncrypted(old)
	if name == "" {
		return err
	}
	for _, f := range files {
		text, err := io.ReadAll(f.content())
		if err != nil {
			return p.failed("write", f.Name, err)
		}
		if !isEncrypted(text) {
			return fmt.Errorf("%s is encrypted with SOPS, and would give way to plain text; "+
				"use --force, and encrypt %s afterwards", p.shown(name), p.shown(f.Name))
		}
	}
	return nil
}

// firstEncrypted returns the first of the files that is encrypted, or "".
func (p *plan) firstEncrypted(names []string) (string, error) {
	for _, name := range names {
		text, err := p.root.ReadFile(name)
		if err != nil {
			return "", p.failed("read", name, err)
		}
		if isEncrypted(text) {
			return name, nil
		}
	}
	return "", nil
}

// isEncrypted looks for an encrypted value, and for the top-level key that SOPS adds to YAML or JSON.
func isEncrypted(text []byte) bool {
	return bytes.Contains(text, []byte("ENC[")) && sopsKey().Match(text)
}

var sopsKey = sync.OnceValue(func() *regexp.Regexp { return regexp.MustCompile(`(?m)^sops:|"sops"\s*:\s*\{`) })
