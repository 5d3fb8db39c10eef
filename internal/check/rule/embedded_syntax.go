package rule

import (
	"bytes"
	"encoding/base64"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"path"
	"slices"

	"yamlsplit/internal/document"
	"yamlsplit/internal/pattern"
	"yamlsplit/internal/problem"
)

var embeddedSyntax = Rule{
	Name:      problem.EmbeddedSyntax,
	Summary:   "A value that must hold JSON or YAML, such as a ConfigMap's .json key, does not",
	Help:      "The server stores any text, and the program that reads it fails. Correct the text.",
	AppliesTo: wholeObjects,
	inspect:   inspectEmbedded,
}

func inspectEmbedded(s *subject) {
	switch {
	case !s.goesToServer:
	case s.IsSecret(), s.Is("", "ConfigMap"):
		for _, field := range [...]string{"data", "stringData"} {
			for _, value := range s.Root.Get(field).Pairs() {
				s.checkDataEntry(value, field == "data" && s.IsSecret())
			}
		}
	case s.Is("external-secrets.io", "ExternalSecret"):
		for _, value := range s.Root.Get("spec", "target", "template", "data").Pairs() {
			s.checkEmbedded(value, path.Ext(value.Key().Text()), withFetchedValues(value.Bytes()))
		}
	case s.Is("k8s.cni.cncf.io", "NetworkAttachmentDefinition"):
		config := s.Root.Get("spec", "config")
		s.checkEmbedded(config, ".json", config.Bytes())
	case s.Is("argoproj.io", "Application"):
		spec := s.Root.Get("spec")
		for _, source := range append(slices.Collect(spec.Get("sources").Items()), spec.Get("source")) {
			values := source.Get("helm", "values")
			s.checkEmbedded(values, ".yaml", values.Bytes())
		}
	}
}

// notPlain matches the marks of a template or a variable, and the comments that many readers of JSON allow.
var notPlain = pattern.Lazy(`\{\{|\{%|<%|\$[{(A-Z_]|%[{A-Z]|@\w+@|<[\w#:/.-]+>|ENC\[|(?m:(^|\s)(//|/\*))`)

// fetchedValue matches an action of External Secrets that only prints a value, at the end of a "key: " line.
var fetchedValue = pattern.Lazy(`(?m)(: +"?)\{\{ *\.\w+ *(?:\| *\w*quote *)?\}\}("?)$`)

func withFetchedValues(template []byte) []byte {
	return fetchedValue().ReplaceAll(template, []byte("${1}0$2"))
}

var syntaxes = map[string]string{".json": "JSON", ".yaml": "YAML", ".yml": "YAML"}

func (s *subject) checkDataEntry(value document.Node, isEncoded bool) {
	extension, text := path.Ext(value.Key().Text()), value.Bytes()
	if isEncoded && syntaxes[extension] != "" {
		text, _ = base64.StdEncoding.DecodeString(value.Text()) // another rule reports that
	}
	s.checkEmbedded(value, extension, text)
}

// checkEmbedded takes a value, with the text that its reader gets.
func (s *subject) checkEmbedded(value document.Node, extension string, text []byte) {
	format, findFault := syntaxes[extension], yamlFault
	if format == "" {
		return
	}
	if format == "JSON" {
		findFault = jsonFault
	}
	// Any other line is a placeholder.
	isText := bytes.ContainsAny(bytes.TrimSpace(text), "\n{[") && !bytes.ContainsRune(text, 0)
	if value.Kind() != document.String || !isText {
		return
	}
	line, reason := findFault(text)
	// A dashboard is full of templates, but only within its strings. So for JSON, only marks near the fault count.
	if line == 0 || format == "YAML" && notPlain().Match(text) || notPlain().Match(linesAround(text, line)) {
		return
	}
	message := fmt.Sprintf("the value of %s is not valid %s, at its line %d", problem.Quote(value.Key().Text()), format,
		line)
	if !s.IsSecret() && !value.MayBeSecret() && len(s.input.Secrets) == 0 {
		message += ": " + reason
	}
	hint := "correct it"
	if path.Ext(value.Key().Text()) != "" {
		hint += ", or give the key another ending if it is a template"
	}
	s.warn(value.ProblemWithin(line, message, hint))
}

func linesAround(text []byte, line int) []byte {
	lines := bytes.SplitAfterN(text, []byte("\n"), line+1)
	return bytes.Join(lines[max(0, min(line, len(lines))-2):min(line, len(lines))], nil)
}

// jsonFault allows several values, as in JSON Lines. Its line is 0 if there is no fault.
func jsonFault(text []byte) (line int, reason string) {
	if json.Valid(text) {
		return 0, ""
	}
	text = bytes.TrimRight(bytes.TrimPrefix(text, []byte("\ufeff")), " \r\n")
	for decoder := json.NewDecoder(bytes.NewReader(text)); ; {
		start := int(decoder.InputOffset())
		err := decoder.Decode(new(json.RawMessage))
		if errors.Is(err, io.EOF) {
			return 0, ""
		} else if err != nil { // a decoder's offsets leave out the space between values
			err = json.Unmarshal(text[start:], new(json.RawMessage))
			syntax, _ := errors.AsType[*json.SyntaxError](err)
			return 1 + bytes.Count(text[:start+max(0, int(syntax.Offset)-1)], []byte("\n")), err.Error()
		}
	}
}

func yamlFault(text []byte) (line int, reason string) {
	for doc, p := range document.Each(text) {
		if p != nil && p.Rule == problem.Syntax {
			return p.Line, p.Redacted().Message
		}
		if p == nil && len(doc.Deferred) > 0 && doc.Deferred[0].Kind == document.Conflict {
			return doc.Problem(doc.Deferred[0].Offset, "", "").Line, "a mapping has one key twice"
		}
	}
	return 0, ""
}
