package rule

import "yamlsplit/internal/schema"

var secretBase64 = Rule{
	Name:    "secret-base64",
	Summary: "A Secret's data is not base64",
	Help:    "The server refuses the Secret. Encode the value, or move it to stringData.",
	classes: []schema.Class{schema.BadBase64},
}
