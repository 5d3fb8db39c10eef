package stream

import (
	"bytes"
	"cmp"
	"encoding/base64"
	"errors"
	"fmt"
	"maps"
	"slices"

	"yamlsplit/internal/edit"
	"yamlsplit/internal/pipeline"
	"yamlsplit/internal/problem"
	"yamlsplit/internal/terraform"
	"yamlsplit/terraform-provider-yamlsplit/internal/cluster"
)

// Input is the resource's arguments that say what the objects are.
type Input struct {
	// YAML counts if Path is empty.
	YAML, Path      string
	Namespace       string
	CreateNamespace bool
	Values          map[string]Value
	IgnoreFields    map[string][]string
	KeepSecrets     map[string][]string
	WaitFor         map[string]string
	TrimSecrets     bool
	// ShowContent is set if no value is sensitive but those of Secrets and Values.
	ShowContent bool
}

// Stream is an Input that has been read.
type Stream struct {
	Input
	// Objects are sorted by key. Each is new, and the caller may change it.
	Objects []*cluster.Object
	// Warnings are about what the reading did, such as leaving a Helm hook out.
	Warnings []*problem.Problem

	options *pipeline.Options
	filler  *filler
	// keptValues are those of Input.KeepSecrets.
	keptValues []cluster.KeptValue
}

// ErrUnknownNames means that the keys depend on a value that is not known yet.
var ErrUnknownNames = errors.New("an object's name is not known yet")

// Read converts the input. Each object is shown as its change from the previous one of its key.
func Read(in Input, previous map[string]*cluster.Object, revision int) (*Stream, error) {
	s := &Stream{Input: in, filler: newFiller(in.Values, false)}
	if err := s.open(); err != nil {
		return nil, err
	}
	filled, err := s.convert(s.filler, func(p *problem.Problem) { s.Warnings = append(s.Warnings, p) })
	if err != nil {
		return nil, err
	}
	templates := filled
	if len(in.Values) > 0 {
		templates, err = s.convert(newFiller(in.Values, true), func(*problem.Problem) {})
		if err != nil {
			return nil, err
		}
	}
	defined := map[string]bool{}
	for _, o := range filled {
		defined[o.Defines] = true
	}
	for _, o := range filled {
		object, err := s.object(o)
		if err != nil {
			return nil, err
		}
		object.HasCRD = defined[o.GroupKind()]
		object.IsUnknown = s.filler.unknownObjects[o.Place]
		s.Objects = append(s.Objects, object)
	}
	keptFields := s.keepValues(previous)
	for i, o := range s.Objects {
		o.Shown = s.show(o, templates[i], keptFields[o.Key], previous[o.Key], revision)
	}
	s.redactWarnings()
	s.warnOfUnusedArguments()
	return s, s.checkKeys()
}

// keepValues puts in the kept values of the previous objects. It returns, by key, the other places that have one.
func (s *Stream) keepValues(previous map[string]*cluster.Object) map[string][]cluster.KeptField {
	copies := map[string]map[string]any{}
	for _, o := range s.Objects {
		if len(o.Kept) > 0 {
			copies[o.Key] = previous[o.Key].Content()
			s.keptValues = append(s.keptValues, o.KeptValues(copies[o.Key])...)
		}
	}
	fields := map[string][]cluster.KeptField{}
	for _, o := range s.Objects {
		fields[o.Key] = o.FindKept(s.keptValues)
	}
	cluster.KeepValues(s.Objects, copies)
	return fields
}

func (s *Stream) open() (err error) {
	sources := []pipeline.Source{pipeline.FromText("yaml", []byte(s.YAML))}
	if s.Path != "" {
		sources, err = findSources(s.Path)
		if err != nil {
			return err
		}
	}
	sources, err = terraform.InMemory(sources)
	if err != nil {
		return err
	}
	s.options = newOptions(sources...)
	s.options.Namespace = cmp.Or(s.Namespace, "default")
	s.options.CreateNamespace = s.CreateNamespace
	s.options.Prepare = s.filler.prepare
	s.options.Editor, err = edit.New(edit.Options{TrimSecrets: s.TrimSecrets})
	return err
}

func (s *Stream) convert(f *filler, warn func(*problem.Problem)) ([]terraform.Object, error) {
	options := *s.options
	options.Editor = options.Editor.Fresh()
	options.Prepare = f.prepare
	options.Warn = warn
	objects, err := terraform.Options{}.Objects(&options)
	if f.fault != nil {
		err = f.fault
	} else if f.hasUnknownName {
		return nil, ErrUnknownNames
	}
	if p, ok := errors.AsType[*problem.Problem](err); ok {
		s.Redactor().RedactProblem(p)
	}
	return objects, err
}

func (s *Stream) object(o terraform.Object) (*cluster.Object, error) {
	object := &cluster.Object{
		Key: o.Key(), Ref: cluster.Ref{APIVersion: o.APIVersion, Kind: o.Kind, Namespace: o.Namespace, Name: o.Name},
		Manifest: o.JSON, Place: fmt.Sprintf("%s:%d", o.Place.File, o.Place.Line), Kept: s.KeepSecrets[o.Key()],
		IfMissing: o.Place.File == "--create-namespace",
	}
	if object.IfMissing {
		object.Place = "create_namespace"
	}
	content := object.Content()
	object.Manifest = cluster.ToJSON(content) // so that the order of fields is no change
	paths := slices.Clone(s.IgnoreFields["*"])
	for _, name := range object.Names() {
		paths = append(paths, s.IgnoreFields[name]...)
		object.WaitFor = cmp.Or(s.WaitFor[name], object.WaitFor)
	}
	if o.Autoscaled {
		paths = append(paths, "spec.replicas")
	}
	if content["aggregationRule"] != nil && !o.IsCustom() {
		paths = append(paths, "rules")
	}
	for _, text := range paths {
		path, err := cluster.ParsePath(text)
		if err != nil {
			return nil, fmt.Errorf("ignore_fields: %w", err)
		}
		object.Ignored = append(object.Ignored, path)
	}
	for _, name := range object.Kept {
		if cluster.Child(content["data"], name) == nil || !o.IsSecret() {
			return nil, fmt.Errorf("keep_secrets names %q in %s, which has no such secret value", name, o.Key())
		}
	}
	return object, nil
}

// DiffersOnlyInKeptValues reports whether another text has the same objects, but for the values in KeepSecrets.
// The answer does not depend on Values, which may be unknown in one plan and known in the next.
func (in Input) DiffersOnlyInKeptValues(yaml string) bool {
	in.Values = maps.Clone(in.Values)
	for name := range in.Values {
		in.Values[name] = Value{Text: base64.StdEncoding.EncodeToString([]byte(name))}
	}
	now, err := Read(in, nil, 0)
	if err != nil {
		return false
	}
	byKey := map[string]*cluster.Object{}
	for _, o := range now.Objects {
		byKey[o.Key] = o
	}
	in.YAML = yaml
	other, err := Read(in, byKey, 0)
	return err == nil && slices.EqualFunc(now.Objects, other.Objects, func(a, b *cluster.Object) bool {
		return bytes.Equal(a.Manifest, b.Manifest)
	})
}
