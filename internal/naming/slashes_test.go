package naming

import (
	"strings"
	"testing"
)

const labelled = `
apiVersion: apps/v1
kind: Pod
metadata:
  name: a
  annotations:
  labels: {app.io/name: web, path: x/y/}
`

func expectPaths(t *testing.T, document string, paths map[string]string) {
	t.Helper()
	o := object(t, document)
	for text, want := range paths {
		template, err := NewPathTemplate(text)
		if err != nil {
			t.Fatal(err)
		}
		if got, prob := template.Path(o); got != want {
			t.Errorf("%s: got %q (%v), want %q", text, got, prob, want)
		}
	}
}

// A function must answer as it does in a --key template, where slashes are not marked.
func TestFunctionsSeeEverySlash(t *testing.T) {
	t.Setenv("GROUP", "apps/v1")
	o := object(t, labelled)
	sources := []string{
		`"apps/v1"`, `$v`, `(printf "%s/%s" "apps" "v1")`, `(print "apps" "/" "v1")`, `(.nothing | default "apps/v1")`,
		`(or .nothing "apps/v1")`, `("apps.v1" | replace "." "/")`, `(env "group")`, `(lower "APPS/V1")`, `.apiVersion`,
	}
	uses := []string{
		`eq A B`, `eq A "x" B`, `A | eq B`, `ne A B`, `lt A B`, `le A B`, `gt A B`, `ge A B`, `lt "apps.v1" A`,
		`trimPrefix A (print B "x")`, `trimSuffix A (print "x" B)`, `replace A "-" (print "x" B "y" A)`,
		`trimSuffix "/v1" A`, `sha1sum A`, `printf "%x" A`, `printf "%9s|" A | len`, `urlquery A`, `A | html`, `js A`,
		`title A`, `slice A 5`, `A | alphanumify`, `.metadata.labels | index (replace A "app.io/name" B)`,
	}
	for _, use := range uses {
		for _, a := range sources {
			for _, b := range sources {
				action := strings.NewReplacer("A", a, "B", b).Replace(use)
				text := `{{$v := "apps/v1"}}{{` + action + ` | str | replace "/" "+"}}`
				keyer, err := NewKeyer(text)
				if err != nil {
					t.Fatal(err)
				}
				want, prob := keyer.Key(o)
				if prob != nil {
					t.Fatal(prob)
				}
				expectPaths(t, labelled, map[string]string{text: want})
			}
		}
	}
}

func TestOnlyTheUsersSlashesMakeFolders(t *testing.T) {
	t.Setenv("DIR", "../dev/eu")
	expectPaths(t, labelled, map[string]string{
		`/{{.kind}}`:                                                           "Pod",
		`{{env "dir"}}/{{.apiVersion}}`:                                        "__/dev/eu/apps_v1",
		`{{lower "A/B"}}`:                                                      "a/b",
		`{{with "a/b"}}{{.}}{{end}}`:                                           "a/b",
		`{{.apiVersion | replace "/" "/"}}`:                                    "apps/v1",
		`{{define "x"}}{{.}}{{end}}{{template "x" "a/b"}}`:                     "a/b",
		`{{printf "%s/%s" "a/b" .metadata.labels.path | trimSuffix "/"}}`:      "a/b/x_y",
		`{{printf "%s/x/%s" .kind .apiVersion | replace "x" "z"}}`:             "Pod/z/apps_v1",
		`{{if eq .metadata.annotations.a "a/b"}}yes{{else}}no{{end}}`:          "no",
		`{{$k := "app.io/name"}}{{.metadata.labels | indexOrEmpty $k}}/{{$k}}`: "web/app.io/name",
	})
}

// The digests are those that kubectl-slice gives.
func TestChecksums(t *testing.T) {
	const document = "kind: A\nmetadata:\n  name: a\n  labels:\n" +
		"spec: {a: yes, n: 2024-01-15, ports: {80: 1.0}}\nz: |\n  x\n"
	expectPaths(t, document, map[string]string{
		`{{. | sha1sum}}`:       "2a85327f7518927e5b64ddafb58d587237b53b78",
		`{{.spec.a | sha1sum}}`: "7c73200986852a7cc4eae476050e4fb13bc1613f",
		`{{$_ := sha1sum .}}{{.metadata.labels.a}}{{.metadata.labels}}{{eq .metadata.labels "a"}}`: "false",
	})
}
