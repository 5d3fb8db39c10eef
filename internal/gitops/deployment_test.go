package gitops

import (
	"flag"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"reflect"
	"slices"
	"strings"
	"testing"

	"yamlsplit/internal/discover"
	"yamlsplit/internal/document"
	"yamlsplit/internal/emit"
	"yamlsplit/internal/render"
	"yamlsplit/internal/render/helm"
	"yamlsplit/internal/render/kustomize"
	"yamlsplit/internal/repo"
	"yamlsplit/internal/testkit/transcripts"
)

var update = flag.Bool("update", false, "rewrite the output in the transcripts")

// TestReports compares what is read of the deployers in testdata. Nothing is built, and no chart is pulled.
func TestReports(t *testing.T) {
	transcripts.Run(t, "internal/gitops/testdata/*.txtar", *update, transcripts.Commands{
		// describe FILE says all about the deployers of a file.
		"describe": func(t *testing.T, args []string) string { return readTree(t).each(args[0], describe) },
		// describe-pulled FILE FOLDER does so once each has pulled the chart in a folder.
		"describe-pulled": func(t *testing.T, args []string) string {
			r := readTree(t)
			return r.each(args[0], func(d *Deployment) string {
				d.UsePulled(helm.Pulled{Chart: r.Chart(r.tree.Resolve(args[1]))})
				d.Remote = nil
				return describe(d)
			})
		},
		// describe-sources FILE says only whether each deploys this repository.
		"describe-sources": func(t *testing.T, args []string) string { return readTree(t).each(args[0], whereFrom) },
		// describe-strictness FILE says what each Kustomization makes of a variable that is not set.
		"describe-strictness": func(t *testing.T, args []string) string {
			return readTree(t).each(args[0], func(d *Deployment) string {
				return map[bool]string{true: "fails\n", false: "leaves it empty\n"}[d.Variables.isStrict()]
			})
		},
		"describe-tree": func(t *testing.T, _ []string) string {
			r := readTree(t)
			return fmt.Sprintf("APIs: %v\ncharts in templates: %v\n"+
				"waits for Applications: %t\nreads outside a folder: %t",
				r.ServedAPIs(), r.ChartsInTemplates(), r.WaitsForApplications(), r.liftsLoadRestriction())
		},
	})
}

func readTree(t *testing.T) *Reader {
	tree := repo.New(&discover.Finder{}, nil)
	var files []string
	err := filepath.WalkDir(".", func(name string, _ fs.DirEntry, err error) error {
		if filepath.Ext(name) == ".yaml" {
			files = append(files, tree.Resolve(name))
		}
		return err
	})
	if err != nil {
		t.Fatal(err)
	}
	return NewReader(tree, &render.Outputs{Shown: tree.Shown}, files)
}

// each takes a file for the output of a build, so that its deployers find the objects beside them.
func (r *Reader) each(name string, say func(*Deployment) string) (text string) {
	file := r.tree.Resolve(name)
	deployers := r.Add(r.OfKustomization(file), r.outputs.AddFile(file, r.tree.Read(file)))
	for _, o := range r.Written {
		if o.IsImplied() && o.File() == file {
			deployers = append(deployers, o)
		}
	}
	for _, o := range deployers {
		if lacks := r.Lacks(o); lacks != nil {
			text += fmt.Sprintln(o.Title(), "waits for", lacks)
		}
		for _, d := range r.Deployments(o) {
			text += d.Name() + ": " + say(d)
		}
	}
	folder, _ := os.Getwd()
	return strings.ReplaceAll(text, folder+"/", "")
}

func whereFrom(d *Deployment) string {
	where := "elsewhere"
	if d.Source.IsSure {
		where = "here"
	} else if d.Source.IsHere {
		where = "probably here"
	}
	if d.IsPinned {
		where += ", pinned"
	}
	return where + "\n"
}

func describe(d *Deployment) string {
	text := whereFrom(d)
	add := func(heading string, pairs ...any) {
		if set := whatIsSet(pairs); set != "" {
			text += "  " + heading + ":" + set + "\n"
		}
	}
	add(string(d.Tool), "by", d.Method, "cluster", strings.TrimPrefix(d.Cluster, d.Owner.Cluster()),
		"namespace", d.Namespace, "prunes", d.Prunes, "decrypts", d.Decrypts, "after", d.After, "release", d.release,
		"files", d.Files, "reads", d.Reads, "takes", linesOf(d.Settings))
	builds := d.PostRenderers
	if d.Build != nil {
		builds = []kustomize.Request{*d.Build}
	}
	for _, b := range builds {
		add("build", "folder", b.Folder, "at", b.At, "listed", b.IsListed, "resources", b.Resources, "metadata",
			b.Metadata,
			"outside", b.OutsideFile, "may-be-empty", b.MayBeEmpty, "inputs", len(b.From))
		for _, s := range b.Settings {
			if s.JSON == "" {
				s.JSON = string(emit.JSON(nil, s.Node))
			}
			add("  "+s.Field, "is", strings.TrimSpace(s.JSON), "at", s.Node, "replaces", s.Replaces)
		}
	}
	if v := d.Variables; v != nil && v.isActive() {
		add("variables", "are", v.Values, "open", v.IsOpen, "unknown", v.HasUnknown())
	}
	if c := d.Chart; c != nil {
		add("chart", "name", c.Name, "namespace", c.Namespace, "at", c.At, "named-at", c.ChartAt, "layers",
			len(c.Values),
			"unknown-values", c.HasUnknownValues, "no-defaults", c.SkipsDefaults, "suffix", c.VersionSuffix,
			"kubernetes", c.KubeVersion, "apis", c.APIVersions, "no-schema", c.SkipsSchema, "no-tests", c.SkipsTests,
			"crds", c.IncludesCRDs, "inputs", len(c.From))
		for _, p := range c.Parameters {
			add("  "+p.Flag, p.Name, p.Value, "at", p.At)
		}
		for _, f := range c.Files {
			add("  --set-file", f.Name, strings.TrimSpace(string(f.Text)))
		}
	}
	if r := d.Remote; r != nil {
		add("remote", "url", r.URL, "name", r.Name, "version", r.Version, "digest", r.Digest, "ignores-v", r.IgnoresV,
			"http", r.AllowsHTTP, "at", r.At, "version-at", r.VersionAt, "obstacle", r.Obstacle)
	}
	if s := d.Set; s != nil {
		add("set", "folders", s.Folders, "urls", s.input.LocalURLs, "files", s.input.Files,
			"new-globs", s.input.HasNewGlobs, "clusters", s.input.Clusters)
	}
	for _, item := range d.Unchecked {
		text += strings.TrimRight(fmt.Sprintf("  not checked: %s: %s", item.Reason, item.Detail), ": ") + "\n"
	}
	for _, p := range d.Problems {
		text += fmt.Sprintf("  %d:%d: %s: %s [%s]\n    hint: %s\n", p.Line, p.Column, p.Severity, p.Message, p.Rule,
			p.Hint)
	}
	return text
}

// whatIsSet takes names and values in turn. It gives a node as its line, and a true flag as its name.
func whatIsSet(pairs []any) (text string) {
	for pair := range slices.Chunk(pairs, 2) {
		switch n, isNode := pair[1].(document.Node); {
		case reflect.ValueOf(pair[1]).IsZero():
		case isNode:
			text += fmt.Sprintf(" %s=%d", pair[0], n.Place().Line)
		case pair[1] == true:
			text += fmt.Sprint(" ", pair[0])
		default:
			text += fmt.Sprintf(" %s=%v", pair[0], pair[1])
		}
	}
	return text
}

func linesOf(nodes []document.Node) (lines []int) {
	for _, n := range nodes {
		lines = append(lines, n.Place().Line)
	}
	slices.Sort(lines)
	return slices.Compact(lines)
}
