package syntax

import (
	"bytes"
	"regexp"
	"slices"
	"strings"
	"sync"

	"yamlsplit/internal/bytescan"
	"yamlsplit/internal/problem"
	"yamlsplit/internal/split"
)

// syntaxError is where and why yaml.v3 stopped.
type syntaxError struct {
	text       string // yaml.v3's words, which never quote the input
	at         int    // where it stopped
	token      int    // where the token or collection that it was reading began
	collection int    // where the innermost open collection began, or -1
}

const (
	unknownAnchor  = "unknown anchor"
	unclosedScalar = "found unexpected end of stream"
	secondDocument = "second document"
	anchorHint     = `use only letters, digits, "-" and "_" in the name; if this is text, put it in quotes`
	quoteHint      = "put the value in quotes"
)

// explain finds the real place of an error, and says in plain words what is wrong there.
func (t *Tree) explain(e syntaxError) *problem.Problem {
	atEnd := e.at >= t.content.To
	t.NeedsRest = atEnd || e.text == unknownAnchor && t.mayHaveAnchor(e.at)
	switch {
	case t.strippedMark() >= 0:
		return t.SyntaxProblem(t.strippedMark(), `Unity's mark "stripped" is not valid YAML`,
			`delete the word from each "---" line, as with sed '/^--- /s/ stripped//'`)
	case e.text == secondDocument:
		return t.SyntaxProblem(e.at,
			`"---" follows a Unicode line separator, which only YAML 1.1 takes for a line break`,
			"use an ordinary line break")
	case strings.HasPrefix(e.text, "exceeded max depth"):
		return t.tooDeep(e.at)
	case e.text == "could not find expected ':'", e.text == unclosedScalar:
		e.at = e.token
		atEnd = false
	}
	e.at = min(e.at, len(bytes.TrimRight(t.Text[:t.content.To], "\r\n")))
	if t.Text[t.Start] == '{' || t.Text[t.Start] == '[' {
		e = t.pastJSONEscapes(e)
	}
	if p := t.explainByText(e); p != nil {
		return p
	}
	if quote := t.unclosedQuote(e.at); quote >= 0 {
		e.text, e.at = unclosedScalar, quote
	} else if t.inBrackets(e) && (atEnd || t.leftBrackets(e)) {
		return t.SyntaxProblem(e.collection, "this bracket is never closed",
			"close it; if it is part of the text, "+quoteHint)
	}
	return t.explainByMessage(e)
}

// strippedMark returns the offset of the word in Unity's "--- !u!4 &1 stripped", or -1.
func (t *Tree) strippedMark() int {
	line, _ := split.CutLine(t.Text[t.Start:t.End])
	before, isStripped := bytes.CutSuffix(bytes.TrimRight(line, " "), []byte(" stripped"))
	if !isStripped || !t.ContentOnMarker() || !bytes.HasPrefix(line, []byte("!u!")) {
		return -1
	}
	return t.Start + len(before) + 1
}

// mayHaveAnchor reports whether the text before a run may define the alias at an offset.
func (t *Tree) mayHaveAnchor(alias int) bool {
	name := t.Src[alias+1 : skipSet(t.Src, alias+1, &inWord)]
	return bytes.Contains(t.Text[:t.content.From], append([]byte("&"), name...))
}

// pastJSONEscapes moves an error off an escape that JSON allows, to where the JSON is really broken.
func (t *Tree) pastJSONEscapes(e syntaxError) syntaxError {
	if !strings.Contains(e.text, "escape") {
		return e
	}
	s := jsonScanner{Tree: &Tree{Src: t.Text[:t.End], nodeLimit: t.nodeLimit}, pos: t.Start}
	s.value()
	if s.pos > e.at+1 {
		return syntaxError{text: "the JSON is broken here", at: s.pos, collection: -1}
	}
	return e
}

// explainByText knows the causes that show on the line, whatever yaml.v3 made of them.
func (t *Tree) explainByText(e syntaxError) *problem.Problem {
	// yaml.v3 may take the wrong line as a plain scalar, and stop on the next.
	for _, at := range []int{e.at, t.LineAbove(e.at)} {
		if at < 0 {
			continue
		}
		l := t.LineAt(at)
		start, text := at-len(l.Before), slices.Concat(l.Before, l.After)
		trimmed := bytes.TrimLeft(text, " \t")
		indent := len(text) - len(trimmed)
		opens := func(prefix string) bool { return bytes.HasPrefix(trimmed, []byte(prefix)) }
		template := bytes.Index(text[:min(len(text), len(l.Before)+2)], []byte("{{"))
		statement := bytes.Index(text[:min(len(text), len(l.Before)+2)], []byte("{%"))
		oddSpace := bytes.IndexFunc(text, IsOddSpace)
		switch {
		case opens("{%"), opens("{#"):
			return t.unrenderedJinja(start + indent)
		case at == e.at && statement >= 0:
			return t.unrenderedJinja(start + statement)
		case opens("{{"):
			return t.Unrendered(start + indent)
		case at == e.at && template >= 0:
			return t.Unrendered(start + template)
		case opens("```") && (at == e.at || indent == 0):
			return t.SyntaxProblem(start+indent, "a Markdown code fence was pasted with the YAML",
				"delete the ``` lines")
		case opens("<<<<<<< "):
			return t.SyntaxProblem(start, "an unresolved merge conflict", "resolve it and delete git's markers")
		case opens("%") && indent == 0:
			return t.SyntaxProblem(start, "a directive stands inside a document",
				`put a "..." line above it; if it is text, put it in quotes`)
		case opens("---") && !opens("----") && indent == 0 && start > t.Marker:
			return t.GluedMarker(start)
		case oddSpace >= 0 && indentation().Match(text[:oddSpace]):
			return t.oddSpace(start + oddSpace)
		case at != e.at:
		case string(bytes.TrimSpace(text)) == "---":
			return t.SyntaxProblem(start+indent, `"---" is indented, so it does not start a document`,
				"move it to the first column")
		case indent == 0 && len(bytes.Trim(text, "-–— ")) == 0 && len(bytes.TrimSpace(text)) > 1:
			return t.SyntaxProblem(start, "this looks like a mistyped document marker",
				`write exactly three hyphens: "---"`)
		case indent == 0 && (opens("WARNING: ") || opens("Warning: ") || opens("Error: ")):
			return t.SyntaxProblem(start, "a program's message is mixed into the YAML",
				`keep its stderr out of the pipe: look for "2>&1"`)
		case bytes.Contains(l.Before, []byte("---apiVersion")):
			return t.GluedMarker(start + bytes.Index(text, []byte("---apiVersion")))
		case bytes.IndexByte(text[:indent], '\t') >= 0, bytes.HasPrefix(l.After, []byte("\t")):
			return t.SyntaxProblem(start+bytes.IndexByte(text, '\t'),
				"a tab is used for indentation, and YAML allows only spaces", "replace the tab with spaces")
		}
	}
	return nil
}

func (t *Tree) explainByMessage(e syntaxError) *problem.Problem {
	l := t.LineAt(e.at)
	opensLine := len(bytes.TrimLeft(l.Before, " ")) == 0
	has := func(words string) bool { return strings.Contains(e.text, words) }
	switch {
	case has("end of stream"):
		return t.SyntaxProblem(e.at, "this quote is never closed",
			`close it; if a "---" or "..." line is part of the text, indent that line`)
	case has("could not find expected ':'"):
		return t.missingColon(e.at)
	case has("mapping values are not allowed"):
		return t.strayColon(e.at)
	case has(unknownAnchor):
		return t.SyntaxProblem(e.at, "no anchor of this name stands earlier in the document",
			`an alias cannot reach into another document: repeat the value here; if the "*" is text, `+quoteHint)
	case has("alphabetic or numeric"):
		return t.SyntaxProblem(e.token,
			`"*" and "&" begin an alias or an anchor, and this is not a name that Go tools take`, anchorHint)
	case has("escape"), has("hexdecimal"):
		return t.SyntaxProblem(e.at, "kubectl and other Go tools do not know this backslash escape",
			`use single quotes, or write "\\" for a backslash and the character itself for a surrogate pair`)
	case has("cannot start any token"):
		return t.SyntaxProblem(e.at, "a value cannot begin with this character", quoteHint)
	case has("comment or line break"):
		return t.SyntaxProblem(e.token, `"|" and ">" begin a block of text, which starts on the next line`,
			"move the text down, or "+quoteHint)
	case has("sequence entries are not allowed"):
		return t.SyntaxProblem(e.at, "a list cannot start on this line",
			"begin the list on a line of its own; if the dash is text, "+quoteHint)
	case t.inBrackets(e) && bytes.HasPrefix(l.After, []byte("?")):
		return t.SyntaxProblem(e.at, `inside brackets, kubectl and other Go tools refuse an unquoted "?"`, quoteHint)
	case t.inBrackets(e):
		return t.SyntaxProblem(e.at, "a comma, a value or a closing bracket is missing before this",
			"check the punctuation; put text that holds any of ,:[]{} in quotes")
	case has("expected key"), has("'-' indicator"), has("<document start>"):
		if opensLine {
			return t.SyntaxProblem(e.at, "the indentation of this line fits nothing above it",
				`line it up with the keys or dashes beside it, or add "---" if it starts a new document`)
		}
		return t.SyntaxProblem(e.at, "more text follows the end of a quoted or bracketed value",
			"put the whole value in one pair of quotes")
	}
	return t.SyntaxProblem(e.at, "invalid YAML: "+e.text,
		"check the punctuation here; if it is part of the text, "+quoteHint)
}

func (t *Tree) missingColon(at int) *problem.Problem {
	if word, _, _ := bytes.Cut(t.LineAt(at).After, []byte(" ")); bytes.IndexByte(word, ':') > 0 {
		return t.SyntaxProblem(at, "a colon needs a space after it to end a key", `write "key: value"`)
	}
	return t.SyntaxProblem(at, `this line is neither "key: value" nor "- item"`,
		"add the colon or dash; if it continues the text above, indent it as far as that text")
}

// strayColon explains a colon inside a plain scalar, which may have begun on the line above.
func (t *Tree) strayColon(at int) *problem.Problem {
	l := t.LineAt(at)
	key, above := bytes.TrimLeft(l.Before, " "), t.LineAbove(at)
	if above < 0 || bytes.Contains(key, []byte(": ")) {
		return t.SyntaxProblem(at, `a value that holds ": " or ends in ":" must be quoted`, quoteHint)
	}
	text := bytes.TrimLeft(t.LineAt(above).After, "- ")
	if !bytes.Contains(text, []byte(": ")) {
		return t.missingColon(above + len(t.LineAt(above).After) - len(text))
	}
	return t.SyntaxProblem(at-len(key), "this line is indented under a key that already has a value",
		"line it up with the keys or dashes beside it; if it continues that value, "+quoteHint)
}

func (t *Tree) inBrackets(e syntaxError) bool {
	return e.collection >= 0 && e.collection < t.End && (t.Text[e.collection] == '[' || t.Text[e.collection] == '{')
}

// leftBrackets reports whether the error is on a later line, indented no further than the open bracket's.
func (t *Tree) leftBrackets(e syntaxError) bool {
	opening, current := split.LineStart(t.Text, e.collection), split.LineStart(t.Text, e.at)
	key := t.Text[opening:e.collection]
	indent := len(key) - len(bytes.TrimLeft(key, " -"))
	return current > opening && bytescan.SkipSpaces(t.Text, current)-current <= indent
}

// opensValue matches a line as far as where its value begins.
var opensValue = sync.OnceValue(func() *regexp.Regexp {
	return regexp.MustCompile(`^ *(- +)*(- |[^\s#]+: +)$`)
})

// unclosedQuote returns the offset of a quote that opens a value on an earlier
// line and was closed, by accident, on the line of the error; or -1.
func (t *Tree) unclosedQuote(at int) int {
	l := t.LineAt(at)
	for _, quote := range []byte(`"'`) {
		closing := bytes.IndexByte(l.Before, quote)
		opening := bytes.LastIndexByte(t.Text[:at-len(l.Before)], quote)
		if closing >= 0 && opening >= t.Start && opensValue().Match(t.LineAt(opening).Before) &&
			(closing+1 == len(l.Before) || l.Before[closing+1] != ' ') {
			return opening
		}
	}
	return -1
}

// Unrendered returns the problem of a template at an offset.
func (t *Tree) Unrendered(offset int) *problem.Problem {
	p := t.SyntaxProblem(offset, "an unrendered {{ template }}",
		"render it first, as with helm template; if the braces are text, "+quoteHint)
	p.Rule = problem.UnrenderedTemplate
	return p
}

func (t *Tree) unrenderedJinja(offset int) *problem.Problem {
	p := t.SyntaxProblem(offset, "an unrendered Jinja {% template %}",
		"render it first, as Ansible or Salt would; if the braces are text, "+quoteHint)
	p.Rule = problem.UnrenderedTemplate
	return p
}

// GluedMarker returns the problem of a "---" that has no line of its own.
func (t *Tree) GluedMarker(offset int) *problem.Problem {
	return t.SyntaxProblem(offset, `"---" is glued to other text, so it does not start a document`,
		`give "---" a line of its own; in a chart, look for a "{{-" or "-}}" that trims the line break`)
}
