package output

import (
	"fmt"
	"io"
	"strings"

	"yamlsplit/internal/emit"
	"yamlsplit/internal/kube"
	"yamlsplit/internal/output/report"
	"yamlsplit/internal/pipeline"
	"yamlsplit/internal/problem"
)

// Keys writes each document's key on a line.
func Keys(w io.Writer, in *pipeline.Options) error {
	out := newWriter(w)
	return pipeline.Run(in, &pipeline.Stage[none]{
		Flush: out.Flush,
		Work:  func(dst []byte, _ *kube.Object) ([]byte, none, error) { return dst, none{}, nil },
		Emit: func(item *pipeline.Item[none]) error {
			out.WriteString(problem.Printable(item.Key))
			return out.WriteByte('\n')
		},
	})
}

// TopLevelKeys writes the keys of each document that is a mapping: one to a
// line or, as JSON, one array for each document.
func TopLevelKeys(w io.Writer, in *pipeline.Options, asJSON bool) error {
	out := newWriter(w)
	return pipeline.Run(in, &pipeline.Stage[none]{
		Flush: out.Flush,
		Work: func(dst []byte, o *kube.Object) ([]byte, none, error) {
			var quoted []string
			for key := range o.Root.Pairs() {
				if asJSON {
					quoted = append(quoted, string(emit.JSON(nil, key)))
				} else {
					dst = append(append(dst, problem.Printable(key.Text())...), '\n')
				}
			}
			if asJSON {
				dst = append(dst, "["+strings.Join(quoted, ",")+"]\n"...)
			}
			return dst, none{}, nil
		},
		Emit: func(item *pipeline.Item[none]) error {
			_, err := out.Write(item.Text)
			return err
		},
	})
}

// measure gives the object's size as compact JSON, which is what the server's limits count.
func measure(dst []byte, o *kube.Object) ([]byte, int, error) {
	grown := emit.JSON(dst, o.Root)
	return grown[:len(dst)], len(grown) - len(dst), nil
}

// KeysJSON writes each document's key, identity, place and size as an object on a line.
func KeysJSON(w io.Writer, in *pipeline.Options) error {
	out := newWriter(w)
	return pipeline.Run(in, &pipeline.Stage[int]{
		Flush: out.Flush,
		Work:  measure,
		Emit: func(item *pipeline.Item[int]) error {
			var line emit.Record
			line.String("key", item.Key)
			line.String("apiVersion", item.APIVersion)
			line.String("kind", item.Kind)
			line.String("namespace", item.Namespace)
			line.String("name", item.Name)
			place := in.SourceOf(item.Place)
			line.String("file", place.File)
			line.Number("line", place.Line)
			line.String("deployment", item.Folder)
			line.Number("size", item.Value)
			_, err := out.Write(line.Line())
			return err
		},
	})
}

// KeysTable writes keys with their details. If the table is wider than the
// screen, each key gets a line of its own. A screen of 0 columns has no limit.
func KeysTable(w io.Writer, in *pipeline.Options, screen int) error {
	rows := [][4]string{{"KEY", "API VERSION", "SIZE", "PLACE"}}
	err := pipeline.Run(in, &pipeline.Stage[int]{
		Work: measure,
		Emit: func(item *pipeline.Item[int]) error {
			source := in.SourceOf(item.Place)
			place := fmt.Sprintf("%s:%d", source.File, source.Line)
			row := [4]string{item.Key, item.APIVersion, problem.Size(item.Value), place}
			if item.APIVersion == "" {
				row[1] = "-"
			}
			for i := range row {
				row[i] = problem.Printable(row[i])
			}
			rows = append(rows, row)
			return nil
		},
	})
	if err != nil {
		return err
	}

	const gap, widestPadding = 2, 120 // one freak of a key must not pad every row
	var widths [4]int
	for _, row := range rows {
		for i, cell := range row {
			widths[i] = max(widths[i], min(report.Width(cell), widestPadding)+gap)
		}
	}
	stacked := screen > 0 && widths[0]+widths[1]+widths[2]+widths[3]-gap > screen
	out := newWriter(w)
	for _, row := range rows {
		if stacked {
			out.WriteString(row[0] + "\n    " + strings.Join(row[1:], "  ") + "\n")
			continue
		}
		for i, cell := range row[:3] {
			out.WriteString(cell + strings.Repeat(" ", max(gap, widths[i]-report.Width(cell))))
		}
		out.WriteString(row[3] + "\n")
	}
	return out.Flush()
}
