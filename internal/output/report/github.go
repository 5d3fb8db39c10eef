package report

import (
	"bufio"
	"fmt"
	"io"
	"strings"

	"yamlsplit/internal/problem"
)

// gitHub writes workflow commands, which GitHub Actions shows as annotations. One notice says what was not checked.
func (r *Report) gitHub(w io.Writer) error {
	data := strings.NewReplacer("%", "%25", "\n", "%0A")
	property := strings.NewReplacer("%", "%25", "\n", "%0A", "\r", "%0D", ":", "%3A", ",", "%2C")
	out := bufio.NewWriter(w)
	for _, p := range r.findings {
		place := p.Place
		place.File = slashPath(p.File)
		// GitHub shows only ten annotations of a step, and logs only the message of each.
		message := fmt.Sprintf("%s: %s", problem.Printable(place.String()), fullMessage(p))
		fmt.Fprintf(out, "::%s file=%s,line=%d,col=%d,title=%s::%s\n",
			p.Severity, problem.Printable(property.Replace(place.File)), p.Line, p.Column,
			p.Rule, data.Replace(message))
	}
	if lines := r.uncheckedLines(); len(lines) > 0 {
		for i, line := range lines {
			lines[i] = problem.Printable(line)
		}
		fmt.Fprintf(out, "::notice title=not checked::%s\n", data.Replace(strings.Join(lines, "\n")))
	}
	return out.Flush()
}
