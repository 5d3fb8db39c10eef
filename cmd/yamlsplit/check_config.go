package main

import (
	"errors"
	"fmt"
	"io/fs"
	"os"
	"slices"
	"strings"

	"github.com/spf13/cobra"
	"github.com/spf13/pflag"

	"yamlsplit/internal/repo"
	"yamlsplit/internal/schema/location"
	"yamlsplit/internal/unchecked"
)

// repositoryConfig is the config file that check looks for.
const repositoryConfig = ".yamlsplit.yaml"

// foundConfig is a config file that nobody asked for. It is the checkout's, and so may be a stranger's.
type foundConfig struct {
	path string
	gate repo.Gate
	// sets has the flags that it has set.
	sets map[string]*pflag.Flag
}

// commandLineOnly are the flags with which a checkout could hide all its findings.
var commandLineOnly = []string{"base"}

func (c *checker) configure(command *cobra.Command, args []string) error {
	if command.Flags().Changed("base") && c.base == "" { // as from a variable that is not set
		return errors.New("--base is empty; give a revision, a file or a folder")
	}
	if command.Flags().Changed("config") {
		return applyConfig(command, c.config, len(args) > 0)
	}
	path, gate := repo.FindSettings(repositoryConfig)
	if path == "" {
		return nil
	}
	c.found = foundConfig{path, gate, map[string]*pflag.Flag{}}
	if err := c.found.allow(path); err != nil {
		return fmt.Errorf("%s: %w; name the file with -c if you trust it, or leave it unread with -c ''", path, err)
	}
	before := map[string]string{}
	command.Flags().VisitAll(func(f *pflag.Flag) { before[f.Name] = f.Value.String() })
	// Were such a file to name the inputs, it would displace what is piped in.
	const hasInputs = true
	if err := applyConfig(command, path, hasInputs); err != nil {
		return err
	}
	command.Flags().VisitAll(func(f *pflag.Flag) {
		if f.Value.String() != before[f.Name] {
			c.found.sets[f.Name] = f
		}
	})
	for _, name := range commandLineOnly {
		if c.found.sets[name] != nil {
			return fmt.Errorf("%s may not set %s; give --%s on the command line", path,
				strings.ReplaceAll(name, "-", "_"), name)
		}
	}
	return c.found.checkPaths(c.target)
}

// applyBuildSettings gives --build those of check's settings that change what is built.
func applyBuildSettings(command *cobra.Command) error {
	path, gate := repo.FindSettings(repositoryConfig)
	if path == "" {
		return nil
	}
	if err := (foundConfig{gate: gate}).allow(path); err != nil {
		return fmt.Errorf("%s: %w; leave it unread with -c ''", path, err)
	}
	flags := pflag.NewFlagSet("check", pflag.ContinueOnError)
	for _, name := range []string{"helm", "kubernetes-version", "ignore-path"} {
		flags.AddFlag(command.Flags().Lookup(name))
	}
	_, err := applySettings(flags, path, flagsSetByUser(command, true))
	return err
}

// allow returns an error for a path that leads outside the repository, or that could keep a run waiting.
func (f foundConfig) allow(path string) error {
	target, err := f.gate.Follow(path)
	if errors.Is(err, repo.ErrOutside) {
		return err
	}
	if info, err := os.Stat(target); path == "-" || err == nil && !info.IsDir() && info.Mode()&fs.ModeType != 0 {
		return errors.New("it is not a regular file or a folder")
	}
	return nil
}

func (f foundConfig) checkPaths(t *target) error {
	for flag, paths := range map[string][]string{"crds": t.crds, "schema-location": t.locations} {
		for _, path := range paths {
			if f.sets[flag] == nil || flag != "crds" && (path == builtInLocation || location.IsURL(path)) {
				continue
			}
			if err := f.allow(path); err != nil {
				return f.refusal(flag, path, err)
			}
		}
	}
	return nil
}

func (f foundConfig) refusal(flag, path string, err error) error {
	return fmt.Errorf("%s names %s, but %w; give the path with --%s, or the file with -c", f.path, path, err, flag)
}

// narrowingFlags leave documents or rules out. The paths that a file leaves out are counted as those of the flag are.
var narrowingFlags = []string{"disable", "disable-in", "include", "exclude", "selector", "skip-non-k8s", "extensions"}

// unchecked returns what the file leaves out, which whoever runs check may not know of.
func (f foundConfig) unchecked() (items []unchecked.Item) {
	for name, flag := range f.sets {
		first, _, _ := strings.Cut(name, "-")
		if slices.Contains(narrowingFlags, name) || first == "include" || first == "exclude" || name == "front-matter" {
			items = append(items, unchecked.One(unchecked.Config, strings.ReplaceAll(name, "-", "_")+" in "+f.path,
				strings.Trim(flag.Value.String(), "[]")))
		}
	}
	return items
}
