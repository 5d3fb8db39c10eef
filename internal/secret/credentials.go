package secret

import (
	"bytes"
	"slices"
	"strings"

	"yamlsplit/internal/bytescan"
	"yamlsplit/internal/split"
)

// This file finds credentials outside Secrets, by the names of the keys, variables and flags that hold them.

var (
	credentialWords = strings.Fields(`password passwd passphrase secret token credential
		apikey accesskey privatekey signingkey encryptionkey licensekey masterkey clientkey connectionstring`)
	credentialEndings = strings.Fields("pass pwd dsn authorization")
	// A name with one of these endings says where a credential is kept, or how.
	referenceEndings = strings.Fields(`name names namespace ref refs selector file path dir seconds type policy
		enabled imagepullsecrets serviceaccounttoken`)
)

// namesCredential ignores letter case and punctuation, so that apiKey, api-key and API_KEY are alike.
func namesCredential(name []byte) bool {
	letters := strings.Map(func(r rune) rune {
		if r == '-' || r == '_' || r == '.' {
			return -1
		}
		return r
	}, strings.ToLower(string(name)))
	has := func(word string) bool { return strings.Contains(letters, word) }
	endsIn := func(word string) bool { return strings.HasSuffix(letters, word) }
	return (slices.ContainsFunc(credentialWords, has) || slices.ContainsFunc(credentialEndings, endsIn) ||
		bytes.HasSuffix(name, []byte("_KEY"))) && !slices.ContainsFunc(referenceEndings, endsIn)
}

var inName = bytescan.Set("abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ0123456789-_.")

// line is a line of the text. Its column is that of its first character after any dashes.
type line struct {
	span
	next, indent, column int
}

func lineAt(text []byte, start int) line {
	content, rest := split.CutLine(text[start:])
	l := line{span: span{start, start + len(content)}, next: len(text) - len(rest)}
	l.indent = len(content) - len(bytes.TrimLeft(content, " \t"))
	l.column = l.indent
	for bytes.HasPrefix(content[l.column:], []byte("- ")) {
		l.column = len(content) - len(bytes.TrimLeft(content[l.column+1:], " "))
	}
	return l
}

// scanner reads a text word by word.
type scanner struct {
	text  []byte
	line  line
	found []span
	// covered is where the latest span ends.
	covered int
	// urlEnd and lastAt are the end and the last "@" of the latest URL, which may have more URLs inside it.
	urlEnd, lastAt int

	// These are about the current item of a list, whose "value" is a credential if its other keys say so.
	hidesValue     bool
	valueStart     int // 0 if there has been no such key
	valueLine      line
	isValueCovered bool
}

// findCredentials returns the text's credentials, in order and apart.
func findCredentials(text []byte) []span {
	s := scanner{text: text}
	for start := 0; start < len(text); start = s.line.next {
		s.line = lineAt(text, start)
		if s.line.column > s.line.indent {
			s.beginItem()
		}
		for i := s.line.start; i < s.line.end; {
			i = s.step(i)
		}
	}
	return merged(s.found)
}

func (s *scanner) beginItem() {
	s.hidesValue = false
	s.valueStart = 0
}

func (s *scanner) opensFlowItem(at int) bool {
	if s.text[at] != '{' {
		return false
	}
	before := bytes.TrimRight(s.text[s.line.start:at], " ")
	return len(before) == 0 || before[len(before)-1] == '[' || before[len(before)-1] == ','
}

// step reads the word or the character at an offset, and returns the offset after it.
func (s *scanner) step(start int) int {
	word := s.wordAt(start)
	if len(word) == 0 {
		if s.opensFlowItem(start) {
			s.beginItem()
		}
		return start + 1
	}
	end := start + len(word)
	rest := bytes.TrimLeft(s.text[end:s.line.end], `\"' `+"\t")
	after := s.line.end - len(rest)
	switch {
	case bytes.HasPrefix(rest, []byte("://")):
		s.url(after + len("://"))
	case len(rest) > 0 && (rest[0] == ':' || rest[0] == '='):
		s.assignment(word, after+1)
	case bytes.HasPrefix(word, []byte("--")) && end >= s.covered && namesCredential(word):
		next := lineAt(s.text, s.line.next) // its value may be the list's next item
		s.hide(span{end, s.valueEnd(next.start, next)})
	case s.lacksColon(start, end):
		s.assignment(word, end)
	}
	return end
}

// lacksColon reports whether a word with no colon stands where a key would, as in "password hunter2".
func (s *scanner) lacksColon(start, end int) bool {
	before := bytes.TrimRight(s.text[s.line.start:start], `\"' `+"\t")
	opensLine := len(before) <= s.line.column
	if !opensLine && !bytes.ContainsAny(before[len(before)-1:], "{,") {
		return false
	}
	if opensLine && s.line.column == s.line.indent {
		return true
	}
	// An item such as "- secrets" or "- secret/db" is no key, unless another word follows it.
	rest := s.text[end:s.line.end]
	value := bytes.TrimLeft(rest, `\"'; `+"\t")
	return len(value) > 0 && len(value) < len(rest) && !bytes.ContainsAny(value[:1], ",]}#")
}

func (s *scanner) wordAt(start int) []byte {
	end := start
	for end < s.line.end && inName[s.text[end]] {
		end++
	}
	return s.text[start:end]
}

// assignment takes a key or a variable, and the offset of its value.
func (s *scanner) assignment(name []byte, value int) {
	firstWord := s.wordAt(s.line.end - len(bytes.TrimLeft(s.text[value:s.line.end], `\"'-; `+"\t")))
	switch string(name) {
	case "value":
		s.valueStart = value
		s.valueLine = s.line
		s.isValueCovered = value < s.covered
	case "name", "key": // as in a container's env
		s.hidesValue = s.hidesValue || namesCredential(firstWord)
	case "op": // a JSON patch may be for a Secret
		s.hidesValue = s.hidesValue || slices.Contains([]string{"add", "replace", "test"}, string(firstWord))
	default:
		if value >= s.covered && namesCredential(name) && (string(name) != "secret" || !s.opensVolume(value)) {
			s.hide(span{value, s.valueEnd(value, s.line)})
		}
	}
	if s.hidesValue && s.valueStart > 0 {
		if !s.isValueCovered {
			s.hide(span{s.valueStart, s.valueEnd(s.valueStart, s.valueLine)})
		}
		s.valueStart = 0
	}
}

// volumeFields are those of the volume source that Kubernetes calls "secret".
var volumeFields = []string{"secretName:", "name:", "items:", "defaultMode:", "optional:"}

func (s *scanner) opensVolume(value int) bool {
	rest := bytes.TrimLeft(s.text[value:], " \r\n{")
	return slices.ContainsFunc(volumeFields, func(field string) bool { return bytes.HasPrefix(rest, []byte(field)) })
}

// url hides the password in "user:password@host". The password may be of any length, and hold "/", "?", "#" and "@".
func (s *scanner) url(start int) {
	if start >= s.urlEnd {
		url, _, _ := bytes.Cut(s.text[start:s.line.end], []byte(" "))
		s.urlEnd = start + len(url)
		s.lastAt = start + bytes.LastIndexByte(url, '@')
	}
	userinfo := s.text[start:max(start, s.lastAt)]
	if colon := bytes.IndexAny(userinfo, ":/"); colon >= 0 && userinfo[colon] == ':' {
		s.hide(span{start + colon, s.lastAt})
	}
}

// valueEnd returns where the value ends that begins at an offset on a line. It takes in the lines that are
// indented under it, and any that can only be the rest of it.
func (s *scanner) valueEnd(start int, first line) int {
	if end, isClosed := quotedEnd(s.text[:first.end], start); isClosed {
		return end
	}
	end := first.end
	for l := first; l.next < len(s.text); {
		l = lineAt(s.text, l.next)
		isItem := l.column > l.indent
		if isItem && l.indent < first.column || !isItem && l.indent <= first.column && opensKey(s.text, l) {
			break
		}
		end = l.end
	}
	return end
}

// quotedEnd finds the end of a value in double quotes that stands within brackets, as in JSON.
func quotedEnd(text []byte, start int) (end int, isClosed bool) {
	rest, isQuoted := bytes.CutPrefix(bytes.TrimLeft(text[start:], " "), []byte(`"`))
	if !isQuoted {
		return 0, false
	}
	_, rest, _ = bytes.Cut(rest, []byte(`"`))
	return len(text) - len(rest), bytes.HasPrefix(rest, []byte(`,"`)) || bytes.HasPrefix(rest, []byte(`, "`))
}

// opensKey reports whether a line begins with a word and a colon.
func opensKey(text []byte, l line) bool {
	key, rest, hasColon := bytes.Cut(text[l.start+l.column:l.end], []byte(":"))
	return hasColon && (len(rest) == 0 || rest[0] == ' ') && len(key) > 0 && !bytes.ContainsAny(key, " \t")
}

func (s *scanner) hide(hidden span) {
	s.found = append(s.found, hidden)
	s.covered = max(s.covered, hidden.end)
}

// merged sorts spans, and joins those that overlap.
func merged(spans []span) (apart []span) {
	slices.SortFunc(spans, func(a, b span) int { return a.start - b.start })
	for _, s := range spans {
		if last := len(apart) - 1; last >= 0 && s.start <= apart[last].end {
			apart[last].end = max(apart[last].end, s.end)
		} else {
			apart = append(apart, s)
		}
	}
	return apart
}
