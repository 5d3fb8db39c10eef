package main

import (
	"github.com/spf13/cobra"
	"github.com/spf13/pflag"

	"yamlsplit/internal/check"
	"yamlsplit/internal/output/report"
	"yamlsplit/internal/problem"
)

func (a *app) checkCommand() *cobra.Command {
	command := &cobra.Command{
		Use:        "check [FILE|DIR]...",
		Short:      "Find, offline, what would fail at deploy time",
		SuggestFor: []string{"lint", "validate"},
		Example: `  helm template ./chart | yamlsplit check
  yamlsplit check -r manifests --strict --disable unknown-field
  yamlsplit check -r manifests --format sarif > yamlsplit.sarif`,
	}
	in := a.newInput(command)
	target := newTarget(command)
	var format string
	var strict bool
	var disabled []string
	addFlags(command, outputFlags, func(f *pflag.FlagSet) {
		choiceVar(f, &format, "format", "the report's format", "text", "json", "github", "sarif")
		f.BoolVar(&strict, "strict", false, "fail on warnings too")
		f.StringSliceVar(&disabled, "disable", nil, "turn these `RULES` off")
	})

	command.RunE = func(_ *cobra.Command, args []string) error {
		in.finder.KeepGoing = true
		options, err := in.options(args)
		if err != nil {
			return err
		}
		options.SortByKind = false // findings come in the order of the input
		cluster, err := target.cluster(in, args)
		if err != nil {
			return err
		}
		result, err := check.Run(options, cluster, disabled)
		if err != nil {
			return err
		}
		a.console.Clear()
		if err := a.report(format, result); err != nil {
			return err
		}
		if errors, warnings := report.Tally(result.Findings); errors > 0 || strict && warnings > 0 {
			return errReported
		}
		return nil
	}
	return command
}

func (a *app) report(format string, result check.Result) error {
	switch format {
	case "json":
		return report.JSON(a.stdout, result.Findings)
	case "github":
		return report.GitHub(a.stdout, result.Findings)
	case "sarif":
		var rules []report.Rule
		for _, rule := range check.Rules() {
			rules = append(rules, report.Rule{Name: rule.Name, Summary: rule.Summary, Help: rule.Help})
		}
		return report.SARIF(a.stdout, result.Findings, rules, version())
	}
	if len(result.Findings) == 0 {
		a.console.Say("no problems in " + problem.Count(result.Documents, "document"))
	}
	return a.stdoutStyle.Text(a.stdout, result.Findings)
}
