package helm

import (
	"bytes"
	"cmp"
	"context"
	"errors"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strconv"
	"strings"
	"time"

	"yamlsplit/internal/problem"
	"yamlsplit/internal/schema/lifecycle"
)

// Purpose is what a release's values are for.
type Purpose uint8

// The purposes.
const (
	Defaults Purpose = iota // it has only the chart's own values.yaml
	Testing                 // it has a file of ci/
	Argo                    // an Application deploys it
	Flux                    // a HelmRelease deploys it
)

// Release is a chart with one set of values.
type Release struct {
	Chart *Chart
	// Title names the chart and the values for a finding.
	Title   string
	Purpose Purpose
	// Files are those of the deployer: first its own, and then those of its values.
	Files []string
	// HasUnknownValues is set if the deployer takes more values from where we cannot see them.
	HasUnknownValues bool

	name, namespace string
	values          []file   // later ones win
	flags           []string // more arguments for Helm
	// deployer is the Application or HelmRelease that gives the values, if one does.
	deployer *deployer
}

// defaultName is shorter than Helm's own "release-name", which makes some sound charts' names too long.
const defaultName = "demo"

const skipSchema = "--skip-schema-validation"

// Renderer runs Helm. It is safe for concurrent use.
type Renderer struct {
	program string
	flags   []string
	timeout time.Duration
}

// NewRenderer finds Helm on the PATH. The version is the cluster's, as the user wrote it.
func NewRenderer(version string, release lifecycle.Release) (*Renderer, error) {
	program, err := exec.LookPath("helm")
	if err != nil {
		return nil, errors.New("there is no helm on the PATH; install Helm 3 or 4")
	}
	if strings.Count(version, ".") == 1 {
		version += ".0" // as in a cluster, since templates compare it
	}
	flags := []string{"--kube-version=" + version, "--api-versions=" + strings.Join(servedAPIs(release), ",")}
	return &Renderer{program: program, flags: flags, timeout: 2 * time.Minute}, nil
}

// Render runs "helm template". It returns an error only if Helm could not do its work.
func (r *Renderer) Render(release *Release) (*Rendering, error) {
	rendering := &Rendering{Release: release}
	for _, values := range release.values {
		if values.fault != nil {
			rendering.fail(values.fault)
		}
	}
	if len(rendering.Problems) > 0 {
		return rendering, nil
	}
	var flags []string
	if hasRemoteSchema(release.Chart.Folder) {
		flags = []string{skipSchema}
		rendering.SchemaSkipped = true
	}
	text, failure, err := r.run(release, flags)
	if strings.HasPrefix(failure, invalidYAML) { // Helm prints such output only on request
		text, _, err = r.run(release, append(flags, "--debug"))
	}
	if err != nil {
		return nil, fmt.Errorf("cannot render %s: %w", release.Title, err)
	}
	rendering.Text = text
	if failure != "" {
		rendering.explain(failure)
		rendering.Text = nil
	}
	return rendering, nil
}

// run returns Helm's output, and its message if it refused the chart.
func (r *Renderer) run(release *Release, flags []string) (text []byte, failure string, err error) {
	// Helm takes the name of a values file for a list or a URL if it looks like one, so it gets copies.
	folder, err := os.MkdirTemp("", "yamlsplit-")
	if err != nil {
		return nil, "", err
	}
	defer os.RemoveAll(folder)
	args := slices.Concat([]string{"template"}, r.flags, release.flags, flags)
	for i, values := range release.values {
		path := filepath.Join(folder, strconv.Itoa(i)+".yaml")
		if err := os.WriteFile(path, values.text, 0o600); err != nil {
			return nil, "", err
		}
		args = append(args, `--values="`+strings.ReplaceAll(path, `"`, `""`)+`"`) // a field of CSV
	}
	chart, err := filepath.Abs(release.Chart.Folder) // Helm looks other names up in its repositories
	if err != nil {
		return nil, "", err
	}
	args = append(args, "--namespace="+cmp.Or(release.namespace, "default"),
		"--", cmp.Or(release.name, defaultName), chart)

	ctx, cancel := context.WithTimeout(context.Background(), r.timeout)
	defer cancel()
	var stdout, stderr limitedBuffer
	command := exec.CommandContext(ctx, r.program, args...)
	command.Env = offline(os.Environ(), folder)
	command.Stdout, command.Stderr = &stdout, &stderr
	command.WaitDelay = time.Second
	err = command.Run()
	_, failure, isRefusal := strings.Cut("\n"+stderr.text.String(), "\nError: ")
	switch {
	case ctx.Err() != nil:
		return nil, "", fmt.Errorf("helm did not finish in %s", r.timeout)
	case stdout.isFull:
		return nil, "", errOutputTooLarge
	case err == nil:
		return stdout.text.Bytes(), "", nil
	case !isRefusal || strings.HasPrefix(failure, "unknown "): // a flag or a command that this Helm lacks
		reason, _, _ := strings.Cut(strings.TrimSpace(stderr.text.String()), "\n")
		return nil, "", fmt.Errorf("helm failed: %s", cmp.Or(reason, err.Error()))
	}
	failure, _, _ = strings.Cut(failure, "\n\nUse --debug")
	return stdout.text.Bytes(), strings.TrimSpace(failure), nil
}

// offline returns an environment in which Helm knows no cluster and has no plugins.
func offline(environment []string, emptyFolder string) []string {
	environment = slices.DeleteFunc(environment, func(setting string) bool {
		return strings.HasPrefix(setting, "HELM_KUBE") || strings.HasPrefix(setting, "KUBERNETES_SERVICE_")
	})
	return append(environment, "KUBECONFIG="+filepath.Join(emptyFolder, "no-kubeconfig"),
		"HELM_NO_PLUGINS=1", "HELM_DEBUG=false", "HELM_DRIVER=secret") // the "sql" driver connects at once
}

const largestOutput = 256 << 20

var errOutputTooLarge = errors.New("helm wrote more than the limit of " + problem.Size(largestOutput))

type limitedBuffer struct {
	text   bytes.Buffer
	isFull bool
}

func (b *limitedBuffer) Write(text []byte) (int, error) {
	if b.text.Len()+len(text) > largestOutput {
		b.isFull = true
		return 0, errOutputTooLarge
	}
	return b.text.Write(text)
}
