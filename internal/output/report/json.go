package report

import (
	"bufio"
	"encoding/json"
	"io"

	"yamlsplit/internal/document"
	"yamlsplit/internal/emit"
)

// json writes each finding as an object on a line. What is to be listed follows, in objects that have no "rule".
func (r *Report) json(w io.Writer) error {
	out := bufio.NewWriter(w)
	for _, p := range r.findings {
		var line emit.Record
		line.String("file", p.File)
		line.Number("line", p.Line)
		line.Number("column", p.Column)
		line.String("severity", string(p.Severity))
		line.String("rule", p.Rule)
		line.String("message", p.Message)
		line.String("key", p.Key)
		line.String("source", p.Source)
		line.String("build", p.Build)
		line.String("hint", p.Hint)
		out.Write(line.Line())
	}
	for _, d := range r.Deployments {
		text, _ := json.Marshal(d) // it has only strings
		out.Write(emit.JSON(nil, document.ParseText(text, document.Options{}).Root))
		out.WriteString("\n")
	}
	for _, item := range r.listed() {
		var line emit.Record
		line.String("not_checked", string(item.Reason))
		line.String("what", item.What)
		line.String("detail", item.Detail)
		line.Number("count", item.Count)
		out.Write(line.Line())
	}
	return out.Flush()
}
