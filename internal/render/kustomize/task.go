package kustomize

import (
	"encoding/json"
	"errors"
	"path/filepath"
	"sync"

	"sigs.k8s.io/kustomize/api/konfig"
	"sigs.k8s.io/kustomize/api/krusty"
	"sigs.k8s.io/kustomize/api/provenance"
	"sigs.k8s.io/kustomize/api/resource"
	"sigs.k8s.io/kustomize/api/types"
	"sigs.k8s.io/kustomize/kyaml/filesys"
	"sigs.k8s.io/kustomize/kyaml/openapi"
	"sigs.k8s.io/kustomize/kyaml/yaml"

	"yamlsplit/internal/repo"
	"yamlsplit/internal/worker"
)

// This file is what runs in a worker. There, kustomize finds no git, no network and no disk. It runs no plugin or
// Helm by default.

// job is one run of kustomize.
type job struct {
	Folder string
	// Files are those that it is known to read. It asks for any other, and gets what the gate allows.
	Files         map[string]worker.File
	IsVerdictOnly bool

	gate repo.Gate
}

// result is what came of a job.
type result struct {
	Objects []builtObject
	// Failure is kustomize's error. It may quote whole objects, Secrets too, and so is never shown.
	Failure string

	// Beyond the job's own files, kustomize looked at some paths of a tree. Those that it read are asked.
	tree            *repo.Tree
	lookedAt, asked []string
}

type builtObject struct {
	ID    objectID
	Text  []byte // JSON
	Marks []int  // the ids of the steps that marked it
}

type objectID struct{ Group, Kind, Namespace, Name string }

var errUnwritable = errors.New("an object cannot be written")

var buildTask = worker.Define("kustomize", func(j job, ask worker.Ask) (r result) {
	err := recovering(func() (err error) {
		r.Objects, err = kustomize(&jobFiles{filesys.MakeEmptyDirInMemory(), j.Files, ask}, j.Folder)
		return err
	})
	if err != nil {
		return result{Failure: err.Error()}
	}
	if j.IsVerdictOnly {
		return result{}
	}
	return r
})

var defaultSchema = sync.OnceValue(openapi.GetSchemaVersion)

func kustomize(files filesys.FileSystem, folder string) (objects []builtObject, err error) {
	defaultSchema()
	defer func() {
		if openapi.GetSchemaVersion() != defaultSchema() { // a kustomization has set its own
			openapi.ResetOpenAPI()
		}
	}()
	options := krusty.MakeDefaultOptions()
	options.LoadRestrictions = types.LoadRestrictionsNone // see Request.OutsideFile
	built, err := krusty.MakeKustomizer(options).Run(files, folder)
	if err != nil {
		return nil, err
	}
	for _, r := range built.Resources() {
		// The library has no version of its own, and what it writes in place of one is no valid label.
		if r.GetLabels()[konfig.ManagedbyLabelKey] == "kustomize-"+provenance.GetProvenance().Semver() {
			_ = r.PipeE(yaml.SetLabel(konfig.ManagedbyLabelKey, "kustomize-v5")) // it has that label
		}
		o := builtObject{ID: objectID{r.GetGvk().Group, r.GetKind(), r.GetNamespace(), r.GetName()},
			Marks: takeMarks(r)}
		if o.Text, err = marshal(r); err != nil {
			return nil, errUnwritable
		}
		objects = append(objects, o)
	}
	return objects, nil
}

// marshal returns an object as kustomize would print it. That goes through
// YAML and back, which is a fifth of the time for a build that is mostly CRDs.
func marshal(r *resource.Resource) ([]byte, error) {
	var tree map[string]any // as kustomize has it
	if r.GetKind() != "CustomResourceDefinition" || r.YNode().Decode(&tree) != nil {
		return r.MarshalJSON()
	}
	return json.Marshal(tree)
}

// jobFiles is the file system of a job. kustomize needs only these of its methods.
type jobFiles struct {
	filesys.FileSystem
	files map[string]worker.File
	ask   worker.Ask
}

func (f *jobFiles) find(path string) (worker.File, error) {
	path = filepath.Clean(path)
	file, known := f.files[path]
	if !known {
		file = f.ask(path)
		f.files[path] = file
	}
	if file.Refusal != "" {
		return file, errors.New(file.Refusal)
	}
	return file, nil
}

func (f *jobFiles) ReadFile(path string) ([]byte, error) {
	file, err := f.find(path)
	if file.IsFolder {
		return nil, errors.New("it is a folder")
	}
	return file.Text, err
}

func (f *jobFiles) CleanedAbs(path string) (filesys.ConfirmedDir, string, error) {
	file, err := f.find(path)
	if err != nil || file.IsFolder {
		return filesys.ConfirmedDir(file.Target), "", err
	}
	return filesys.ConfirmedDir(filepath.Dir(file.Target)), filepath.Base(file.Target), nil
}
