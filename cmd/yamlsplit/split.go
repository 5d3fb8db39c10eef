package main

import (
	"errors"

	"github.com/spf13/cobra"
	"github.com/spf13/pflag"

	"yamlsplit/internal/check"
	"yamlsplit/internal/naming"
	"yamlsplit/internal/output"
	"yamlsplit/internal/output/folder"
	"yamlsplit/internal/pipeline"
)

type splitter struct {
	*input
	output.Split
	target                   folder.Target
	format, template         string
	toStdout, removeComments bool
}

func (a *app) splitCommand() *cobra.Command {
	command := &cobra.Command{
		Use:        "split [FILE|DIR]... (-o DIR | --stdout)",
		Short:      "Write each document to a file of its own, with its text unchanged",
		SuggestFor: []string{"slice"},
		Example: `  helm template ./chart > all.yaml && yamlsplit split all.yaml -o manifests --prune
  yamlsplit split install.yaml -o out -t '{{.metadata.namespace}}/{{.kind | lower}}.yaml'
  yamlsplit split install.yaml --stdout --include-kind CustomResourceDefinition
  yamlsplit split --build -r . -o rendered --prune
  kubectl get deployments,services -o yaml | yamlsplit split -o export --clean`,
	}
	s := &splitter{input: a.newFilter(command)}
	addFlags(command, outputFlags, func(f *pflag.FlagSet) {
		f.StringVarP(&s.target.Dir, "output-dir", "o", "", "write the files into `DIR`")
		f.BoolVar(&s.toStdout, "stdout", false, "write one stream to stdout instead")
		choiceVar(f, &s.format, "format", "the documents' format", "yaml", "json")
		f.BoolVar(&s.removeComments, "remove-comments", false, `with --stdout and --template, omit the "# File:" lines`)
		s.addKeyFlag(f)
	})
	addFlags(command, editFlags, s.addEditFlags)
	addFlags(command, namespaceFlags, s.addNamespaceFlags)
	addFlags(command, folderFlags, func(f *pflag.FlagSet) {
		f.StringVarP(&s.template, "template", "t", "", "name the files by a `TEMPLATE`, not as kind-name.yaml")
		f.BoolVar(&s.Number, "number", false, "begin each name with its kind's place in the install order")
		f.BoolVar(&s.Kustomization, "kustomization", false, "also write a kustomization.yaml that lists the files")
		f.BoolVar(&s.LeadingMarker, "include-triple-dash", false, `begin each file with "---"`)
		f.BoolVar(&s.target.Prune, "prune", false, "remove the files of earlier runs that this one does not produce")
		f.BoolVar(&s.target.Force, "force", false, "go ahead where split refuses to replace or prune files")
		f.BoolVar(&s.target.DryRun, "dry-run", false, "list the changes on stderr, and make none")
	})
	for _, name := range []string{"allow-empty-kinds", "allow-empty-names", "debug"} {
		command.Flags().Bool(name, false, "accepted for scripts written for kubectl-slice")
		command.Flags().Lookup(name).Hidden = true
	}
	command.RunE = func(_ *cobra.Command, args []string) error { return s.run(args) }
	return command
}

func (s *splitter) run(args []string) (err error) {
	if s.toStdout == (s.target.Dir != "") {
		return errors.New("split needs either -o DIR or --stdout")
	}
	if s.template != "" {
		s.Template, err = naming.NewPathTemplate(s.template)
		if err != nil {
			return err
		}
	}
	s.JSON = s.format == "json"
	s.Labels = !s.removeComments
	s.finder.Output = s.target.Dir
	return s.read(args, s.write)
}

func (s *splitter) write(options *pipeline.Options, built *check.Built) error {
	if s.toStdout && !s.target.DryRun {
		s.streaming()
		defer s.reportEdits()
		return s.Stream(s.stdout, options)
	}
	s.target.Progress = s.console.Progress("wrote %d files")
	s.target.Waiting = func() { s.console.Say(s.target.Dir + ": waiting for another run to finish") }
	s.target.Guard = untilSignal
	if built != nil && s.target.Dir != "" {
		s.target.Keeps = built.Keeps()
		s.target.Inputs = built.Inputs
	}
	changes, err := s.Folder(s.target, options)
	s.reportEdits()
	if err != nil {
		return err
	}
	for _, line := range s.target.Summary(changes) {
		s.console.Say(line)
	}
	return nil
}
