package check

import (
	"bytes"
	"errors"
	"fmt"
	"slices"
	"strings"

	"yamlsplit/internal/kube"
	"yamlsplit/internal/split"
)

// An ignore comment names rules, and may give a reason after "--":
//
//	# yamlsplit:ignore invalid-name, unknown-field -- the operator renames it
//
// It covers its own line or, if it stands alone, the next line that is no comment.
const ignoreWord = "yamlsplit:ignore"

type ignore struct {
	line int
	rule string
}

// ignoreComments returns what the comments in and just above the object allow.
func ignoreComments(o *kube.Object) (map[ignore]bool, error) {
	const reach = 1000 // bytes: the comments above a List's item lie in the share of the item before
	doc := o.Document()
	text := doc.Text[:min(o.To, len(doc.Text))]
	from := max(0, o.From-reach)
	if !bytes.Contains(text[from:], []byte(ignoreWord)) {
		return nil, nil
	}
	inScalars := map[string]bool{} // lines of text that only look like comments
	for n := range o.Root.Scalars() {
		for _, after := range bytes.Split(n.Bytes(), []byte(ignoreWord))[1:] {
			inScalars[firstWord(after)] = true
		}
	}

	ignored := map[ignore]bool{}
	var waiting []string // from comments that stand alone
	for rest := text[from:]; len(rest) > 0; {
		offset := len(text) - len(rest)
		var line []byte
		line, rest = split.CutLine(rest)
		before, after, found := bytes.Cut(line, []byte(ignoreWord))
		if found && bytes.HasSuffix(bytes.TrimRight(before, " \t"), []byte("#")) {
			rules, err := ignoredRules(string(after))
			if err != nil && offset+len(before) >= o.From && !inScalars[firstWord(after)] {
				return nil, fmt.Errorf("%s: %s: %w", doc.Place(offset+len(before)), ignoreWord, err)
			}
			waiting = append(waiting, rules...)
		}
		if content := bytes.TrimLeft(line, " \t"+split.BOM); len(waiting) > 0 && len(content) > 0 && content[0] != '#' {
			for _, rule := range waiting {
				ignored[ignore{doc.Place(offset).Line, rule}] = true
			}
			if offset != doc.Marker { // a comment on "---" is about the document below
				waiting = nil
			}
		}
	}
	return ignored, nil
}

func ignoredRules(text string) ([]string, error) {
	words := strings.Fields(strings.ReplaceAll(text, ",", " "))
	if i := slices.IndexFunc(words, func(word string) bool { return word == "--" || word[0] == '#' }); i >= 0 {
		words = words[:i]
	}
	if len(words) == 0 {
		return nil, errors.New("name the rule to ignore")
	}
	return words, checkRuleNames(words)
}

func firstWord(text []byte) string {
	line, _ := split.CutLine(text)
	word, _, _ := bytes.Cut(bytes.TrimSpace(line), []byte(" "))
	return string(bytes.TrimRight(word, `"',`))
}
