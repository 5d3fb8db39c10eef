// Package output owns what to-json, keys and split write. Each format is a
// function that runs the pipeline with a stage of its own.
package output

import (
	"bufio"
	"bytes"
	"io"
	"slices"
	"strings"

	"yamlsplit/internal/emit"
	"yamlsplit/internal/kube"
	"yamlsplit/internal/pipeline"
)

// none is the Value of a stage that needs only an item's text.
type none = struct{}

// newWriter buffers w. A bufio.Writer keeps its first error, so a run of writes needs one check.
func newWriter(w io.Writer) *bufio.Writer { return bufio.NewWriterSize(w, 128<<10) }

// jsonStage gives Emit compact JSON. Indenting is left to it, so that no worker holds indented text.
func jsonStage(out *bufio.Writer) *pipeline.Stage[none] {
	return &pipeline.Stage[none]{
		NeedsJSON: true,
		Flush:     out.Flush,
		Work: func(dst []byte, o *kube.Object) ([]byte, none, error) {
			return emit.JSON(dst, o.Root), none{}, nil
		},
	}
}

// writeJSON writes compact JSON as it is or, if pretty, indented behind a margin.
func writeJSON(out *bufio.Writer, compact []byte, pretty bool, margin string) error {
	if pretty {
		return emit.Indent(out, compact, margin)
	}
	_, err := out.Write(compact)
	return err
}

// NDJSON writes each document as it arrives, one to a line unless pretty.
func NDJSON(w io.Writer, in *pipeline.Options, pretty bool) error {
	out := newWriter(w)
	stage := jsonStage(out)
	stage.IgnoresKeys = true
	stage.Emit = func(item *pipeline.Item[none]) error {
		if err := writeJSON(out, item.Text, pretty, ""); err != nil {
			return err
		}
		return out.WriteByte('\n')
	}
	return pipeline.Run(in, stage)
}

// Array writes one JSON array.
func Array(w io.Writer, in *pipeline.Options, pretty bool) error {
	if pretty {
		return container{open: "[", margin: "  ", close: "]"}.write(w, in)
	}
	return container{open: "[", close: "]"}.write(w, in)
}

// List writes a Kubernetes List, which kubectl takes where it refuses an array.
func List(w io.Writer, in *pipeline.Options, pretty bool) error {
	c := container{open: `{"apiVersion":"v1","kind":"List","items":[`, close: "]}"}
	switch sorted := in.Editor.SortsKeys(); {
	case pretty && sorted:
		c = container{open: "{\n  \"apiVersion\": \"v1\",\n  \"items\": [", close: "],\n  \"kind\": \"List\"\n}"}
	case pretty:
		c = container{open: "{\n  \"apiVersion\": \"v1\",\n  \"kind\": \"List\",\n  \"items\": [", close: "]\n}"}
	case sorted:
		c = container{open: `{"apiVersion":"v1","items":[`, close: `],"kind":"List"}`}
	}
	if pretty {
		c.margin = "    "
	}
	c.skipsNullItems = true
	return c.write(w, in)
}

// Map writes one JSON object from key to document.
func Map(w io.Writer, in *pipeline.Options, pretty bool) error {
	if pretty {
		return container{open: "{", margin: "  ", close: "}", keyed: true}.write(w, in)
	}
	return container{open: "{", close: "}", keyed: true}.write(w, in)
}

// container is one JSON value around all the documents. It is closed only
// after a successful run, so that a failed one cannot be taken for complete.
type container struct {
	open, close    string
	margin         string // the documents' indentation; empty for compact JSON
	keyed          bool
	skipsNullItems bool // kubectl needs an object in each item of a List
}

func (c container) write(w io.Writer, in *pipeline.Options) error {
	out, pretty := newWriter(w), c.margin != ""
	before, newline, colon := c.open, "", ":"
	if pretty {
		newline, colon = "\n"+c.margin, ": "
	}
	stage := jsonStage(out)
	stage.Unique = c.keyed
	stage.NeedsInput = c.keyed
	stage.IgnoresKeys = !c.keyed
	stage.Emit = func(item *pipeline.Item[none]) error {
		if c.skipsNullItems && item.IsNullItem {
			return nil
		}
		out.WriteString(before + newline)
		before = ","
		if c.keyed {
			out.Write(append(emit.String(out.AvailableBuffer(), []byte(item.Key)), colon...))
		}
		return writeJSON(out, item.Text, pretty, c.margin)
	}
	run := pipeline.Run[none]
	if c.keyed && in.Editor.SortsKeys() {
		run = runInKeyOrder
	}
	if err := run(in, stage); err != nil {
		return err
	}
	if before == c.open {
		out.WriteString(c.open)
	} else if pretty {
		out.WriteString(newline[:len(newline)-len("  ")])
	}
	out.WriteString(c.close + "\n")
	return out.Flush()
}

// runInKeyOrder is pipeline.Run, but holds the items until the input has ended, and emits them sorted.
func runInKeyOrder(in *pipeline.Options, stage *pipeline.Stage[none]) error {
	var items []*pipeline.Item[none]
	holding := *stage
	holding.KeepsAll = true
	holding.Emit = func(item *pipeline.Item[none]) error {
		items = append(items, &pipeline.Item[none]{Key: item.Key, Text: bytes.Clone(item.Text)})
		return nil
	}
	if err := pipeline.Run(in, &holding); err != nil {
		return err
	}
	slices.SortFunc(items, func(a, b *pipeline.Item[none]) int { return strings.Compare(a.Key, b.Key) })
	for _, item := range items {
		if err := stage.Emit(item); err != nil {
			return err
		}
	}
	return nil
}
