package main

import (
	"cmp"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"slices"

	"github.com/spf13/cobra"
	"github.com/spf13/pflag"

	"yamlsplit/internal/check/rule"
	"yamlsplit/internal/discover"
	"yamlsplit/internal/pipeline"
	"yamlsplit/internal/problem"
	"yamlsplit/internal/repo"
	"yamlsplit/internal/schema/lifecycle"
	"yamlsplit/internal/schema/location"
)

// target holds the flags that describe the cluster which the objects are for.
type target struct {
	crds, locations []string
	requireSchemas  bool
}

func newTarget(command *cobra.Command) *target {
	t := &target{}
	addFlags(command, ruleFlags, func(f *pflag.FlagSet) {
		f.StringArrayVar(&t.crds, "crds", nil, "check custom resources against the CRDs in this file or folder `PATH`")
		f.StringArrayVar(&t.locations, "schema-location", nil,
			"check custom resources against the JSON Schemas in this folder, or path or URL `TEMPLATE`")
		f.BoolVar(&t.requireSchemas, "require-schemas", false, "fail on an object whose kind has no schema")
	})
	return t
}

// cluster checks the flags and reads the CRDs. The input's options must have been made.
func (t *target) cluster(in *checker, args []string) (*rule.Cluster, error) {
	release, err := in.release()
	if err != nil {
		return nil, err
	}
	locations, err := t.openLocations(release, in.givenVersion, in.found)
	if err != nil {
		return nil, err
	}
	cluster := rule.NewCluster(release, locations...)
	cluster.RequireSchemas = t.requireSchemas
	if len(t.crds) == 0 {
		return cluster, nil
	}
	if paths := in.paths(args); slices.Contains(t.crds, "-") && (len(paths) == 0 || slices.Contains(paths, "-")) {
		return nil, errors.New("--crds and the input cannot both be stdin: name a file for one of them")
	}
	finder := discover.Finder{
		Stdin: in.stdin, Stdout: in.stdout, Recurse: true, Extensions: in.finder.Extensions, Warn: in.console.Warn,
	}
	sources, err := findCRDs(&finder, t.crds, in.found.sets["crds"] != nil)
	if err != nil {
		return nil, err
	}
	return cluster, cluster.ReadCRDs(&pipeline.Options{
		Sources: sources, MaxDocumentSize: in.MaxDocumentSize, Workers: in.Workers, Document: in.Document,
		Warn: in.Warn, Progress: in.Progress,
	})
}

// findCRDs follows no link out of the repository. What git ignores is private, if it is the checkout that names it.
func findCRDs(finder *discover.Finder, paths []string, isFromCheckout bool) ([]pipeline.Source, error) {
	tree := repo.New(finder, nil)
	var outside error
	finder.Skip = func(c discover.Candidate) bool {
		leadsOut := (c.IsLink || c.Path == c.Argument) && tree.LeadsOut(c.Path)
		if leadsOut {
			outside = fmt.Errorf("--crds: %s is a link that leads outside the repository; give its target instead",
				c.Path)
		}
		return leadsOut || c.IsFolder && filepath.Base(c.Path) == ".git"
	}
	sources, err := finder.Find(paths)
	for i, source := range sources {
		sources[i].IsPrivate = source.IsFile() && (isFromCheckout || tree.IsLink(source.Name)) &&
			tree.IsPrivate(source.Name)
	}
	return sources, cmp.Or(outside, err)
}

// builtInLocation is kubeconform's word for the schemas of Kubernetes itself, which check always has.
const builtInLocation = "default"

func (t *target) openLocations(release lifecycle.Release, givenVersion string, found foundConfig) (
	locations []*location.Location, err error,
) {
	options := location.Options{Release: release, KubernetesVersion: givenVersion}
	options.Allow = func(path string) error {
		if found.sets["schema-location"] != nil {
			return found.allow(path)
		}
		if repo.New(nil, nil).LeadsOut(path) { // any goroutine may call this, so it has a tree of its own
			return repo.ErrOutside
		}
		return nil
	}
	if folder, err := os.UserCacheDir(); err == nil {
		options.Cache = filepath.Join(folder, "yamlsplit", "schemas")
	}
	for _, text := range t.locations {
		if text == builtInLocation {
			continue
		}
		l, err := location.New(text, options)
		if err != nil {
			return nil, fmt.Errorf("--schema-location %s: %w", problem.Quote(location.WithoutCredentials(text)), err)
		}
		locations = append(locations, l)
	}
	return locations, nil
}
