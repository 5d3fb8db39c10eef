package report

import (
	"bufio"
	"io"

	"yamlsplit/internal/emit"
	"yamlsplit/internal/problem"
)

// JSON writes each finding as an object on a line.
func JSON(w io.Writer, findings []*problem.Problem) error {
	out := bufio.NewWriter(w)
	for _, p := range findings {
		var r emit.Record
		r.String("file", p.File)
		r.Number("line", p.Line)
		r.Number("column", p.Column)
		r.String("severity", string(p.Severity))
		r.String("rule", p.Rule)
		r.String("message", p.Message)
		r.String("key", p.Key)
		r.String("source", p.Source)
		r.String("build", p.Build)
		r.String("hint", p.Hint)
		out.Write(r.Line())
	}
	return out.Flush()
}
