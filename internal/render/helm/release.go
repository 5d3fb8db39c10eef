package helm

import (
	"cmp"
	"slices"
	"strings"

	"yamlsplit/internal/document"
	"yamlsplit/internal/render"
)

// Release is a chart with one set of values, and with the other settings of "helm template".
type Release struct {
	Chart *Chart
	// Title names the chart and the values for a finding.
	Title string
	// At is what asks for the release. It is the zero Node for the chart's own defaults and tests,
	// which need not give every value that the chart requires.
	At document.Node
	// ChartAt is where the user names a chart that was pulled.
	ChartAt document.Node
	// From is the output that the settings were read from.
	From []*render.Output

	Name, Namespace string
	Values          []Values // later ones win
	Parameters      []Parameter
	Files           []FileParameter
	// HasUnknownValues is set if there are more values, or variables in these, that are not known here.
	HasUnknownValues bool
	// SkipsDefaults leaves the chart's own values.yaml out.
	SkipsDefaults bool
	// VersionSuffix becomes the build metadata of the chart's version, after a "+".
	VersionSuffix string
	KubeVersion   string
	APIVersions   []string

	SkipsSchema, SkipsTests, SkipsHooks, IncludesCRDs bool
}

// Parameter is one value that is set by its path.
type Parameter struct {
	Flag        string // "--set", "--set-string" or "--set-literal"
	Name, Value string
	At          document.Node // the value as it is written
}

// FileParameter is one value that is set to the text of a file.
type FileParameter struct {
	Name string
	Text []byte
}

// Add adds a layer of values. Helm gets none from a file that git ignores, since a template could print them in any
// form.
func (r *Release) Add(values Values) {
	// A variable that is yet to be filled in may be what keeps them from being YAML.
	isUnreadable := !values.root.Get("sops").IsNull() || values.Problem != nil && HasVariable(string(values.text))
	if isUnreadable || values.isPrivate {
		r.HasUnknownValues = true
		return
	}
	r.HasUnknownValues = r.HasUnknownValues || HasVariable(string(values.text)) && !values.isPulled
	r.Values = append(r.Values, values)
}

// layers returns all the release's values, with the chart's own first.
func (r *Release) layers() []Values {
	if r.SkipsDefaults {
		return r.Values
	}
	return slices.Concat([]Values{r.Chart.defaults}, r.Values)
}

// isDeployed reports whether the release must be complete.
func (r *Release) isDeployed() bool { return r.At.Kind() != document.Missing }

// defaultName is shorter than Helm's own "release-name", which makes some sound charts' names too long.
const defaultName = "demo"

const skipSchema = "--skip-schema-validation"

// name leaves out a name that is not known.
func (r *Release) name() string {
	if HasVariable(r.Name) {
		return defaultName
	}
	return cmp.Or(r.Name, defaultName)
}

// flags returns all but those for the files of values.
func (r *Release) flags() []string {
	namespace := r.Namespace
	if namespace == "" || HasVariable(namespace) {
		namespace = "default"
	}
	flags := []string{"--namespace=" + namespace}
	if r.KubeVersion != "" {
		flags = append(flags, "--kube-version="+r.KubeVersion)
	}
	const mostInFlag = 200 // Linux limits the length of one argument
	for some := range slices.Chunk(r.APIVersions, mostInFlag) {
		flags = append(flags, "--api-versions="+strings.Join(some, ","))
	}
	for _, p := range r.Parameters {
		flags = append(flags, p.Flag+"="+p.Name+"="+p.Value)
	}
	switches := []struct {
		flag string
		isOn bool
	}{
		{skipSchema, r.SkipsSchema}, {"--skip-tests", r.SkipsTests},
		{"--no-hooks", r.SkipsHooks}, {"--include-crds", r.IncludesCRDs},
	}
	for _, each := range switches {
		if each.isOn {
			flags = append(flags, each.flag)
		}
	}
	return flags
}
