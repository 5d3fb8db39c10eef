package main

import (
	"cmp"
	"fmt"
	"strings"

	"github.com/spf13/cobra"
	"github.com/spf13/pflag"
)

// The headings under which help lists flags.
const (
	ciFlags        = "For CI"
	outputFlags    = "Output"
	ruleFlags      = "Rules"
	folderFlags    = "Folder"
	buildFlags     = "Building"
	editFlags      = "Edits"
	namespaceFlags = "Namespaces"
	inputFlags     = "Input"
	selectionFlags = "Selection"
	otherFlags     = "Other"
)

var headings = []string{
	ciFlags, outputFlags, ruleFlags, folderFlags, buildFlags, editFlags, namespaceFlags, inputFlags, otherFlags,
	selectionFlags,
}

const headingAnnotation = "heading"

// addFlags adds the flags that define declares, under a heading.
func addFlags(command *cobra.Command, heading string, define func(*pflag.FlagSet)) {
	flags := command.Flags()
	annotations := map[string][]string{headingAnnotation: {heading}}
	flags.SortFlags = false
	define(flags)
	flags.VisitAll(func(f *pflag.Flag) {
		if f.Annotations == nil {
			f.Annotations = annotations
		}
	})
}

// moveFlags lists flags that are already added under another heading.
func moveFlags(command *cobra.Command, heading string, names ...string) {
	for _, name := range names {
		command.Flags().Lookup(name).Annotations = map[string][]string{headingAnnotation: {heading}}
	}
}

func (a *app) help(command *cobra.Command, _ []string) {
	fmt.Fprint(a.stdout, helpText(command, a.columns))
}

// helpText leads with examples. Columns is the screen's width, or 0.
func helpText(command *cobra.Command, columns int) string {
	var b strings.Builder
	fmt.Fprintf(&b, "%s\n", cmp.Or(command.Long, command.Short))
	if command.Example != "" {
		fmt.Fprintf(&b, "\nExamples:\n%s\n", command.Example)
	}
	if command.HasAvailableSubCommands() {
		fmt.Fprintf(&b, "\nUsage:\n  %[1]s COMMAND [flags]\n  %[1]s COMMAND --help\n", command.CommandPath())
		b.WriteString("\nCommands:\n")
		for _, sub := range command.Commands() {
			if sub.IsAvailableCommand() {
				fmt.Fprintf(&b, "  %-12s%s\n", sub.Name(), sub.Short)
			}
		}
	} else {
		fmt.Fprintf(&b, "\nUsage:\n  %s\n", command.UseLine())
	}
	for _, heading := range headings {
		flags := pflag.NewFlagSet(heading, pflag.ContinueOnError)
		flags.SortFlags = false
		command.Flags().VisitAll(func(f *pflag.Flag) {
			if cmp.Or(strings.Join(f.Annotations[headingAnnotation], ""), otherFlags) == heading {
				flags.AddFlag(f)
			}
		})
		if flags.HasAvailableFlags() {
			fmt.Fprintf(&b, "\n%s:\n%s", heading, flags.FlagUsagesWrapped(columns))
		}
	}
	return b.String()
}
