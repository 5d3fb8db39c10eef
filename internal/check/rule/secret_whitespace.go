package rule

import (
	"bytes"
	"fmt"

	"yamlsplit/internal/placeholder"
	"yamlsplit/internal/problem"
)

var secretWhitespace = Rule{
	Name:      "secret-whitespace",
	Summary:   "A one-line Secret value has whitespace at either end",
	Help:      "The program that reads the value gets the whitespace too. Encode it with echo -n.",
	AppliesTo: anyObjects,
	inspect:   paddedSecretValues,
}

func paddedSecretValues(s *subject) {
	for _, v := range s.PaddedValues() {
		fault := "begins or ends with whitespace"
		hint := "delete the whitespace inside the quotes"
		if bytes.HasSuffix(v.Text, []byte("\n")) {
			fault, hint = "ends with a newline", `write "|-" in place of "|", or put the value on the key's line`
		}
		if v.Encoded {
			hint = "encode it again, with echo -n VALUE | base64"
		}
		p := v.Value.Problem(fmt.Sprintf("the value of %s %s", problem.Quote(v.Value.Key().Text()), fault), hint)
		if placeholder.IsMarked(string(bytes.TrimSpace(v.Text))) { // what it stands for may have several lines
			p.Traits |= problem.Placeholder
		}
		s.add(p)
	}
}
