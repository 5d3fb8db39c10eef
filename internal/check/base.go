package check

import (
	"cmp"
	"errors"
	"fmt"
	"os"
	"slices"

	"yamlsplit/internal/check/inspect"
	"yamlsplit/internal/discover"
	"yamlsplit/internal/pipeline"
	"yamlsplit/internal/problem"
	"yamlsplit/internal/repo"
	"yamlsplit/internal/schema/lifecycle"
)

// This file finds the base of a change, and makes a second run of it.

// Base is what the inputs are compared with.
type Base struct {
	// Name is a revision, or else a file or a folder.
	Name string
	// Paths are the inputs as the user named them, and Finder is a copy of the one that found them.
	Paths  []string
	Finder discover.Finder
	// Release returns the cluster's release before the change, or zero if the change leaves that alone.
	Release func(base *repo.Tree) lifecycle.Release
}

// opener returns the base's tree and inputs. It may be called on any goroutine.
type opener func() (*repo.Tree, []pipeline.Source, error)

// findBase tries a revision first, so that a change cannot add a folder that takes its base's place.
func (r *run) findBase() (open opener, isExport bool, err error) {
	b := r.Base
	snapshot, err := r.Tree.MergeBase(b.Name, r.inputPaths())
	info, statError := os.Stat(b.Name)
	switch {
	case err == nil && slices.ContainsFunc(r.sources, func(s pipeline.Source) bool { return s.IsStream() }):
		return nil, false, errors.New("git has no earlier version of a pipe; give a file with the earlier output")
	case err == nil:
		return r.openSnapshot(snapshot), false, nil
	case !errors.Is(err, repo.ErrNoRevision):
		return nil, false, err
	case statError != nil && b.Name != "-":
		return nil, false, fmt.Errorf("there is no such file or folder, and %w", err)
	case b.Name != "-" && r.Tree.LeadsOut(b.Name):
		return nil, false, errors.New("it is a link that leads outside the repository; give its target instead")
	case statError == nil && info.IsDir():
		if snapshot := r.Tree.CopyIn(b.Name, r.inputPaths()); snapshot != nil {
			return r.openSnapshot(snapshot), true, nil
		}
	}
	return r.openExport(), true, nil
}

func (r *run) openSnapshot(snapshot *repo.Snapshot) opener {
	finder, paths, ignored := r.Base.Finder, r.Base.Paths, r.Tree.Ignored()
	finder.Warn = func(*problem.Problem) {}
	return func() (*repo.Tree, []pipeline.Source, error) {
		tree, err := snapshot.Open(&finder, ignored)
		if err != nil {
			return nil, nil, err
		}
		finder.Disk = tree
		finder.Skip = tree.Skip
		known := slices.DeleteFunc(slices.Clone(paths), func(path string) bool { return !tree.Exists(path) })
		if len(known) < len(paths) { // a new path may be one that was renamed
			known = append(known, tree.Removed()...)
		}
		sources, err := finder.Find(known)
		return tree, sources, err
	}
}

// openExport reads the files as they stand, since a deployer in an export would lead to the head's folders.
func (r *run) openExport() opener {
	finder, name, allowsEmpty := r.Base.Finder, r.Base.Name, r.reading.AllowEmpty
	tree := repo.New(&finder, nil)
	finder.Recurse = true
	finder.KeepGoing = false
	finder.Disk = tree
	finder.Skip = tree.Skip
	finder.Warn = func(*problem.Problem) {}
	options := r.reading
	return func() (*repo.Tree, []pipeline.Source, error) {
		found, err := finder.Find([]string{name})
		options.Sources = nil
		for _, source := range found {
			text, readError := source.ReadAll()
			err = errors.Join(err, readError)
			options.Sources = append(options.Sources, pipeline.FromText(source.Name, text))
		}
		if err == nil && !allowsEmpty {
			err = inspect.RequireObjects(options)
		}
		return tree, options.Sources, err
	}
}

// startBase has the base planned beside the head.
func (r *run) startBase() (wait func() (*run, error), err error) {
	open, isExport, err := r.findBase()
	if err != nil {
		return nil, r.baseError(err)
	}
	r.isBaseExport = isExport
	options := r.Options
	reading := r.reading
	reading.AllowEmpty = true
	reading.Warn = func(*problem.Problem) {}
	reading.Progress = func(int) {}
	var base *run
	done := make(chan error, 1)
	go func() {
		var err error
		options.Tree, reading.Sources, err = open()
		if err == nil {
			options.Cluster = r.Cluster.Clone(cmp.Or(r.Base.Release(options.Tree), r.Cluster.Release))
			base, err = newRun(reading, options, r.pool)
		}
		if err == nil {
			err = base.makePlan()
		}
		done <- err
	}()
	return func() (*run, error) {
		if err := <-done; err != nil {
			return nil, r.baseError(err)
		}
		return base, nil
	}, nil
}

// baseError is never a Problem, since the fault is not the input's.
func (r *run) baseError(err error) error {
	return fmt.Errorf("--base %s: %s", problem.Quote(r.Base.Name), err.Error())
}
