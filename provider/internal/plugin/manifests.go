package plugin

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"time"

	"github.com/hashicorp/terraform-plugin-framework/diag"
	"github.com/hashicorp/terraform-plugin-framework/resource"
	"github.com/hashicorp/terraform-plugin-framework/types"

	"yamlsplit/internal/terraform"
	"yamlsplit/terraform-provider-yamlsplit/internal/cluster"
	"yamlsplit/terraform-provider-yamlsplit/internal/stream"
)

// manifests is the resource yamlsplit_manifests.
type manifests struct{ *connection }

const defaultTimeout = 10 * time.Minute

func (*manifests) Metadata(_ context.Context, req resource.MetadataRequest, resp *resource.MetadataResponse) {
	resp.TypeName = req.ProviderTypeName + "_manifests"
}

func (r *manifests) Configure(_ context.Context, req resource.ConfigureRequest, _ *resource.ConfigureResponse) {
	r.connection, _ = req.ProviderData.(*connection) // there is none during validation
}

// newSet returns a set that keeps the record's objects up to date.
func (r *manifests) newSet(m *model, rec *record) (*cluster.Set, error) {
	client, err := r.client()
	return &cluster.Set{
		Client: client, Owner: cluster.Owner{Name: m.Name.ValueString(), ID: rec.ID}, Objects: rec.Objects,
		Wait: m.Wait.IsNull() || m.Wait.ValueBool(), DeleteData: m.DeleteData.ValueBool(),
		AllowUnknownFields: slices.Contains(m.disabledRules(), "unknown-field"),
	}, err
}

// Create saves no state if it fails. Terraform would taint the resource, and the retry would begin by destroying it.
func (r *manifests) Create(ctx context.Context, req resource.CreateRequest, resp *resource.CreateResponse) {
	diags := &resp.Diagnostics
	var plan model
	diags.Append(req.Plan.Get(ctx, &plan)...)
	timeout, more := plan.Timeouts.Create(ctx, defaultTimeout)
	diags.Append(more...)
	rec := newRecord()
	r.apply(ctx, &plan, plan.input(ctx, diags), rec, timeout, diags)
	if !diags.HasError() {
		rec.save(ctx, resp.Private, diags)
		diags.Append(resp.State.Set(ctx, &plan)...)
	} else if len(rec.Objects) > 0 {
		diags.AddWarning("The first apply did not finish", fmt.Sprintf("The objects that it applied stay in the "+
			"cluster, with the label yamlsplit/owner=%s. The next apply takes them over.", plan.Name.ValueString()))
	}
}

// Update saves what it has done, whether or not it fails.
func (r *manifests) Update(ctx context.Context, req resource.UpdateRequest, resp *resource.UpdateResponse) {
	diags := &resp.Diagnostics
	var plan, config model
	diags.Append(req.Plan.Get(ctx, &plan)...)
	diags.Append(req.Config.Get(ctx, &config)...) // the plan may have kept an older yaml
	timeout, more := plan.Timeouts.Update(ctx, defaultTimeout)
	diags.Append(more...)
	rec := loadRecord(ctx, req.Private, diags)
	in := config.input(ctx, diags)
	if diags.HasError() {
		return
	}
	r.apply(ctx, &plan, in, rec, timeout, diags)
	if diags.HasError() {
		plan.Status = failed
		plan.Objects = recordedObjects(rec, nil)
	}
	rec.save(ctx, resp.Private, diags)
	diags.Append(resp.State.Set(ctx, &plan)...)
}

func (r *manifests) apply(
	ctx context.Context, plan *model, in stream.Input, rec *record, timeout time.Duration, diags *diag.Diagnostics,
) {
	if diags.HasError() {
		return
	}
	rec.Revision++
	s, err := stream.Read(in, rec.Objects, rec.Revision)
	if err == nil && !plannedObjects(s).Equal(plan.Objects) {
		err = errors.New("the files have changed since the plan was made")
	}
	if err != nil {
		diags.AddError("Invalid manifests", describe(err))
		return
	}
	set, err := r.newSet(plan, rec)
	if err != nil {
		diags.AddError("Cannot reach the cluster", err.Error())
		return
	}
	ctx, cancel := withTimeout(ctx, timeout)
	defer cancel()
	notes := collectNotes(set)
	err = set.Apply(ctx, s.Objects)
	rec.ID = set.ID
	notes.report(diags, s.Redactor)
	addFailures(diags, err, s.Redactor)
}

func withTimeout(ctx context.Context, timeout time.Duration) (context.Context, context.CancelFunc) {
	return context.WithTimeoutCause(ctx, timeout, fmt.Errorf("the timeout of %s has passed", timeout))
}

// Read shows drift as a difference between objects and what the next plan makes of it.
func (r *manifests) Read(ctx context.Context, req resource.ReadRequest, resp *resource.ReadResponse) {
	diags := &resp.Diagnostics
	var state model
	diags.Append(req.State.Get(ctx, &state)...)
	rec := loadRecord(ctx, req.Private, diags)
	if diags.HasError() {
		return
	}
	set, err := r.newSet(&state, rec)
	if errors.Is(err, errUnknownCluster) { // it may be a new one, so the apply must look
		if !state.Status.Equal(failed) {
			state.Status = unverified
		}
		diags.Append(resp.State.Set(ctx, &state)...)
		return
	} else if err != nil {
		diags.AddError("Cannot reach the cluster", err.Error())
		return
	}
	drifted, err := set.Refresh(ctx)
	if err != nil {
		addFailures(diags, err, hideNothing)
		return
	}
	state.Objects = recordedObjects(rec, drifted)
	if state.Status.Equal(unverified) {
		state.Status = applied
	}
	rec.save(ctx, resp.Private, diags)
	diags.Append(resp.State.Set(ctx, &state)...)
}

func recordedObjects(rec *record, drifted map[string]*cluster.Drift) types.Map {
	shown := shownObjects{}
	for key, o := range rec.Objects {
		if drift := drifted[key]; drift == nil {
			shown.set(key, types.StringValue(o.Shown))
		} else if !drift.IsMissing {
			shown.set(key, types.StringValue(stream.ShowDrift(o, drift)))
		}
	}
	return shown.value()
}

// hideNothing is for the errors of requests that send no manifest.
func hideNothing() *terraform.Redactor { return &terraform.Redactor{} }

func (r *manifests) Delete(ctx context.Context, req resource.DeleteRequest, resp *resource.DeleteResponse) {
	diags := &resp.Diagnostics
	var state model
	diags.Append(req.State.Get(ctx, &state)...)
	timeout, more := state.Timeouts.Delete(ctx, defaultTimeout)
	diags.Append(more...)
	set, err := r.newSet(&state, loadRecord(ctx, req.Private, diags))
	if err != nil {
		diags.AddError("Cannot reach the cluster", err.Error())
	}
	if diags.HasError() {
		return
	}
	ctx, cancel := withTimeout(ctx, timeout)
	defer cancel()
	notes := collectNotes(set)
	err = set.Delete(ctx)
	notes.report(diags, hideNothing)
	addFailures(diags, err, hideNothing)
}
