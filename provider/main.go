// Terraform-provider-yamlsplit decodes multi-document YAML for Terraform, and applies it to Kubernetes.
package main

import (
	"cmp"
	"context"
	"log"
	"os"

	"github.com/hashicorp/terraform-plugin-framework/provider"
	"github.com/hashicorp/terraform-plugin-framework/providerserver"

	"yamlsplit/terraform-provider-yamlsplit/internal/plugin"
)

func main() {
	newProvider := func() provider.Provider {
		dataDir := cmp.Or(os.Getenv("TF_DATA_DIR"), ".terraform")
		return plugin.Provider{DataDir: dataDir, Command: plugin.CommandOf(os.Getppid())}
	}
	options := providerserver.ServeOpts{Address: "terraform.local/local/yamlsplit"}
	if err := providerserver.Serve(context.Background(), newProvider, options); err != nil {
		log.Fatal(err)
	}
}
