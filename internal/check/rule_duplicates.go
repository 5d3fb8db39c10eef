package check

import (
	"fmt"

	"yamlsplit/internal/pipeline"
	"yamlsplit/internal/problem"
	"yamlsplit/internal/repo"
)

// duplicates finds the objects that share a key and are applied together. It
// compares those of one input itself, and asks the tree about the rest.
type duplicates struct {
	*run
	input    string
	keys     pipeline.Register        // of the current input
	objects  map[string][]repo.Object // by file; a large one is left for the tree to read again, if it must
	findings []*problem.Problem
}

func newDuplicates(r *run) gatherer {
	d := &duplicates{run: r, objects: map[string][]repo.Object{}}
	for name, source := range r.files {
		if source.Info.Size() <= repo.LargeFile {
			d.objects[name] = nil
		}
	}
	return d
}

func (d *duplicates) gather(s *subject) fact {
	o, canCollide := repo.Summarise(s.Object)
	if !canCollide {
		return nil
	}
	at := spotOf(firstKey(s.Root))
	return func(e entry) {
		if e.place.File != d.input {
			d.input = e.place.File
			d.keys = pipeline.Register{}
		}
		if objects, isKept := d.objects[d.input]; isKept {
			d.objects[d.input] = append(objects, o)
		}
		earlier := d.keys.Add(e.key, e.place, o.Digest)
		if earlier == nil {
			return
		}
		p := at.problem(describeRepeat(e.key, earlier.Place, earlier.Identical))
		p.Key = e.key
		if earlier.Identical {
			p.Severity = problem.Warning
		}
		d.findings = append(d.findings, p)
	}
}

func describeRepeat(key string, earlier problem.Place, isIdentical bool) (message, hint string) {
	earlier.Column = 0
	if isIdentical {
		return fmt.Sprintf("%s is also at %s, with the same content", key, earlier), "delete one of the two"
	}
	return fmt.Sprintf("%s is also at %s, with different content", key, earlier),
		"delete or rename one of the two: the later would replace the earlier"
}

// judge gives one finding to a line, however many builds hold it, and an error before a warning.
func (d *duplicates) judge() (findings []*problem.Problem) {
	all := d.findings
	inFolder := map[string][]*problem.Problem{}
	for _, repeat := range d.Tree.Repeats(d.fileNames, d.objects) {
		p := repeatProblem(repeat)
		switch {
		case d.ignored[ignore{p.File, p.Line, duplicateResource}]:
		case repeat.Kustomization == "":
			inFolder[p.File] = append(inFolder[p.File], p)
		default:
			all = append(all, p)
		}
	}
	for _, name := range d.fileNames {
		all = append(all, abridge(inFolder[name])...)
	}
	reported := map[problem.Place]bool{}
	for _, severity := range []problem.Severity{problem.Error, problem.Warning} {
		for _, p := range all {
			line := problem.Place{File: p.File, Line: p.Line}
			if p.Severity == severity && (!reported[line] || p.Excerpt != problem.Excerpt{}) {
				reported[line] = true
				findings = append(findings, p)
			}
		}
	}
	return findings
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

func repeatProblem(r repo.Repeat) *problem.Problem {
	key := r.Later.Key()
	message, hint := describeRepeat(key, r.Earlier.Place, r.Later.Digest == r.Earlier.Digest)
	p := problem.New(r.At, message, hint)
	p.Key = key
	later, earlier := r.Later.Place, r.Earlier.Place
	later.Column, earlier.Column = 0, 0
	switch {
	case r.Kustomization == "":
		p.Severity = problem.Warning
		p.Hint = "if the folder is applied as a whole, " + hint
	case r.Later.APIVersion != r.Earlier.APIVersion: // kustomize takes them for two objects, and the server for one
		p.Severity = problem.Warning
	case later == earlier:
		p.Message = fmt.Sprintf("this builds %s, from %s, a second time", key, later)
		p.Hint = "kustomize refuses that: list it once, or give each copy a namespace or a prefix of its own"
	default:
		p.Message = fmt.Sprintf("%s builds %s twice, from %s and from %s", r.Kustomization, key, earlier, later)
		p.Hint = `kustomize refuses that: delete or rename one, or list the later under "patches"`
	}
	return p
}
