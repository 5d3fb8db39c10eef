package plugin

import (
	"context"
	"errors"
	"maps"
	"slices"
	"strings"

	"github.com/hashicorp/terraform-plugin-framework/diag"
	"github.com/hashicorp/terraform-plugin-framework/resource"
	"github.com/hashicorp/terraform-plugin-framework/types"

	"yamlsplit/internal/schema/lifecycle"
	"yamlsplit/terraform-provider-yamlsplit/internal/cluster"
	"yamlsplit/terraform-provider-yamlsplit/internal/stream"
)

// ModifyPlan works out the objects. Terraform calls it again during the apply, when all is known,
// and requires whatever was known the first time to stay the same.
func (r *manifests) ModifyPlan(ctx context.Context, req resource.ModifyPlanRequest, resp *resource.ModifyPlanResponse) {
	diags := &resp.Diagnostics
	var plan, state model
	rec := newRecord()
	if !req.State.Raw.IsNull() {
		diags.Append(req.State.Get(ctx, &state)...)
		rec = loadRecord(ctx, req.Private, diags)
	}
	if req.Plan.Raw.IsNull() {
		warnOfKept(&state, rec.Objects, diags)
		return
	}
	diags.Append(req.Plan.Get(ctx, &plan)...)
	plan.Status = applied
	plan.Objects = types.MapUnknown(types.StringType)
	if !diags.HasError() && plan.canBeRead(ctx) {
		in := plan.input(ctx, diags)
		r.planObjects(ctx, &plan, in, rec, diags)
		// A chart makes its random passwords anew at every plan. Terraform lets a provider call two values equal.
		isNewText := !plan.YAML.IsNull() && !state.YAML.IsNull() && !plan.YAML.Equal(state.YAML)
		if isNewText && len(in.KeepSecrets) > 0 && in.DiffersOnlyInKeptValues(state.YAML.ValueString()) {
			plan.YAML = state.YAML
		}
	}
	diags.Append(resp.Plan.Set(ctx, &plan)...)
}

func (r *manifests) planObjects(
	ctx context.Context, plan *model, in stream.Input, rec *record, diags *diag.Diagnostics,
) {
	s, err := stream.Read(in, rec.Objects, rec.Revision+1)
	if err != nil {
		if !errors.Is(err, stream.ErrUnknownNames) {
			diags.AddError("Invalid manifests", describe(err))
		}
		return
	}
	release, err := lifecycle.ParseRelease(plan.KubernetesVersion.ValueString())
	if err != nil { // there is none
		release = r.release()
	}
	findings, err := s.Check(release, plan.disabledRules())
	if err != nil {
		diags.AddError("Cannot check the manifests", describe(err))
	}
	addFindings(diags, slices.Concat(s.Warnings, findings))
	if diags.HasError() {
		return
	}
	plan.Objects = plannedObjects(s)

	leaving := maps.Clone(rec.Objects)
	for _, o := range s.Objects {
		delete(leaving, o.Key)
	}
	warnOfKept(plan, leaving, diags)
	if set, err := r.newSet(plan, rec); err == nil && r.release() != 0 { // the cluster answers
		warnOfDeletions(ctx, set, s, diags)
	}
}

// warnOfDeletions names those that the change of objects does not show.
func warnOfDeletions(ctx context.Context, set *cluster.Set, s *stream.Stream, diags *diag.Diagnostics) {
	known := slices.DeleteFunc(slices.Clone(s.Objects), func(o *cluster.Object) bool { return s.Unknown[o.Key] })
	if notes := set.Replacements(ctx, known); notes != nil {
		diags.AddWarning("Objects will be deleted and created again", strings.Join(notes, "\n"))
	}
	if set.ID != "" {
		return
	}
	if keys := set.Leftovers(ctx, s.Objects); keys != nil {
		diags.AddWarning("Objects of a failed first apply will be deleted",
			"These have this resource's name, and are not in its input:\n"+strings.Join(keys, "\n"))
	}
}

func plannedObjects(s *stream.Stream) types.Map {
	shown := shownObjects{}
	for _, o := range s.Objects {
		if s.Unknown[o.Key] {
			shown.set(o.Key, types.StringUnknown())
		} else {
			shown.set(o.Key, types.StringValue(o.Shown))
		}
	}
	return shown.value()
}

func warnOfKept(m *model, leaving map[string]*cluster.Object, diags *diag.Diagnostics) {
	var keys []string
	for key, o := range leaving {
		if o.HoldsData() && !o.IfMissing {
			keys = append(keys, key)
		}
	}
	if keys != nil && !m.DeleteData.ValueBool() && !m.DeleteData.IsUnknown() {
		diags.AddWarning("Objects that may hold data will stay in the cluster",
			listed(keys)+"\n\nTo have them deleted, first apply delete_data = true.")
	}
}
