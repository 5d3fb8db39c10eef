package helm

import (
	"flag"
	"fmt"
	"maps"
	"os"
	"regexp"
	"runtime"
	"slices"
	"strings"
	"testing"

	"yamlsplit/internal/problem"
	"yamlsplit/internal/render"
	"yamlsplit/internal/repo"
	"yamlsplit/internal/testkit/transcripts"
)

var update = flag.Bool("update", false, "rewrite the output in the transcripts")

// TestReports runs the transcripts in testdata. In each, the script "helm" stands in for Helm, and what that writes to
// the file "log" is shown.
func TestReports(t *testing.T) {
	transcripts.Run(t, "internal/render/helm/testdata/*.txtar", *update, transcripts.Commands{
		"render": withLog(renderChart), "pull": withLog(pullCharts),
	})
}

var changingPart = regexp.MustCompile(`[^\s="]*/(yamlsplit|pulling)-\d+`)

func withLog(command func(*testing.T, *Renderer, []string) string) func(*testing.T, []string) string {
	return func(t *testing.T, args []string) string {
		defer runtime.GOMAXPROCS(runtime.GOMAXPROCS(1)) // so that the log has one order
		r := fakeHelm(t, "export LC_ALL=C; . ./helm")
		r.Outputs.Shown = open(".").tree.Shown
		said := command(t, r, args)
		log, _ := os.ReadFile("log")
		_ = os.Remove("log") // there may be none
		return changingPart.ReplaceAllString(string(log)+said, "$$$1")
	}
}

// renderChart takes a chart's folder, and then options, files of values and parameters.
func renderChart(_ *testing.T, r *Renderer, args []string) (said string) {
	chart := open(args[0])
	tree, release := chart.tree, chart.Defaults()
	named := render.Parse(tree.Resolve("release.yaml"), []byte("name: web\nchart: web\n"), asHelm).First()
	for _, arg := range args[1:] {
		name, value, isParameter := strings.Cut(arg, "=")
		switch {
		case arg == "--pulled":
			release.Chart, release.ChartAt = Open(repo.Apart(args[0])), named.Get("chart")
			fallthrough
		case arg == "--deployed":
			release.At = named.Get("name")
		case arg == "--unknown-values":
			release.HasUnknownValues = true
		case arg == "--pull":
			r.Program.Cache = tree.Resolve("cache")
		case arg == "--everything":
			release.Name, release.Namespace, release.KubeVersion, release.VersionSuffix = "web", "shop", "1.31", "abc"
			release.APIVersions, release.Files = []string{"a/v1", "b/v1"}, []FileParameter{{"a=b,c", []byte("text")}}
			release.SkipsDefaults, release.SkipsSchema, release.SkipsTests = true, true, true
			release.SkipsHooks, release.IncludesCRDs = true, true
		case arg == "--variables":
			release.Name, release.Namespace = "${NAME}", "$ARGOCD_APP_NAMESPACE"
		case isParameter:
			at := render.Parse(tree.Resolve("parameter.yaml"), []byte("value: "+value), asHelm).First().Get("value")
			release.Parameters = append(release.Parameters, Parameter{"--set", name, value, at})
		case !strings.HasPrefix(arg, "--"):
			release.Add(ReadValues(tree, chart.gate, tree.Resolve(arg)))
		}
	}
	rendering := r.Start(release)
	if err := rendering.Finish(); err != nil {
		return "stops: " + err.Error()
	}
	for _, p := range append(rendering.Problems, UnreadValues([]*Rendering{rendering})...) {
		said += r.describe(p)
	}
	for _, item := range rendering.Unchecked {
		said += strings.TrimRight(fmt.Sprintf("not checked [%s]: %s: %s", item.Reason, item.What, item.Detail), ": ") +
			"\n"
	}
	if slices.Contains(args, "--trace") {
		said += traceAll(rendering)
	}
	return said
}

func (r *Renderer) describe(p *problem.Problem) string {
	r.Outputs.Locate(p)
	p = p.Redacted()
	text := fmt.Sprintf("%s: %s: %s [%s]\n", r.placeOf(p), p.Severity, p.Message, p.Rule)
	if p.Hint != "" {
		text += "  hint: " + p.Hint + "\n"
	}
	return text
}

func (r *Renderer) placeOf(p *problem.Problem) string {
	text := fmt.Sprintf("%s:%d:%d", r.Outputs.Shown(p.File), p.Line, p.Column)
	for _, note := range []struct {
		text  string
		holds bool
	}{
		{p.Source, p.Source != ""}, {"values", p.Has(problem.FromValues)}, {"remote", p.Has(problem.InRemoteChart)},
		{"chosen API", p.Has(problem.ChosenAPI)}, {"masked", p.IsSecret},
	} {
		if note.holds {
			text += " (" + note.text + ")"
		}
	}
	return text
}

// traceAll leads the last word of each line of the output to its source. For a line that ends in ":", it does so for a
// field that is lacking there.
func traceAll(r *Rendering) (said string) {
	for i, line := range strings.Split(string(r.Output.Text), "\n") {
		if line == "" || line == "---" || line[0] == '#' {
			continue
		}
		p := problem.New(problem.Place{File: r.Output.Name, Line: i + 1, Column: strings.LastIndex(line, " ") + 2}, "",
			"")
		if strings.HasSuffix(line, ":") {
			p.Lacking = p.Place
		}
		r.outputs.Locate(p)
		said += fmt.Sprintf("%-28s %s\n", line, r.renderer.placeOf(p))
	}
	wrote := r.Templates()
	for _, name := range slices.Sorted(maps.Keys(wrote)) {
		if !wrote[name] {
			said += name + " wrote nothing\n"
		}
	}
	return said
}

// pullCharts takes a URL, a name and a version or a digest for each chart. They share one run.
func pullCharts(_ *testing.T, r *Renderer, args []string) (said string) {
	r.Program.Cache = open(".").tree.Resolve("cache")
	r.IsForBase = slices.Contains(args, "--base")
	ignoresV := slices.Contains(args, "--any-v")
	args = slices.DeleteFunc(args, func(arg string) bool { return strings.HasPrefix(arg, "--") })
	for words := range slices.Chunk(args, 3) {
		written := render.Parse("release.yaml", []byte("name: a\nversion: a\n"), asHelm).First()
		remote := Remote{At: written.Get("name"), VersionAt: written.Get("version")}
		remote.Address = Address{URL: words[0], Name: words[1], Version: strings.Trim(words[2], "'"),
			IgnoresV: ignoresV}
		if strings.HasPrefix(words[2], "sha256:") {
			remote.Digest = words[2]
		}
		switch pulled, err := r.StartPull(remote)(); {
		case err != nil:
			said += "stops: " + err.Error() + "\n"
		case pulled.Problem != nil:
			said += r.describe(pulled.Problem)
		case pulled.Chart == nil:
			said += "not pulled: " + pulled.Obstacle + "\n"
		default:
			said += "got " + pulled.Chart.Title() + "\n"
		}
	}
	if err := r.Program.Outage(); err != nil {
		said += "outage: " + err.Error()
	}
	return said
}
