package main

import (
	"errors"

	"github.com/spf13/cobra"
	"github.com/spf13/pflag"

	"yamlsplit/internal/check"
	"yamlsplit/internal/output"
	"yamlsplit/internal/pipeline"
)

func (a *app) keysCommand() *cobra.Command {
	command := &cobra.Command{
		Use:        "keys [FILE|DIR]...",
		Short:      "List the documents by key: Kind.group/namespace/name",
		SuggestFor: []string{"list", "ls"},
		Example: `  helm template ./chart | yamlsplit keys
  yamlsplit keys --wide -r manifests
  yamlsplit keys --key '{{.kind}}--{{.metadata.name}}' install.yaml`,
	}
	in := a.newFilter(command)
	var wide, asJSON, topLevel bool
	addFlags(command, outputFlags, func(f *pflag.FlagSet) {
		f.BoolVar(&wide, "wide", false, "print a table with API version, size and place")
		f.BoolVar(&asJSON, "json", false, "print one JSON value for each document")
		f.BoolVar(&topLevel, "top-level", false, "print each document's top-level mapping keys instead")
		in.addKeyFlag(f)
	})
	addFlags(command, namespaceFlags, in.addNamespaceFlags)

	command.RunE = func(_ *cobra.Command, args []string) error {
		if wide && (asJSON || topLevel) {
			return errors.New("--wide cannot be combined with --json or --top-level")
		}
		a.streaming()
		return in.read(args, func(options *pipeline.Options, _ *check.Built) error {
			switch {
			case topLevel:
				return output.TopLevelKeys(a.stdout, options, asJSON)
			case asJSON:
				return output.KeysJSON(a.stdout, options)
			case wide:
				return output.KeysTable(a.stdout, options, a.columns)
			}
			return output.Keys(a.stdout, options)
		})
	}
	return command
}
