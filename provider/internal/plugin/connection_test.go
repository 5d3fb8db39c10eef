package plugin

import (
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/hashicorp/terraform-plugin-framework/providerserver"
	"github.com/hashicorp/terraform-plugin-framework/types"
	"github.com/hashicorp/terraform-plugin-go/tfprotov6"
	"k8s.io/client-go/rest"
)

func withoutVariables(t *testing.T) {
	for _, setting := range os.Environ() {
		if name, _, _ := strings.Cut(setting, "="); strings.HasPrefix(name, "KUBE") {
			t.Setenv(name, "")
		}
	}
}

func configOf(t *testing.T, s *settings) *rest.Config {
	t.Helper()
	config, err := s.restConfig()
	if err != nil {
		t.Fatal(err)
	}
	return config
}

func TestEachVariableReachesTheClient(t *testing.T) {
	withoutVariables(t)
	for name, value := range map[string]string{
		"KUBE_HOST": "127.0.0.1:3", "KUBE_TLS_SERVER_NAME": "name", "KUBE_CLUSTER_CA_CERT_DATA": "authority",
		"KUBE_PROXY_URL": "http://127.0.0.1:4", "KUBE_TOKEN": "token", "KUBE_CLIENT_CERT_DATA": "certificate",
		"KUBE_CLIENT_KEY_DATA": "placeholder",
	} {
		t.Setenv(name, value)
	}
	c := configOf(t, &settings{})
	proxy, _ := c.Proxy(nil)
	got := fmt.Sprintf("%s %s %s %s %s %s %s", c.Host, c.ServerName, c.CAData, proxy, c.BearerToken, c.CertData,
		c.KeyData)
	if got != "https://127.0.0.1:3 name authority http://127.0.0.1:4 token certificate placeholder" {
		t.Error(got)
	}
	t.Setenv("KUBE_TOKEN", "")
	t.Setenv("KUBE_USER", "user")
	t.Setenv("KUBE_PASSWORD", "word")
	c = configOf(t, &settings{Exec: []execSettings{{APIVersion: "v1", Command: "a", Env: map[string]string{"A": "b"}}}})
	if got := fmt.Sprintln(c.Username, c.Password, c.ExecProvider.Env); got != "user word [{A b}]\n" {
		t.Error(got)
	}
}

func TestKubeconfigsAreMerged(t *testing.T) {
	withoutVariables(t)
	var paths []string
	for i, text := range []string{
		`{"current-context": "a", "contexts": [{"name": "a", "context": {"cluster": "a"}}],
			"clusters": [{"name": "a", "cluster": {"server": "https://127.0.0.1:1"}}]}`,
		`{"users": [{"name": "b", "user": {"token": "second"}}],
			"clusters": [{"name": "b", "cluster": {"server": "https://127.0.0.1:2"}}]}`,
	} {
		paths = append(paths, filepath.Join(t.TempDir(), "config"))
		if err := os.WriteFile(paths[i], []byte(text), 0o600); err != nil {
			t.Fatal(err)
		}
	}
	withAbsent := append([]string{filepath.Join(t.TempDir(), "gone")}, paths...)
	if c := configOf(t, &settings{ConfigPaths: withAbsent}); c.Host != "https://127.0.0.1:1" {
		t.Error(c)
	}
	t.Setenv("KUBE_CONFIG_PATHS", strings.Join(paths, string(filepath.ListSeparator)))
	t.Setenv("KUBE_CTX_AUTH_INFO", "b")
	t.Setenv("KUBE_CTX_CLUSTER", "b")
	if c := configOf(t, &settings{}); c.Host != "https://127.0.0.1:2" || c.BearerToken != "second" {
		t.Error(c)
	}
}

func TestACertificateThatCannotBeReadNamesTheSettings(t *testing.T) {
	withoutVariables(t)
	c := newConnection(&settings{Host: types.StringValue("127.0.0.1:3"),
		ClusterCACertificate: types.StringValue("junk")})
	if _, err := c.client(); err == nil || !strings.HasPrefix(err.Error(), "the provider's settings: ") {
		t.Error(err)
	}
	if c.host() != "" || c.release() != 0 {
		t.Errorf("the host is %q, and the release %d", c.host(), c.release())
	}
}

// Users' configurations hold these names, and Terraform prints whatever is not marked as sensitive.
func TestTheSchemasThatTerraformSees(t *testing.T) {
	server := providerserver.NewProtocol6(Provider{})()
	schemas, err := server.GetProviderSchema(t.Context(), &tfprotov6.GetProviderSchemaRequest{})
	if err != nil {
		t.Fatal(err)
	}
	var required, computed, sensitive []string
	var visit func(*tfprotov6.SchemaBlock)
	visit = func(block *tfprotov6.SchemaBlock) {
		for _, a := range block.Attributes {
			for list, isIn := range map[*[]string]bool{&required: a.Required, &computed: a.Computed,
				&sensitive: a.Sensitive} {
				if isIn {
					*list = append(*list, a.Name)
				}
			}
			if a.Optional == (a.Required || a.Computed) {
				t.Errorf("%s must be one of optional, required and computed", a.Name)
			}
		}
		for _, nested := range block.BlockTypes {
			visit(nested.Block)
		}
	}
	for _, block := range []*tfprotov6.SchemaBlock{schemas.Provider.Block,
		schemas.ResourceSchemas[resourceType].Block} {
		for _, a := range block.Attributes {
			if !strings.HasSuffix(a.Description, ".") {
				t.Errorf("an editor shows no sentence for %s: %q", a.Name, a.Description)
			}
		}
		visit(block)
	}
	got := fmt.Sprint(required, computed, sensitive)
	if got != "[api_version command name] [changes objects status] [client_key password token sensitive_values yaml]" {
		t.Error(got)
	}
	if !slices.ContainsFunc(schemas.Provider.Block.BlockTypes, func(b *tfprotov6.SchemaNestedBlock) bool {
		return b.TypeName == "exec"
	}) {
		t.Error("there is no block exec")
	}
}
