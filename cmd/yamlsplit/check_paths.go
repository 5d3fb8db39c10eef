package main

import (
	"errors"
	"fmt"
	"os"
	"path"
	"slices"
	"strings"

	"yamlsplit/internal/check"
	"yamlsplit/internal/check/rule"
	"yamlsplit/internal/document"
	"yamlsplit/internal/problem"
	"yamlsplit/internal/repo"
)

// ignoredPaths is the value of --ignore-path.
type ignoredPaths struct {
	globs repo.Globs
}

func (*ignoredPaths) String() string { return "" }
func (*ignoredPaths) Type() string   { return "stringSlice" }

func (i *ignoredPaths) Set(text string) error {
	return addGlobs(&i.globs, ".", strings.Split(text, ","))
}

func (i *ignoredPaths) addSetting(folder string, value document.Node) error {
	patterns, err := texts(value)
	if err != nil {
		return err
	}
	return addGlobs(&i.globs, folder, patterns)
}

func addGlobs(globs *repo.Globs, folder string, patterns []string) error {
	for _, pattern := range patterns {
		if strings.Count(pattern, "{") > strings.Count(pattern, "}") {
			return errors.New("a pattern has no {a,b} form: write each path out")
		}
		if err := globs.Add(folder, pattern); err != nil {
			return err
		}
	}
	return nil
}

// disabledIn is the value of --disable-in.
type disabledIn []check.PathRules

func (d *disabledIn) String() string {
	var all []string
	for _, each := range *d {
		all = append(all, each.Rules...)
	}
	return strings.Join(all, ",")
}

func (*disabledIn) Type() string { return "stringArray" }

func (d *disabledIn) Set(text string) error { return d.addText(".", text) }

func (d *disabledIn) addText(folder, text string) error {
	i := strings.LastIndex(text, "=")
	if i < 1 {
		return errors.New(`write a pattern and rules, as in "examples/**=missing-field,unknown-field"`)
	}
	return d.add(folder, text[:i], strings.Split(text[i+1:], ","))
}

func (d *disabledIn) addSetting(folder string, value document.Node) error {
	if value.Kind() != document.Mapping {
		entries, err := texts(value)
		if err != nil {
			return errors.New(`write a line for each pattern, as in "examples/**: [missing-field]"`)
		}
		for _, entry := range entries {
			err = errors.Join(err, d.addText(folder, entry))
		}
		return err
	}
	for pattern, list := range value.Pairs() {
		rules, err := texts(list)
		if err == nil {
			err = d.add(folder, pattern.Text(), rules)
		}
		if err != nil {
			return err
		}
	}
	return nil
}

func (d *disabledIn) add(folder, pattern string, rules []string) error {
	entry := check.PathRules{Rules: rules}
	if err := entry.Paths.Add(folder, pattern); err != nil {
		return err
	}
	*d = append(*d, entry)
	return rule.Known(rules)
}

// texts takes a scalar, or a list of them.
func texts(value document.Node) ([]string, error) {
	items := []document.Node{value}
	if value.Kind() == document.Sequence {
		items = slices.Collect(value.Items())
	}
	var all []string
	for _, item := range items {
		if item.Kind() >= document.Sequence {
			return nil, fmt.Errorf("the value cannot be %s", item.Kind())
		}
		all = append(all, item.Text())
	}
	return all, nil
}

// checkExcludes catches a path given to --exclude, which is what other linters
// take. Where the pattern could also be a kind and a name, it only warns.
func (a *app) checkExcludes(patterns []string) error {
	for _, pattern := range patterns {
		first, rest, _ := strings.Cut(pattern, "/")
		_, err := os.Stat(first)
		exists := err == nil
		isKindAndName := first != "" && first != "." && first != ".." && rest != "" && !strings.Contains(rest, "/")
		hasEnding := slices.Contains([]string{".yaml", ".yml", ".json"}, path.Ext(pattern))
		namesFiles := hasEnding || strings.Contains(pattern, "**")
		advice := "--exclude takes KIND/NAME; to leave out a path, use --ignore-path " + problem.Quote(pattern)
		switch {
		case !isKindAndName, exists && namesFiles:
			return errors.New(advice)
		case exists, namesFiles:
			a.console.Say("warning: " + advice)
		}
	}
	return nil
}

// markFiles keeps files such as "-.yaml" from being read as flags. pre-commit
// puts its files after the user's flags, where the hook cannot put "--".
func markFiles(args []string) []string {
	if len(args) == 0 || args[0] != "check" {
		return args
	}
	marked := slices.Clone(args)
	for i, arg := range args {
		if arg == "--" {
			break
		}
		if strings.HasPrefix(arg, "-") && strings.Contains(arg, ".") {
			if _, err := os.Lstat(arg); err == nil {
				marked[i] = "./" + arg
			}
		}
	}
	return marked
}
