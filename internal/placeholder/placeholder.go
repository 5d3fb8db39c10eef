// Package placeholder knows the text that stands for a value which a program or a person is yet to fill in.
package placeholder

import (
	"bytes"
	"regexp"
	"slices"
	"strings"

	"yamlsplit/internal/document"
	"yamlsplit/internal/pattern"
)

func anyOf(expressions ...string) func() *regexp.Regexp {
	return pattern.Lazy(strings.Join(expressions, "|"))
}

var variable = anyOf(
	`\$\{ *[A-Za-z_{][^}]*\}`, // ${VAR}: envsubst, Flux, clusterctl
	`\$[A-Z_][A-Z0-9_]+`,      // $VAR: envsubst
	`\$\([A-Za-z_][^)]*\)`,    // $(VAR): make, kustomize
	`^\(\$\w+\)$`,             // ($var): Chainsaw
)

// marks are kept apart, since an expression that begins with fixed text is many times faster.
var marks = []func() *regexp.Regexp{
	anyOf(`<[\w#:/. |-]+>`, `<%.*%>`), // <your-domain> and Argo CD's Vault plugin; ERB
	anyOf(`\(\([\w.-]+\)\)`),          // ((NAME))
	anyOf(`\{[A-Za-z]\w+\}`),          // {name}
	anyOf(`\[[A-Z]+_\w+\]`),           // [PROJECT_ID]
	anyOf(`__\w+__`), anyOf(`\$\$\w+\$\$`), anyOf(`%[A-Z_]+%`), anyOf(`@[A-Z_]+@`),
	anyOf(`PLACEHOLDER`), anyOf(`CHANGE[_-]?ME`), anyOf(`REPLACE[_-]?(ME|WITH|THIS)`), anyOf(`TO_?BE_?REPLACED`),
	anyOf(`YOUR[_-]`), anyOf(`\.\.\.`), anyOf(`goes here`),
}

var capitals = anyOf(`\b[A-Z]{2,}(_[A-Z0-9]+)+\b`, `\b(NAME|NAMESPACE|VERSION|TAG|DOMAIN|HOSTNAME)\b`)

var forOverlay = anyOf(
	`^[_*.-]*$`, `[A-Z]{2}[_-][A-Z]{2}`,
	`(?i:placeholder|change.?me|replace|overrid|overwrit|overlay|patch|dummy|unset|not.used|^(tbd|todo|xxx+)$)`,
)

// unquotable is what YAML does not take for a value: @NAME@, %NAME%, or {NAME} with more text after it.
var unquotable = anyOf(`[ \[](@[A-Z][A-Z0-9_]+@|%%?[A-Z][A-Z0-9_]+%%?|\{[A-Z][A-Z0-9_]+\}[^\s,\]}])`)

// HasVariable reports whether text holds a variable that a later tool substitutes, such as ${VAR}.
func HasVariable(text []byte) bool { return bytes.ContainsRune(text, '$') && variable().Match(text) }

// StaysText reports whether a value is text whatever its variables stand for, as "echo $HOME" is. Only a value
// that begins with a variable or a digit can become a list, a number, a quantity or the like.
func StaysText(text []byte) bool {
	rest := bytes.TrimLeft(text, "+-.( \t\n")
	return len(rest) > 0 && rest[0] != '$' && (rest[0] < '0' || rest[0] > '9')
}

// MayBecomeBase64 reports whether all that stands beside a value's variables is of base64's alphabet.
func MayBecomeBase64(text []byte) bool {
	return !bytes.ContainsAny(variable().ReplaceAll(text, nil), ":@.-_ ")
}

// HasVariableOrTemplate reports whether text holds a variable, or an action that is yet to be rendered.
func HasVariableOrTemplate(text string) bool {
	return strings.Contains(text, "{{") || strings.Contains(text, "$") && variable().MatchString(text)
}

// IsMarked reports whether a value is marked as one to fill in, as <your-domain> is.
func IsMarked(text string) bool {
	return slices.ContainsFunc(marks, func(mark func() *regexp.Regexp) bool { return mark().MatchString(text) })
}

// IsInCapitals reports whether a value has a word such as PROJECT_ID, which in a sample is one to fill in.
func IsInCapitals(text string) bool { return capitals().MatchString(text) }

// IsForOverlay reports whether a value looks as if it were written only for an overlay to replace.
func IsForOverlay(text string) bool { return IsMarked(text) || forOverlay().MatchString(text) }

// TextOf returns the start of a scalar. YAML takes [MY_ID] and {MY_ID} for collections, and both give the first.
func TextOf(n document.Node) string {
	const longest = 700
	if n.Len() != 1 {
		return string(n.Bytes()[:min(len(n.Bytes()), longest)])
	}
	for item := range n.Items() {
		if item.Len() == 0 {
			return "[" + TextOf(item) + "]"
		}
	}
	for key, value := range n.Pairs() {
		if value.IsNull() {
			return "[" + TextOf(key) + "]"
		}
	}
	return ""
}

// MayBreakSyntax is a quick test of whether Rewrite could change a text.
func MayBreakSyntax(text []byte) bool {
	for _, mark := range []byte("@%{") {
		for rest, found := text, true; found; {
			var before []byte
			before, rest, found = bytes.Cut(rest, []byte{mark})
			if found && len(rest) > 0 && ('A' <= rest[0] && rest[0] <= 'Z' || bytes.HasSuffix(before, []byte("$"))) {
				return true
			}
		}
	}
	return false
}

// Rewrite returns a text without the variables that keep it from being YAML, and moves
// no other character. Inside brackets a ${VAR} is not a value, but a $(VAR) is, and
// @VAR@ becomes $VAR@. A variable on a line of its own stands for whole lines, and is blanked out.
func Rewrite(text []byte) []byte {
	text = unquotable().ReplaceAllFunc(text, func(mark []byte) []byte {
		mark = bytes.ReplaceAll(mark, []byte("}"), []byte("_"))
		mark[1] = '$'
		return bytes.Replace(mark, []byte("$%"), []byte("$_"), 1)
	})
	for line := range bytes.Lines(text) {
		start := -1
		depth := 0
		for i, c := range line {
			switch {
			case c == '{' && (depth > 0 || i > 0 && line[i-1] == '$'):
				line[i] = '('
				if depth == 0 {
					start = i - 1
				}
				depth++
			case c == '}' && depth > 0:
				line[i] = ')'
				depth--
				if depth == 0 && len(bytes.TrimSpace(line)) == i+1-start {
					copy(line[start:], strings.Repeat(" ", i+1-start))
				}
			case depth > 0 && bytes.ContainsRune([]byte(",[]?: #"), rune(c)):
				line[i] = '_'
			}
		}
	}
	return text
}
