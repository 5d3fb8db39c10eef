package main

import (
	"encoding/json"
	"fmt"
	"strings"
	"testing"

	"yamlsplit/internal/testkit"
)

// The marker is valid base64. Damage may cut it in two, so each half is looked for.
const secretMarker = "Qz7XwK9vJ4pY"

// field is a key of an object, written as YAML and as JSON.
type field struct{ yaml, json string }

func secretFields(g *testkit.Generator) []field {
	name := g.Pick("data", "stringData")
	value := g.Pick(secretMarker, `"`+secretMarker+`"`, "|\n    "+secretMarker+"\n    "+secretMarker)
	fields := []field{
		{"apiVersion: v1\n", `"apiVersion":"v1"`},
		{"kind: Secret\n", `"kind":"Secret"`},
		{"metadata:\n  name: a\n", `"metadata":{"name":"a"}`},
		{
			fmt.Sprintf("%s:\n  one: %s\n  two: %[2]s\n", name, value),
			fmt.Sprintf(`"%s":{"one":"%s","two":"%[2]s"}`, name, secretMarker),
		},
	}
	g.Shuffle(len(fields), func(i, j int) { fields[i], fields[j] = fields[j], fields[i] })
	return fields
}

// secretTexts returns a Secret alone, in a stream and in a List, as YAML and as JSON.
func secretTexts(g *testkit.Generator) []string {
	var inYAML string
	var pairs []string
	for _, f := range secretFields(g) {
		inYAML += f.yaml
		pairs = append(pairs, f.json)
	}
	const other = `{"apiVersion":"v1","kind":"ConfigMap","metadata":{"name":"b"}}`
	asJSON := "{" + strings.Join(pairs, ",") + "}"
	list := `{"apiVersion":"v1","items":[` + other + "," + asJSON + `],"kind":"List"}`
	indented := func(text string) string {
		out, _ := json.MarshalIndent(json.RawMessage(text), "", " ")
		return string(out) + "\n"
	}
	item := func(text string) string {
		return "- " + strings.ReplaceAll(strings.TrimSpace(text), "\n", "\n  ") + "\n"
	}
	return []string{
		inYAML,
		configMap("b") + "---\n" + inYAML + configMap("c"),
		"apiVersion: v1\nitems:\n" + item(configMap("b")[4:]) + item(inYAML) + item(configMap("c")[4:]) +
			"kind: List\n",
		asJSON + "\n" + other, indented(asJSON), list, indented(list),
	}
}

// secretProbe runs commands on damaged input, and looks for the marker in their messages.
type secretProbe struct {
	*testkit.Generator
	t        *testing.T
	failures int
}

var probedCommands = [][]string{
	{"check"}, {"check"}, {"check", "--format", "json"}, {"check", "--format", "github"},
	{"check", "--format", "sarif"},
	{"to-json"}, {"to-json", "--format", "terraform", "-n", "a", "--trim-secrets"}, {"split", "--stdout"},
	{"keys", "--wide"},
}

func (p *secretProbe) run(input string, args []string) {
	got := invoke(input, args...)
	shown := got.stderr
	if args[0] == "check" || args[0] == "keys" { // the other commands' stdout is the documents
		shown += got.stdout
	}
	if got.code != exitDone {
		p.failures++
	}
	if strings.Contains(shown, secretMarker[:6]) || strings.Contains(shown, secretMarker[6:]) {
		p.t.Fatalf("%v on\n%s\nshows:\n%s", args, input, shown)
	}
}

func (p *secretProbe) runAny(input string) { p.run(input, probedCommands[p.IntN(len(probedCommands))]) }

func TestNoMessageShowsASecret(t *testing.T) {
	g := testkit.NewGenerator(13)
	probe := secretProbe{Generator: g, t: t}
	try := probe.runAny
	for range max(1, *damageRounds/750) {
		for _, text := range secretTexts(g) {
			for i := range len(text) {
				try(text[:i])
				try(text[:i] + text[min(len(text), i+1+g.IntN(3)):])
				try(text[:i] + g.Pick("\n", "\n---\n", "\n- ", "\t", `"`, "'", ":", ": ", ",",
					"{", "}", "[", "@", "*", "&", "!", " ", "#", `\`, "{{ .x }}", "\x01", "\xFF") + text[i:])
			}
		}
	}
	if probe.failures < 3000 {
		t.Errorf("only %d runs failed", probe.failures)
	}
}

func TestALineFoldedIntoASecretsIdentityIsNotShown(t *testing.T) {
	probe := secretProbe{t: t}
	const whole = "apiVersion: v1\nkind: Secret\nmetadata:\n  name: a\n  namespace: b\ntype: Opaque\n"
	for line := range strings.Lines(whole) {
		key, _, _ := strings.Cut(line, ":")
		for _, folded := range []string{
			line + "     password:" + secretMarker + "\n", line + "\n     " + secretMarker + "\n",
			line + "     a/" + secretMarker + "\n", key + ":\n     password=" + secretMarker + "\n",
		} {
			text := strings.Replace(whole, line, folded, 1)
			for _, args := range probedCommands {
				probe.run(text, args)
				probe.run(text+"---\n"+text+"data: {a: YQ==}\n", args)
			}
		}
	}
}

func TestASecretsOddNameStaysInItsKey(t *testing.T) {
	for _, name := range []string{"${APP:=web}", "{{ .Release.Name }}", "ENC[AES256_GCM,data:AA==]"} {
		got := invoke("apiVersion: v1\nkind: Secret\nmetadata:\n  name: '"+name+"'\n", "keys")
		if got.stdout != "Secret/"+name+"\n" {
			t.Errorf("got %+v", got)
		}
	}
}

func TestNoMessageShowsAPassword(t *testing.T) {
	probe := secretProbe{Generator: testkit.NewGenerator(6), t: t}
	const pod = "apiVersion: v1\nkind: Pod\nmetadata: {name: a}\nspec:\n  containers:\n  - name: a\n    image: a\n"
	for _, text := range []string{
		"auth:\n  password: VALUE\n  user: a\n",
		"DB_PASS_WORD: \"VALUE\"\n", "apiKey:\n  VALUE\n", "tokens:\n- VALUE\n", "secrets:\n  db: VALUE\n",
		"client_secret: |\n  VALUE\n  VALUE\n", "a: {user: b, passphrase: VALUE}\n",
		`{"a":{"aws_secret_access_key":"VALUE","b":1}}`,
		"environment:\n- GITHUB_TOKEN=VALUE\n",
		pod + "    env:\n    - name: DB_PASSWORD\n      value: VALUE\n",
		pod + "    env:\n    - value: VALUE\n      name: STRIPE_KEY\n",
		pod + "    env: [{name: TOKEN, value: VALUE}]\n",
		pod + "    args:\n    - --password=VALUE\n",
		pod + "    args:\n    - --api-token\n    - VALUE\n",
		"- op: replace\n  value: VALUE\n  path: /data/a\n", "- value: VALUE\n  op: add\n  path: /spec/a\n",
		`[{"value":"VALUE","path":"/stringData/a","op":"add"}]`,
		"secretgenerator:\n- literals:\n  - a=VALUE\n", "SECRETGENERATOR:\n- literals:\n  - a=VALUE\n",
	} {
		for _, damage := range strings.Split("@|*|&|!|\"|'|: |\t|\\|[|{|{{ .x }}|\x01|\n", "|") {
			for _, at := range []int{0, 6, len(secretMarker)} {
				value := secretMarker[:at] + damage + secretMarker[at:]
				probe.run(strings.ReplaceAll(text, "VALUE", value), []string{"check"})
			}
		}
	}
	probe.run("url: postgres://app:"+secretMarker+"@db: 5432\n", []string{"check"})
	if probe.failures < 200 {
		t.Errorf("only %d runs failed", probe.failures)
	}
}

func TestNoMessageShowsAPasswordWhoseColonIsMissing(t *testing.T) {
	probe := secretProbe{t: t}
	const pod = "apiVersion: v1\nkind: Pod\nmetadata: {name: a}\nspec:\n  containers:\n  - name: a\n    image: a\n"
	for _, text := range []string{
		"db:\n  user: a\n  password<:>VALUE\n  port: 5\n", "db:\n  password<:>VALUE\n  port: 5\n",
		"db:\n  user: a\n  \"apiKey\"<:>VALUE\n  port: 5\n", "users:\n- token<:>VALUE\n  name: a\n",
		"{\n \"a\": 1,\n \"password\"<:>\"VALUE\"\n}\n", `{"a": 1, "password"<:>"VALUE"}`,
		pod + "    securityContext: {runAsUser: 1, password<:>VALUE}\n",
		pod + "    env:\n    - name: DB_PASSWORD\n      value<:>VALUE\n",
		pod + "    env:\n    - value<:>VALUE\n      name: DB_PASSWORD\n",
		pod + "    env:\n    - name<:>DB_PASSWORD\n      value: VALUE\n",
		pod + "    env: [{name: DB_PASSWORD, value<:>VALUE}]\n",
	} {
		for _, colon := range []string{" ", "\t", "=", " = ", " - ", "; ", ";", " -> "} {
			for _, args := range probedCommands {
				probe.run(strings.NewReplacer("<:>", colon, "VALUE", secretMarker).Replace(text), args)
			}
		}
	}
	if probe.failures < 500 {
		t.Errorf("only %d runs failed", probe.failures)
	}
}

func TestNoMessageShowsThePasswordOfAURL(t *testing.T) {
	probe := secretProbe{t: t}
	for _, sign := range []string{"/", "?", "#", "@", "@a/", "://", strings.Repeat("a/", 200)} {
		url := "postgres://app:" + secretMarker + sign + secretMarker + "@db/a"
		for _, text := range []string{"url: URL: 1\n", "url: @URL\n", "a: http://b/c,URL: 1\n", "a: 1\nURL\nb: 2\n"} {
			probe.run(strings.Replace(text, "URL", url, 1), []string{"check"})
		}
	}
}

func TestLinesOutsideASecretKeepTheirExcerpts(t *testing.T) {
	const secretItem = "- apiVersion: v1\n  kind: Secret\n  data: {a: YQ==}\n"
	for _, input := range []string{
		"database:\n  host: @shown\n",
		"password: a\nhost: @shown\n",
		"secretName: @shown\n", "resources:\n- secrets # all\n- @shown\n", "a: [pods, secrets, @shown]\n",
		"about: the token is @shown: a\n",
		"volumes:\n- secret:\n    defaultMode: @shown\n",
		"env:\n- name: TOKEN\n  value: a\n- name: HOST\n  value: @shown\n",
		"title: @shown\ndata:\n  a: 1\n",
		"apiVersion: v1\nkind: ConfigMap\ndata:\n  a: @shown\n",
		"apiVersion: example.org/v1\nkind: Gateway\nspec:\n  ref: {kind: Secret}\n  a: @shown\n",
		"apiVersion: v1\nkind: Secret\n---\napiVersion: v1\nkind: Pod\nspec: @shown\n",
		"apiVersion: v1\nkind: List\nitems:\n" + secretItem +
			"- apiVersion: v1\n  kind: Pod\n  spec: @shown\n" + secretItem,
	} {
		if got := invoke(input, "to-json"); !strings.Contains(got.stderr, "@shown") {
			t.Errorf("%q gives:\n%s", input, got.stderr)
		}
	}
}

func TestAKustomizationShowsNoSecret(t *testing.T) {
	const head = "apiVersion: kustomize.config.k8s.io/v1beta1\nkind: Kustomization\n"
	for _, input := range []string{
		"secretGenerator:\n- literals:\n  - a=" + secretMarker + ": b: c\n",
		head + "secretGenerator:\n- literals:\n  - a=" + secretMarker + ": b: c\n",
		head + "patches:\n- patch:\n  - path: /data/a\n    value: @" + secretMarker + "\n  target: {kind: Secret}\n",
	} {
		if got := invoke(input, "to-json"); got.code != exitInput || strings.Contains(got.stderr, secretMarker) {
			t.Errorf("%q gives %+v", input, got)
		}
	}
}

func TestYAMLInPlaceOfAPathIsNotEchoed(t *testing.T) {
	got := invoke("", "to-json", "kind: Secret\nstringData: {a: "+secretMarker+"}")
	if got.code != exitTrouble || strings.Contains(got.stderr, secretMarker) {
		t.Errorf("got %+v", got)
	}
}
