package output

import (
	"io"

	"yamlsplit/internal/emit"
	"yamlsplit/internal/pipeline"
	"yamlsplit/internal/problem"
	"yamlsplit/internal/terraform"
)

// Terraform writes what the Terraform module and the external data source read.
type Terraform struct {
	terraform.Options
	// Say receives advice for the user.
	Say func(string)
	// Report receives check's findings, if there are any. An error from it ends the run with nothing written.
	Report func([]*problem.Problem) error

	// isSensitive is set for text from Terraform, any part of which may be a sensitive value.
	isSensitive bool
}

// convertAndCheck runs a conversion, and then check's rules over the same text.
func convertAndCheck[T any](t Terraform, in *pipeline.Options, convert func(*pipeline.Options) (T, error)) (T, error) {
	var result T
	var err error
	in.Sources, err = terraform.InMemory(in.Sources)
	if err != nil {
		return result, err
	}
	result, err = convert(in)
	if err != nil {
		return result, err
	}
	findings, err := t.Check(in)
	if err != nil || len(findings) == 0 {
		return result, err
	}
	if t.isSensitive {
		var redactor terraform.Redactor
		redactor.HideInput(in)
		for _, p := range findings {
			redactor.RedactProblem(p)
		}
	}
	return result, t.Report(findings)
}

type group struct {
	name    string
	entries []*terraform.Entry
}

func (t Terraform) groups(in *pipeline.Options) ([]group, error) {
	g, err := convertAndCheck(t, in, t.Groups)
	if n := len(g.Custom); n > 0 && err == nil {
		t.Say("the input has CRDs and " + problem.Count(n, "custom resource") +
			", so the kubernetes_manifest module takes two steps (the yamlsplit provider takes one):")
		t.Say("  terraform apply -target=module.NAME.kubernetes_manifest.first")
		t.Say("  terraform apply")
	}
	return []group{{"first", g.First}, {"secrets", g.Secrets}, {"main", g.Main}, {"custom", g.Custom}}, err
}

// Write writes the four groups. They are always indented and sorted by key, so that they diff well.
func (t Terraform) Write(w io.Writer, in *pipeline.Options) error {
	groups, err := t.groups(in)
	if err != nil {
		return err
	}
	compact := []byte("{")
	for _, g := range groups {
		compact = appendEntries(appendKey(compact, g.name), g.entries)
	}
	out := newWriter(w)
	if err := emit.Indent(out, append(compact, "}\n"...), ""); err != nil {
		return err
	}
	return out.Flush()
}

func appendEntries(dst []byte, entries []*terraform.Entry) []byte {
	dst = append(dst, '{')
	for _, e := range entries {
		dst = appendEntry(appendKey(dst, e.Key), e)
	}
	return append(dst, '}')
}

func appendEntry(dst []byte, e *terraform.Entry) []byte {
	dst = append(dst, '{')
	dst = append(appendKey(dst, "manifest"), e.Manifest...)
	dst = appendPaths(dst, "computed_fields", e.ComputedFields)
	dst = appendPaths(dst, "ignore_fields", e.IgnoreFields)
	if e.Inexact != "" {
		dst = emit.String(appendKey(dst, "inexact"), []byte(e.Inexact))
	}
	switch {
	case e.PlainIsText:
		dst = emit.String(appendKey(dst, "plain"), e.Plain)
	case e.Plain != nil:
		dst = append(appendKey(dst, "plain"), e.Plain...)
	}
	return append(dst, '}')
}

// appendPaths adds a field, unless there are no paths.
func appendPaths(dst []byte, name string, paths []string) []byte {
	if len(paths) == 0 {
		return dst
	}
	dst = append(appendKey(dst, name), '[')
	for i, path := range paths {
		if i > 0 {
			dst = append(dst, ',')
		}
		dst = emit.String(dst, []byte(path))
	}
	return append(dst, ']')
}

// appendKey begins a field of the JSON object that is open at the end of dst.
func appendKey(dst []byte, key string) []byte {
	if dst[len(dst)-1] != '{' {
		dst = append(dst, ',')
	}
	return append(emit.String(dst, []byte(key)), ':')
}
