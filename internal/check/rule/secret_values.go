package rule

import (
	"bytes"
	"encoding/base64"
	"iter"

	"yamlsplit/internal/document"
	"yamlsplit/internal/placeholder"
	"yamlsplit/internal/problem"
	"yamlsplit/internal/schema"
)

// secretValue is an entry of a Secret, with the bytes that the server stores for it.
type secretValue struct {
	node      document.Node
	content   []byte
	isEncoded bool // it is in data, not stringData
}

// secretValues yields the entries of a Secret that have content. What is yet to be filled in has none.
func (s *subject) secretValues() iter.Seq2[string, secretValue] {
	return func(yield func(string, secretValue) bool) {
		for _, v := range s.secretEntries {
			if !yield(v.node.Key().Text(), v) {
				return
			}
		}
	}
}

func readSecretValues(root document.Node) (values []secretValue) {
	seen := map[string]bool{}
	for _, field := range [...]string{"stringData", "data"} { // the first overrides the second
		for key, node := range root.Get(field).Pairs() {
			v, isReadable := secretValue{node, node.Bytes(), field == "data"}, node.Kind() == document.String
			if v.isEncoded && isReadable {
				v.content, isReadable = schema.DecodeBytes(node)
			}
			if isReadable && !seen[key.Text()] && !isUnfilled(v.content) {
				values = append(values, v)
			}
			seen[key.Text()] = true
		}
	}
	return values
}

func isUnfilled(content []byte) bool {
	const longest = 700 // a file of this size is no placeholder, whatever marks it has
	if len(content) > longest {
		return false
	}
	return len(bytes.TrimSpace(content)) == 0 || placeholder.HasVariable(content) ||
		bytes.Contains(content, []byte("{{")) || placeholder.IsMarked(string(content))
}

// problem words a fault of the value, which neither the message nor the excerpt shows.
func (v secretValue) problem(fault, hint string) *problem.Problem {
	return v.node.Problem("the value of "+problem.Quote(v.node.Key().Text())+" "+fault, hint)
}

// decoded returns what the content stands for if it is itself base64, and otherwise nil.
func (v secretValue) decoded() []byte {
	inner, err := base64.StdEncoding.Strict().AppendDecode(nil, bytes.TrimSpace(v.content))
	if err != nil {
		return nil
	}
	return inner
}

// encodedTwice is the problem of a value whose content is base64.
func (v secretValue) encodedTwice() *problem.Problem {
	if v.isEncoded {
		return v.problem("is encoded twice", `encode it once; "stringData" and secretGenerator take plain text`)
	}
	return v.problem(`is base64, but "stringData" takes plain text`, `move it to "data", or decode it`)
}

// damagedPEM is the problem of a value that begins a PEM block, and has none that can be read.
func (v secretValue) damagedPEM() *problem.Problem {
	if bytes.Contains(v.content, []byte("----- ")) || bytes.Contains(v.content, []byte(`-----\n`)) {
		return v.problem("has lost the line breaks that PEM needs", `write it under "|", with its lines as they were`)
	}
	return v.problem("is a damaged PEM block", "copy the file again, whole, with no indentation of its own")
}
