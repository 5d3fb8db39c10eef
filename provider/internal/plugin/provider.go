// Package plugin is the provider as Terraform sees it: its schemas, its plans and its diagnostics.
package plugin

import (
	"context"
	"crypto/rand"
	"fmt"
	"os"
	"path/filepath"
	"strings"

	"github.com/hashicorp/terraform-plugin-framework/datasource"
	"github.com/hashicorp/terraform-plugin-framework/function"
	"github.com/hashicorp/terraform-plugin-framework/provider"
	"github.com/hashicorp/terraform-plugin-framework/resource"
)

// Provider is the yamlsplit provider.
type Provider struct {
	// DataDir is Terraform's folder for the working directory's own files.
	DataDir string
	// Command is the same for all the providers that one Terraform command starts.
	Command string
}

// CommandOf identifies a running Terraform command. In a container each has the same process ID, so on Linux the
// time at which it started counts too.
func CommandOf(processID int) string {
	stat, _ := os.ReadFile(fmt.Sprintf("/proc/%d/stat", processID)) // other systems have none
	return fmt.Sprint(processID, " ", startTime(string(stat)))
}

// startTime takes the text of /proc/PID/stat, whose second field is a name that may have spaces and parentheses.
func startTime(stat string) string {
	const position = 22 - 3
	if fields := strings.Fields(stat[strings.LastIndex(stat, ")")+1:]); len(fields) > position {
		return fields[position]
	}
	return ""
}

// Metadata implements provider.Provider.
func (Provider) Metadata(_ context.Context, _ provider.MetadataRequest, resp *provider.MetadataResponse) {
	resp.TypeName = "yamlsplit"
}

// Schema implements provider.Provider.
func (Provider) Schema(_ context.Context, _ provider.SchemaRequest, resp *provider.SchemaResponse) {
	resp.Schema = settingsSchema
}

// Configure implements provider.Provider.
func (Provider) Configure(ctx context.Context, req provider.ConfigureRequest, resp *provider.ConfigureResponse) {
	if !req.Config.Raw.IsFullyKnown() { // the cluster is made or changed in this run
		resp.ResourceData = newConnection(nil)
		return
	}
	var s settings
	resp.Diagnostics = req.Config.Get(ctx, &s)
	resp.ResourceData = newConnection(&s)
}

// Resources implements provider.Provider.
func (p Provider) Resources(context.Context) []func() resource.Resource {
	plans := planStore{filepath.Join(p.DataDir, "yamlsplit"), p.Command, rand.Text()}
	return []func() resource.Resource{func() resource.Resource { return &manifests{plans: plans} }}
}

// DataSources implements provider.Provider.
func (Provider) DataSources(context.Context) []func() datasource.DataSource { return nil }

// Functions implements provider.ProviderWithFunctions.
func (Provider) Functions(context.Context) []func() function.Function {
	return []func() function.Function{
		func() function.Function { return decodeFunction{} },
		func() function.Function { return splitFunction{} },
	}
}
