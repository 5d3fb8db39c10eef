package main

import (
	"github.com/spf13/cobra"
	"github.com/spf13/pflag"

	"yamlsplit/internal/check/rule"
	"yamlsplit/internal/naming"
)

// addCompletions is called only when a shell asks, to spare other runs its start-up time.
func addCompletions(root *cobra.Command) {
	for _, command := range root.Commands() {
		command.Flags().VisitAll(func(f *pflag.Flag) { addCompletion(command, f) })
	}
}

// addCompletion tells the shell what a flag's value can be. Without it, shells offer file names.
func addCompletion(command *cobra.Command, f *pflag.Flag) {
	offer := func(words []string, directive cobra.ShellCompDirective) {
		// It fails only for an unknown flag.
		_ = command.RegisterFlagCompletionFunc(f.Name, cobra.FixedCompletions(words, directive))
	}
	c, isChoice := f.Value.(choice)
	switch {
	case isChoice:
		offer(c.words, cobra.ShellCompDirectiveNoFileComp)
	case f.Name == "disable":
		offer(rule.Names(), cobra.ShellCompDirectiveNoFileComp)
	case f.Name == "key":
		offer([]string{naming.KubectlProvider}, cobra.ShellCompDirectiveNoFileComp)
	case f.Name == "output-dir", f.Name == "input-folder":
		offer(nil, cobra.ShellCompDirectiveFilterDirs)
	case f.Name != "input-file" && f.Name != "config" && f.Value.Type() != "bool":
		offer(nil, cobra.ShellCompDirectiveNoFileComp)
	}
}
