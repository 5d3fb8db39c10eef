package main

import (
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"slices"

	"github.com/spf13/cobra"
	"github.com/spf13/pflag"

	"yamlsplit/internal/check"
	"yamlsplit/internal/check/rule"
	"yamlsplit/internal/pipeline"
	"yamlsplit/internal/problem"
	"yamlsplit/internal/render/helm"
	"yamlsplit/internal/repo"
	"yamlsplit/internal/schema/lifecycle"
	"yamlsplit/internal/unchecked"
)

// builds holds the flags that say how a tree is built, for check and for --build.
type builds struct {
	helm, pullCharts, showSkipped bool
	ignored                       ignoredPaths
	// version is the cluster's, and givenVersion is the same unless that is the default.
	version, givenVersion string
}

func (b *builds) addFlags(command *cobra.Command, ruleHeading, pathHeading string) {
	b.version = lifecycle.Newest.String()
	addFlags(command, ruleHeading, func(f *pflag.FlagSet) {
		f.BoolVar(&b.helm, "helm", false, "render each local chart with helm")
		f.BoolVar(&b.pullCharts, "pull-charts", false, "also pull and render the charts of Helm and OCI repositories")
		f.Var(givenString{&b.version, &b.givenVersion}, "kubernetes-version", "the cluster's `VERSION`")
	})
	addFlags(command, pathHeading, func(f *pflag.FlagSet) {
		f.Var(&b.ignored, "ignore-path", "leave out the paths that match `GLOBS`, written as in a .gitignore")
		f.BoolVar(&b.showSkipped, "show-skipped", false, "list each thing that was left out, and why")
	})
}

func (b *builds) release() (lifecycle.Release, error) {
	release, err := lifecycle.ParseRelease(b.version)
	if err != nil {
		return 0, fmt.Errorf("--kubernetes-version %q: %w", b.version, err)
	}
	return release, nil
}

// openTree has the inputs found through a tree. It must be called before options.
func (in *input) openTree() (options check.Options, err error) {
	options.Tree = repo.New(&in.finder, in.ignored.globs)
	options.Guard = untilSignal
	in.finder.Skip = options.Tree.Skip
	in.finder.Disk = options.Tree
	in.finder.Index = nil // a kustomization that split wrote is built like any other
	in.finder.KeepGoing = true
	release, err := in.release()
	if err != nil || !in.helm && !in.pullCharts {
		return options, err
	}
	if options.Helm, err = helm.FindProgram(in.version, release); err != nil {
		return options, fmt.Errorf("--helm: %w", err)
	}
	if !in.pullCharts {
		return options, nil
	}
	cache, err := os.UserCacheDir()
	if err != nil {
		return options, fmt.Errorf("--pull-charts needs a cache: %w", err)
	}
	options.Helm.Cache = filepath.Join(cache, "yamlsplit", "charts")
	return options, nil
}

// addBuildFlags is for the commands other than check.
func (in *input) addBuildFlags(command *cobra.Command) {
	addFlags(command, buildFlags, func(f *pflag.FlagSet) {
		f.BoolVar(&in.build, "build", false,
			"read what kustomize, Flux and Argo CD would deploy, in place of the files")
	})
	in.addFlags(command, buildFlags, buildFlags)
	command.PreRunE = func(_ *cobra.Command, args []string) error {
		if err := applyConfig(command, in.config, len(args) > 0); err != nil {
			return err
		}
		for _, name := range []string{"helm", "pull-charts", "ignore-path", "show-skipped"} {
			if command.Flags().Changed(name) && !in.build {
				return fmt.Errorf("--%s needs --build", name)
			}
		}
		if in.build && !command.Flags().Changed("config") {
			return applyBuildSettings(command)
		}
		return nil
	}
}

// read calls use with the inputs or, under --build, with what they deploy. Built is nil otherwise.
func (in *input) read(args []string, use func(*pipeline.Options, *check.Built) error) error {
	if !in.build {
		options, err := in.options(args)
		if err != nil {
			return err
		}
		return use(options, nil)
	}
	building, err := in.openTree()
	if err != nil {
		return err
	}
	release, _ := in.release() // openTree has checked it
	building.Cluster = rule.NewCluster(release)
	building.Output = in.finder.Output
	options, err := in.options(args)
	switch {
	case err != nil:
		return err
	case slices.ContainsFunc(options.Sources, pipeline.Source.IsStream):
		return errors.New("--build needs files or folders, and cannot build a pipe")
	}
	return check.Build(options, building, func(built *check.Built) error {
		return in.useBuilt(built, func() error { return use(options, built) })
	})
}

func (in *input) useBuilt(built *check.Built, use func() error) error {
	in.console.Clear()
	if len(built.Errors) > 0 {
		if err := in.console.Text(in.console.Out, built.Errors); err != nil {
			return err
		}
		in.console.Say("nothing was written; --ignore-path leaves a folder out")
		return errReported
	}
	for _, line := range unchecked.Lines("not built", built.Missing, in.showSkipped) {
		in.console.Say(line)
	}
	if len(built.Missing) > 0 && !in.showSkipped {
		in.console.Say("--show-skipped names each of these")
	}
	if len(built.Sources) == 0 && !in.AllowEmpty {
		return problem.New(problem.Place{File: "--build"}, "nothing was built",
			"name a kustomization, a chart or a folder with deployers, or add -r; --allow-empty accepts it")
	}
	in.Sources = built.Sources
	in.Locate = built.Place
	in.Warn = func(p *problem.Problem) {
		built.Locate(p)
		in.console.Warn(p)
	}
	err := use()
	if p, isProblem := errors.AsType[*problem.Problem](err); isProblem {
		built.Locate(p)
	}
	return err
}
