package main

import (
	"errors"
	"fmt"
	"slices"
	"strings"

	"github.com/spf13/cobra"
	"github.com/spf13/pflag"

	"yamlsplit/internal/document"
	"yamlsplit/internal/pipeline"
	"yamlsplit/internal/problem"
)

// rivals are flags that answer one question: any of them on the command line beats them all in the file.
var rivals = [][]string{{"input-file", "input-folder"}, {"output-dir", "stdout"}}

// applyConfig sets the flags that the command line left alone. The file's keys
// are flag names. Those under a command's name are for that command, and beat the rest.
func applyConfig(command *cobra.Command, path string, hasArgs bool) error {
	if path == "" {
		return nil
	}
	settings, err := pipeline.ReadSettings(path)
	if err != nil {
		return errors.New(err.Error()) // not a Problem: a bad config file is a usage error
	}
	commands, settled := command.Root().Commands(), map[string]bool{"input-file": hasArgs}
	command.Flags().Visit(func(f *pflag.Flag) { settled[f.Name] = true })
	for _, names := range rivals {
		either := settled[names[0]] || settled[names[1]]
		settled[names[0]], settled[names[1]] = either, either
	}
	for _, section := range []document.Node{settings.Get(command.Name()), settings} {
		for key, value := range section.Pairs() {
			name := flagName(key)
			flag := command.Flags().Lookup(name)
			if flag != nil && !settled[name] && !value.IsNull() {
				settled[name] = true
				if err := setFlag(flag, value); err != nil {
					return fmt.Errorf("%s: %s: %w", key.Place(), key.Text(), err)
				}
			}
		}
	}
	return checkKeys(settings, commands, true)
}

// flagName takes a key in any letter case, as kubectl-slice does.
func flagName(key document.Node) string {
	return strings.ReplaceAll(strings.ToLower(key.Text()), "_", "-")
}

// setFlag takes a list as if the flag were repeated.
func setFlag(flag *pflag.Flag, value document.Node) error {
	if value.Kind() < document.Sequence {
		return flag.Value.Set(value.Text())
	}
	takesList := slices.Contains([]string{"stringSlice", "stringArray"}, flag.Value.Type())
	if !takesList || value.Kind() == document.Mapping {
		return fmt.Errorf("the value cannot be %s", value.Kind())
	}
	for item := range value.Items() {
		if err := setFlag(flag, item); err != nil {
			return err
		}
	}
	return nil
}

// checkKeys refuses a key that none of the commands knows.
func checkKeys(settings document.Node, commands []*cobra.Command, isTop bool) error {
	if !settings.IsNull() && settings.Kind() != document.Mapping {
		return fmt.Errorf(`%s: settings are written as "flag_name: value" lines`, settings.Place())
	}
	var known []string
	for _, command := range commands {
		known = append(known, flagNames(command)...)
	}
	known = slices.DeleteFunc(known, func(name string) bool { return name == "config" || name == "help" || name == "version" })
	for key, value := range settings.Pairs() {
		name := flagName(key)
		section := slices.IndexFunc(commands, func(c *cobra.Command) bool { return c.Name() == key.Text() })
		var err error
		switch nearest := problem.Nearest(name, known); {
		case isTop && section >= 0:
			err = checkKeys(value, commands[section:section+1], false)
		case nearest == "":
			err = fmt.Errorf("%s: unknown key %s; the keys are the names of flags", key.Place(), problem.Quote(key.Text()))
		case nearest != name:
			err = fmt.Errorf("%s: unknown key %s; did you mean %s?", key.Place(), problem.Quote(key.Text()), strings.ReplaceAll(nearest, "-", "_"))
		}
		if err != nil {
			return err
		}
	}
	return nil
}
