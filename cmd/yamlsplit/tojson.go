package main

import (
	"errors"
	"strings"

	"github.com/spf13/cobra"
	"github.com/spf13/pflag"

	"yamlsplit/internal/check"
	"yamlsplit/internal/output"
	"yamlsplit/internal/output/report"
	"yamlsplit/internal/pipeline"
	"yamlsplit/internal/problem"
	"yamlsplit/internal/terraform"
)

func (a *app) toJSONCommand() *cobra.Command {
	command := &cobra.Command{
		Use:        "to-json [FILE|DIR]...",
		Short:      "Convert every document to JSON",
		SuggestFor: []string{"json", "convert"},
		Example: `  helm template ./chart | yamlsplit to-json | jq .kind
  yamlsplit to-json --format list install.yaml | kubectl apply -f -
  yamlsplit to-json --format terraform -n shop install.yaml > manifests.json`,
	}
	in := a.newFilter(command)
	forTerraform := output.Terraform{Say: a.console.Say, Report: a.reportFindings}
	var format string
	var pretty bool
	addFlags(command, outputFlags, func(f *pflag.FlagSet) {
		choiceVar(f, &format, "format", "the shape of the output",
			"ndjson", "array", "list", "map", "terraform", "external")
		f.BoolVar(&pretty, "pretty", false, "indent the JSON")
		f.BoolVar(&in.KeepEmpty, "keep-empty", false, "print null for each empty document")
		f.BoolVar(&forTerraform.KeepHooks, "keep-hooks", false,
			"give Terraform the Helm hooks that run on neither install nor upgrade")
		forms := []string{string(terraform.Normalised), string(terraform.AsWritten)}
		f.Var(choice{(*string)(&forTerraform.Form), forms}, "documents",
			"what --format external gives: normalised JSON, or as-written YAML")
		in.addKeyFlag(f)
	})
	addFlags(command, ruleFlags, func(f *pflag.FlagSet) {
		f.StringSliceVar(&forTerraform.Disabled, "disable", nil, "for Terraform, turn these `RULES` of check off")
	})
	addFlags(command, editFlags, in.addEditFlags)
	command.Flags().Lookup("kubernetes-version").DefValue = "" // without it, Terraform's input may be for any release
	addFlags(command, namespaceFlags, in.addNamespaceFlags)

	command.RunE = func(_ *cobra.Command, args []string) error {
		a.streaming()
		defer in.reportEdits()
		isForTerraform := format == "terraform" || format == "external"
		if (in.givenVersion != "" && !in.build || forTerraform.Disabled != nil) && !isForTerraform {
			return errors.New("--disable and --kubernetes-version need --format terraform or external")
		}
		if in.givenVersion != "" {
			var err error
			if forTerraform.Release, err = in.release(); err != nil {
				return err
			}
		}
		if format == "external" {
			return a.answerQuery(in, args, forTerraform)
		}
		if forTerraform.Form != "" {
			return errors.New("--documents needs --format external")
		}
		return in.read(args, func(options *pipeline.Options, built *check.Built) error {
			switch format {
			case "array":
				return output.Array(a.stdout, options, pretty)
			case "list":
				return output.List(a.stdout, options, pretty)
			case "map":
				return output.Map(a.stdout, options, pretty)
			case "terraform":
				forTerraform.Report = func(findings []*problem.Problem) error { return a.reportBuilt(findings, built) }
				return forTerraform.Write(a.stdout, options)
			}
			return output.NDJSON(a.stdout, options, pretty)
		})
	}
	return command
}

func (a *app) reportBuilt(findings []*problem.Problem, built *check.Built) error {
	for _, f := range findings {
		if built != nil {
			built.Locate(f)
		}
	}
	return a.reportFindings(findings)
}

// reportFindings shows what check found in Terraform's input, and fails on an error.
func (a *app) reportFindings(findings []*problem.Problem) error {
	errorCount, _ := report.Tally(findings)
	if errorCount == 0 && a.console.Quiet {
		return nil
	}
	a.console.Clear()
	if err := a.console.Text(a.console.Out, findings); err != nil || errorCount == 0 {
		return err
	}
	a.console.Say("--disable RULE turns a rule off")
	return errReported
}

// answerQuery takes the input and the namespace from the query on stdin.
func (a *app) answerQuery(in *input, args []string, forTerraform output.Terraform) error {
	if len(in.paths(args)) > 0 || a.stdinIsTerminal || in.build {
		return errors.New(`--format external is for Terraform's external data source: ` +
			`it takes no files, only a query such as {"path": "app.yaml"} on stdin`)
	}
	query, err := output.ReadQuery(a.stdin)
	if err != nil {
		return err
	}
	if query.Namespace != "" {
		in.Namespace = query.Namespace
	}
	if query.YAML != nil {
		in.Sources = []pipeline.Source{pipeline.FromReader("<yaml>", strings.NewReader(*query.YAML))}
	}
	options, err := in.options([]string{query.Path})
	if err != nil {
		return err
	}
	return forTerraform.Answer(a.stdout, options, query)
}
