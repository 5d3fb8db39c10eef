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
	"sync"
	"time"

	"yamlsplit/internal/problem"
	"yamlsplit/internal/schema/lifecycle"
)

// Program is the user's Helm. It is safe for concurrent use.
type Program struct {
	// Cache is the folder for remote charts. If it is "", none is pulled.
	Cache string

	path    string
	flags   []string
	timeout time.Duration
	// needed has the repositories that the head pulls from, and outages the errors of the base's pulls.
	needed, outages sync.Map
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
	stdout, stderr, err := p.execute(ctx, offline(os.Environ(), folder), args)
	_, failure, isRefusal := strings.Cut("\n"+stderr, "\nError: ")
	switch _, isStopped := errors.AsType[stopped](err); {
	case err == nil || isStopped:
		return answer{text: stdout}, err
	case !isRefusal || strings.HasPrefix(failure, "unknown "): // a flag or a command that this Helm lacks
		return answer{}, &crash{cmp.Or(firstLine(stderr), err.Error())}
	}
	failure, _, _ = strings.Cut(failure, "\n\nUse --debug")
	return answer{stdout, strings.TrimSpace(failure)}, nil
}

// stopped is why Helm was not left to finish.
type stopped struct{ error }

func (s stopped) Unwrap() error { return s.error }

// execute runs Helm within the limits of time, memory and output.
func (p *Program) execute(ctx context.Context, environment, args []string) (stdout []byte, stderr string, err error) {
	ctx, cancel := context.WithTimeoutCause(ctx, p.timeout, fmt.Errorf("helm did not finish in %s", p.timeout))
	defer cancel()
	var out, messages limitedBuffer
	command := exec.CommandContext(ctx, p.path, args...)
	command.Env = environment
	command.Stdout = &out
	command.Stderr = &messages
	command.WaitDelay = time.Second
	endWithChildren(command)
	if err = command.Start(); err == nil {
		limitMemory(command.Process.Pid)
		err = command.Wait()
	}
	switch {
	case ctx.Err() != nil:
		return nil, "", stopped{context.Cause(ctx)}
	case out.isFull:
		return nil, "", stopped{errOutputTooLarge}
	}
	return out.text.Bytes(), messages.text.String(), err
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
