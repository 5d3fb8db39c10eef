package check

import (
	"fmt"

	"yamlsplit/internal/document"
	"yamlsplit/internal/problem"
)

func duplicateEnv(s *subject) {
	for _, v := range s.Collections {
		if v.Name != "[]core.v1.EnvVar" || v.Len() < 2 {
			continue
		}
		seen := map[string]document.Node{}
		for variable := range v.Items() {
			name := variable.Get("name")
			if name.IsNull() {
				continue
			}
			if earlier, twice := seen[name.Text()]; twice {
				s.warn(name.Problem(fmt.Sprintf("the variable %s is also set on line %d", problem.Quote(name.Text()), earlier.Place().Line),
					"delete one of the two: the later wins, and server-side apply refuses the repeat"))
			} else {
				seen[name.Text()] = name
			}
		}
	}
}
