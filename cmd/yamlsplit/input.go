package main

import (
	"errors"
	"fmt"
	"runtime"
	"slices"
	"strings"

	"github.com/spf13/cobra"
	"github.com/spf13/pflag"

	"yamlsplit/internal/discover"
	"yamlsplit/internal/document"
	"yamlsplit/internal/edit"
	"yamlsplit/internal/kube"
	"yamlsplit/internal/naming"
	"yamlsplit/internal/output/folder"
	"yamlsplit/internal/pipeline"
	"yamlsplit/internal/schema"
)

// input holds the flags that say what the pipeline reads, which all commands share.
type input struct {
	*app
	pipeline.Options
	builds
	build     bool
	finder    discover.Finder
	selection kube.Selection
	edits     edit.Options

	files, folders, selectors                []string
	schema, duplicateKeys, tags, key, config string
}

// newInput adds the shared flags to a command, and has the command read its config file.
func (a *app) newInput(command *cobra.Command) *input {
	in := &input{app: a}
	in.MaxDocumentSize = 256 << 20
	in.finder.Index = folder.OwnKustomization
	command.Args = cobra.ArbitraryArgs
	command.PreRunE = func(_ *cobra.Command, args []string) error {
		return applyConfig(command, in.config, len(args) > 0)
	}
	addFlags(command, inputFlags, func(f *pflag.FlagSet) {
		f.StringArrayVarP(&in.files, "input-file", "f", nil, "read `FILE`, as an argument does")
		f.StringArrayVarP(&in.folders, "input-folder", "d", nil, "read the files in `DIR`, as an argument does")
		f.BoolVarP(&in.finder.Recurse, "recurse", "r", false, "read subfolders too")
		f.StringSliceVar(&in.finder.Extensions, "extensions", yamlExtensions,
			"`ENDINGS` of the files to read in a folder")
		f.BoolVar(&in.FrontMatter, "front-matter", false, "read only the YAML at the head of Markdown files")
		f.BoolVar(&in.ExpandArrays, "expand-arrays", false, "take each item of a top-level array as a document")
		choiceVar(f, &in.schema, "schema", "how plain values are typed",
			string(document.Auto), string(document.Kubernetes), string(document.Core))
		choiceVar(f, &in.duplicateKeys, "duplicate-keys",
			"what to do about a key repeated with another value", "error", "last")
		f.BoolVar(&in.AllowEmpty, "allow-empty", false, "succeed when there are no documents")
		f.Var((*byteSize)(&in.MaxDocumentSize), "max-document-size", "refuse a larger document")
	})
	addFlags(command, selectionFlags, func(f *pflag.FlagSet) {
		addPatterns(f, "include", "keep only", &in.selection.Include)
		addPatterns(f, "exclude", "leave out", &in.selection.Exclude)
		f.StringArrayVarP(&in.selectors, "selector", "l", nil, "keep only objects that match a label `SELECTOR`")
		f.BoolVarP(&in.selection.OnlyKubernetes, "skip-non-k8s", "s", false,
			"leave out documents with no apiVersion, kind or name")
	})
	addFlags(command, otherFlags, func(f *pflag.FlagSet) {
		f.StringVarP(&in.config, "config", "c", "", "read flags' values from a YAML `FILE`")
		f.BoolVarP(&a.console.Quiet, "quiet", "q", false, "print only errors on stderr")
	})
	return in
}

// newFilter is newInput for the commands that write what they read.
func (a *app) newFilter(command *cobra.Command) *input {
	in := a.newInput(command)
	addFlags(command, inputFlags, func(f *pflag.FlagSet) {
		choiceVar(f, &in.tags, "tags", "what JSON does with a tag such as !Ref, outside Kubernetes objects",
			"keep", "drop")
		f.BoolVar(&in.KeepLists, "keep-lists", false, "do not expand a Kubernetes List into its items")
	})
	addFlags(command, selectionFlags, func(f *pflag.FlagSet) {
		f.BoolVar(&in.SortByKind, "sort-by-kind", false, "put objects in Helm's install order")
	})
	in.addBuildFlags(command)
	return in
}

var (
	yamlExtensions     = []string{".yaml", ".yml", ".json"}
	markdownExtensions = []string{".md", ".markdown", ".mdx"}
)

func addPatterns(f *pflag.FlagSet, name, verb string, p *kube.Patterns) {
	f.StringSliceVar(&p.KindNames, name, nil, verb+" these kind/name `GLOBS`")
	f.StringSliceVar(&p.Kinds, name+"-kind", nil, verb+" kinds that match `GLOBS`")
	f.StringSliceVar(&p.Names, name+"-name", nil, verb+" names that match `GLOBS`")
	f.StringSliceVar(&p.Groups, name+"-group", nil, verb+" API groups that match `GLOBS`")
	f.StringSliceVar(&p.Namespaces, name+"-namespace", nil, verb+" namespaces that match `GLOBS`")
}

func (in *input) addKeyFlag(f *pflag.FlagSet) {
	f.StringVar(&in.key, "key", "", "make keys from a `TEMPLATE`, or as "+naming.KubectlProvider+" does")
}

func (in *input) addNamespaceFlags(f *pflag.FlagSet) {
	f.StringVarP(&in.Namespace, "namespace", "n", "", "give `NAME` to namespaced objects that have no namespace")
	f.BoolVar(&in.CreateNamespace, "create-namespace", false, "add the Namespace object too")
	f.StringSliceVar(&in.ClusterScoped, "cluster-scoped", nil,
		"custom `KINDS` that take no namespace, if their CRDs are not in the input")
}

// paths returns the inputs that the user named. As in kubectl-slice, an empty -f or -d names none.
func (in *input) paths(args []string) []string {
	flagged := slices.DeleteFunc(slices.Concat(in.files, in.folders), func(path string) bool { return path == "" })
	return append(flagged, args...)
}

// options checks the flags and finds the inputs.
func (in *input) options(args []string) (_ *pipeline.Options, err error) {
	switch {
	case in.Namespace != "" && !schema.IsLabel(in.Namespace):
		return nil, fmt.Errorf(`the namespace %q is not valid: use at most 63 lower-case letters, digits and "-"`,
			in.Namespace)
	case in.CreateNamespace && in.Namespace == "":
		return nil, errors.New("--create-namespace needs -n NAME")
	}
	in.selection.Labels = strings.Join(in.selectors, ",")
	if in.Selector, err = kube.NewSelector(in.selection); err != nil {
		return nil, err
	}
	if in.Keyer, err = naming.NewKeyer(in.key); err != nil {
		return nil, err
	}
	in.Editor, err = edit.New(in.edits)
	if err != nil {
		return nil, err
	}
	// The one goroutine that reads and cuts the input cannot feed more.
	const mostWorkers = 6
	in.Workers = min(runtime.GOMAXPROCS(0), mostWorkers)
	in.Document = document.Options{
		Typing: document.Typing(in.schema), LastKeyWins: in.duplicateKeys == "last", DropTags: in.tags == "drop",
	}
	in.Warn = in.console.Warn
	in.Progress = in.console.Progress("read %d documents")
	if in.Sources == nil {
		err = in.findSources(in.paths(args))
	}
	return &in.Options, err
}

func (in *input) findSources(paths []string) (err error) {
	if len(paths) == 0 {
		if in.stdinIsTerminal {
			return errors.New("no input: name a file or folder, or pipe YAML in; --help shows examples")
		}
		paths = []string{"-"}
	}
	if in.FrontMatter && slices.Equal(in.finder.Extensions, yamlExtensions) {
		in.finder.Extensions = markdownExtensions
	}
	in.finder.Stdin = in.stdin
	in.finder.Stdout = in.stdout
	in.finder.Warn = in.console.Warn
	in.Sources, err = in.finder.Find(paths)
	return err
}
