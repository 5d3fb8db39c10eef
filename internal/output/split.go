package output

import (
	"bytes"
	"io"
	"path"

	"yamlsplit/internal/emit"
	"yamlsplit/internal/kube"
	"yamlsplit/internal/naming"
	"yamlsplit/internal/pipeline"
)

// Split writes documents as text of their own: to a stream, or to a folder.
type Split struct {
	JSON     bool
	Template *naming.PathTemplate // nil for the default names
	// Labels puts a "# File:" comment above each document of a stream, if there is a Template.
	Labels bool

	// These concern folders only.
	LeadingMarker, Number, Kustomization bool
}

// part is what is known about a document's text.
type part struct {
	path        string // from the template
	fingerprint string // if the name is generated
	view        []byte // the text, if it was not appended
	hasMarker   bool
	secret      bool
}

func (s Split) stage(forFolder bool) *pipeline.Stage[part] {
	return &pipeline.Stage[part]{
		NeedsInput: true, Unique: true, HooksShareKeys: true, KeepsFolders: true, NeedsJSON: s.JSON, NeedsYAML: !s.JSON,
		NeedsNumber: s.Template.NeedsNumber(),
		Work:        func(dst []byte, o *kube.Object) ([]byte, part, error) { return s.work(dst, o, forFolder) },
	}
}

func (s Split) work(dst []byte, o *kube.Object, forFolder bool) ([]byte, part, error) {
	p := part{secret: forFolder && o.HoldsSecret()}
	if forFolder && o.Generated {
		p.fingerprint = naming.Fingerprint(o)
	}
	if o.Edited && isSigned(o) {
		return nil, p, o.Root.Problem("SOPS encrypted this object, and would not decrypt it once it is edited",
			"decrypt it first, or leave it out with the selection flags")
	}
	if s.Template != nil && !o.Root.IsNull() {
		path, prob := s.Template.Path(o)
		if prob != nil {
			return nil, p, prob
		}
		p.path = path
	}
	out := s.appendText(dst, o, &p)
	if forFolder && s.Kustomization && o.IsKubernetes() {
		if prob := s.checkForKustomize(o, p.text(out[len(dst):])); prob != nil {
			return nil, p, prob
		}
	}
	return out, p, nil
}

// isSigned reports whether the object has a checksum by SOPS over its plain values too.
func isSigned(o *kube.Object) bool {
	sops := o.Root.Get("sops")
	return !sops.Get("mac").IsNull() && !sops.Get("mac_only_encrypted").Is("true")
}

// appendText appends the object's text, unless p can have a view of it.
func (s Split) appendText(dst []byte, o *kube.Object, p *part) []byte {
	if s.JSON {
		return append(emit.Pretty(dst, o.Root), '\n')
	}
	p.hasMarker = o.HasMarker()
	p.view = o.YAMLView()
	if p.view != nil {
		return dst
	}
	return o.AppendYAML(dst)
}

func (p *part) text(appended []byte) []byte {
	if p.view != nil {
		return p.view
	}
	return appended
}

// takeText returns the item's text, and lets go of the input that it may lie in.
func takeText(item *pipeline.Item[part]) []byte {
	text := item.Value.text(item.Text)
	item.Value.view = nil
	return text
}

// lineEnd returns the line break that ends text.
func lineEnd(text []byte) string {
	for _, end := range []string{"\r\n", "\r"} {
		if bytes.HasSuffix(text, []byte(end)) {
			return end
		}
	}
	return "\n"
}

// separator returns what goes between a document that ends in this line break and the next.
func (s Split) separator(end string, next part) string {
	marker := "---"
	if next.hasMarker {
		marker = "..."
	}
	switch {
	case s.JSON:
		return ""
	case end == "\r": // kubectl sees a marker only after a line feed
		return "\n" + marker + "\n"
	}
	return marker + end
}

// Stream writes the documents as one stream, each as it arrives.
func (s Split) Stream(w io.Writer, in *pipeline.Options) error {
	out := newWriter(w)
	end := "" // of the last document
	stage := s.stage(false)
	stage.Flush = out.Flush
	stage.Emit = func(item *pipeline.Item[part]) error {
		if end != "" {
			out.WriteString(s.separator(end, item.Value))
		}
		text := takeText(item)
		end = lineEnd(text)
		if s.Labels && !s.JSON && item.Value.path != "" {
			out.WriteString("# File: " + path.Join(item.Folder, item.Value.path) + "\n")
		}
		_, err := out.Write(text)
		return err
	}
	return pipeline.Run(in, stage)
}
