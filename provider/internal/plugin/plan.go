package plugin

import (
	"context"
	"errors"
	"slices"

	"github.com/hashicorp/terraform-plugin-framework/diag"
	"github.com/hashicorp/terraform-plugin-framework/resource"
	"github.com/hashicorp/terraform-plugin-framework/types"

	"yamlsplit/internal/schema/lifecycle"
	"yamlsplit/terraform-provider-yamlsplit/internal/stream"
)

// ModifyPlan works out the objects and the changes. Terraform calls it again during the apply, when all is known,
// and requires whatever was known the first time to stay the same. The changes are always known.
func (r *manifests) ModifyPlan(ctx context.Context, req resource.ModifyPlanRequest, resp *resource.ModifyPlanResponse) {
	diags := &resp.Diagnostics
	var plan, state model
	rec := loadRecord(ctx, req.Private, diags)
	isReplacement := req.State.Raw.IsNull() && rec.ID != "" // as by -replace
	if isReplacement {
		r.plans.save(noteNames(rec, "", "")[0], r.plans.destroyNote(rec))
	}
	if req.State.Raw.IsNull() {
		rec = newRecord()
	} else {
		diags.Append(req.State.Get(ctx, &state)...)
	}
	if req.Plan.Raw.IsNull() {
		r.planDestroy(&state, rec, diags)
		return
	}
	diags.Append(req.Plan.Get(ctx, &plan)...)
	if diags.HasError() {
		return
	}
	plan.Status = applied
	plan.Objects = types.MapUnknown(types.StringType)
	var s *stream.Stream
	if plan.canBeRead(ctx) {
		keepEquivalentYAML(ctx, &plan, &state)
		s = r.read(ctx, &plan, rec, diags)
	}
	if diags.HasError() {
		return
	}
	if s != nil {
		plan.Objects = plannedObjects(s)
	}
	isAsInState := func() bool {
		diags.Append(resp.Plan.Set(ctx, &plan)...)
		return resp.Plan.Raw.Equal(req.State.Raw)
	}
	names := r.noteNames(&plan, rec)
	earlier := r.plans.loadEarlier(names)
	if !req.State.Raw.IsNull() {
		plan.Changes = state.Changes // which are the last apply's under -refresh=false
	}
	if isAsInState() && earlier == nil && !rec.hasLeavingObjects() {
		return
	}
	note := r.planChanges(ctx, &plan, s, rec, earlier, diags)
	if isReplacement { // the destroy that comes first must not wait for this
		note.Adopted, note.HasUnknownObjects = nil, false
	}
	plan.Changes = changesValue(note.Changes)
	if isAsInState() { // no apply follows
		r.plans.remove(names...)
	} else if !diags.HasError() {
		r.plans.save(names[0], note)
	}
}

func (r *manifests) planDestroy(state *model, rec *record, diags *diag.Diagnostics) {
	set := newSet(nil, state, rec)
	set.PlanDestroy()
	addWarnings(diags, set.Warnings, hideNothing)
	r.plans.save(r.noteNames(state, rec)[0], r.plans.destroyNote(rec))
}

// keepEquivalentYAML keeps the text of the state, if a chart has only made its random passwords anew.
// Terraform lets a provider call two values equal.
func keepEquivalentYAML(ctx context.Context, plan, state *model) {
	in := plan.input(ctx, new(diag.Diagnostics)) // read reports them
	isNewText := !plan.YAML.IsNull() && !state.YAML.IsNull() && !plan.YAML.Equal(state.YAML)
	if isNewText && len(in.KeepSecrets) > 0 && in.DiffersOnlyInKeptValues(state.YAML.ValueString()) {
		plan.YAML = state.YAML
	}
}

// read checks the input. It returns nil if that has an error, or if the objects' names are not known yet.
func (r *manifests) read(ctx context.Context, plan *model, rec *record, diags *diag.Diagnostics) *stream.Stream {
	s, err := stream.Read(plan.input(ctx, diags), rec.Objects, rec.Revision+1)
	if err != nil {
		if !errors.Is(err, stream.ErrUnknownNames) {
			diags.AddError("Invalid manifests", describe(err))
		}
		return nil
	}
	release, err := lifecycle.ParseRelease(plan.KubernetesVersion.ValueString())
	if err != nil { // there is none
		release = r.release()
	}
	findings, err := s.Check(release, textsOf(plan.DisableRules))
	if err != nil {
		diags.AddError("Cannot check the manifests", describe(err))
	}
	addFindings(diags, slices.Concat(s.Warnings, findings))
	return s
}
