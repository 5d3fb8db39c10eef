package inspect

import (
	"bytes"
	"errors"
	"fmt"
	"slices"
	"strings"

	"yamlsplit/internal/check/rule"
	"yamlsplit/internal/document"
	"yamlsplit/internal/kube"
	"yamlsplit/internal/problem"
	"yamlsplit/internal/split"
)

// An ignore comment names rules, and may give a reason after "--":
//
//	# yamlsplit:ignore invalid-name, unknown-field -- the operator renames it
//
// It covers its own line or, if it stands alone, the next line that is no comment.
const ignoreWord = "yamlsplit:ignore"

type ignore struct {
	file string
	line int
	rule string
}

// badComment ends the run, since a finding about it could be ignored too.
type badComment struct {
	place problem.Place
	err   error
}

func (b *badComment) Error() string { return fmt.Sprintf("%s: %s: %s", b.place, ignoreWord, b.err) }

// ignoreComments returns what the comments in and just above the object allow.
func ignoreComments(o *kube.Object) ([]ignore, *badComment) {
	const reach = 1000 // bytes: the comments above a List's item lie in the share of the item before
	doc := o.Document()
	text := doc.Text[:min(o.To, len(doc.Text))]
	from := max(0, o.From-reach)
	if !hasIgnoreComment(text[from:]) {
		return nil, nil
	}
	inScalars := wordsInScalars(o)
	var ignored []ignore
	var waiting []string // from comments that stand alone
	for rest := text[from:]; len(rest) > 0; {
		offset := len(text) - len(rest)
		var line []byte
		line, rest = split.CutLine(rest)
		before, after, found := bytes.Cut(line, []byte(ignoreWord))
		if found && bytes.HasSuffix(bytes.TrimRight(before, " \t"), []byte("#")) && !inScalars[offset+len(before)] {
			rules, err := ignoredRules(string(after))
			if err != nil && offset+len(before) >= o.From {
				return nil, &badComment{doc.Place(offset + len(before)), err}
			}
			waiting = append(waiting, rules...)
		}
		content := bytes.TrimLeft(line, " \t"+split.BOM)
		if len(waiting) > 0 && len(content) > 0 && content[0] != '#' {
			for _, name := range waiting {
				ignored = append(ignored, ignore{doc.File, doc.Place(offset).Line, name})
			}
			if offset != doc.Marker { // a comment on "---" is about the document below
				waiting = nil
			}
		}
	}
	return ignored, nil
}

// hasIgnoreComment goes from one "#" to the next, since they are rare.
func hasIgnoreComment(text []byte) bool {
	for found := true; found; {
		_, text, found = bytes.Cut(text, []byte("#"))
		if bytes.HasPrefix(bytes.TrimLeft(text, " \t"), []byte(ignoreWord)) {
			return true
		}
	}
	return false
}

func ignoredRules(text string) ([]string, error) {
	words := strings.Fields(strings.ReplaceAll(text, ",", " "))
	beginsReason := func(word string) bool { return word == "--" || word[0] == '#' }
	if i := slices.IndexFunc(words, beginsReason); i >= 0 {
		words = words[:i]
	}
	if len(words) == 0 {
		return nil, errors.New("name the rule to ignore")
	}
	return words, rule.Known(words)
}

// wordsInScalars returns the offsets at which ignoreWord is part of a value, and so no comment. A patch is YAML too.
func wordsInScalars(o *kube.Object) map[int]bool {
	text := o.Document().Text
	offsets := map[int]bool{}
	var previous document.Node
	for n := range o.Root.Scalars() {
		count := bytes.Count(n.Bytes(), []byte(ignoreWord))
		at := n.Offset()
		isPatch := previous.Is("patch")
		previous = n
		if count == 0 || isPatch || text[at] == '*' {
			continue
		}
		if text[at] == '|' || text[at] == '>' { // its first line may have a real comment
			_, body := split.CutLine(text[at:])
			at = len(text) - len(body)
		}
		for range count {
			i := bytes.Index(text[at:], []byte(ignoreWord))
			if i < 0 {
				break
			}
			offsets[at+i] = true
			at += i + len(ignoreWord)
		}
	}
	return offsets
}
