package main

import (
	"github.com/spf13/cobra"
	"github.com/spf13/pflag"

	"yamlsplit/internal/check"
	"yamlsplit/internal/output/report"
	"yamlsplit/internal/unchecked"
)

type checker struct {
	*input
	target                  *target
	disabled                []string
	disabledIn              disabledIn
	format, base            string
	found                   foundConfig
	strict, showDeployments bool
	hasVersionFlag          bool // the command line gives the release
}

func (a *app) checkCommand() *cobra.Command {
	command := &cobra.Command{
		Use:   "check [FILE|DIR]...",
		Short: "Find what would fail at deploy time, without a cluster",
		Long: `Find what would fail at deploy time, without a cluster.

It exits with 1 on an error, and with 2 if it could not run. In a repository it
builds each kustomization, and each folder that Flux or Argo CD deploys. It uses
the network only on request. It reads its settings from ` + repositoryConfig + `.`,
		SuggestFor: []string{"lint", "validate"},
		Example: `  yamlsplit check -r .
  yamlsplit check -r . --base origin/main
  yamlsplit check -r . --helm --schema-location ../CRDs-catalog
  helm template ./chart | yamlsplit check
  yamlsplit check -r . --format github --ignore-path 'docs/**'
  yamlsplit check -r . --strict --kubernetes-version 1.34 --crds vendor/crds`,
	}
	c := &checker{input: a.newInput(command)}
	addFlags(command, outputFlags, func(f *pflag.FlagSet) {
		choiceVar(f, &c.format, "format", "the report's format", report.Formats...)
	})
	addFlags(command, ruleFlags, func(f *pflag.FlagSet) {
		f.StringVar(&c.base, "base", "", "judge only the change since `REV`, or since a file or folder")
		f.BoolVar(&c.strict, "strict", false, "fail on warnings too")
		f.StringSliceVar(&c.disabled, "disable", nil, "turn these `RULES` off")
		f.Var(&c.disabledIn, "disable-in", "turn rules off for some paths, given as `GLOB=RULES`")
	})
	c.addFlags(command, ruleFlags, outputFlags)
	c.target = newTarget(command)
	addFlags(command, outputFlags, func(f *pflag.FlagSet) {
		f.BoolVar(&c.showDeployments, "show-deployments", false, "list what was built, and for whom")
	})
	moveFlags(command, ciFlags, "recurse", "base", "format", "strict", "helm", "pull-charts", "kubernetes-version",
		"schema-location", "ignore-path")
	command.PreRunE = c.configure
	command.RunE = func(_ *cobra.Command, args []string) error { return c.run(args) }
	return command
}

func (c *checker) run(args []string) error {
	if err := c.checkExcludes(c.selection.Exclude.KindNames); err != nil {
		return err
	}
	building, err := c.openTree()
	if err != nil {
		return err
	}
	building.Disabled = c.disabled
	building.DisabledIn = c.disabledIn
	options, err := c.options(args)
	if err != nil {
		return err
	}
	building.Cluster, err = c.target.cluster(c, args)
	if err != nil {
		return err
	}
	if c.base != "" {
		building.Base = &check.Base{Name: c.base, Paths: c.paths(args), Finder: c.finder, Release: c.releaseIn}
	}
	result, err := check.Run(options, building)
	if err != nil {
		return err
	}
	c.console.Clear()
	result.Unchecked = unchecked.Sorted(append(result.Unchecked, c.found.unchecked()...))
	if err := c.report(result); err != nil {
		return err
	}
	if errors, warnings := report.Tally(result.Findings); errors > 0 || c.strict && warnings > 0 {
		return errReported
	}
	return nil
}
