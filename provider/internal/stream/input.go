package stream

import (
	"bytes"
	"cmp"
	"encoding/base64"
	"errors"
	"fmt"
	"maps"
	"path/filepath"
	"slices"
	"strings"

	"yamlsplit/internal/discover"
	"yamlsplit/internal/edit"
	"yamlsplit/internal/output/folder"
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
	TrimSecrets     bool
	// ShowContent is set if no value is sensitive but those of Secrets and Values.
	ShowContent bool
}

// Stream is an Input that has been read.
type Stream struct {
	Input
	// Objects are sorted by key. Each is new, and the caller may change it.
	Objects []*cluster.Object
	// Unknown has the keys of the objects that hold an unknown value.
	Unknown map[string]bool
	// Warnings are about what the reading did, such as leaving a Helm hook out.
	Warnings []*problem.Problem

	options  *pipeline.Options
	filler   *filler
	redactor *terraform.Redactor // made when first needed
}

// ErrUnknownNames means that the keys depend on a value that is not known yet.
var ErrUnknownNames = errors.New("an object's name is not known yet")

// Read converts the input. Each object is shown as its change from the previous one of its key.
func Read(in Input, previous map[string]*cluster.Object, revision int) (*Stream, error) {
	s := &Stream{Input: in, Unknown: map[string]bool{}, filler: newFiller(in.Values, false)}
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
	for i, o := range filled {
		object, err := s.object(o)
		if err != nil {
			return nil, err
		}
		object.HasCRD = defined[o.GroupKind()]
		object.KeepValuesOf(previous[object.Key].Content())
		object.Shown = s.show(object, templates[i], previous[object.Key], revision)
		s.Objects = append(s.Objects, object)
		s.Unknown[object.Key] = s.filler.unknownObjects[o.Place]
	}
	s.redactAll(s.Warnings)
	return s, s.checkKeys()
}

func (s *Stream) open() (err error) {
	sources := []pipeline.Source{pipeline.FromText("yaml", []byte(s.YAML))}
	if s.Path != "" {
		finder := discover.Finder{
			Stdin: strings.NewReader(""), Recurse: true, Extensions: []string{".yaml", ".yml", ".json"},
			Index: folder.OwnKustomization, Warn: func(*problem.Problem) {},
			// Such as .terraform and .github.
			Skip: func(c discover.Candidate) bool {
				return c.Path != c.Argument && strings.HasPrefix(filepath.Base(c.Path), ".")
			},
		}
		sources, err = finder.Find([]string{s.Path})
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
	var paths []string
	for _, name := range slices.Compact([]string{"*", o.Kind, o.GroupKind(), o.Key()}) {
		paths = append(paths, s.IgnoreFields[name]...)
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

// checkKeys refuses a key that names no object, since a typo would silently rotate a password or undo a change.
func (s *Stream) checkKeys() error {
	keys := slices.Sorted(maps.Keys(s.Unknown))
	missing := func(argument, key string) string {
		message := fmt.Sprintf("%s names %s, which is not in the input", argument, key)
		if nearest := problem.Nearest(key, keys); nearest != "" {
			return message + "; did you mean " + nearest + "?"
		}
		return message + `; a key is written "Kind.group/namespace/name"`
	}
	for _, key := range slices.Sorted(maps.Keys(s.KeepSecrets)) {
		if !slices.Contains(keys, key) {
			return errors.New(missing("keep_secrets", key))
		}
	}
	for _, key := range slices.Sorted(maps.Keys(s.IgnoreFields)) {
		if strings.Contains(key, "/") && !slices.Contains(keys, key) {
			return errors.New(missing("ignore_fields", key))
		}
	}
	return nil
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
