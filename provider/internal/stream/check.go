package stream

import (
	"encoding/base64"
	"fmt"
	"slices"

	"yamlsplit/internal/problem"
	"yamlsplit/internal/schema/lifecycle"
	"yamlsplit/internal/terraform"
	"yamlsplit/terraform-provider-yamlsplit/internal/cluster"
)

// Check runs check's rules for a release, which is 0 if it is not known.
func (s *Stream) Check(release lifecycle.Release, disabled []string) ([]*problem.Problem, error) {
	findings, err := terraform.Options{Release: release, Disabled: disabled}.Check(s.options)
	// What an unknown value may mend can wait. Terraform plans again during the apply, when every value is known.
	findings = slices.DeleteFunc(findings, func(p *problem.Problem) bool {
		if p.Rule == "unknown-field" || p.Rule == "secret-whitespace" {
			return s.filler.unknownLines[lineOf(p.Place)]
		}
		return s.Unknown[p.Key] || s.filler.unknownLines[lineOf(p.Place)]
	})
	s.redactAll(findings)
	return findings, err
}

func (s *Stream) redactAll(problems []*problem.Problem) {
	for _, p := range problems {
		s.Redactor().RedactProblem(p)
	}
}

// Redactor hides all that the stream may not show. A value that is not in sensitive_values may be sensitive too.
func (s *Stream) Redactor() *terraform.Redactor {
	if s.redactor != nil {
		return s.redactor
	}
	s.redactor = &terraform.Redactor{}
	for _, value := range s.Values {
		s.redactor.Hide(value.Text)
	}
	for _, o := range s.Objects {
		for _, secret := range secretsIn(o.Content()) {
			s.hideValuesOf(secret)
		}
	}
	if !s.ShowContent {
		s.redactor.HideInput(s.options)
	}
	return s.redactor
}

func (s *Stream) hideValuesOf(secret map[string]any) {
	for _, name := range cluster.Steps(secret["stringData"]) {
		s.redactor.Hide(fmt.Sprint(cluster.Child(secret["stringData"], name)))
	}
	for _, name := range cluster.Steps(secret["data"]) {
		text := fmt.Sprint(cluster.Child(secret["data"], name))
		if decoded, err := base64.StdEncoding.DecodeString(text); err == nil {
			text = string(decoded)
		}
		s.redactor.Hide(text)
	}
}
