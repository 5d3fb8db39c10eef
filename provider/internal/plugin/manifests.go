package plugin

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"slices"
	"time"

	"github.com/hashicorp/terraform-plugin-framework/diag"
	"github.com/hashicorp/terraform-plugin-framework/resource"

	"yamlsplit/terraform-provider-yamlsplit/internal/cluster"
	"yamlsplit/terraform-provider-yamlsplit/internal/stream"
)

// manifests is the resource yamlsplit_manifests.
type manifests struct {
	*connection
	plans planStore
}

const defaultTimeout = 10 * time.Minute

func (*manifests) Metadata(_ context.Context, req resource.MetadataRequest, resp *resource.MetadataResponse) {
	resp.TypeName = req.ProviderTypeName + "_manifests"
}

func (r *manifests) Configure(_ context.Context, req resource.ConfigureRequest, _ *resource.ConfigureResponse) {
	r.connection, _ = req.ProviderData.(*connection) // there is none during validation
}

// newSet returns a set that keeps the record up to date. Without a client, it can only plan from the record.
func newSet(client *cluster.Client, m *model, rec *record) *cluster.Set {
	return &cluster.Set{
		Client: client, Record: &rec.Record,
		Name: m.Name.ValueString(), Namespace: cmp.Or(m.Namespace.ValueString(), "default"),
		Wait: m.Wait.IsNull() || m.Wait.ValueBool(), DeleteData: m.DeleteData.ValueBool(),
		AllowReplace:       textsOf(m.AllowReplace),
		AllowUnknownFields: slices.Contains(textsOf(m.DisableRules), "unknown-field"),
	}
}

func (r *manifests) noteNames(m *model, rec *record) []noteName {
	return noteNames(rec, m.Name.ValueString(), r.host())
}

// Create saves no state if it fails. Terraform would taint the resource, and the retry would begin by destroying it.
func (r *manifests) Create(ctx context.Context, req resource.CreateRequest, resp *resource.CreateResponse) {
	diags := &resp.Diagnostics
	var plan model
	diags.Append(req.Plan.Get(ctx, &plan)...)
	timeout, more := plan.Timeouts.Create(ctx, defaultTimeout)
	diags.Append(more...)
	rec := newRecord()
	r.apply(ctx, &plan, rec, timeout, diags)
	if !diags.HasError() {
		rec.save(ctx, resp.Private, diags)
		diags.Append(resp.State.Set(ctx, &plan)...)
	} else if len(rec.Objects) > 0 {
		diags.AddWarning("The first apply did not finish", fmt.Sprintf("The objects that it applied stay in the "+
			"cluster, with the label yamlsplit/owner=%s. The next apply takes them over.", plan.Name.ValueString()))
	}
}

// Update saves what it has done, whether or not it fails. It goes by the plan, since the configuration
// also has what ignore_changes leaves out.
func (r *manifests) Update(ctx context.Context, req resource.UpdateRequest, resp *resource.UpdateResponse) {
	diags := &resp.Diagnostics
	var plan model
	diags.Append(req.Plan.Get(ctx, &plan)...)
	timeout, more := plan.Timeouts.Update(ctx, defaultTimeout)
	diags.Append(more...)
	rec := loadRecord(ctx, req.Private, diags)
	if diags.HasError() {
		return
	}
	r.apply(ctx, &plan, rec, timeout, diags)
	if diags.HasError() {
		plan.Status = failed
		plan.Objects = recordedObjects(rec, nil)
	}
	rec.save(ctx, resp.Private, diags)
	diags.Append(resp.State.Set(ctx, &plan)...)
}

func (r *manifests) apply(
	ctx context.Context, plan *model, rec *record, timeout time.Duration, diags *diag.Diagnostics,
) {
	notes := r.noteNames(plan, rec)
	in := plan.input(ctx, diags)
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
	client, err := r.client()
	if err != nil {
		diags.AddError("Cannot reach the cluster", err.Error())
		return
	}
	ctx, cancel := withTimeout(ctx, timeout)
	defer cancel()
	set := newSet(client, plan, rec)
	err = set.Apply(ctx, s.Objects, r.plans.contract(notes, changesOf(plan.Changes)))
	r.plans.remove(notes...)
	addWarnings(diags, set.Warnings, s.Redactor)
	addFailures(diags, err, s.Redactor)
}

func withTimeout(ctx context.Context, timeout time.Duration) (context.Context, context.CancelFunc) {
	return context.WithTimeoutCause(ctx, timeout, fmt.Errorf("the timeout of %s has passed", timeout))
}

// Read shows drift as a difference between objects and what the next plan makes of it. It begins a new plan,
// so it clears the last one's changes.
func (r *manifests) Read(ctx context.Context, req resource.ReadRequest, resp *resource.ReadResponse) {
	diags := &resp.Diagnostics
	var state model
	diags.Append(req.State.Get(ctx, &state)...)
	rec := loadRecord(ctx, req.Private, diags)
	if diags.HasError() {
		return
	}
	r.plans.remove(r.noteNames(&state, rec)...)
	r.plans.save(refreshNote(rec), planNote{})
	state.Changes = changesValue(nil)
	client, err := r.client()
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
	drifted, err := newSet(client, &state, rec).Refresh(ctx)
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

func (r *manifests) Delete(ctx context.Context, req resource.DeleteRequest, resp *resource.DeleteResponse) {
	diags := &resp.Diagnostics
	var state model
	diags.Append(req.State.Get(ctx, &state)...)
	timeout, more := state.Timeouts.Delete(ctx, defaultTimeout)
	diags.Append(more...)
	rec := loadRecord(ctx, req.Private, diags)
	client, err := r.client()
	if err != nil {
		diags.AddError("Cannot reach the cluster", err.Error())
	}
	if diags.HasError() {
		return
	}
	ctx, cancel := withTimeout(ctx, timeout)
	defer cancel()
	set := newSet(client, &state, rec)
	notes := r.noteNames(&state, rec)
	err = set.Destroy(ctx, r.plans.contract(notes, nil))
	r.plans.remove(append(notes, refreshNote(rec))...)
	addWarnings(diags, set.Warnings, hideNothing)
	addFailures(diags, err, hideNothing)
}
