package main

import "github.com/spf13/pflag"

// addEditFlags adds the flags that change objects, which split and to-json share.
func (in *input) addEditFlags(f *pflag.FlagSet) {
	f.BoolVar(&in.edits.Clean, "clean", false,
		"take out what a cluster wrote, so that an export applies to another")
	f.StringSliceVar(&in.edits.DropLabels, "drop-label", nil, "remove the labels whose keys match `GLOBS`")
	f.StringSliceVar(&in.edits.DropAnnotations, "drop-annotation", nil,
		"remove the annotations whose keys match `GLOBS`")
	f.BoolVar(&in.edits.TrimSecrets, "trim-secrets", false,
		"trim the Secret values that check reports as secret-whitespace")
	f.BoolVar(&in.edits.SortKeys, "sort-keys", false, "put the keys of every mapping in order")
}

// reportEdits counts what --clean left out.
func (in *input) reportEdits() {
	for _, line := range in.Editor.Summary() {
		in.console.Say(line)
	}
}
