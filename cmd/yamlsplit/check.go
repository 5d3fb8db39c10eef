package main

import (
	"fmt"

	"github.com/spf13/cobra"
	"github.com/spf13/pflag"

	"yamlsplit/internal/check"
	"yamlsplit/internal/check/rule"
	"yamlsplit/internal/helm"
	"yamlsplit/internal/output/report"
	"yamlsplit/internal/repo"
)

type checker struct {
	*input
	target                    *target
	rules                     check.Options
	ignored                   ignoredPaths
	format                    string
	strict, showSkipped, helm bool
}

func (a *app) checkCommand() *cobra.Command {
	command := &cobra.Command{
		Use:   "check [FILE|DIR]...",
		Short: "Find, offline, what would fail at deploy time",
		Long: `Find, offline, what would fail at deploy time.

It exits with 1 on an error, and with 2 if it could not run. In a repository it
builds each kustomization, and each folder that Flux or Argo CD deploys, without
fetching anything. It reads its settings from ` + repositoryConfig + `.`,
		SuggestFor: []string{"lint", "validate"},
		Example: `  yamlsplit check -r .
  yamlsplit check -r . --helm --schema-location ../CRDs-catalog
  helm template ./chart | yamlsplit check
  yamlsplit check -r . --format github --ignore-path 'docs/**'
  yamlsplit check -r . --strict --kubernetes-version 1.34 --crds vendor/crds`,
	}
	c := &checker{input: a.newInput(command)}
	addFlags(command, outputFlags, func(f *pflag.FlagSet) {
		choiceVar(f, &c.format, "format", "the report's format", "text", "json", "github", "gitlab", "sarif", "junit")
	})
	addFlags(command, ruleFlags, func(f *pflag.FlagSet) {
		f.BoolVar(&c.strict, "strict", false, "fail on warnings too")
		f.StringSliceVar(&c.rules.Disabled, "disable", nil, "turn these `RULES` off")
		f.Var((*disabledIn)(&c.rules.DisabledIn), "disable-in", "turn rules off for some paths, given as `GLOB=RULES`")
	})
	c.target = newTarget(command)
	addFlags(command, ruleFlags, func(f *pflag.FlagSet) {
		f.BoolVar(&c.helm, "helm", false, "render each local chart with helm, and check its output")
	})
	addFlags(command, pathFlags, func(f *pflag.FlagSet) {
		f.Var(&c.ignored, "ignore-path", "leave out the paths that match `GLOBS`, written as in a .gitignore")
		f.BoolVar(&c.showSkipped, "show-skipped", false, "list the files and kinds that were not checked, and why")
	})
	moveFlags(command, pathFlags, "recurse")
	command.PreRunE = c.configure
	command.RunE = func(_ *cobra.Command, args []string) error { return c.run(args) }
	return command
}

func (c *checker) configure(command *cobra.Command, args []string) error {
	if command.Flags().Changed("config") {
		return applyConfig(command, c.config, len(args) > 0)
	}
	// Were a file that nobody asked for to name the inputs, it would displace what is piped in.
	const hasInputs = true
	return applyConfig(command, repo.FindSettings(repositoryConfig), hasInputs)
}

func (c *checker) run(args []string) error {
	if err := c.checkExcludes(c.selection.Exclude.KindNames); err != nil {
		return err
	}
	c.rules.Tree = repo.New(&c.finder, c.ignored.globs)
	c.finder.Skip = c.rules.Tree.Skip
	c.finder.Index = nil // a kustomization that split wrote is checked like any other
	c.finder.KeepGoing = true
	options, err := c.options(args)
	if err != nil {
		return err
	}
	options.SortByKind = false // findings come in the order of the input
	c.rules.Cluster, err = c.target.cluster(c.input, args)
	if err != nil {
		return err
	}
	if c.helm {
		c.rules.Helm, err = helm.NewRenderer(c.target.version, c.rules.Cluster.Release)
		if err != nil {
			return fmt.Errorf("--helm: %w", err)
		}
	}
	result, err := check.Run(options, c.rules)
	if err != nil {
		return err
	}
	c.console.Clear()
	notChecked := describeNotChecked(result, c.showSkipped)
	if err := c.report(result, notChecked); err != nil {
		return err
	}
	for _, line := range notChecked {
		c.console.Say(line)
	}
	if errors, warnings := report.Tally(result.Findings); errors > 0 || c.strict && warnings > 0 {
		return errReported
	}
	return nil
}

func (c *checker) report(result check.Result, notChecked []string) error {
	switch c.format {
	case "json":
		return report.JSON(c.stdout, result.Findings)
	case "github":
		return report.GitHub(c.stdout, result.Findings)
	case "gitlab":
		return report.GitLab(c.stdout, result.Findings)
	case "junit":
		return report.JUnit(c.stdout, result.Findings, notChecked, c.strict)
	case "sarif":
		if omission := report.SARIFOmission(result.Findings); omission != "" {
			c.console.Say(omission)
		}
		var rules []report.Rule
		for _, each := range rule.All() {
			rules = append(rules, report.Rule{Name: each.Name, Summary: each.Summary, Help: each.Help})
		}
		return report.SARIF(c.stdout, result.Findings, rules, version())
	}
	if len(result.Findings) == 0 {
		c.console.Say("no problems in " + describeChecked(result))
	}
	return c.stdoutStyle.Text(c.stdout, result.Findings)
}
