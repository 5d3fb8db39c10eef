package stream

import (
	"encoding/base64"
	"fmt"
	"regexp"
	"slices"
	"sync"

	"yamlsplit/internal/problem"
	"yamlsplit/internal/schema/lifecycle"
	"yamlsplit/internal/terraform"
	"yamlsplit/terraform-provider-yamlsplit/internal/cluster"
)

// Check runs check's rules for a release, which is 0 if it is not known.
func (s *Stream) Check(release lifecycle.Release, disabled []string) ([]*problem.Problem, error) {
	findings, err := terraform.Options{Release: release, Disabled: disabled}.Check(s.options)
	isUnknown := map[string]bool{}
	for _, o := range s.Objects {
		isUnknown[o.Key] = o.IsUnknown
	}
	// What an unknown value may fix can wait. Terraform plans again during the apply, when every value is known.
	findings = slices.DeleteFunc(findings, func(p *problem.Problem) bool {
		if p.Rule == "unknown-field" || p.Rule == "secret-whitespace" {
			return s.filler.unknownLines[lineOf(p.Place)]
		}
		return isUnknown[p.Key] || s.filler.unknownLines[lineOf(p.Place)]
	})
	redactor := sync.OnceValue(s.Redactor)
	for _, p := range findings {
		redactor().RedactProblem(p)
	}
	return findings, err
}

// redactWarnings leaves the message about a hook readable. It holds only a key and the names of Helm's events.
func (s *Stream) redactWarnings() {
	redactor := sync.OnceValue(s.Redactor)
	for _, p := range s.Warnings {
		message := p.Message
		redactor().RedactProblem(p)
		if leftOutHook.MatchString(message) {
			p.Message = message
		}
	}
}

var leftOutHook = regexp.MustCompile(`^left out \S+, a Helm hook that runs only on "` +
	`(?i:(?:pre|post)-(?:delete|rollback)|test(?:-success|-failure)?|[, ])+"$`)

// Redactor hides all that the stream may not show, as its objects are now: the cluster may have given them kept
// values. A value that is not in sensitive_values may be sensitive too.
func (s *Stream) Redactor() *terraform.Redactor {
	redactor := &terraform.Redactor{}
	for _, value := range s.Values {
		redactor.Hide(value.Text)
	}
	for _, value := range s.keptValues {
		redactor.Hide(value.InInput)
	}
	for _, o := range s.Objects {
		for _, secret := range secretsIn(o.Content()) {
			hideValuesOf(secret, redactor)
		}
	}
	if !s.ShowContent {
		redactor.HideInput(s.options)
	}
	return redactor
}

func hideValuesOf(secret map[string]any, redactor *terraform.Redactor) {
	for _, name := range cluster.Steps(secret["stringData"]) {
		redactor.Hide(fmt.Sprint(cluster.Child(secret["stringData"], name)))
	}
	for _, name := range cluster.Steps(secret["data"]) {
		text := fmt.Sprint(cluster.Child(secret["data"], name))
		if decoded, err := base64.StdEncoding.DecodeString(text); err == nil {
			text = string(decoded)
		}
		redactor.Hide(text)
	}
}
