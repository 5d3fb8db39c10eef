package plugin

import (
	"context"
	"encoding/json"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/hashicorp/terraform-plugin-framework/diag"
	"github.com/hashicorp/terraform-plugin-framework/types"
)

type storedRecord []byte

func (s storedRecord) GetKey(context.Context, string) ([]byte, diag.Diagnostics) { return s, nil }
func (storedRecord) SetKey(context.Context, string, []byte) diag.Diagnostics     { return nil }

// Users' state holds such records.
func TestVersion1OfTheRecordIsReadWhole(t *testing.T) {
	const objects = `"objects":{"Secret/a/b":{"key":"Secret/a/b",` +
		`"apiVersion":"v1","kind":"Secret","namespace":"a","name":"b","manifest":{"kind":"Secret"},` +
		`"ignored":[["type"]],"kept":["c"],"ifMissing":true,"digest":"00","firstToken":"11",` +
		`"shown":"(hidden, revision 1)"}}}`
	const stored = `{"version":1,"id":"ABC","revision":2,` + objects
	var diags diag.Diagnostics
	again, err := json.Marshal(loadRecord(t.Context(), storedRecord(stored), &diags))
	if string(again) != `{"version":2,"revision":2,"id":"ABC",`+objects || err != nil || diags.HasError() {
		t.Errorf("%s, %v, %v", again, err, diags)
	}
	if loadRecord(t.Context(), storedRecord(`{"version":3}`), &diags); !diags.HasError() {
		t.Error("a later version was read")
	}
}

func TestSettingsComeBeforeVariablesAndKubeconfigs(t *testing.T) {
	home := t.TempDir()
	const kubeconfig = `{"current-context": "a", "users": [{"name": "u", "user": {"token": "file"}}],
		"contexts": [{"name": "a", "context": {"cluster": "a"}},
			{"name": "b", "context": {"cluster": "b", "user": "u"}}],
		"clusters": [{"name": "a", "cluster": {"server": "https://127.0.0.1:1"}},
			{"name": "b", "cluster": {"server": "https://127.0.0.1:2"}}]}`
	if err := os.WriteFile(filepath.Join(home, "config"), []byte(kubeconfig), 0o600); err != nil {
		t.Fatal(err)
	}
	t.Setenv("HOME", home)
	t.Setenv("KUBE_CONFIG_PATH", "~/config")
	t.Setenv("KUBE_CTX", "b")
	config, err := (&settings{}).restConfig()
	if err != nil || config.Host != "https://127.0.0.1:2" || config.BearerToken != "file" {
		t.Fatalf("%v, %v", config, err)
	}
	config, err = (&settings{
		Host: types.StringValue("127.0.0.1:3"), ConfigContext: types.StringValue("a"),
		ClientCertificate: types.StringValue("certificate"), ClientKey: types.StringValue("placeholder"),
		Exec: []execSettings{{APIVersion: "client.authentication.k8s.io/v1", Command: "login"}},
	}).restConfig()
	if err != nil || config.Host != "https://127.0.0.1:3" || string(config.KeyData) != "placeholder" ||
		config.ExecProvider.Command != "login" {
		t.Errorf("%v, %v", config, err)
	}
}

func TestAContextCountsOnlyWithAKubeconfig(t *testing.T) {
	t.Setenv("KUBE_CONFIG_PATH", "")
	t.Setenv("KUBE_CONFIG_PATHS", "")
	for _, variable := range []string{"KUBE_CTX", "KUBE_CTX_AUTH_INFO", "KUBE_CTX_CLUSTER"} {
		t.Setenv(variable, "other")
	}
	config, err := (&settings{Host: types.StringValue("127.0.0.1:3")}).restConfig()
	if err != nil || config.Host != "https://127.0.0.1:3" {
		t.Errorf("%v, %v", config, err)
	}
}

func TestHintsNameNoFlags(t *testing.T) {
	for hint, want := range map[string]string{
		"add metadata.name, or leave it out with --exclude":         "add metadata.name",
		"check that the file is right; --allow-empty accepts it":    "check that the file is right",
		"--keep-hooks keeps it":                                     "",
		`add a "---" line, or a "- " before it`:                     `add a "---" line, or a "- " before it`,
		"use v1; --kubernetes-version sets the release":             "use v1; kubernetes_version sets the release",
		"add them, or leave such documents out with -s; --format x": "add them",
	} {
		if got := withoutFlags(hint); got != want {
			t.Errorf("%q becomes %q", hint, got)
		}
	}
}

func TestSettingsThatNameNoOneCluster(t *testing.T) {
	for _, variable := range []string{"KUBE_CONFIG_PATH", "KUBE_CONFIG_PATHS", "KUBE_HOST", "KUBERNETES_SERVICE_HOST"} {
		t.Setenv(variable, "")
	}
	for want, s := range map[string]*settings{
		"has no cluster":      {},
		"only one exec block": {Exec: make([]execSettings, 2)},
		"gone":                {ConfigPath: types.StringValue(filepath.Join(t.TempDir(), "gone"))},
	} {
		if _, err := newConnection(s).client(); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("the error is %v, want %q", err, want)
		}
	}
}

func TestInsecureComesFromTheSettingOrElseTheVariable(t *testing.T) {
	t.Setenv("KUBE_CONFIG_PATH", "")
	t.Setenv("KUBE_CONFIG_PATHS", "")
	t.Setenv("KUBE_INSECURE", "true")
	for setting, want := range map[types.Bool]bool{types.BoolNull(): true, types.BoolValue(false): false} {
		config, err := (&settings{Host: types.StringValue("127.0.0.1:3"), Insecure: setting}).restConfig()
		if err != nil || config.Insecure != want {
			t.Errorf("with %v: %v, %v", setting, config, err)
		}
	}
}
