// Package appset expands an ApplicationSet into Applications, as Argo CD's controller does. A template can take
// any time, so that is a task for a worker. Its parameters may have any shape, as the templates' engine sees them.
package appset

import (
	"encoding/json"
	"errors"
	"fmt"
	"maps"
	"slices"
	"strconv"

	"yamlsplit/internal/worker"
)

// Input is an ApplicationSet, with what is known here of its generators' sources.
type Input struct {
	Spec      []byte // JSON
	Namespace string
	Clusters  []Cluster

	// LocalURLs are those that stand for this repository. Files are those that a pattern could match, from Top.
	LocalURLs   []string
	Top         string
	Files       []string
	HasNewGlobs bool
}

// Cluster is what a cluster's Secret says of it.
type Cluster struct {
	Name, Server, Project string
	Labels, Annotations   map[string]string
}

// Result is what came of an Input.
type Result struct {
	Applications []Application
	// Failure is set if the set as a whole fails.
	Failure *Failure
	// Unknown describes the generators whose parameters are not all known here.
	Unknown []string
	// IsAssumed is set if other clusters could change the Applications, and not only add some.
	IsAssumed bool
}

// Application is one that a set gives.
type Application struct {
	Name      string
	Text      []byte // JSON
	Generator int    // its index in the spec
}

// Failure is an error, with the keys and indexes that lead from the spec to its cause.
type Failure struct {
	Path    []string
	Message string
}

func (f *Failure) Error() string { return f.Message }

// below returns an error as a Failure that lies below some more keys.
func below(err error, keys ...string) error {
	if err == nil || errors.Is(err, errUnknown) {
		return err
	}
	if f, isFailure := errors.AsType[*Failure](err); isFailure {
		return &Failure{slices.Concat(keys, f.Path), f.Message}
	}
	return &Failure{keys, err.Error()}
}

// object is a mapping of JSON's, such as one set of parameters.
type object = map[string]any

type spec struct {
	Generators        []object
	Template          object
	TemplatePatch     string
	GoTemplate        bool
	GoTemplateOptions []string
}

// mostApplications bounds a set. A matrix multiplies its generators.
const mostApplications = 10_000

var errTooMany = fmt.Errorf("it is over yamlsplit's limit of %d Applications", mostApplications)

// expansion is the work on one Input.
type expansion struct {
	Input
	Result
	renderer
	ask     worker.Ask
	folders []string // see allFolders
}

// Task expands a set.
var Task = worker.Define("appset", Expand)

// Expand is what Task does.
func Expand(in Input, ask worker.Ask) Result {
	var s spec
	if err := json.Unmarshal(in.Spec, &s); err != nil {
		return Result{Failure: &Failure{Message: "a field of its spec has the wrong type"}}
	}
	e := &expansion{Input: in, ask: ask, renderer: newRenderer(s.GoTemplate, s.GoTemplateOptions)}
	for i, generator := range s.Generators {
		err := e.addApplications(s, generator, i)
		if f, isFailure := errors.AsType[*Failure](err); isFailure && !e.IsAssumed {
			return Result{Failure: f}
		} else if isFailure {
			e.Unknown = append(e.Unknown, "with the clusters that are declared here, "+f.Message)
		}
	}
	e.Unknown = slices.Compact(e.Unknown)
	return e.Result
}

func (e *expansion) addApplications(s spec, generator object, index int) error {
	sets, err := e.generate(generator, nil)
	if err != nil {
		return below(err, "generators", strconv.Itoa(index))
	}
	template := s.Template
	for _, settings := range generator {
		if own, hasOwn := asObject(settings)["template"].(object); hasOwn {
			template = overlay(template, own, true)
		}
	}
	for _, parameters := range sets {
		application, err := e.application(template, s.TemplatePatch, parameters)
		if err != nil {
			return err
		}
		text, err := json.Marshal(application)
		if err != nil {
			return below(err, "template")
		}
		if e.IsAssumed && isUnfinished(text) { // it needs a label that a cluster's Secret may have
			continue
		}
		name, _ := asObject(application["metadata"])["name"].(string)
		e.Applications = append(e.Applications, Application{name, text, index})
	}
	return nil
}

func (e *expansion) application(template object, patch string, parameters object) (object, error) {
	rendered, err := e.renderAll(template, parameters)
	if err != nil {
		return nil, below(err, "template")
	}
	application := object{"metadata": asObject(rendered)["metadata"], "spec": asObject(rendered)["spec"]}
	if patch != "" {
		changes, err := e.renderPatch(patch, parameters)
		if err != nil {
			return nil, below(err, "templatePatch")
		}
		delete(asObject(changes["spec"]), "project")
		application = overlay(application, changes, false)
	}
	header := object{"apiVersion": "argoproj.io/v1alpha1", "kind": "Application",
		"metadata": object{"namespace": e.Namespace}}
	return overlay(application, header, true), nil
}

func asObject(value any) object {
	o, _ := value.(object)
	return o
}

// overlay returns a mapping with another merged over it, at every depth. A null deletes a key.
// With skipsEmpty, a null or an empty string changes nothing instead.
func overlay(base, top object, skipsEmpty bool) object {
	merged := maps.Clone(base)
	if merged == nil {
		merged = object{}
	}
	for key, value := range top {
		switch inner, isObject := value.(object); {
		case isObject:
			merged[key] = overlay(asObject(base[key]), inner, skipsEmpty)
		case skipsEmpty && (value == nil || value == ""):
		case value == nil:
			delete(merged, key)
		default:
			merged[key] = value
		}
	}
	return merged
}
