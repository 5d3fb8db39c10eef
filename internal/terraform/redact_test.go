package terraform

import (
	"testing"

	"yamlsplit/internal/pipeline"
)

func TestRedact(t *testing.T) {
	const input = `{apiVersion: v1, kind: Pod, metadata: {name: web}, spec: {host: "tig\x65r", port: 54321, x: Always}}`
	var r Redactor
	r.Hide("pass\"word\n")
	r.Hide("pin")
	r.HideInput(&pipeline.Options{
		Sources:         []pipeline.Source{pipeline.FromText("yaml", []byte(input+"\n---\na: *unclosed-one\nb: ["))},
		MaxDocumentSize: 1000,
	})
	for message, want := range map[string]string{
		`Invalid value: "pass\"word\n": no`:  `Invalid value: (hidden): no`,
		`data: cGFzcyJ3b3JkCg== is wrong`:    `data: (hidden) is wrong`,
		`url "db://pass\"word@x" is wrong`:   `url (hidden) is wrong`,
		`"pin" keeps spinning`:               `(hidden) keeps spinning`,
		`"host" of "web" is "tiger", 'tige'`: `"host" of "web" is (hidden), (hidden)`,
		`port: Invalid value: 54321`:         `port: Invalid value: (hidden)`,
		`"spec" needs "restartPolicy"`:       `"spec" needs "restartPolicy"`,
		`*unclosed-one has no anchor`:        `*(hidden) has no anchor`,
	} {
		if got := r.Redact(message); got != want {
			t.Errorf("%s\nbecomes %s\n    not %s", message, got, want)
		}
	}
}
