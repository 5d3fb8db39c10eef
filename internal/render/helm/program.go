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

// Program is the user's Helm. It is safe for concurrent use.
type Program struct {
	path    string
	flags   []string
	timeout time.Duration
}

// FindProgram looks on the PATH. The version is the cluster's, as the user wrote it.
func FindProgram(version string, release lifecycle.Release) (*Program, error) {
	path, err := exec.LookPath("helm")
	if err != nil {
		return nil, errors.New("there is no helm on the PATH; install Helm 3 or 4")
	}
	if strings.Count(version, ".") == 1 {
		version += ".0" // as in a cluster, since templates compare it
	}
	flags := []string{"--kube-version=" + version, "--api-versions=" + strings.Join(servedAPIs(release), ",")}
	return &Program{path: path, flags: flags, timeout: 2 * time.Minute}, nil
}

// job is all that one "helm template" needs. It holds no tree, and so may go to another goroutine.
type job struct {
	contents *contents
	replaced map[string][]byte // files of the chart
	values   [][]byte
	files    []FileParameter
	name     string
	flags    []string
}

// notInName keeps a parameter's name from naming a file of its own.
var notInName = strings.NewReplacer("=", "", ",", "")

// answer is Helm's output, and its message if it refused the chart.
type answer struct {
	text    []byte
	failure string
}

// template returns an error only if Helm could not do its work. It leaves no file behind.
func (p *Program) template(ctx context.Context, j job) (answer, error) {
	folder, err := os.MkdirTemp("", "yamlsplit-")
	if err != nil {
		return answer{}, err
	}
	defer os.RemoveAll(folder)
	chart := filepath.Join(folder, "chart")
	if err := j.contents.copyTo(chart, j.replaced); err != nil {
		return answer{}, err
	}
	flags := slices.Concat([]string{"template"}, p.flags, j.flags)
	for i, text := range j.values {
		path := filepath.Join(folder, strconv.Itoa(i)+".yaml")
		if err := os.WriteFile(path, text, 0o600); err != nil {
			return answer{}, err
		}
		flags = append(flags, `--values="`+strings.ReplaceAll(path, `"`, `""`)+`"`) // a field of CSV
	}
	for i, file := range j.files {
		name := strconv.Itoa(i) + ".txt"
		if err := os.WriteFile(filepath.Join(folder, name), file.Text, 0o600); err != nil {
			return answer{}, err
		}
		flags = append(flags,
			"--set-file="+notInName.Replace(file.Name)+"="+filepath.ToSlash(filepath.Join(folder, name)))
	}
	operands := []string{"--", j.name, chart}
	a, err := p.run(ctx, folder, slices.Concat(flags, operands))
	if strings.HasPrefix(a.failure, invalidYAML) { // Helm prints such output only on request
		var debug answer
		debug, err = p.run(ctx, folder, slices.Concat(flags, []string{"--debug"}, operands))
		a.text = debug.text
	}
	a.failure = strings.ReplaceAll(a.failure, folder+string(filepath.Separator), "")
	return a, err
}

func (p *Program) run(ctx context.Context, folder string, args []string) (answer, error) {
	ctx, cancel := context.WithTimeoutCause(ctx, p.timeout, fmt.Errorf("helm did not finish in %s", p.timeout))
	defer cancel()
	var stdout, stderr limitedBuffer
	command := exec.CommandContext(ctx, p.path, args...)
	command.Env = offline(os.Environ(), folder)
	command.Stdout = &stdout
	command.Stderr = &stderr
	command.WaitDelay = time.Second
	endWithChildren(command)
	err := command.Run()
	_, failure, isRefusal := strings.Cut("\n"+stderr.text.String(), "\nError: ")
	switch {
	case ctx.Err() != nil:
		return answer{}, context.Cause(ctx)
	case stdout.isFull:
		return answer{}, errOutputTooLarge
	case err == nil:
		return answer{text: stdout.text.Bytes()}, nil
	case !isRefusal || strings.HasPrefix(failure, "unknown "): // a flag or a command that this Helm lacks
		return answer{}, &crash{cmp.Or(firstLine(stderr.text.String()), err.Error())}
	}
	failure, _, _ = strings.Cut(failure, "\n\nUse --debug")
	return answer{stdout.text.Bytes(), strings.TrimSpace(failure)}, nil
}

// crash is a failure of Helm's that is no verdict on the chart. Its text is Helm's own, and may quote a value.
type crash struct{ text string }

func (*crash) Error() string { return "helm failed" }

func firstLine(text string) string {
	line, _, _ := strings.Cut(strings.TrimSpace(text), "\n")
	return line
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
