package plugin

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"strconv"
	"strings"
	"sync"
	"time"

	"github.com/hashicorp/terraform-plugin-framework/provider/schema"
	"github.com/hashicorp/terraform-plugin-framework/types"
	"k8s.io/client-go/rest"
	"k8s.io/client-go/tools/clientcmd"
	"k8s.io/client-go/tools/clientcmd/api"

	"yamlsplit/internal/schema/lifecycle"
	"yamlsplit/terraform-provider-yamlsplit/internal/cluster"
)

// settings have the names, meanings and environment variables of those with which hashicorp/kubernetes connects.
type settings struct {
	Host                  types.String   `tfsdk:"host"`
	Username              types.String   `tfsdk:"username"`
	Password              types.String   `tfsdk:"password"`
	Token                 types.String   `tfsdk:"token"`
	Insecure              types.Bool     `tfsdk:"insecure"`
	TLSServerName         types.String   `tfsdk:"tls_server_name"`
	ClientCertificate     types.String   `tfsdk:"client_certificate"`
	ClientKey             types.String   `tfsdk:"client_key"`
	ClusterCACertificate  types.String   `tfsdk:"cluster_ca_certificate"`
	ConfigPath            types.String   `tfsdk:"config_path"`
	ConfigPaths           []string       `tfsdk:"config_paths"`
	ConfigContext         types.String   `tfsdk:"config_context"`
	ConfigContextAuthInfo types.String   `tfsdk:"config_context_auth_info"`
	ConfigContextCluster  types.String   `tfsdk:"config_context_cluster"`
	ProxyURL              types.String   `tfsdk:"proxy_url"`
	Exec                  []execSettings `tfsdk:"exec"`
}

type execSettings struct {
	APIVersion string            `tfsdk:"api_version"`
	Command    string            `tfsdk:"command"`
	Args       []string          `tfsdk:"args"`
	Env        map[string]string `tfsdk:"env"`
}

func textSetting(description string) schema.StringAttribute {
	return schema.StringAttribute{Optional: true, Description: description}
}

func secretSetting(description string) schema.StringAttribute {
	return schema.StringAttribute{Optional: true, Sensitive: true, Description: description}
}

var settingsSchema = schema.Schema{
	Description: "Decodes multi-document YAML, and applies it to Kubernetes. The functions need no settings.",
	Attributes: map[string]schema.Attribute{
		"host":                     textSetting("The API server's address."),
		"username":                 textSetting("The user for basic authentication."),
		"password":                 secretSetting("The password for basic authentication."),
		"token":                    secretSetting("A bearer token."),
		"tls_server_name":          textSetting("The name that the server's certificate must have."),
		"client_certificate":       textSetting("The client's certificate, in PEM."),
		"client_key":               secretSetting("The client's key, in PEM."),
		"cluster_ca_certificate":   textSetting("The cluster's certificate authority, in PEM."),
		"config_path":              textSetting("The path of a kubeconfig."),
		"config_context":           textSetting("The kubeconfig's context to use."),
		"config_context_auth_info": textSetting("The kubeconfig's user, in place of the context's."),
		"config_context_cluster":   textSetting("The kubeconfig's cluster, in place of the context's."),
		"proxy_url":                textSetting("A proxy for all requests."),

		"insecure": schema.BoolAttribute{Optional: true, Description: "Do not verify the server's certificate."},
		"config_paths": schema.ListAttribute{
			Optional: true, ElementType: types.StringType, Description: "The paths of kubeconfigs to merge.",
		},
	},
	Blocks: map[string]schema.Block{"exec": schema.ListNestedBlock{
		Description: "A program that prints credentials.",
		NestedObject: schema.NestedBlockObject{Attributes: map[string]schema.Attribute{
			"api_version": schema.StringAttribute{Required: true},
			"command":     schema.StringAttribute{Required: true},
			"args":        schema.ListAttribute{Optional: true, ElementType: types.StringType},
			"env":         schema.MapAttribute{Optional: true, ElementType: types.StringType},
		}},
	}},
}

func orEnv(setting types.String, variable string) string {
	return cmp.Or(setting.ValueString(), os.Getenv(variable))
}

// kubeconfigs never come from KUBECONFIG or ~/.kube/config, whose current context may be any cluster.
func (s *settings) kubeconfigs() *clientcmd.ClientConfigLoadingRules {
	paths := s.ConfigPaths
	if path := s.ConfigPath.ValueString(); path != "" {
		paths = []string{path}
	} else if len(paths) == 0 {
		paths = filepath.SplitList(cmp.Or(os.Getenv("KUBE_CONFIG_PATH"), os.Getenv("KUBE_CONFIG_PATHS")))
	}
	var rules clientcmd.ClientConfigLoadingRules
	for _, path := range paths {
		if home, err := os.UserHomeDir(); err == nil && strings.HasPrefix(filepath.ToSlash(path), "~/") {
			path = filepath.Join(home, path[len("~/"):])
		}
		rules.Precedence = append(rules.Precedence, path)
	}
	if len(paths) == 1 { // which must exist
		rules.ExplicitPath = rules.Precedence[0]
	}
	return &rules
}

func (s *settings) restConfig() (*rest.Config, error) {
	insecure, _ := strconv.ParseBool(os.Getenv("KUBE_INSECURE")) // anything but true is false
	if !s.Insecure.IsNull() {
		insecure = s.Insecure.ValueBool()
	}
	overrides := clientcmd.ConfigOverrides{
		ClusterInfo: api.Cluster{
			Server:                   orEnv(s.Host, "KUBE_HOST"),
			InsecureSkipTLSVerify:    insecure,
			TLSServerName:            orEnv(s.TLSServerName, "KUBE_TLS_SERVER_NAME"),
			CertificateAuthorityData: []byte(orEnv(s.ClusterCACertificate, "KUBE_CLUSTER_CA_CERT_DATA")),
			ProxyURL:                 orEnv(s.ProxyURL, "KUBE_PROXY_URL"),
		},
		AuthInfo: api.AuthInfo{
			Username:              orEnv(s.Username, "KUBE_USER"),
			Password:              orEnv(s.Password, "KUBE_PASSWORD"),
			Token:                 orEnv(s.Token, "KUBE_TOKEN"),
			ClientCertificateData: []byte(orEnv(s.ClientCertificate, "KUBE_CLIENT_CERT_DATA")),
			ClientKeyData:         []byte(orEnv(s.ClientKey, "KUBE_CLIENT_KEY_DATA")),
		},
	}
	kubeconfigs := s.kubeconfigs()
	if len(kubeconfigs.Precedence) > 0 { // or else there is no context to choose
		overrides.CurrentContext = orEnv(s.ConfigContext, "KUBE_CTX")
		overrides.Context.AuthInfo = orEnv(s.ConfigContextAuthInfo, "KUBE_CTX_AUTH_INFO")
		overrides.Context.Cluster = orEnv(s.ConfigContextCluster, "KUBE_CTX_CLUSTER")
	}
	if host := overrides.ClusterInfo.Server; host != "" && !strings.Contains(host, "://") {
		overrides.ClusterInfo.Server = "https://" + host
	}
	if len(s.Exec) > 1 {
		return nil, errors.New("the provider takes only one exec block")
	}
	for _, exec := range s.Exec {
		config := &api.ExecConfig{
			APIVersion: exec.APIVersion, Command: exec.Command, Args: exec.Args,
			InteractiveMode: api.IfAvailableExecInteractiveMode,
		}
		for name, value := range exec.Env {
			config.Env = append(config.Env, api.ExecEnvVar{Name: name, Value: value})
		}
		overrides.AuthInfo.Exec = config
	}
	config, err := clientcmd.NewNonInteractiveDeferredLoadingClientConfig(kubeconfigs, &overrides).ClientConfig()
	if clientcmd.IsEmptyConfig(err) {
		return nil, errors.New("the provider has no cluster: set KUBE_CONFIG_PATH, or its config_path or host")
	}
	return config, err
}

// connection reaches the cluster when a resource first needs it, since a kubeconfig may be written in this run.
type connection struct {
	settings *settings // nil until they are known

	lock   sync.Mutex
	opened *cluster.Client
	// release returns 0 if the cluster cannot be asked.
	release func() lifecycle.Release
}

var errUnknownCluster = errors.New("the provider's settings are not known yet")

func newConnection(s *settings) *connection {
	c := &connection{settings: s}
	c.release = sync.OnceValue(c.askRelease)
	return c
}

func (c *connection) client() (*cluster.Client, error) {
	if c == nil || c.settings == nil {
		return nil, errUnknownCluster
	}
	c.lock.Lock()
	defer c.lock.Unlock()
	if c.opened != nil {
		return c.opened, nil
	}
	config, err := c.settings.restConfig()
	if err != nil {
		return nil, err
	}
	client, err := cluster.NewClient(config)
	if err != nil {
		return nil, fmt.Errorf("the provider's settings: %w", err)
	}
	c.opened = client
	return client, nil
}

// host is empty if it is not known.
func (c *connection) host() string {
	client, err := c.client()
	if err != nil {
		return ""
	}
	return client.Host
}

func (c *connection) askRelease() lifecycle.Release {
	client, err := c.client()
	if err != nil {
		return 0
	}
	ctx, cancel := context.WithTimeout(context.Background(), 15*time.Second)
	defer cancel()
	version, _ := client.Version(ctx)
	release, _ := lifecycle.ParseRelease(version)
	return release
}
