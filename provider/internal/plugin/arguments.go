package plugin

import (
	"context"
	"fmt"
	"slices"

	"github.com/hashicorp/terraform-plugin-framework-timeouts/resource/timeouts"
	"github.com/hashicorp/terraform-plugin-framework/attr"
	"github.com/hashicorp/terraform-plugin-framework/diag"
	"github.com/hashicorp/terraform-plugin-framework/path"
	"github.com/hashicorp/terraform-plugin-framework/resource"
	"github.com/hashicorp/terraform-plugin-framework/resource/schema"
	"github.com/hashicorp/terraform-plugin-framework/types"
	"k8s.io/apimachinery/pkg/util/validation"

	"yamlsplit/internal/problem"
	"yamlsplit/internal/schema/lifecycle"
	"yamlsplit/internal/terraform"
	"yamlsplit/terraform-provider-yamlsplit/internal/stream"
)

// model is the attributes of yamlsplit_manifests.
type model struct {
	Name              types.String   `tfsdk:"name"`
	YAML              types.String   `tfsdk:"yaml"`
	Path              types.String   `tfsdk:"path"`
	Namespace         types.String   `tfsdk:"namespace"`
	CreateNamespace   types.Bool     `tfsdk:"create_namespace"`
	Wait              types.Bool     `tfsdk:"wait"`
	Values            types.Map      `tfsdk:"values"`
	SensitiveValues   types.Map      `tfsdk:"sensitive_values"`
	IgnoreFields      types.Map      `tfsdk:"ignore_fields"`
	KeepSecrets       types.Map      `tfsdk:"keep_secrets"`
	WaitFor           types.Map      `tfsdk:"wait_for"`
	AllowReplace      types.Set      `tfsdk:"allow_replace"`
	DeleteData        types.Bool     `tfsdk:"delete_data"`
	DisableRules      types.Set      `tfsdk:"disable_rules"`
	TrimSecrets       types.Bool     `tfsdk:"trim_secrets"`
	KubernetesVersion types.String   `tfsdk:"kubernetes_version"`
	ShowContent       types.Bool     `tfsdk:"show_content"`
	Timeouts          timeouts.Value `tfsdk:"timeouts"`

	Objects types.Map    `tfsdk:"objects"`
	Changes types.Map    `tfsdk:"changes"`
	Status  types.String `tfsdk:"status"`
}

// The values of status. A plan always ends in the first, so either other makes it an update.
var (
	applied    = types.StringValue("applied")
	failed     = types.StringValue("failed")
	unverified = types.StringValue("unverified")
)

func (*manifests) Schema(ctx context.Context, _ resource.SchemaRequest, resp *resource.SchemaResponse) {
	text := func(description string) schema.Attribute {
		return schema.StringAttribute{Optional: true, Description: description}
	}
	flag := func(description string) schema.Attribute {
		return schema.BoolAttribute{Optional: true, Description: description}
	}
	lists := func(description string) schema.Attribute {
		list := types.ListType{ElemType: types.StringType}
		return schema.MapAttribute{Optional: true, ElementType: list, Description: description}
	}
	resp.Schema = schema.Schema{
		Description: "Applies a stream of Kubernetes manifests.",
		Attributes: map[string]schema.Attribute{
			"name": schema.StringAttribute{
				Required: true, Description: "Marks what this resource owns. It must be unique in the cluster.",
			},
			"yaml": schema.StringAttribute{
				Optional: true, Sensitive: true, Description: "The manifests, which may be unknown at plan time.",
			},
			"values": schema.MapAttribute{
				Optional: true, ElementType: types.StringType, Description: "Text for each ${NAME} in a string.",
			},
			"sensitive_values": schema.MapAttribute{
				Optional: true, Sensitive: true, ElementType: types.StringType, Description: "Values to hide.",
			},
			"disable_rules": schema.SetAttribute{
				Optional: true, ElementType: types.StringType, Description: "Rules of yamlsplit check to turn off.",
			},
			"allow_replace": schema.SetAttribute{
				Optional: true, ElementType: types.StringType,
				Description: "The kinds or keys of the workloads and Services that may be deleted and created again.",
			},
			"wait_for": schema.MapAttribute{
				Optional: true, ElementType: types.StringType,
				Description: "By key or kind: the type of a condition that must become true.",
			},
			"path":               text("A file, or a folder with its subfolders, in place of yaml."),
			"namespace":          text(`The namespace of objects that name none. It is "default" by default.`),
			"kubernetes_version": text("The release to check against, in place of the cluster's."),
			"create_namespace":   flag("Create the namespace if it is missing."),
			"wait":               flag("Wait until the objects are ready. It is true by default."),
			"delete_data":        flag("Also delete Namespaces, CRDs, volumes, claims and what Helm would keep."),
			"trim_secrets":       flag("Trim the whitespace around a Secret's one-line values."),
			"show_content":       flag("Show the objects' fields in a plan. By default only path does."),
			"ignore_fields":      lists(`Paths that something else changes, by key, by "Kind.group" or for "*".`),
			"keep_secrets":       lists("By a Secret's key: the names in its data that keep their first value."),

			"objects": schema.MapAttribute{
				Computed: true, ElementType: types.StringType, Description: "By key: what a plan shows of the object.",
			},
			"changes": schema.MapAttribute{
				Computed: true, ElementType: types.StringType,
				Description: "By key: adopt, replace or delete. The apply replaces and deletes nothing else.",
			},
			"status": schema.StringAttribute{Computed: true, Description: "applied, failed or unverified."},
		},
		Blocks: map[string]schema.Block{
			"timeouts": timeouts.Block(ctx, timeouts.Opts{Create: true, Update: true, Delete: true}),
		},
	}
}

func (r *manifests) ValidateConfig(
	ctx context.Context, req resource.ValidateConfigRequest, resp *resource.ValidateConfigResponse,
) {
	if r.connection == nil { // or else this is part of planning one resource, which an apply does too
		r.plans.save(validationNote, planNote{})
	}
	var m model
	resp.Diagnostics = req.Config.Get(ctx, &m)
	refuse := func(argument, message string) {
		resp.Diagnostics.AddAttributeError(path.Root(argument), "Invalid "+argument, message)
	}
	isGiven := func(v types.String) bool { return !v.IsNull() && !v.IsUnknown() }
	if m.YAML.IsNull() && m.Path.IsNull() || isGiven(m.YAML) && isGiven(m.Path) {
		resp.Diagnostics.AddError("Invalid arguments", "Give exactly one of yaml and path.")
	}
	if name := m.Name.ValueString(); isGiven(m.Name) && (name == "" || validation.IsValidLabelValue(name) != nil) {
		refuse("name", `Use at most 63 letters, digits, "-", "_" and ".", with a letter or digit at each end.`)
	}
	if isGiven(m.Path) && m.Path.ValueString() == "" {
		refuse("path", "The path is empty.")
	}
	if isGiven(m.Namespace) && validation.IsDNS1123Label(m.Namespace.ValueString()) != nil {
		refuse("namespace", `Use at most 63 lower-case letters, digits and "-".`)
	}
	if m.CreateNamespace.ValueBool() && m.Namespace.IsNull() {
		refuse("create_namespace", "It needs namespace.")
	}
	if _, err := lifecycle.ParseRelease(m.KubernetesVersion.ValueString()); isGiven(m.KubernetesVersion) && err != nil {
		refuse("kubernetes_version", err.Error())
	}
	if err := terraform.KnownRules(textsOf(m.DisableRules)); err != nil {
		refuse("disable_rules", err.Error())
	}
	for name := range m.Values.Elements() {
		if m.SensitiveValues.Elements()[name] != nil {
			refuse("values", problem.Quote(name)+" is in sensitive_values too.")
		}
	}
}

// textsOf leaves out what is null or unknown.
func textsOf(set types.Set) (texts []string) {
	for _, element := range set.Elements() {
		if text, _ := element.(types.String); text.ValueString() != "" {
			texts = append(texts, text.ValueString())
		}
	}
	return texts
}

func areKnown(ctx context.Context, arguments ...attr.Value) bool {
	return !slices.ContainsFunc(arguments, func(argument attr.Value) bool {
		value, err := argument.ToTerraformValue(ctx)
		return err != nil || !value.IsFullyKnown()
	})
}

// canBeRead reports whether all that the objects depend on is known, but for single values.
func (m *model) canBeRead(ctx context.Context) bool {
	return !m.Values.IsUnknown() && !m.SensitiveValues.IsUnknown() && areKnown(ctx,
		m.YAML, m.Path, m.Namespace, m.CreateNamespace, m.IgnoreFields, m.KeepSecrets, m.WaitFor, m.DisableRules,
		m.TrimSecrets, m.KubernetesVersion, m.ShowContent)
}

// hasKnownPolicy reports whether all that decides what becomes of the objects is known.
func (m *model) hasKnownPolicy(ctx context.Context) bool {
	return areKnown(ctx, m.Name, m.Wait, m.DeleteData, m.AllowReplace)
}

// input needs a model that canBeRead.
func (m *model) input(ctx context.Context, diags *diag.Diagnostics) stream.Input {
	in := stream.Input{
		YAML: m.YAML.ValueString(), Path: m.Path.ValueString(), Namespace: m.Namespace.ValueString(),
		CreateNamespace: m.CreateNamespace.ValueBool(), TrimSecrets: m.TrimSecrets.ValueBool(),
		ShowContent: m.ShowContent.ValueBool() || m.ShowContent.IsNull() && m.YAML.IsNull(),
		Values:      map[string]stream.Value{},
	}
	diags.Append(m.IgnoreFields.ElementsAs(ctx, &in.IgnoreFields, false)...)
	diags.Append(m.KeepSecrets.ElementsAs(ctx, &in.KeepSecrets, false)...)
	diags.Append(m.WaitFor.ElementsAs(ctx, &in.WaitFor, false)...)
	for isSensitive, values := range map[bool]types.Map{false: m.Values, true: m.SensitiveValues} {
		for name, element := range values.Elements() {
			value, _ := element.(types.String)
			if value.IsNull() {
				diags.AddError("Invalid value", fmt.Sprintf("The value for ${%s} is null.", name))
			}
			in.Values[name] = stream.Value{
				Text: value.ValueString(), IsUnknown: value.IsUnknown(), IsSensitive: isSensitive,
			}
		}
	}
	return in
}
