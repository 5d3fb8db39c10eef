package report

import (
	"bufio"
	"fmt"
	"io"
	"path/filepath"
	"strings"

	"yamlsplit/internal/problem"
)

// GitHub writes findings as workflow commands, which GitHub Actions shows as annotations.
func GitHub(w io.Writer, findings []*problem.Problem) error {
	data := strings.NewReplacer("%", "%25", "\n", "%0A")
	property := strings.NewReplacer("%", "%25", "\n", "%0A", "\r", "%0D", ":", "%3A", ",", "%2C")
	out := bufio.NewWriter(w)
	for _, p := range findings {
		file := problem.Printable(property.Replace(filepath.ToSlash(filepath.Clean(p.File))))
		fmt.Fprintf(out, "::%s file=%s,line=%d,col=%d,title=%s::%s\n", p.Severity, file, p.Line, p.Column, p.Rule, data.Replace(fullMessage(p)))
	}
	return out.Flush()
}

// fullMessage joins all that a format with one text field should say.
func fullMessage(p *problem.Problem) string {
	message := problem.Printable(p.Message)
	for _, detail := range [][2]string{{"object", p.Key}, {"template", p.Source}, {"hint", p.Hint}} {
		if detail[1] != "" {
			message += "\n" + detail[0] + ": " + problem.Printable(detail[1])
		}
	}
	return message
}
