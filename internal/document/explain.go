package document

import (
	"bytes"
	"regexp"
	"slices"
	"strings"
	"sync"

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
	unknownAnchor = "unknown anchor"
	anchorHint    = `use only letters, digits, "-" and "_" in the name; if this is text, put it in quotes`
	quoteHint     = "put the value in quotes"
)

// explain finds the place really at fault and says in plain words what is wrong there.
func (d *Document) explain(e syntaxError) *problem.Problem {
	switch {
	case strings.HasPrefix(e.text, "exceeded max depth"):
		return d.tooDeep(e.at)
	case e.text == "could not find expected ':'", e.text == "found unexpected end of stream":
		e.at = e.token
	}
	atEnd := e.at >= d.End
	e.at = min(e.at, len(bytes.TrimRight(d.Text[:d.End], "\r\n")))
	if d.Text[d.Start] == '{' || d.Text[d.Start] == '[' {
		e = d.pastJSONEscapes(e)
	}
	if p := d.explainByText(e); p != nil {
		return p
	}
	if quote := d.unclosedQuote(e.at); quote >= 0 {
		e.text, e.at = "found unexpected end of stream", quote
	} else if d.inBrackets(e) && (atEnd || d.leftBrackets(e)) {
		return d.fail(e.collection, "this bracket is never closed", "close it; if it is part of the text, "+quoteHint)
	}
	return d.explainByMessage(e)
}

// pastJSONEscapes moves an error off an escape that JSON allows, to where the JSON is really broken.
func (d *Document) pastJSONEscapes(e syntaxError) syntaxError {
	if !strings.Contains(e.text, "escape") {
		return e
	}
	s := jsonScanner{tree: &tree{src: d.Text[:d.End]}, pos: d.Start}
	if s.value(); s.pos > e.at+1 {
		return syntaxError{text: "the JSON is broken here", at: s.pos, collection: -1}
	}
	return e
}

// explainByText knows the causes that show on the line, whatever yaml.v3 made of them.
func (d *Document) explainByText(e syntaxError) *problem.Problem {
	// yaml.v3 may take the line at fault as a plain scalar, and stop on the next.
	for _, at := range []int{e.at, d.lineAbove(e.at)} {
		if at < 0 {
			continue
		}
		l := d.lineAt(at)
		start, text := at-len(l.before), slices.Concat(l.before, l.after)
		trimmed := bytes.TrimLeft(text, " \t")
		indent := len(text) - len(trimmed)
		opens := func(prefix string) bool { return bytes.HasPrefix(trimmed, []byte(prefix)) }
		template := bytes.Index(text[:min(len(text), len(l.before)+2)], []byte("{{"))
		oddSpace := bytes.IndexFunc(text, isOddSpace)
		switch {
		case opens("{{"):
			return d.unrendered(start + indent)
		case at == e.at && template >= 0:
			return d.unrendered(start + template)
		case opens("```") && (at == e.at || indent == 0):
			return d.fail(start+indent, "a Markdown code fence was pasted with the YAML", "delete the ``` lines")
		case opens("<<<<<<< "):
			return d.fail(start, "an unresolved merge conflict", "resolve it and delete git's markers")
		case opens("%") && indent == 0:
			return d.fail(start, "a directive stands inside a document", `put a "..." line above it; if it is text, put it in quotes`)
		case opens("---") && !opens("----") && indent == 0 && start > d.Marker:
			return d.gluedMarker(start)
		case oddSpace >= 0 && indentation().Match(text[:oddSpace]):
			return d.oddSpace(start + oddSpace)
		case at != e.at:
		case string(bytes.TrimSpace(text)) == "---":
			return d.fail(start+indent, `"---" is indented, so it does not start a document`, "move it to the first column")
		case indent == 0 && len(bytes.Trim(text, "-–— ")) == 0 && len(bytes.TrimSpace(text)) > 1:
			return d.fail(start, "this looks like a mistyped document marker", `write exactly three hyphens: "---"`)
		case indent == 0 && (opens("WARNING: ") || opens("Warning: ") || opens("Error: ")):
			return d.fail(start, "a program's message is mixed into the YAML", `keep its stderr out of the pipe: look for "2>&1"`)
		case bytes.Contains(l.before, []byte("---apiVersion")):
			return d.gluedMarker(start + bytes.Index(text, []byte("---apiVersion")))
		case bytes.IndexByte(text[:indent], '\t') >= 0, bytes.HasPrefix(l.after, []byte("\t")):
			return d.fail(start+bytes.IndexByte(text, '\t'), "a tab is used for indentation, and YAML allows only spaces", "replace the tab with spaces")
		}
	}
	return nil
}

func (d *Document) explainByMessage(e syntaxError) *problem.Problem {
	l := d.lineAt(e.at)
	opensLine := len(bytes.TrimLeft(l.before, " ")) == 0
	has := func(words string) bool { return strings.Contains(e.text, words) }
	switch {
	case has("end of stream"):
		return d.fail(e.at, "this quote is never closed", `close it; if a "---" or "..." line is part of the text, indent that line`)
	case has("could not find expected ':'"):
		return d.missingColon(e.at)
	case has("mapping values are not allowed"):
		return d.strayColon(e.at)
	case has(unknownAnchor):
		return d.fail(e.at, "no anchor of this name stands earlier in the document",
			`an alias cannot reach into another document: repeat the value here; if the "*" is text, `+quoteHint)
	case has("alphabetic or numeric"):
		return d.fail(e.token, `"*" and "&" begin an alias or an anchor, and this name is not one that kubectl and other Go tools take`, anchorHint)
	case has("escape"), has("hexdecimal"):
		return d.fail(e.at, "kubectl and other Go tools do not know this backslash escape",
			`use single quotes, or write "\\" for a backslash, "/" for "\/" and the character itself for a surrogate pair`)
	case has("cannot start any token"):
		return d.fail(e.at, "a value cannot begin with this character", quoteHint)
	case has("comment or line break"):
		return d.fail(e.token, `"|" and ">" begin a block of text, which starts on the next line`, "move the text down, or "+quoteHint)
	case has("sequence entries are not allowed"):
		return d.fail(e.at, "a list cannot start on this line", "begin the list on a line of its own; if the dash is text, "+quoteHint)
	case d.inBrackets(e) && bytes.HasPrefix(l.after, []byte("?")):
		return d.fail(e.at, `inside brackets, kubectl and other Go tools refuse an unquoted "?"`, quoteHint)
	case d.inBrackets(e):
		return d.fail(e.at, "a comma, a value or a closing bracket is missing before this", "check the punctuation; put text that holds any of ,:[]{} in quotes")
	case has("expected key"), has("'-' indicator"), has("<document start>"):
		if opensLine {
			return d.fail(e.at, "the indentation of this line fits nothing above it", `line it up with the keys or dashes beside it, or add "---" if it starts a new document`)
		}
		return d.fail(e.at, "more text follows the end of a quoted or bracketed value", "put the whole value in one pair of quotes")
	}
	return d.fail(e.at, "invalid YAML: "+e.text, "check the punctuation here; if it is part of the text, "+quoteHint)
}

func (d *Document) missingColon(at int) *problem.Problem {
	if word, _, _ := bytes.Cut(d.lineAt(at).after, []byte(" ")); bytes.IndexByte(word, ':') > 0 {
		return d.fail(at, "a colon needs a space after it to end a key", `write "key: value"`)
	}
	return d.fail(at, `this line is neither "key: value" nor "- item"`, "add the colon or dash; if it continues the text above, indent it as far as that text")
}

// strayColon explains a colon inside a plain scalar, which may have begun on the line above.
func (d *Document) strayColon(at int) *problem.Problem {
	l := d.lineAt(at)
	key, above := bytes.TrimLeft(l.before, " "), d.lineAbove(at)
	if above < 0 || bytes.Contains(key, []byte(": ")) {
		return d.fail(at, `a value that holds ": " or ends in ":" must be quoted`, quoteHint)
	}
	text := bytes.TrimLeft(d.lineAt(above).after, "- ")
	if !bytes.Contains(text, []byte(": ")) {
		return d.missingColon(above + len(d.lineAt(above).after) - len(text))
	}
	return d.fail(at-len(key), "this line is indented under a key that already has a value",
		"line it up with the keys or dashes beside it; if it continues that value, "+quoteHint)
}

// lineAbove returns the offset of the first token on the nearest earlier line that has one, or -1.
func (d *Document) lineAbove(offset int) int {
	for end := split.LineStart(d.Text, offset); end > d.Start; {
		end = split.LineStart(d.Text, end-1)
		if i := skipSpaces(d.Text, max(end, d.Start)); i < len(d.Text) && !endsLine(d.Text[i]) {
			return i
		}
	}
	return -1
}

func (d *Document) inBrackets(e syntaxError) bool {
	return e.collection >= 0 && e.collection < d.End && (d.Text[e.collection] == '[' || d.Text[e.collection] == '{')
}

// leftBrackets reports whether the error is on a later line, indented no further than the open bracket's.
func (d *Document) leftBrackets(e syntaxError) bool {
	opening, current := split.LineStart(d.Text, e.collection), split.LineStart(d.Text, e.at)
	key := d.Text[opening:e.collection]
	indent := len(key) - len(bytes.TrimLeft(key, " -"))
	return current > opening && skipSpaces(d.Text, current)-current <= indent
}

// opensValue matches a line as far as where its value begins.
var opensValue = sync.OnceValue(func() *regexp.Regexp { return regexp.MustCompile(`^ *(- +)*(- |[^\s#]+: +)$`) })

// unclosedQuote returns the offset of a quote that opens a value on an earlier
// line and was closed, by accident, on the line of the error; or -1.
func (d *Document) unclosedQuote(at int) int {
	l := d.lineAt(at)
	for _, quote := range []byte(`"'`) {
		closing := bytes.IndexByte(l.before, quote)
		opening := bytes.LastIndexByte(d.Text[:at-len(l.before)], quote)
		if closing >= 0 && opening >= d.Start && opensValue().Match(d.lineAt(opening).before) &&
			(closing+1 == len(l.before) || l.before[closing+1] != ' ') {
			return opening
		}
	}
	return -1
}

func (d *Document) unrendered(offset int) *problem.Problem {
	p := d.fail(offset, "an unrendered {{ template }}", "render it first, as with helm template; if the braces are text, "+quoteHint)
	p.Rule = problem.UnrenderedTemplate
	return p
}

func (d *Document) gluedMarker(offset int) *problem.Problem {
	return d.fail(offset, `"---" is glued to other text, so it does not start a document`,
		`give "---" a line of its own; in a chart, look for a "{{-" or "-}}" that trims the line break`)
}
