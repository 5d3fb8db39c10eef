package main

import (
	"errors"
	"fmt"

	"github.com/spf13/cobra"
	"github.com/spf13/pflag"

	"yamlsplit/internal/problem"
)

// buildCommands are added by files with build tags, for use in making a release.
var buildCommands []*cobra.Command

func (a *app) rootCommand() *cobra.Command {
	root := &cobra.Command{
		Use:   "yamlsplit",
		Short: "Split, convert and check multi-document YAML without losing a document",
		Example: `  helm template ./chart | yamlsplit to-json
  yamlsplit split install.yaml -o manifests
  yamlsplit keys --wide install.yaml
  yamlsplit check -r manifests`,
		Version:       version(),
		SilenceErrors: true,
		SilenceUsage:  true,
		Args:          cobra.ArbitraryArgs,
		RunE:          a.noCommand,
		// A mistyped command is the error to report, not the flags that follow it.
		FParseErrWhitelist: cobra.FParseErrWhitelist{UnknownFlags: true},
	}
	root.AddCommand(a.toJSONCommand(), a.splitCommand(), a.keysCommand(), a.checkCommand())
	root.AddCommand(buildCommands...)
	for _, command := range root.Commands() {
		command.Version = root.Version
	}
	root.SetIn(a.stdin)
	root.SetOut(a.stdout)
	root.SetErr(a.console.Out)
	root.SetVersionTemplate("yamlsplit {{.Version}}\n")
	root.SetHelpFunc(a.help)
	root.SetFlagErrorFunc(explainFlagError)
	return root
}

func (a *app) noCommand(root *cobra.Command, args []string) error {
	if len(args) == 0 {
		fmt.Fprint(a.console.Out, helpText(root, a.columns), "\n")
		return errors.New("name a command")
	}
	root.SuggestionsMinimumDistance = 2
	if names := root.SuggestionsFor(args[0]); len(names) > 0 {
		return fmt.Errorf("unknown command %q; did you mean %s?", args[0], names[0])
	}
	return fmt.Errorf("unknown command %q; the commands are to-json, split, keys and check", args[0])
}

func explainFlagError(command *cobra.Command, err error) error {
	if unknown, ok := errors.AsType[*pflag.NotExistError](err); ok && unknown.GetSpecifiedShortnames() == "" {
		if nearest := problem.Nearest(unknown.GetSpecifiedName(), flagNames(command)); nearest != "" {
			return fmt.Errorf("%w; did you mean --%s?", err, nearest)
		}
	}
	return fmt.Errorf("%w; see %s --help", err, command.CommandPath())
}

func flagNames(command *cobra.Command) (names []string) {
	command.Flags().VisitAll(func(f *pflag.Flag) { names = append(names, f.Name) })
	return names
}
