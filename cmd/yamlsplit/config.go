package main

import (
	"errors"
	"fmt"
	"path/filepath"
	"slices"
	"strings"

	"github.com/spf13/cobra"
	"github.com/spf13/pflag"

	"yamlsplit/internal/document"
	"yamlsplit/internal/kube"
	"yamlsplit/internal/pipeline"
	"yamlsplit/internal/problem"
	"yamlsplit/internal/schema/location"
)

// rivals are flags that answer one question: any of them on the command line beats them all in the file.
var rivals = [][]string{{"input-file", "input-folder"}, {"output-dir", "stdout"}}

// A pathFlag holds patterns for paths. Those of a config file add to the command line's.
type pathFlag interface {
	// addSetting adds patterns that are relative to a folder.
	addSetting(folder string, value document.Node) error
}

// applyConfig sets the flags that the command line left alone. The file's keys
// are flag names. Those under a command's name are for that command, and beat the rest.
func applyConfig(command *cobra.Command, path string, hasInputs bool) error {
	if path == "" {
		return nil
	}
	settings, err := applySettings(command.Flags(), path, flagsSetByUser(command, hasInputs))
	if err != nil {
		return err
	}
	return checkKeys(settings, command.Root().Commands(), true)
}

// applySettings reads a file into the flags that are not set yet. The flags' name is that of their command.
func applySettings(flags *pflag.FlagSet, path string, isSet map[string]bool) (settings document.Node, err error) {
	if settings, err = readConfig(path); err != nil {
		return settings, errors.New(err.Error()) // not a Problem: a bad config file is a usage error
	}
	// A repository's file must mean the same from each of its folders.
	folder := "."
	if filepath.Base(path) == repositoryConfig {
		folder = filepath.Dir(path)
	}
	for _, section := range []document.Node{settings.Get(flags.Name()), settings} {
		for key, value := range section.Pairs() {
			flag := flags.Lookup(flagName(key))
			if flag == nil || value.IsNull() {
				continue
			}
			// The checkout names the hosts, and may have written this.
			if flag.Name == "pull-charts" && !value.Is("false") {
				err = errors.New("only --pull-charts on the command line turns this on")
			} else if paths, isPathFlag := flag.Value.(pathFlag); isPathFlag {
				err = paths.addSetting(folder, value)
			} else if !isSet[flag.Name] {
				isSet[flag.Name] = true
				err = setFlag(flag, value, folder)
			}
			if err != nil {
				return settings, fmt.Errorf("%s: %s: %w", key.Place(), key.Text(), err)
			}
		}
	}
	return settings, nil
}

// readConfig reads a file of one document. An empty file gives the zero Node.
func readConfig(path string) (settings document.Node, err error) {
	options := pipeline.Options{
		Sources: []pipeline.Source{{Name: path}}, MaxDocumentSize: 1 << 20, Workers: 1, KeepLists: true,
		Warn: func(*problem.Problem) {}, Progress: func(int) {},
	}
	err = pipeline.Run(&options, &pipeline.Stage[document.Node]{
		Work: func(dst []byte, o *kube.Object) ([]byte, document.Node, error) { return dst, o.Root.Clone(), nil },
		Emit: func(item *pipeline.Item[document.Node]) error {
			settings = item.Value
			if item.Number > 1 {
				return problem.New(item.Place, "this file takes only one document", "")
			}
			return nil
		},
	})
	return settings, err
}

// flagsSetByUser returns the flags that the command line has answered.
func flagsSetByUser(command *cobra.Command, hasInputs bool) map[string]bool {
	isSet := map[string]bool{"input-file": hasInputs}
	command.Flags().Visit(func(f *pflag.Flag) { isSet[f.Name] = true })
	for _, names := range rivals {
		either := isSet[names[0]] || isSet[names[1]]
		isSet[names[0]], isSet[names[1]] = either, either
	}
	return isSet
}

// flagName takes a key in any letter case, as kubectl-slice does.
func flagName(key document.Node) string {
	return strings.ReplaceAll(strings.ToLower(key.Text()), "_", "-")
}

// setFlag takes a list as if the flag were repeated.
func setFlag(flag *pflag.Flag, value document.Node, folder string) error {
	if value.Kind() < document.Sequence {
		text := value.Text()
		if isRelativePath(flag.Name, text) {
			text = filepath.Join(folder, text)
		}
		return flag.Value.Set(text)
	}
	takesList := slices.Contains([]string{"stringSlice", "stringArray"}, flag.Value.Type())
	if !takesList || value.Kind() == document.Mapping {
		return fmt.Errorf("the value cannot be %s", value.Kind())
	}
	for item := range value.Items() {
		if err := setFlag(flag, item, folder); err != nil {
			return err
		}
	}
	return nil
}

// isRelativePath reports whether a setting is a path that starts at the file's folder.
func isRelativePath(flag, text string) bool {
	isPath := flag == "crds" && text != "-" ||
		flag == "schema-location" && text != builtInLocation && !location.IsURL(text)
	return isPath && text != "" && !filepath.IsAbs(text)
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
	known = slices.DeleteFunc(known, func(name string) bool {
		return name == "config" || name == "help" || name == "version"
	})
	for key, value := range settings.Pairs() {
		name := flagName(key)
		nearest := problem.Nearest(name, known)
		section := slices.IndexFunc(commands, func(c *cobra.Command) bool { return c.Name() == key.Text() })
		var err error
		switch {
		case isTop && section >= 0:
			err = checkKeys(value, commands[section:section+1], false)
		case nearest == "":
			err = unknownKey(key, "the keys are the names of flags")
		case nearest != name:
			err = unknownKey(key, "did you mean "+strings.ReplaceAll(nearest, "-", "_")+"?")
		}
		if err != nil {
			return err
		}
	}
	return nil
}

func unknownKey(key document.Node, hint string) error {
	return fmt.Errorf("%s: unknown key %s; %s", key.Place(), problem.Quote(key.Text()), hint)
}
