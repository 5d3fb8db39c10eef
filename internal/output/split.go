package output

import (
	"bytes"
	"io"

	"yamlsplit/internal/kube"
	"yamlsplit/internal/naming"
	"yamlsplit/internal/pipeline"
	"yamlsplit/internal/problem"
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
		NeedsInput: true, Unique: true, NeedsJSON: s.JSON,
		Work: func(dst []byte, o *kube.Object) (_ []byte, p part, err error) {
			if s.Template != nil {
				var fault *problem.Problem
				if p.path, fault = s.Template.Path(o); fault != nil {
					return nil, p, fault
				}
			}
			if p.secret = forFolder && o.HoldsSecret(); forFolder && o.Generated {
				p.fingerprint = naming.Fingerprint(o)
			}
			if s.JSON {
				dst, err = appendPretty(dst, o.Root, "")
				return append(dst, '\n'), p, err
			}
			if p.hasMarker, p.view = o.HasMarker(), o.YAMLView(); p.view == nil {
				dst = o.AppendYAML(dst)
			}
			return dst, p, nil
		},
	}
}

// takeText returns the item's text, and lets go of the input that it may lie in.
func takeText(item *pipeline.Item[part]) (text []byte) {
	if text, item.Value.view = item.Value.view, nil; text == nil {
		return item.Text
	}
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
	out, stage, end := newWriter(w), s.stage(false), ""
	stage.Flush = out.Flush
	stage.Emit = func(item *pipeline.Item[part]) error {
		if end != "" {
			out.WriteString(s.separator(end, item.Value))
		}
		text := takeText(item)
		if end = lineEnd(text); s.Labels && !s.JSON && item.Value.path != "" {
			out.WriteString("# File: " + item.Value.path + "\n")
		}
		_, err := out.Write(text)
		return err
	}
	return pipeline.Run(in, stage)
}
