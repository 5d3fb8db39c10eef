package stream

import (
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"yamlsplit/terraform-provider-yamlsplit/internal/cluster"
)

func read(t *testing.T, in Input, previous *Stream, revision int) *Stream {
	t.Helper()
	byKey := map[string]*cluster.Object{}
	if previous != nil {
		for _, o := range previous.Objects {
			byKey[o.Key] = o
		}
	}
	s, err := Read(in, byKey, revision)
	if err != nil {
		t.Fatal(err)
	}
	return s
}

func requireParts(t *testing.T, text string, parts ...string) {
	t.Helper()
	for _, part := range parts {
		if !strings.Contains(text, part) {
			t.Errorf("%s\nlacks %s", text, part)
		}
	}
	if strings.Contains(text, "tiger") {
		t.Errorf("%s\nshows a secret", text)
	}
}

func object(kind, rest string) string {
	return fmt.Sprintf("---\n{apiVersion: v1, kind: %s, metadata: {name: a}, %s}\n", kind, rest)
}

func TestFunctionsNameTheLineAndNoValue(t *testing.T) {
	const text = "a: 1\n---\nb: !!int tiger\n"
	_, decodeErr := Decode(text)
	_, splitErr := Split("a: 1\n---\nb: *tiger\n")
	requireParts(t, fmt.Sprint(decodeErr), "text:3:")
	requireParts(t, fmt.Sprint(splitErr), "text:3:")
	_, err := Decode("a: 1\nb: 1e9999999999")
	requireParts(t, fmt.Sprint(err), "text:2:4: Terraform cannot hold")
	_, err = Split(object("Pod", "a: 1") + object("Pod", "a: 2"))
	requireParts(t, fmt.Sprint(err), "text:4:", "Pod/a is also at text:2")
}

func TestPlaceholders(t *testing.T) {
	values := map[string]Value{"A": {Text: "${B}\": x"}, "B": {Text: "Yg=="}, "NS": {Text: "shop"}}
	configMap := object("ConfigMap", `data: {a: "${A} $${A} ${C} $${C}", "${NS}": b}`)
	s := read(t, Input{Values: values, YAML: configMap + `---
{apiVersion: v1, kind: Secret, metadata: {name: a, namespace: "${NS}"},
  data: {raw: "${B}", encoded: JHtOU30=}, stringData: {text: "${NS}"}}`}, nil, 1)
	requireParts(t, string(s.Objects[0].Manifest), `"data":{"a":"${B}\": x ${A} ${C} $${C}","shop":"b"}`)
	requireParts(t, string(s.Objects[1].Manifest), `"data":{"encoded":"c2hvcA==","raw":"Yg==","text":"c2hvcA=="}`)
	requireParts(t, s.Objects[1].Key, "Secret/shop/a")
}

func TestUnknownValuesHideOnlyTheirOwnFindings(t *testing.T) {
	const pod = `apiVersion: v1
kind: Pod
metadata: {name: a}
spec:
  containers:
    - name: ${NAME}
      image: app
      resorces: {}
`
	in := Input{YAML: pod + object("ConfigMap", "data: {}"), Values: map[string]Value{"NAME": {IsUnknown: true}}}
	s := read(t, in, nil, 1)
	findings, err := s.Check(0, nil)
	if err != nil || len(findings) != 1 || findings[0].Line != 8 {
		t.Errorf("%v, %v", findings, err)
	}
	selecting := Input{Values: in.Values, YAML: `{apiVersion: v1, kind: ReplicationController, metadata: {name: a},
  spec: {selector: {a: b},
    template: {spec: {containers: [{name: c, image: app}]}, metadata: {labels: {
      a: "${NAME}"}}}}}`}
	if findings, err := read(t, selecting, nil, 1).Check(0, nil); len(findings) != 0 || err != nil {
		t.Errorf("the label may turn out right: %v, %v", findings, err)
	}
	if configMap, pod := s.Objects[0], s.Objects[1]; configMap.IsUnknown || !pod.IsUnknown {
		t.Error("only the Pod has an unknown value")
	}

	in.YAML = strings.Replace(pod, "{name: a}", `{name: "${NAME}"}`, 1)
	if _, err := Read(in, nil, 1); !errors.Is(err, ErrUnknownNames) {
		t.Error(err)
	}
	in.Values["NAME"] = Value{Text: "tiger", IsSensitive: true}
	_, err = Read(in, nil, 1)
	requireParts(t, fmt.Sprint(err), "a sensitive value cannot be part of an object's name")
}

func TestOnlyChangedValuesGetANewRevision(t *testing.T) {
	input := func(password, host string) Input {
		return Input{
			ShowContent: true, Values: map[string]Value{"HOST": {Text: host}},
			YAML: object("ConfigMap", `data: {url: "db://${HOST}", plain: x}`) +
				object("Secret", "stringData: {a: tiger, b: "+password+"}") + `---
{apiVersion: a.io/v1, kind: Wrapper, metadata: {name: a}, spec: [{kind: Secret, stringData: {a: tiger}}]}`,
		}
	}
	s := read(t, input("tiger2", "tiger"), read(t, input("tiger1", "tiger"), nil, 1), 2)
	requireParts(t, s.Objects[0].Shown, `{"plain":"x","url":"db://${HOST} (filled in, revision 1)"}`)
	requireParts(t, s.Objects[1].Shown, `{"a":"(hidden, revision 1)","b":"(hidden, revision 2)"}`)
	requireParts(t, s.Objects[2].Shown, `{"a":"(hidden, revision 1)"}`)
	requireParts(t, read(t, input("tiger2", "tiger3"), s, 3).Objects[0].Shown, "(filled in, revision 3)")

	hiddenInput := input("tiger2", "tiger")
	hiddenInput.ShowContent = false
	if shown := read(t, hiddenInput, read(t, hiddenInput, s, 3), 4).Objects[0].Shown; shown != "(hidden, revision 3)" {
		t.Error(shown)
	}
}

func TestKeptValuesAreNoChange(t *testing.T) {
	secret := func(kept, other string) string {
		return object("Secret", "stringData: {kept: "+kept+", other: "+other+"}")
	}
	in := Input{YAML: secret("a", "a"), KeepSecrets: map[string][]string{"Secret/default/a": {"kept"}}}
	if !in.DiffersOnlyInKeptValues(secret("b", "a")) || in.DiffersOnlyInKeptValues(secret("a", "b")) {
		t.Error("only the kept value may differ")
	}
	in.KeepSecrets = map[string][]string{"Secret/defaults/a": {"kept"}}
	_, err := Read(in, nil, 1)
	requireParts(t, fmt.Sprint(err), "did you mean Secret/default/a?")
}

func TestAFolderIsReadWithItsSubfolders(t *testing.T) {
	dir := t.TempDir()
	for name, text := range map[string]string{
		"a/b/c.yml": object("ConfigMap", "data: {}"), "d.yaml": object("Secret", "data: {}"),
		".terraform/e.json": "{}", "main.tf": "locals {}",
	} {
		path := filepath.Join(dir, name)
		err := errors.Join(os.MkdirAll(filepath.Dir(path), 0o700), os.WriteFile(path, []byte(text), 0o600))
		if err != nil {
			t.Fatal(err)
		}
	}
	s := read(t, Input{Path: dir}, nil, 1)
	if len(s.Objects) != 2 || !strings.HasSuffix(s.Objects[0].Place, "c.yml:2") {
		t.Errorf("%+v", s.Objects)
	}
	_, err := Read(Input{Path: t.TempDir()}, nil, 1)
	requireParts(t, fmt.Sprint(err), "no documents")
}

func TestALinkedSubfolderIsFollowedOnce(t *testing.T) {
	root, elsewhere := t.TempDir(), t.TempDir()
	err := errors.Join(
		os.WriteFile(filepath.Join(elsewhere, "a.yaml"), []byte(object("ConfigMap", "data: {}")), 0o600),
		os.WriteFile(filepath.Join(root, "b.yaml"), []byte(object("Secret", "data: {}")), 0o600),
		os.Symlink(elsewhere, filepath.Join(root, "linked")), os.Symlink(elsewhere, filepath.Join(root, "again")),
		os.Symlink(root, filepath.Join(elsewhere, "loop")))
	if err != nil {
		t.Skip(err) // Windows may not allow links
	}
	if s := read(t, Input{Path: root}, nil, 1); len(s.Objects) != 2 {
		t.Errorf("%+v", s.Objects)
	}
	if err := os.RemoveAll(elsewhere); err != nil {
		t.Fatal(err)
	}
	_, err = Read(Input{Path: root}, nil, 1)
	requireParts(t, fmt.Sprint(err), "cannot read", "again")
}

func TestAnUnusedValueGivesAWarning(t *testing.T) {
	s := read(t, Input{
		YAML:    object("Secret", `stringData: {a: "${PW}", b: "${USER}"}`),
		Values:  map[string]Value{"PASSWORD": {Text: "tiger", IsSensitive: true}, "USER": {IsUnknown: true}},
		WaitFor: map[string]string{"Deploymnet": "Available"},
	}, nil, 1)
	if len(s.Warnings) != 2 {
		t.Fatal(s.Warnings)
	}
	requireParts(t, fmt.Sprint(s.Warnings), "the input has no ${PASSWORD}", "the input has no Deploymnet")
}

func TestAWarningAboutAHookReadsPlainly(t *testing.T) {
	s := read(t, Input{YAML: object("ConfigMap", "data: {a: uninstall, b: tiger}") + `---
{apiVersion: v1, kind: Pod, metadata: {name: storage-uninstall, annotations: {helm.sh/hook: pre-delete}}}`}, nil, 1)
	requireParts(t, fmt.Sprint(s.Warnings), `Pod/default/storage-uninstall, a Helm hook that runs only on "pre-delete"`)
}

func TestAKeptValueThatIsAWordChangesNoNameOrImage(t *testing.T) {
	input := func(user, password string) Input {
		return Input{
			KeepSecrets: map[string][]string{"Secret/default/a": {"user", "password"}},
			YAML: object("Secret", "stringData: {user: "+user+", password: "+password+"}") +
				object("Pod", `spec: {containers: [{name: postgres, image: "postgres:17", args: [short]}]}`),
		}
	}
	s := read(t, input("postgres", "short"), read(t, input("administrator", "other"), nil, 1), 2)
	requireParts(t, string(s.Objects[0].Manifest), `{"args":["short"],"image":"postgres:17","name":"postgres"}`)
}
