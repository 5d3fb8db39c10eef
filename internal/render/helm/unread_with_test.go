package helm

import (
	"testing"

	"yamlsplit/internal/document"
)

func TestAKeyBelowWithMustBeRead(t *testing.T) {
	values := document.ParseText([]byte("db: {host: a, prot: 1}"), document.Options{}).Root
	for template, want := range map[string]int{
		`{{ with .Values.db }}{{ .host }}:{{ .port }}{{ end }}`:                                    1,
		`{{- with $.Values.db -}}{{ if .host }}a{{ end }}{{ (.prot) }}{{- end }}`:                  0,
		`{{ with .Values.db }}{{ .host }}{{ end }}{{ .prot }}`:                                     1,
		`{{ with .Values.db }}{{ .host }}{{ toYaml . }}{{ end }}`:                                  0,
		`{{ with .Values.db }}{{ .host }}{{ end }}{{ toYaml .Values.db }}`:                         0,
		`{{ with .Values.db }}{{ .host }}{{ with $.Values.b }}{{ else }}{{ . }}{{ end }}{{ end }}`: 0,
		`{{ with .Values.db }}on{{ end }}`:                                                         0,
	} {
		read := &valueTree{}
		read.addTemplate([]byte(template))
		if got := len(unreadIn(values, document.Node{}, read, &valueTree{})); got != want {
			t.Errorf("%s: %d keys are not read, want %d", template, got, want)
		}
	}
}
