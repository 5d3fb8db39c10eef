package check

import (
	"fmt"

	"yamlsplit/internal/pipeline"
	"yamlsplit/internal/problem"
)

// duplicates finds the objects that share a key.
type duplicates struct {
	keys     pipeline.Register
	findings []*problem.Problem
}

func newDuplicates() gatherer { return new(duplicates) }

func (d *duplicates) gather(s *subject) fact {
	if !s.IsKubernetes() || !s.IsNamed() || s.Generated {
		return nil
	}
	digest := s.Root.Digest()
	at := spotOf(firstKey(s.Root))
	return func(e entry) {
		earlier := d.keys.Add(e.key, e.place, digest)
		if earlier == nil {
			return
		}
		p := at.problem(fmt.Sprintf("%s is also at %s, with different content", e.key, earlier.Place),
			"delete or rename one of the two: the later would replace the earlier")
		if earlier.Identical {
			p.Severity = problem.Warning
			p.Message = fmt.Sprintf("%s is also at %s, with the same content", e.key, earlier.Place)
			p.Hint = "delete one of the two"
		}
		p.Key = e.key
		d.findings = append(d.findings, p)
	}
}

func (d *duplicates) judge() []*problem.Problem { return d.findings }
