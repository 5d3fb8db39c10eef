package secret

import (
	"bytes"
	"iter"
	"slices"
	"strings"
	"unicode"
)

// This file reads, from text that may be broken, the signs of what an object is.

// outerLines yields the offset and text of the lines that are indented as the
// first key is. A dash counts as indentation, and JSON's opening brace as nothing.
func outerLines(text []byte) iter.Seq2[int, []byte] {
	return func(yield func(int, []byte) bool) {
		column, offset := -1, 0
		for line := range bytes.Lines(text) {
			offset += len(line)
			if column >= 0 && (len(line) <= column || line[column] == ' ') {
				continue
			}
			rest := bytes.TrimLeft(line, " -")
			indent := len(line) - len(rest)
			if column >= 0 && indent != column {
				continue
			}
			rest = bytes.TrimSpace(rest)
			if len(rest) == 0 || rest[0] == '#' || string(rest) == "{" {
				continue
			}
			column = indent
			if !yield(offset-len(line), rest) {
				return
			}
		}
	}
}

// keyAndValue cuts a line of YAML or JSON at its colon, less quotes, comma and comment.
func keyAndValue(line []byte) (key, value []byte) {
	key, value, _ = bytes.Cut(line, []byte(":"))
	value, _, _ = bytes.Cut(value, []byte(" #"))
	return bytes.Trim(key, `"' `), bytes.Trim(value, `"', `)
}

// otherCoreKinds are the kinds of apiVersion v1 beside Secret. Any other may be a damaged "Secret".
var otherCoreKinds = strings.Fields(`ConfigMap Endpoints Event LimitRange Namespace Node PersistentVolume
	PersistentVolumeClaim Pod PodTemplate ReplicationController ResourceQuota Service ServiceAccount`)

// isOtherObject reports whether text is surely one object, and neither a Secret nor a List.
func isOtherObject(text []byte) bool {
	var kinds, versions []string
	for _, line := range outerLines(text) {
		switch key, value := keyAndValue(line); string(key) {
		case "kind":
			kinds = append(kinds, string(value))
		case "apiVersion":
			versions = append(versions, string(value))
		}
		if len(kinds) > 1 || len(versions) > 1 {
			return false
		}
	}
	if len(kinds) == 0 || len(versions) == 0 {
		return false
	}
	kind := kinds[0]
	if !strings.Contains(versions[0], "/") {
		return slices.Contains(otherCoreKinds, kind)
	}
	isWord := kind != "" && strings.TrimFunc(kind, isWordRune) == ""
	return isWord && !strings.HasSuffix(kind, "List") && !strings.HasSuffix(strings.ToLower(kind), "secret")
}

// itemStarts yields the offsets of the lines that open the items of a List, in YAML or indented JSON.
func itemStarts(text []byte, content int) iter.Seq[int] {
	return func(yield func(int) bool) {
		at, opening := firstItem(text, content)
		for opening != nil && yield(at) {
			k := bytes.Index(text[at:], opening)
			if k < 0 {
				return
			}
			at += k + 1
		}
	}
}

// firstItem returns where a List's first item begins, and the line feed, indentation and sign that open each one.
func firstItem(text []byte, content int) (at int, opening []byte) {
	for offset, line := range outerLines(text[content:]) {
		if key, _ := keyAndValue(line); string(key) != "items" {
			continue
		}
		at = content + offset
		for line := range bytes.Lines(text[at:]) {
			sign := len(line) - len(bytes.TrimLeft(line, " "))
			if bytes.HasPrefix(line[sign:], []byte("- ")) || bytes.HasPrefix(line[sign:], []byte("{")) {
				return at, append([]byte("\n"), line[:sign+1]...)
			}
			at += len(line)
		}
		break
	}
	return 0, nil
}

// firstDataKey returns the offset of the first key that ends in "data", "metadata" aside, or nowhere.
// A JSON patch's path into such a key counts from the start of its list, since the value may come first.
func firstDataKey(text []byte) int {
	for from := 0; ; {
		k := bytes.Index(text[from:], []byte("ata"))
		if k < 0 {
			return nowhere
		}
		from += k + len("ata")
		word := text[:from]
		isData := bytes.HasSuffix(word, []byte("data")) || bytes.HasSuffix(word, []byte("Data"))
		endsKey := bytes.HasPrefix(bytes.TrimLeft(text[from:], `\"' `), []byte(":"))
		isPath := bytes.HasSuffix(word, []byte("/data")) || bytes.HasSuffix(word, []byte("/stringData"))
		switch {
		case isPath && bytes.Contains(word[max(0, from-len(`"path": "/stringData`)):], []byte("path")):
			return max(0, bytes.LastIndex(word, []byte("patch")))
		case isData && (endsKey || isPath) && !bytes.HasSuffix(word, []byte("metadata")):
			return from - len("data")
		}
	}
}

// secretGenerator returns the offset of the key under which a kustomization lists a Secret's values, or nowhere.
// kustomize takes the key in any letter case.
func secretGenerator(text []byte) int {
	const key = "secretGenerator"
	for at := range secretWords(text) {
		if bytes.EqualFold(text[at:min(len(text), at+len(key))], []byte(key)) {
			return at
		}
	}
	return nowhere
}

// secretWords yields the offsets at which the word "secret" may begin, in lower case or with a capital, and
// then those in capitals. It goes by the second to fourth letters.
func secretWords(text []byte) iter.Seq[int] {
	return func(yield func(int) bool) {
		for _, middle := range []string{"ecr", "ECR"} {
			for from := 0; ; {
				k := bytes.Index(text[from:], []byte(middle))
				if k < 0 {
					break
				}
				from += k + len(middle)
				if !yield(max(0, from-len("secr"))) {
					return
				}
			}
		}
	}
}

// namesSecret reports whether text has any sign of a Secret.
func namesSecret(text []byte) bool {
	if bytes.Contains(text, []byte("stringData")) {
		return true
	}
	const reach = 80
	for at := range secretWords(text) {
		from := min(len(text), at+len("secr"))
		before := bytes.TrimRightFunc(text[max(0, from-reach):from], isWordRune)
		start := max(0, from-reach) + len(before)
		after := bytes.TrimLeftFunc(text[from:min(len(text), from+reach)], isWordRune)
		word := text[start : min(len(text), from+reach)-len(after)]
		if isSecretKind(before, word) || isSecretValue(word, after) {
			return true
		}
	}
	return false
}

func isWordRune(r rune) bool { return unicode.IsLetter(r) || unicode.IsDigit(r) }

// isSecretKind reports whether a word is a kind that begins or ends like Secret, however that is punctuated.
func isSecretKind(before, word []byte) bool {
	before = bytes.TrimRight(before, "\"' \t\r\n")
	last := bytes.LastIndexAny(before, " \t\n") + 1
	if last < len(before) && (before[last] == '&' || before[last] == '!') {
		before = before[:last] // an anchor or a tag
	}
	before = bytes.TrimRightFunc(before, func(r rune) bool { return !isWordRune(r) })
	word = bytes.ToLower(word)
	isKind := bytes.EqualFold(before[max(0, len(before)-len("kind")):], []byte("kind"))
	return isKind && bytes.Contains(word, []byte("secr")) || bytes.Contains(word, []byte("kindsecr"))
}

// isSecretValue reports whether a word is "Secret" or "SecretList", as the whole of some value.
func isSecretValue(word, after []byte) bool {
	after = bytes.TrimLeft(after, "\"' \t")
	endsValue := len(after) == 0 || strings.IndexByte("\r\n,}#", after[0]) >= 0
	return endsValue && (string(word) == "Secret" || string(word) == "SecretList")
}
