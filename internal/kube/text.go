package kube

import "yamlsplit/internal/emit"

// keptText is an object as a file of its own, before any edit.
type keptText struct {
	text      []byte
	hasMarker bool
}

// KeepText has AppendYAML change only the lines that later edits concern, and lets a clone of the object be
// written once its document's tree is gone. JSON has no lines to keep.
func (o *Object) KeepText() {
	if o.Document().JSON && o.Root.Len() > 0 {
		return
	}
	text := o.YAMLView()
	if text == nil {
		text = o.AppendYAML(nil)
	}
	o.kept = keptText{text, o.HasMarker()}
}

// AppendYAML appends the object as a YAML file of its own, with as much of its
// text unchanged as can be.
func (o *Object) AppendYAML(dst []byte) []byte {
	doc := o.Document()
	switch {
	case o.kept.text != nil && o.Edited:
		return emit.Edited(dst, o.kept.text, o.Root)
	case o.kept.text != nil:
		return append(dst, o.kept.text...)
	case o.isVerbatim():
		return emit.Source(dst, doc)
	}
	if o.From == 0 {
		dst = emit.Comments(dst, doc)
	}
	if o.InList && !o.Edited {
		return emit.Item(dst, o.Root)
	}
	return emit.YAML(dst, o.Root)
}

// YAMLView returns AppendYAML's text if that takes no copy, and otherwise nil. It stays valid.
func (o *Object) YAMLView() []byte {
	switch {
	case o.Edited:
		return nil
	case o.kept.text != nil:
		return o.kept.text
	case o.isVerbatim():
		return emit.SourceView(o.Document())
	}
	return nil
}

// HasMarker reports whether AppendYAML's text holds a "---" of its own.
func (o *Object) HasMarker() bool {
	if o.kept.text != nil {
		return o.kept.hasMarker
	}
	return o.isVerbatim() && emit.KeepsMarker(o.Document())
}

func (o *Object) isVerbatim() bool {
	return !o.InList && !o.Edited && (!o.Document().JSON || o.Root.Len() == 0)
}
