package check

import (
	"bytes"
	"context"
	"fmt"
	"io/fs"
	"path/filepath"
	"slices"

	"yamlsplit/internal/gitops"
	"yamlsplit/internal/pipeline"
	"yamlsplit/internal/placeholder"
	"yamlsplit/internal/plan"
	"yamlsplit/internal/problem"
	"yamlsplit/internal/unchecked"
	"yamlsplit/internal/worker"
)

// This file gives the other commands what a run has built.

// Built is what some inputs deploy.
type Built struct {
	// Errors are why builds fail. If there are any, there are no Sources.
	Errors  []*problem.Problem
	Sources []pipeline.Source
	// Inputs are the files that were read.
	Inputs []fs.FileInfo
	// Missing is what the Sources lack.
	Missing []unchecked.Item

	run        *run
	outputs    map[string]string // the name of each source's output
	isComplete map[string]bool   // by the folders of the deployments
	hasUnread  map[string]bool   // by the folders of the inputs
	// mayLackDeployers is set if a file that is part of no deployment could not be read.
	mayLackDeployers bool
}

// Build plans the inputs as Run does, and calls use with the result. That is valid only during the call.
func Build(in *pipeline.Options, options Options, use func(*Built) error) error {
	pool := worker.NewPool(context.Background())
	defer pool.Close()
	reading := pipeline.Options{
		Sources: in.Sources, MaxDocumentSize: in.MaxDocumentSize, Workers: in.Workers, Document: in.Document,
		AllowEmpty: true, Warn: in.Warn, Progress: in.Progress,
	}
	r, err := newRun(reading, options, pool)
	if err == nil {
		_, err = r.makePlans()
	}
	if err == nil {
		err = r.Read(r.reading) // for the files that are no YAML, and the comments that turn a rule off
	}
	if err != nil {
		return err
	}
	b := &Built{run: r, outputs: map[string]string{}, isComplete: map[string]bool{}, hasUnread: map[string]bool{}}
	chosen := b.choose()
	if b.Errors = r.failuresOf(chosen); len(b.Errors) == 0 {
		b.countFiles()
		for _, result := range chosen {
			b.add(result)
		}
		b.Missing = unchecked.Sorted(b.Missing)
	}
	return use(b)
}

// choose leaves out what is switched off, unless that is all that the user asked for.
func (b *Built) choose() (chosen []*plan.Result) {
	r := b.run
	isSuperseded := map[*plan.Result]bool{}
	for _, result := range r.plan.Results {
		for above := result.Above; above != nil; above = above.Above { // a deployer may patch itself
			isSuperseded[above] = isSuperseded[above] || r.folderOf(above) == r.folderOf(result)
		}
	}
	all := slices.DeleteFunc(slices.Clone(r.plan.Results), func(result *plan.Result) bool {
		return result.IsTest || isSuperseded[result] || r.deploysOutput(result)
	})
	hasDeployed := slices.ContainsFunc(all, func(result *plan.Result) bool { return !r.isSwitchedOff(result) })
	for _, result := range all {
		switch {
		case !hasDeployed || !r.isSwitchedOff(result):
			chosen = append(chosen, result)
		case !result.IsOverridden:
			b.Missing = append(b.Missing, unchecked.One(unchecked.NotDeployed, r.hider(result)(result.Name()), ""))
		}
	}
	return chosen
}

// failuresOf returns the errors that the builders found, and those of the files that they could not read.
func (r *run) failuresOf(results []*plan.Result) []*problem.Problem {
	isRead, isFailure := map[string]bool{}, map[*problem.Problem]bool{}
	for _, result := range results {
		for _, p := range result.Problems {
			isFailure[p] = true
		}
		for _, output := range result.Outputs {
			isRead[output.Name] = true
		}
		for path := range result.Uses {
			isRead[r.nameOf(path)] = true
		}
	}
	for _, p := range r.Findings {
		isFailure[p] = p.Has(problem.Unread) && (isRead[p.File] || r.mayHaveDeployer(p.File))
	}
	return r.findingsThat(func(p *problem.Problem) bool { return isFailure[p] && p.Severity == problem.Error })
}

// mayHaveDeployer takes the name of a file that cannot be read. What that deploys would seem to be gone.
func (r *run) mayHaveDeployer(name string) bool {
	f := r.named[name]
	return f != nil && slices.ContainsFunc(gitops.Clues, func(clue string) bool {
		return bytes.Contains(r.textOf(f), []byte(clue))
	})
}

// add leaves out a deployment whose objects may be wrong, and takes one that only lacks some.
func (b *Built) add(result *plan.Result) {
	folder, hide := b.run.folderOf(result), b.run.hider(result)
	missing := slices.DeleteFunc(slices.Clone(result.Unchecked), func(item unchecked.Item) bool {
		return item.Reason == unchecked.RemoteSchema
	})
	mayBeWrong := slices.ContainsFunc(missing,
		func(item unchecked.Item) bool { return item.Reason == unchecked.FailedBuild })
	for above := result; above != nil && !mayBeWrong; above = above.Above {
		mayBeWrong = above.LacksChanges || above.LacksTemplates
	}
	if mayBeWrong && len(result.Outputs) > 0 && !result.LacksTemplates {
		missing = append(missing, unchecked.One(unchecked.MayBeWrong, result.Name(), ""))
	}
	wasComplete, isKnown := b.isComplete[folder]
	b.isComplete[folder] = len(missing) == 0 && !b.hasUnread[result.Folder] && (wasComplete || !isKnown)
	for _, output := range result.Outputs {
		if mayBeWrong {
			break
		}
		if count := countWithVariables(output.Text); count > 0 && result.Variables != nil && result.HasVariables {
			missing = append(missing, unchecked.Item{Reason: unchecked.UnknownValue, What: result.Name(), Count: count})
		}
		name := "<" + folder + ">"
		if b.outputs[name] != "" {
			name = fmt.Sprintf("<%s, input %d>", folder, len(b.Sources)+1)
		}
		b.outputs[name] = output.Name
		source := pipeline.FromText(name, output.Text)
		source.IsOutput = true
		source.Folder = folder
		source.Namespace = result.Namespace
		b.Sources = append(b.Sources, source)
	}
	for _, item := range missing {
		item.What = hide(item.What)
		item.Detail = hide(item.Detail)
		b.Missing = append(b.Missing, item)
	}
}

func countWithVariables(text []byte) (count int) {
	for object := range bytes.SplitSeq(text, []byte("\n---\n")) {
		if bytes.Contains(object, []byte("${")) && placeholder.HasVariable(object) {
			count++
		}
	}
	return count
}

// countFiles counts the manifests that are part of no deployment, and the files that could not be read at all.
func (b *Built) countFiles() {
	r := b.run
	isDeployed := map[string]bool{}
	for _, result := range r.plan.Results {
		isDeployed[result.Folder] = true
	}
	for path, f := range r.files {
		if f.Source.IsFile() && f.isAsked {
			b.Inputs = append(b.Inputs, f.Source.Info)
		}
		text := r.textOf(f)
		isManifest := bytes.Contains(text, []byte("apiVersion")) && bytes.Contains(text, []byte("metadata"))
		if f.isLoose() && isManifest && !r.plan.IsRead(path) {
			b.Missing = append(b.Missing, unchecked.One(unchecked.NotBuilt, f.Source.Name, ""))
		}
	}
	for _, item := range slices.Concat(r.plan.Unchecked, r.Tree.Skipped(func(string) bool { return false })) {
		if slices.Contains([]unchecked.Reason{unchecked.Helmfile, unchecked.EncryptedFile, unchecked.OutsideLink},
			item.Reason) {
			b.Missing = append(b.Missing, item)
		}
		if item.Reason == unchecked.EncryptedFile || item.Reason == unchecked.OutsideLink {
			b.noteUnread(r.Tree.Resolve(item.What), isDeployed)
		}
	}
}

// noteUnread marks each folder above a path, since a deployer of that folder may take it.
func (b *Built) noteUnread(path string, isDeployed map[string]bool) {
	isLoose := true
	for folder := filepath.Dir(path); folder != path; path, folder = folder, filepath.Dir(folder) {
		b.hasUnread[folder] = true
		isLoose = isLoose && !isDeployed[folder]
	}
	b.mayLackDeployers = b.mayLackDeployers || isLoose
}

// Place returns the line in the repository that wrote a place in a source.
func (b *Built) Place(at problem.Place) problem.Place {
	if output := b.outputs[at.File]; output != "" {
		at.File = output
		return b.run.locate(at)
	}
	return at
}

// Locate moves a problem in a source to the line in the repository that wrote it.
func (b *Built) Locate(p *problem.Problem) {
	if output := b.outputs[p.File]; output != "" {
		p.File = output
		b.run.moveToSource(&finding{Problem: p, by: b.run.outputs[output]})
	}
}
