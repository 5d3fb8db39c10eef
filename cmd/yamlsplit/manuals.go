//go:build manuals

package main

import (
	"errors"
	"os"
	"path/filepath"

	"github.com/spf13/cobra"
	"github.com/spf13/cobra/doc"
)

// This command is behind a build tag to keep the man page generator out of the binary.
func init() {
	buildCommands = append(buildCommands,
		&cobra.Command{Use: "manuals DIR", Hidden: true, Args: cobra.ExactArgs(1), RunE: writeManuals})
}

// writeManuals writes the man pages and shell completions that a release carries.
func writeManuals(command *cobra.Command, args []string) error {
	root, man, completions := command.Root(), filepath.Join(args[0], "man"), filepath.Join(args[0], "completions")
	root.DisableAutoGenTag = true
	root.RemoveCommand(command)
	return errors.Join(
		os.MkdirAll(man, 0o777),
		os.MkdirAll(completions, 0o777),
		doc.GenManTree(root, &doc.GenManHeader{Section: "1", Source: "yamlsplit", Manual: "User Commands"}, man),
		root.GenBashCompletionFileV2(filepath.Join(completions, "yamlsplit.bash"), true),
		root.GenZshCompletionFile(filepath.Join(completions, "_yamlsplit")),
		root.GenFishCompletionFile(filepath.Join(completions, "yamlsplit.fish"), true),
		root.GenPowerShellCompletionFileWithDesc(filepath.Join(completions, "yamlsplit.ps1")),
	)
}
