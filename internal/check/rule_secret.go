package check

import (
	"bytes"
	"fmt"

	"yamlsplit/internal/document"
	"yamlsplit/internal/problem"
	"yamlsplit/internal/schema"
)

func secretWhitespace(s *subject) {
	for _, v := range s.PaddedValues() {
		fault := "begins or ends with whitespace"
		hint := "delete the whitespace inside the quotes"
		if bytes.HasSuffix(v.Text, []byte("\n")) {
			fault, hint = "ends with a newline", `write "|-" in place of "|", or put the value on the key's line`
		}
		if v.Encoded {
			hint = "encode it again, with echo -n VALUE | base64"
		}
		s.add(v.Value.Problem(fmt.Sprintf("the value of %s %s", problem.Quote(v.Value.Key().Text()), fault), hint))
	}
}

func secretBase64(s *subject) {
	if !s.IsSecret() || !s.goesToServer {
		return
	}
	for key, value := range s.Root.Get("data").Pairs() {
		if _, ok := schema.DecodeBytes(value); !ok && value.Kind() == document.String {
			s.add(invalid(value, "the value of "+problem.Quote(key.Text())+" is not valid base64", base64Hint(value.Bytes())))
		}
	}
}

func base64Hint(text []byte) string {
	if bytes.Contains(bytes.TrimSpace(text), []byte(" ")) && len(text) > 64 {
		return `a wrapped value gains spaces unless it stands under "|"; encode it on one line with base64 -w0`
	}
	return "encode it with echo -n VALUE | base64, or move it to stringData"
}
