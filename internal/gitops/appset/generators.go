package appset

import (
	"encoding/json"
	"errors"
	"fmt"
	"maps"
	"slices"
	"strconv"
	"strings"

	"sigs.k8s.io/yaml"
)

// errUnknown is returned for a generator that needs a cluster or a server.
var errUnknown = errors.New("its parameters are not known here")

// generate returns the parameter sets of one entry of "generators". Outer is the set that a matrix renders it with.
func (e *expansion) generate(entry, outer object) (sets []object, err error) {
	for _, name := range slices.Sorted(maps.Keys(entry)) {
		if name == "selector" || entry[name] == nil {
			continue
		}
		found, err := e.run(name, asObject(entry[name]), outer)
		if err != nil {
			return nil, below(err, name)
		}
		sets = append(sets, found...)
	}
	if len(sets) > mostApplications {
		return nil, errTooMany
	}
	rendered, err := e.renderAll(entry["selector"], outer)
	if err != nil {
		return nil, below(err, "selector")
	}
	selector := decode[labelSelector](rendered)
	return slices.DeleteFunc(sets, func(set object) bool { return !selector.matches(flatten(set)) }), nil
}

func (e *expansion) run(name string, settings, outer object) ([]object, error) {
	switch name {
	case "matrix":
		return e.matrix(settings, outer)
	case "merge":
		return e.merge(settings, outer)
	}
	// An entry of "values" may need the generator's own parameters, and so waits for them.
	own := maps.Clone(settings)
	delete(own, "values")
	delete(own, "template")
	rendered, err := e.renderAll(own, outer)
	if err != nil {
		return nil, err
	}
	var sets []object
	switch name {
	case "list":
		return e.list(asObject(rendered))
	case "git":
		sets, err = e.git(decode[gitGenerator](rendered))
	case "clusters":
		sets = e.clusters(decode[labelSelector](asObject(rendered)["selector"]))
	default:
		e.Unknown = append(e.Unknown, "it has a generator "+strconv.Quote(name))
		return nil, errUnknown
	}
	if err == nil {
		err = below(e.addValues(sets, asObject(settings["values"]), outer), "values")
	}
	if settings["flatList"] == true {
		return []object{{"clusters": decode[[]any](sets)}}, err
	}
	return sets, err
}

// decode gives a value of JSON's a type. What does not fit stays empty; the object's schema reports that.
func decode[T any](value any) (typed T) {
	text, _ := json.Marshal(value)
	_ = json.Unmarshal(text, &typed)
	return typed
}

func (e *expansion) addValues(sets []object, values, outer object) error {
	for _, set := range sets {
		rendered, err := e.renderAll(values, overlay(set, outer, false))
		if err != nil {
			return err
		}
		if e.isGo && len(values) > 0 {
			set["values"] = rendered
			continue
		}
		for key, value := range asObject(rendered) {
			set["values."+key] = value
		}
	}
	return nil
}

func (e *expansion) list(settings object) (sets []object, err error) {
	elements, _ := settings["elements"].([]any)
	for i, element := range elements {
		set := asObject(element)
		if !e.isGo {
			if set, err = flatElement(set); err != nil {
				return nil, below(err, "elements", strconv.Itoa(i))
			}
		}
		sets = append(sets, set)
	}
	var more []object
	if text, _ := settings["elementsYaml"].(string); yaml.Unmarshal([]byte(text), &more) != nil {
		return nil, below(errors.New("elementsYaml is not a list of mappings"), "elementsYaml")
	}
	return append(sets, more...), nil
}

func flatElement(element object) (object, error) {
	set := object{}
	for key, value := range element {
		if values, isObject := value.(object); isObject && key == "values" {
			for inner, value := range values {
				set["values."+inner] = value
			}
		} else {
			set[key] = value
		}
	}
	for _, key := range slices.Sorted(maps.Keys(set)) {
		if _, isText := set[key].(string); !isText {
			return nil,
				below(fmt.Errorf("without goTemplate, %q must be a string", key), strings.SplitN(key, ".", 2)...)
		}
	}
	return set, nil
}

const localServer = "https://kubernetes.default.svc"

func (e *expansion) clusters(selector labelSelector) (sets []object) {
	e.Unknown = append(e.Unknown, "Argo CD may know more clusters than the repository declares")
	clusters := slices.DeleteFunc(slices.Clone(e.Clusters), func(c Cluster) bool { return !selector.matches(c.Labels) })
	isLocal := func(c Cluster) bool { return c.Server == localServer }
	if selector.isEmpty() && !slices.ContainsFunc(e.Clusters, isLocal) {
		clusters = append(clusters, Cluster{Name: "in-cluster", Server: localServer})
		e.IsAssumed = true // a Secret that is made by hand may give it another name
	}
	for _, c := range clusters {
		set := object{"name": c.Name, "nameNormalized": normalize(c.Name), "server": c.Server, "project": c.Project}
		metadata := object{}
		for field, texts := range map[string]map[string]string{"labels": c.Labels, "annotations": c.Annotations} {
			if len(texts) > 0 {
				metadata[field] = decode[object](texts)
			}
		}
		if e.isGo && len(metadata) > 0 {
			set["metadata"] = metadata
		} else {
			addFlat(set, "metadata", metadata)
		}
		sets = append(sets, set)
	}
	return sets
}

func children(settings object) (entries []object) {
	list, _ := settings["generators"].([]any)
	for _, entry := range list {
		entries = append(entries, asObject(entry))
	}
	return entries
}

func (e *expansion) matrix(settings, outer object) (sets []object, err error) {
	entries := children(settings)
	if len(entries) != 2 {
		return nil, errors.New("a matrix takes exactly two generators")
	}
	firsts, err := e.generate(entries[0], outer)
	if err != nil {
		return nil, below(err, "generators", "0")
	}
	for _, first := range firsts {
		seconds, err := e.generate(entries[1], overlay(first, outer, false))
		if err != nil {
			return nil, below(err, "generators", "1")
		}
		for _, second := range seconds {
			if key := conflict(first, second); key != "" && !e.isGo {
				return nil, fmt.Errorf("both generators of the matrix give %q, with different values", key)
			}
			sets = append(sets, overlay(second, first, e.isGo))
		}
		if len(sets) > mostApplications {
			return nil, errTooMany
		}
	}
	return sets, nil
}

func conflict(a, b object) string {
	for _, key := range slices.Sorted(maps.Keys(a)) {
		if other, isShared := b[key]; isShared && fmt.Sprint(other) != fmt.Sprint(a[key]) {
			return key
		}
	}
	return ""
}

func (e *expansion) merge(settings, outer object) (sets []object, err error) {
	entries, keys := children(settings), decode[[]string](settings["mergeKeys"])
	if len(entries) < 2 || len(keys) == 0 {
		return nil, errors.New("a merge takes two or more generators, and mergeKeys")
	}
	positions := map[string]int{}
	for i, entry := range entries {
		found, err := e.generate(entry, outer)
		if err != nil {
			return nil, below(err, "generators", strconv.Itoa(i))
		}
		e.IsAssumed = e.IsAssumed || i > 0 && entry["clusters"] != nil
		isSeen := map[string]bool{}
		for _, set := range found {
			var values []any
			for _, key := range keys {
				values = append(values, set[key])
			}
			id := fmt.Sprintf("%#v", values)
			switch position, isKnown := positions[id]; {
			case isSeen[id]:
				err := errors.New("two sets of one generator have the same values for the mergeKeys")
				return nil, below(err, "generators", strconv.Itoa(i))
			case i == 0:
				positions[id] = len(sets)
				sets = append(sets, set)
			case isKnown:
				sets[position] = overlay(sets[position], set, false)
			}
			isSeen[id] = true
		}
	}
	return sets, nil
}
