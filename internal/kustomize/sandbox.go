package kustomize

import (
	"bytes"
	"errors"
	"fmt"
	"io/fs"
	"log"
	"net/http"
	"os"
	"path/filepath"
	"runtime/debug"
	"runtime/metrics"
	"slices"
	"strconv"
	"strings"
	"sync"
	"time"

	"sigs.k8s.io/kustomize/api/krusty"
	"sigs.k8s.io/kustomize/api/resmap"
	"sigs.k8s.io/kustomize/api/types"
	"sigs.k8s.io/kustomize/kyaml/filesys"
	"sigs.k8s.io/kustomize/kyaml/openapi"

	"yamlsplit/internal/problem"
	"yamlsplit/internal/repo"
)

// This file calls kustomize so that it can reach nothing. It runs git only for an entry of a kustomization, and
// every kustomization that it reads is one that we wrote. It runs no plugin or Helm by default. It may fetch any file,
// even for a built-in plugin that a build has made, and so the process has no HTTP client while it runs.

// sandbox is held while kustomize runs, which keeps global state of its own too.
var sandbox sync.Mutex

var errRemote = errors.New("yamlsplit fetches nothing")

type noNetwork struct{}

func (noNetwork) RoundTrip(*http.Request) (*http.Response, error) { return nil, errRemote }

// quietLog drops kustomize's notes, and keeps log.Fatal from ending the program.
type quietLog struct{}

func (quietLog) Write(note []byte) (int, error) {
	if bytes.Contains(debug.Stack(), []byte("log.Fatal")) {
		panic(string(note))
	}
	return len(note), nil
}

func recovering(call func() error) (err error) {
	defer func() {
		if cause := recover(); cause != nil {
			err = fmt.Errorf("panic: %v", cause)
		}
	}()
	return call()
}

// kustomize builds a folder of a file system.
func kustomize(files filesys.FileSystem, folder string) (resmap.ResMap, error) {
	sandbox.Lock()
	defer sandbox.Unlock()
	transport, stderr, logOutput := http.DefaultTransport, os.Stderr, log.Writer()
	defer func() {
		http.DefaultTransport = transport
		os.Stderr = stderr
		log.SetOutput(logOutput)
		if openapi.GetSchemaVersion() != defaultSchema() { // a kustomization has set its own
			openapi.ResetOpenAPI()
		}
	}()
	defaultSchema()
	http.DefaultTransport = noNetwork{}
	os.Stderr = nil // kustomize warns there of old fields
	log.SetOutput(quietLog{})

	options := krusty.MakeDefaultOptions()
	options.LoadRestrictions = types.LoadRestrictionsNone // as Flux does; see OutsideFile
	var built resmap.ResMap
	err := withinMemory(func() (err error) {
		built, err = krusty.MakeKustomizer(options).Run(files, folder)
		return err
	})
	if err != nil {
		return nil, err
	}
	return built, nil
}

// mostMemory bounds one run of kustomize, in which each replacement, or "copy" of a JSON patch,
// can double an object.
const mostMemory = 512 << 20

var errMemory = errors.New("is over the limit of " + problem.Size(mostMemory) + " of memory")

// withinMemory cannot stop a call that takes too much. The program must then end.
func withinMemory(call func() error) error {
	live := func() uint64 {
		sample := []metrics.Sample{{Name: "/gc/heap/live:bytes"}}
		metrics.Read(sample)
		return sample[0].Value.Uint64()
	}
	limit := live() + mostMemory
	done := make(chan error, 1)
	go func() { done <- recovering(call) }()
	for live() < limit {
		select {
		case err := <-done:
			return err
		case <-time.After(20 * time.Millisecond):
		}
	}
	return errMemory
}

var defaultSchema = sync.OnceValue(openapi.GetSchemaVersion)

// stepFiles is the disk, with kustomizations that have only some of their steps, and a file for each object.
type stepFiles struct {
	filesys.FileSystem
	*attempt
	has func(*step) bool
	// marksOnly has each patch that would delete objects mark them instead.
	marksOnly bool
}

func (f *stepFiles) ReadFile(path string) ([]byte, error) {
	folder, name := filepath.Dir(path), filepath.Base(path)
	if digits, isObject := strings.CutPrefix(name, objectFile); isObject {
		if id, err := strconv.Atoi(digits); err == nil && id >= 0 && id < len(f.steps) {
			return []byte(f.steps[id].text), nil
		}
	}
	l := f.layers[folder]
	if folder == f.root.folder {
		l = f.root.layer
	}
	switch {
	case l != nil && name == repo.KustomizationNames[0]:
		return f.kustomization(l), nil
	case !isFile(path), slices.Contains(repo.KustomizationNames, name):
		return nil, fs.ErrNotExist
	}
	f.alsoRead = append(f.alsoRead, path)
	return os.ReadFile(path)
}

// kustomization writes a layer as JSON. Its metadata keeps kustomize from calling it empty.
func (f *stepFiles) kustomization(l *layer) []byte {
	values := map[string]string{"metadata": "{}"}
	lists := map[string][]string{}
	if l.isComponent {
		values["kind"] = quote(types.ComponentKind)
	}
	for _, e := range l.entries {
		for _, s := range e.steps {
			switch {
			case s.value == "" || !f.has(s):
			case !s.isItem:
				values[s.name] = s.value
			case s.kind == mergePatch && s.target().IsNull() && f.isOpen[s]:
				if !f.marksOnly || !s.deletes() {
					lists["patches"] = append(lists["patches"], s.patchWith(s.text, s.ownTarget()))
				}
			case s.deletes() && f.marksOnly:
				if !s.target().IsNull() {
					lists[s.name] = append(lists[s.name], s.marker())
				}
			case s.kind == jsonPatch && !s.target().IsNull():
				lists[s.name] = append(lists[s.name], s.marker(), s.value)
			default:
				lists[s.name] = append(lists[s.name], s.value)
			}
		}
	}
	for name, items := range lists {
		values[name] = "[" + strings.Join(items, ",") + "]"
	}
	var pairs []string
	for name, value := range values {
		pairs = append(pairs, quote(name)+": "+value)
	}
	slices.Sort(pairs)
	return []byte("{" + strings.Join(pairs, ",\n") + "}")
}
