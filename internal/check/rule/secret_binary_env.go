package rule

import (
	"bytes"
	"unicode/utf8"

	"yamlsplit/internal/document"
	"yamlsplit/internal/problem"
)

var secretBinaryEnv = Rule{
	Name:      "secret-binary-env",
	Summary:   "An environment variable gets a Secret's value that is not text",
	Help:      "The value under \"data\" was probably never encoded. Encode it, or move it to \"stringData\".",
	AppliesTo: wholeObjects,
	gatherer:  func() gatherer { return &binaryVariables{used: map[secretKey]bool{}, asText: map[secretKey]bool{}} },
}

// secretKey is a key of a Secret. An empty key stands for all of them.
type secretKey struct {
	target
	key string
}

type binaryValue struct {
	secretKey
	*problem.Problem
}

type binaryVariables struct {
	values []binaryValue
	used   map[secretKey]bool // by a variable
	asText map[secretKey]bool // in some Secret of that name, which may be the one that is applied
}

func (b *binaryVariables) gather(s *subject) fact {
	var values []binaryValue
	var used, asText []secretKey
	for key, v := range s.secretValues() {
		at := secretKey{target{s.Kind, s.Namespace, s.Name}, key}
		if p := v.asVariable(); p != nil {
			values = append(values, binaryValue{at, p})
		} else {
			asText = append(asText, at)
		}
	}
	use := func(source document.Node) {
		if !source.IsNull() {
			at := target{"Secret", s.Namespace, source.Get("name").Text()}
			used = append(used, secretKey{at, source.Get("key").Text()})
		}
	}
	for container := range containersOf(s.pod.Get("spec")) {
		for variable := range container.Get("env").Items() {
			use(variable.Get("valueFrom", "secretKeyRef"))
		}
		for from := range container.Get("envFrom").Items() {
			use(from.Get("secretRef"))
		}
	}
	if values == nil && used == nil && asText == nil {
		return nil
	}
	return b.fact(values, used, asText)
}

// fact stands apart from gather, whose variables would otherwise be put on the heap for every object.
func (b *binaryVariables) fact(values []binaryValue, used, asText []secretKey) fact {
	return func(e entry) {
		for _, v := range values {
			v.Key = e.key
			b.values = append(b.values, v)
		}
		for _, at := range used {
			b.used[at] = true
		}
		for _, at := range asText {
			b.asText[at] = true
		}
	}
}

// asVariable returns the problem that the value would be in a variable, or nil.
func (v secretValue) asVariable() *problem.Problem {
	const hint = `if it is plain text, encode it or move it to "stringData"; if it is binary, mount it as a file`
	switch {
	case bytes.IndexByte(v.content, 0) >= 0:
		return v.problem("feeds an environment variable, and has a NUL byte, so the container cannot start", hint)
	case !utf8.Valid(v.content): // some runtimes refuse it, and others change it
		p := v.problem("feeds an environment variable, and does not decode to text", hint)
		p.Severity = problem.Warning
		return p
	}
	return nil
}

func (b *binaryVariables) finish() (findings []*problem.Problem) {
	for _, v := range b.values {
		if (b.used[v.secretKey] || b.used[secretKey{target: v.target}]) && !b.asText[v.secretKey] {
			findings = append(findings, v.Problem)
		}
	}
	return findings
}
