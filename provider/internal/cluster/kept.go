package cluster

import (
	"context"
	"encoding/base64"
	"slices"
	"strings"
)

// shortestDistinctValue is the length below which a value outside a Secret may match a kept one by chance.
const shortestDistinctValue = 8

// KeptValue is a value that Object.Kept names.
type KeptValue struct {
	// InInput is the input's value, and ToKeep the one that takes its place. Both are decoded.
	InInput, ToKeep string
}

// KeptValues returns the values that the Secret keeps. One that the other copy lacks stays as it is.
func (o *Object) KeptValues(other map[string]any) (values []KeptValue) {
	for _, name := range o.Kept {
		value := KeptValue{InInput: decodeBase64(Child(o.Content()["data"], name))}
		value.ToKeep = value.InInput
		if kept := Child(other["data"], name); kept != nil {
			value.ToKeep = decodeBase64(kept)
		}
		values = append(values, value)
	}
	return values
}

// KeepValues gives each Secret the kept values of its other copy, by key, and puts them wherever else the
// objects have the input's values.
func KeepValues(objects []*Object, copies map[string]map[string]any) {
	var values []KeptValue
	for _, o := range objects {
		values = append(values, o.KeptValues(copies[o.Key])...)
	}
	values = slices.DeleteFunc(values, func(v KeptValue) bool { return v.InInput == v.ToKeep })
	if len(values) == 0 {
		return
	}
	for _, o := range objects {
		content := o.Content()
		for _, found := range o.FindKept(values) {
			found.Path.Set(content, found.Text)
		}
		o.Manifest = ToJSON(content)
		o.keepValuesOf(copies[o.Key])
	}
}

// keepLiveValues is KeepValues with the cluster's copies.
func (c *Client) keepLiveValues(ctx context.Context, objects []*Object) error {
	copies := map[string]map[string]any{}
	for _, o := range filter(objects, func(o *Object) bool { return len(o.Kept) > 0 }) {
		_, live, err := c.find(ctx, o.Ref)
		if err != nil {
			return failure(o, "cannot be read", err)
		} else if live != nil {
			copies[o.Key] = live.Object
		}
	}
	KeepValues(objects, copies)
	return nil
}

// keepValuesOf takes the values that Kept names from another copy of the Secret, if it has them.
func (o *Object) keepValuesOf(other map[string]any) {
	if len(o.Kept) == 0 {
		return
	}
	content := o.Content()
	for _, name := range o.Kept {
		if value := Child(other["data"], name); value != nil {
			setChild(content["data"], name, value)
		}
	}
	o.Manifest = ToJSON(content)
}

// KeptField is a string that has a kept value in it.
type KeptField struct {
	Path Path
	// Text has the value to keep in place of the input's.
	Text string
}

// FindKept returns the strings of the manifest that have one of the input's values, plain or in base64.
// It passes over what names an object or an image, and over the values that the object itself keeps.
func (o *Object) FindKept(values []KeptValue) (fields []KeptField) {
	var visit func(value any, path Path)
	visit = func(value any, path Path) {
		for _, step := range Steps(value) {
			isKeptItself := slices.Equal(path, Path{"data"}) && slices.Contains(o.Kept, step)
			if !isKeptItself && !slices.Contains(namingFields, step) {
				visit(Child(value, step), append(path, step))
			}
		}
		if text, isText := value.(string); isText {
			if text, found := replaceKept(text, values, o.is("Secret") && path[0] == "data"); found {
				fields = append(fields, KeptField{slices.Clone(path), text})
			}
		}
	}
	if len(values) > 0 {
		visit(o.Content(), nil)
	}
	return fields
}

var namingFields = []string{"apiVersion", "kind", "name", "namespace", "labels", "selector", "image"}

func replaceKept(text string, values []KeptValue, isSecretData bool) (_ string, found bool) {
	var pairs []string
	for _, v := range values {
		if isSecretData && v.InInput != "" && text == encodeBase64(v.InInput) {
			return encodeBase64(v.ToKeep), true
		}
		if len(v.InInput) >= shortestDistinctValue {
			pairs = append(pairs, v.InInput, v.ToKeep, encodeBase64(v.InInput), encodeBase64(v.ToKeep))
		}
	}
	if replaced, found := replaceAll(text, pairs); found {
		return replaced, true
	}
	replaced, found := replaceAll(decodeBase64(text), pairs)
	return encodeBase64(replaced), found
}

// replaceAll takes pairs of old and new text.
func replaceAll(text string, pairs []string) (_ string, found bool) {
	for pair := range slices.Chunk(pairs, 2) {
		if strings.Contains(text, pair[0]) {
			return strings.NewReplacer(pairs...).Replace(text), true
		}
	}
	return text, false
}

func encodeBase64(text string) string { return base64.StdEncoding.EncodeToString([]byte(text)) }

// decodeBase64 is empty if the value is not base64.
func decodeBase64(value any) string {
	text, _ := value.(string)
	decoded, err := base64.StdEncoding.DecodeString(text)
	if err != nil {
		return ""
	}
	return string(decoded)
}
