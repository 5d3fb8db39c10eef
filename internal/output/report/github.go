package report

import (
	"bufio"
	"fmt"
	"io"
	"strings"

	"yamlsplit/internal/problem"
)

// GitHub writes findings as workflow commands, which GitHub Actions shows as annotations.
func GitHub(w io.Writer, findings []*problem.Problem) error {
	data := strings.NewReplacer("%", "%25", "\n", "%0A")
	property := strings.NewReplacer("%", "%25", "\n", "%0A", "\r", "%0D", ":", "%3A", ",", "%2C")
	out := bufio.NewWriter(w)
	for _, p := range findings {
		place := p.Place
		place.File = slashPath(p.File)
		// GitHub shows only ten annotations of a step, and logs only the message of each.
		message := fmt.Sprintf("%s: %s", problem.Printable(place.String()), fullMessage(p))
		fmt.Fprintf(out, "::%s file=%s,line=%d,col=%d,title=%s::%s\n",
			p.Severity, problem.Printable(property.Replace(place.File)), p.Line, p.Column,
			p.Rule, data.Replace(message))
	}
	return out.Flush()
}
