package rule

import (
	"cmp"
	"fmt"
	"maps"
	"slices"

	"yamlsplit/internal/kube"
	"yamlsplit/internal/pipeline"
	"yamlsplit/internal/problem"
)

var duplicateResource = Rule{
	Name:      problem.DuplicateResource,
	Summary:   "Two objects that are applied together have one key",
	Help:      "When both are applied, the later replaces the earlier. Delete or rename one.",
	AppliesTo: wholeObjects,
	gatherer:  func() gatherer { return &duplicates{folders: map[string][]keyUse{}} },
}

// duplicates compares the objects of each input as they come, and those of a folder's files at the end.
type duplicates struct {
	input    string
	keys     pipeline.Register // of the current input
	folders  map[string][]keyUse
	findings []*problem.Problem
}

type keyUse struct {
	key    string
	place  problem.Place
	digest uint64
	events kube.HookEvents
	input  *Input
}

func (d *duplicates) gather(s *subject) fact {
	if !s.IsKubernetes() || !s.IsNamed() || s.Generated {
		return nil
	}
	in, origin, offset := s.input, s.document.Origin, s.Root.FirstKey().Offset()
	digest, events := s.Root.Digest(), s.HookEvents()
	return func(e entry) {
		if e.place.File != d.input {
			d.input = e.place.File
			d.keys = pipeline.Register{}
		}
		earlier := d.keys.AddHook(e.key, events, e.place, digest)
		if earlier == nil {
			if in.Folder != "" {
				d.folders[in.Folder] = append(d.folders[in.Folder], keyUse{e.key, e.place, digest, events, in})
			}
			return
		}
		earlier.Place = in.locate(earlier.Place)
		message, hint := describeRepeat(e.key, earlier)
		p := origin.Problem(offset, message, hint)
		p.Key = e.key
		// kustomize refuses a repeat itself, unless it takes the two for different objects.
		if earlier.Identical || in.Role == Output {
			p.Severity = problem.Warning
		}
		d.findings = append(d.findings, p.With(problem.FineInPatch))
	}
}

func describeRepeat(key string, earlier *pipeline.Repeat) (message, hint string) {
	place := problem.Place{File: earlier.Place.File, Line: earlier.Place.Line}
	if earlier.Identical {
		return fmt.Sprintf("%s is also at %s, with the same content", key, place), "delete one of the two"
	}
	return fmt.Sprintf("%s is also at %s, with different content", key, place),
		"delete or rename one of the two: the later would replace the earlier"
}

func (d *duplicates) finish() []*problem.Problem {
	byFile := map[string][]*problem.Problem{}
	for _, uses := range d.folders {
		slices.SortStableFunc(uses, func(a, b keyUse) int {
			return cmp.Compare(a.input.locate(a.place).File, b.input.locate(b.place).File)
		})
		var keys pipeline.Register
		for _, use := range uses {
			if earlier := keys.AddHook(use.key, use.events, use.input.locate(use.place), use.digest); earlier != nil {
				message, hint := describeRepeat(use.key, earlier)
				f := problem.New(use.place, message, "if the folder is applied as a whole, "+hint).AsWarning()
				f.Key = use.key
				byFile[f.File] = append(byFile[f.File], f)
			}
		}
	}
	for _, file := range slices.Sorted(maps.Keys(byFile)) {
		d.findings = append(d.findings, abridge(byFile[file])...)
	}
	return d.findings
}

// abridge gives one warning for a file that repeats many objects of its
// folder. It is most likely an alternative, such as another release's manifest.
func abridge(warnings []*problem.Problem) []*problem.Problem {
	const few = 3
	if len(warnings) <= few {
		return warnings
	}
	warnings[0].Message += fmt.Sprintf(", and %d more of this file's objects are in other files too", len(warnings)-1)
	return warnings[:1]
}
